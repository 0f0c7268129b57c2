"""What PyTorch makes of one small rendered pair. The library's tests compare with it."""

from pathlib import Path

import cv2
import numpy as np
import torch

from training.network import Network
from training.stereo import node_network, pixel_network
from training.stereo.examples import Example
from training.stereo.textures import fractal

HEIGHT, WIDTH, LABELS = 64, 96, 32


def store(nodes: Network, pixels: Network, folder: Path) -> None:
    """A disc before a slanted wall."""
    random = np.random.default_rng(0)
    wall, paint = (fractal(random, 1.2) * random.uniform(50, 120, 3) for _ in range(2))
    y, x = np.indices((HEIGHT, WIDTH), np.float32)
    views = []
    for side in (0, 1):
        behind, before = x + side * (3 + y / 10), x + side * 17.3
        disc = np.hypot(before - 55, y - 30)[..., None] < 18
        front = cv2.remap(paint, before, y, cv2.INTER_CUBIC)
        back = cv2.remap(wall, behind, y, cv2.INTER_CUBIC)
        views.append(np.where(disc, front, back).clip(0, 255))
    example = Example(np.array(views, np.uint8), np.zeros_like(x), 0, LABELS - 1)
    with torch.no_grad():
        beliefs = node_network.log_beliefs(nodes, example).exp()
        prediction = pixel_network.predict(pixels, example, beliefs)

    folder.mkdir(parents=True, exist_ok=True)
    for name, view in zip(("left", "right"), example.views, strict=True):
        cv2.imwrite(str(folder / f"{name}.png"), view)
    cv2.imwrite(str(folder / "disparity.pfm"), prediction.best().numpy())
    cv2.imwrite(str(folder / "sureness.pfm"), prediction.sureness.sigmoid().numpy())
