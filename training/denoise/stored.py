"""What PyTorch makes of one small rendered picture. The library's tests compare with it."""

from pathlib import Path

import cv2
import numpy as np
import torch

from training import pictures
from training.denoise import features, field_network, noise_network
from training.denoise.examples import Example, Kind, quantised
from training.network import Network

SIDE, SIGMA = 48, 20 / 255


def store(noise: Network, field: Network, folder: Path) -> None:
    random = np.random.default_rng(0)
    ground = 0.5 + 0.2 * pictures.smooth_field(random, SIDE, 4, 3)
    clean = pictures.stripes(
        random, ground * (1 - pictures.pixel_lettering(random, SIDE)[..., None])
    )
    noisy = quantised(clean + SIGMA * pictures.normal(random, *clean.shape))
    missing = np.broadcast_to(random.random((SIDE, SIDE, 1)) < 0.03, clean.shape)
    observed = features.observed(Example(clean, noisy, Kind.GAUSSIAN, missing=missing))
    samples, state = (features.stacked([each]) for each in observed)

    with torch.no_grad(), torch.compiler.set_stance("force_eager"):
        maps, unit = noise_network.inputs(samples, state)
        levels = noise(maps)[0].float()[0, noise_network.LEVEL].exp() * unit[0, 0]
        level = torch.full((1, 1, SIDE // 2, SIDE // 2), SIGMA)
        restored = field_network.restore(field, samples, state, level, torch.zeros(1, 5)).colours

    folder.mkdir(parents=True, exist_ok=True)
    cv2.imwrite(str(folder / "noisy.png"), np.rint(255 * noisy).astype(np.uint8))
    cv2.imwrite(str(folder / "mask.png"), np.where(missing[..., 0], 0, 255).astype(np.uint8))
    cv2.imwrite(str(folder / "levels.pfm"), 255 * levels.numpy())
    cv2.imwrite(
        str(folder / "restored.pfm"), 255 * restored[0].permute(1, 2, 0).contiguous().numpy()
    )
