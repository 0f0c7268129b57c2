"""The textures of one scene. Each is linear, has a mean of 1, and repeats without end."""

import cv2
import numpy as np
from numpy.random import Generator

from training import pictures
from training.pictures import Image, Photographs, as_image, log_uniform

SIDE = 256
# The numbers of the textures of each kind.
SMOOTH, GRAIN, BLOTCHES, GRID, TILES, PRINT = range(6)
PHOTOGRAPHS = range(6, 12)


def fractal(random: Generator, steepness: float) -> Image:
    """Noise whose spectrum falls as this power of the frequency."""
    frequency = np.hypot(np.fft.fftfreq(SIDE)[:, None], np.fft.rfftfreq(SIDE)).astype(np.float32)
    phases = pictures.normal(random, *frequency.shape, 2).view(np.complex64)[..., 0]
    field = np.fft.irfft2(phases * (frequency + 0.006) ** -steepness * (frequency > 0))
    return as_image(np.exp(0.6 * field / field.std())[..., None].repeat(3, 2))


def grid(random: Generator) -> Image:
    """Light lines on a dark ground: mortar, road markings, or as a stencil a fence."""
    lines = np.full((SIDE, SIDE, 3), log_uniform(random, 0.05, 0.4), np.float32)
    for turned in (lines, lines.transpose(1, 0, 2))[: random.integers(1, 3)]:
        period = 2 ** int(random.integers(4, 8))
        turned[np.arange(SIDE) % period < 1 + period * log_uniform(random, 0.03, 0.5)] = 1
    return lines


def tiles(random: Generator, photographs: Photographs) -> Image:
    width, height = 2 ** random.integers(3, 7, 2)
    tile = cv2.resize(photographs.crop(random, 96), (width, height), interpolation=cv2.INTER_AREA)
    return as_image(np.tile(tile, (SIDE // height, SIDE // width, 1)) ** 2)


def draw_textures(random: Generator, photographs: Photographs) -> tuple[Image, Image]:
    """The textures, and the mean colours that were divided out of them."""
    textures = np.stack(
        [
            fractal(random, random.uniform(2.2, 3.2)),
            fractal(random, random.uniform(0.2, 1.1)),
            fractal(random, random.uniform(1.1, 2)),
            grid(random),
            tiles(random, photographs),
            pictures.screen(random, SIDE) ** 2 + 0.02,
            *(photographs.crop(random, SIDE) ** 2 for _ in PHOTOGRAPHS),
        ]
    )
    means = as_image([cv2.mean(each)[:3] for each in textures])
    for texture, mean in zip(textures, means, strict=True):
        cv2.transform(texture, np.diag(1 / (mean + 1e-3)), texture)
    return textures, means
