"""The noise that examples really have, in the terms that pass between the two networks."""

from dataclasses import dataclass

import numpy as np
import torch
import torch.nn.functional as F
from numpy.random import Generator
from torch import Tensor

from training.denoise import features
from training.denoise.examples import Example, Kind
from training.pictures import as_image, normal

CELL = 16
LEAST_LEVEL = 0.3 / 255


@dataclass(frozen=True)
class NoiseTruth:
    cell_levels: Tensor  # The deviation in brightness, for each cell.
    # The logarithms of: the colours' deviation over that; and, in brightness and in colour, what
    # is left of it in means of 4 × 4 over what white noise would leave. Then whether there are
    # random impulses, and whether there is no other noise.
    traits: Tensor
    exact: Tensor  # True where the noise is Gaussian, and its level can be known closely.

    @property
    def level(self) -> Tensor:
        return F.interpolate(self.cell_levels, scale_factor=CELL // 2, mode="bilinear")

    def blurred(self, random: Generator, samples: Tensor) -> "NoiseTruth":
        """As an estimate would be: a little off, and mostly a function of the brightness."""
        count = len(self.traits)
        logs = self.cell_levels.log()
        light = (F.avg_pool2d(samples.mean(1, keepdim=True), CELL).clamp(0) + 0.02).log()
        light -= light.mean((2, 3), keepdim=True)
        slope = (light * logs).sum((2, 3), keepdim=True) / (
            light.square().sum((2, 3), keepdim=True) + 0.5
        )
        pooled = torch.from_numpy(as_image(random.uniform(0.5, 1, (count, 1, 1, 1))))
        spread = torch.where(self.exact, 0.02, 0.15) + 0.4 * self.traits[:, 4]
        logs = logs.lerp(logs.mean((2, 3), keepdim=True) + slope * light, pooled)
        logs += (spread * torch.from_numpy(normal(random, count))).view(-1, 1, 1, 1)
        traits = self.traits.clone()
        traits[:, :3] += 0.12 * torch.from_numpy(normal(random, count, 3)) * (traits[:, :3] != 0)
        return NoiseTruth(logs.exp(), traits, self.exact)


def rms(values: Tensor) -> Tensor:
    return values.square().mean((1, 2, 3)).sqrt() + 0.1 * LEAST_LEVEL


def spectrum(noise: Tensor) -> Tensor:
    def coarseness(planes: Tensor) -> Tensor:
        centred = planes - planes.mean((2, 3), keepdim=True)
        return (rms(4 * F.avg_pool2d(centred, 4)) / rms(centred)).log()

    luma, chroma = noise[:, :1], noise[:, 1:]
    if noise.shape[1] == 1:
        return F.pad(coarseness(luma)[:, None], (1, 1))
    colour = (rms(chroma) / rms(luma)).log().clamp(-2, 1)
    return torch.stack([colour, coarseness(luma), coarseness(chroma)], 1)


def impulses_of(examples: list[Example]) -> Tensor:
    none = np.zeros(examples[0].clean.shape, bool)
    return features.stacked([none if each.impulses is None else each.impulses for each in examples])


def describe(examples: list[Example], samples: Tensor, state: Tensor) -> NoiseTruth:
    """Without noise, the level is a unit for the picture's own details."""
    kinds = torch.tensor([each.kind for each in examples])
    exact, noiseless = kinds == Kind.GAUSSIAN, kinds == Kind.NONE
    clean = features.stacked([each.clean for each in examples])
    sound = (state != features.MISSING) & ~impulses_of(examples)
    noise = features.to_opponent((samples - clean) * sound)

    def local_mean(values: Tensor) -> Tensor:
        return F.avg_pool2d(values, CELL + 8, CELL, 4, count_include_pad=False)

    share = local_mean(sound.float().mean(1, keepdim=True)).clamp(0.05)
    levels = (local_mean(noise[:, :1].square()) / share).sqrt().clamp(LEAST_LEVEL)
    sigmas = torch.tensor([float(each.sigma) for each in examples])
    detail = features.haar(features.to_opponent(samples)[:, :1])[1][:, :3].abs().mean((1, 2, 3))
    uniform = torch.where(exact, sigmas, (detail / 2).clamp(LEAST_LEVEL)).view(-1, 1, 1, 1)
    levels = torch.where((exact | noiseless).view(-1, 1, 1, 1), uniform, levels)
    flags = torch.tensor([[each.impulses is not None, each.kind == Kind.NONE] for each in examples])
    shape = spectrum(noise) * ~(exact | noiseless)[:, None]
    return NoiseTruth(levels, torch.cat([shape, flags.float()], 1), exact)
