"""Pairs of a clean and a noisy picture, of every kind that the denoiser is to know."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from enum import IntEnum

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from training import pictures
from training.denoise import camera
from training.pictures import Image, Photographs, as_image, blur, log_uniform, normal


class Kind(IntEnum):
    """Of the noise, impulses aside."""

    NONE = 0
    GAUSSIAN = 1
    PHOTONS = 2
    CORRELATED = 3


@dataclass(frozen=True)
class Example:
    """Pictures are height × width × 1 or 3."""

    clean: Image
    noisy: Image
    kind: Kind
    sigma: float = 0  # Of Gaussian noise, before clipping.
    missing: NDArray[np.bool_] | None = None
    impulses: NDArray[np.bool_] | None = None


def quantised(image: Image) -> Image:
    return as_image(camera.to_bytes(image)) / np.float32(255)


def stored(random: Generator, example: Example) -> Example:
    """Mostly in 8 bits, and otherwise as floats with no limits."""
    return replace(example, noisy=quantised(example.noisy)) if random.random() < 0.85 else example


def noiseless(_random: Generator, clean: Image) -> Example:
    return Example(quantised(clean), quantised(clean), Kind.NONE)


def compressed(random: Generator, clean: Image) -> Example:
    return noiseless(random, camera.jpeg(random, clean))


def gaussian(random: Generator, clean: Image) -> Example:
    levels = random.uniform(10, 36) if random.random() < 0.65 else log_uniform(random, 1.5, 70)
    noisy = clean + np.float32(levels / 255) * normal(random, *clean.shape)
    return stored(random, Example(clean, noisy, Kind.GAUSSIAN, levels / 255))


def deep(random: Generator, clean: Image) -> Example:
    """Faint noise, under content that is up to thousands of times stronger."""
    sigma = log_uniform(random, 3e-5, 3e-3)
    return Example(
        clean, clean + np.float32(sigma) * normal(random, *clean.shape), Kind.GAUSSIAN, sigma
    )


def photons(random: Generator, clean: Image) -> Example:
    """Counts, perhaps amplified, spread by a scanner or a screen, and with read-out noise."""
    peak = log_uniform(random, 0.7, 40) if random.random() < 0.4 else log_uniform(random, 8, 1500)
    counts = as_image(random.poisson(clean * peak))
    if random.random() < 0.2:
        return Example(clean, counts / np.float32(peak), Kind.PHOTONS)
    if random.random() < 0.5:
        counts += np.sqrt(counts) * random.uniform(0.1, 0.6) * normal(random, *clean.shape)
    noise = counts.clip(0) - clean * peak
    if random.random() < 0.25:
        noise += random.uniform(0, 0.35) * (np.roll(noise, 1, random.integers(2)) - noise)
    elif random.random() < 0.4:
        spread = random.uniform(0.5, 1.2)
        noise = 3 * spread * blur(noise, spread)
    read_out = log_uniform(random, 0.02, 2)
    noise += read_out * normal(random, *clean.shape)
    if random.random() < 0.15:
        noise += read_out * random.uniform(0, 0.5) * normal(random, len(clean), 1, 1)
    gain = min(1, 0.15 * peak) * log_uniform(random, 0.3, 1)
    clean = as_image(gain * clean + random.uniform(0, 0.05))
    return stored(random, Example(clean, as_image(clean + gain / peak * noise), Kind.PHOTONS))


def grain(random: Generator, clean: Image) -> Example:
    """Film, and pictures that were resized or compressed: grain, and blotches of colour."""

    def field(channels: int, width: float) -> Image:
        values = blur(normal(random, *clean.shape[:2], channels), width)
        return as_image(values / values.std())

    clean = blur(clean, log_uniform(random, 0.3, 1.1))
    noise = field(1, random.uniform(0.4, 1.1))
    if clean.shape[2] == 3:
        noise = noise + random.uniform(0.1, 0.9) * field(3, log_uniform(random, 0.5, 3))
    brightness = clean.mean(2, keepdims=True)
    level = log_uniform(random, 1.5, 25) / 255 * np.exp(random.uniform(-3, 1) * (brightness - 0.3))
    noisy = as_image(clean + level * noise)
    if random.random() < 0.5:
        noisy = camera.jpeg(random, noisy)
    return Example(clean, quantised(noisy), Kind.CORRELATED)


def from_camera(random: Generator, scene: Image) -> Example:
    clean, noisy = camera.photograph(random, as_image(scene * np.ones(3)))
    if scene.shape[2] == 1:
        clean, noisy = clean.mean(2, keepdims=True), noisy.mean(2, keepdims=True)
    return Example(clean, quantised(noisy), Kind.CORRELATED)


def scattered(random: Generator, shape: tuple[int, ...], share: float) -> NDArray[np.bool_]:
    """Whole pixels, or each colour on its own."""
    drawn = random.random((*shape[:2], random.choice((1, shape[2])))) < share
    return np.broadcast_to(drawn, shape)


def with_gaps(random: Generator, example: Example) -> Example:
    """Salt and pepper, once it is found, or a mask of strokes."""
    shape = example.noisy.shape
    if random.random() < 0.85:
        share = (
            random.uniform(0.04, 0.25) if random.random() < 0.6 else log_uniform(random, 0.01, 0.7)
        )
        return replace(example, missing=scattered(random, shape, share))
    strokes = np.zeros((*shape[:2], 1), np.uint8)
    for start, end in random.integers(shape[0], size=(random.integers(1, 7), 2, 2)).tolist():
        cv2.line(strokes, start, end, 1, round(log_uniform(random, 1, 9)))
    return replace(example, missing=np.broadcast_to(strokes > 0, shape))


def with_impulses(random: Generator, example: Example) -> Example:
    """Samples that are replaced by any value at random."""
    share = (
        random.uniform(0.05, 0.15) if random.random() < 0.6 else log_uniform(random, 0.002, 0.35)
    )
    impulses = scattered(random, example.noisy.shape, share)
    values = quantised(as_image(random.random(impulses.shape)))
    return replace(example, noisy=np.where(impulses, values, example.noisy), impulses=impulses)


def with_salt_and_pepper(random: Generator, example: Example) -> Example:
    impulses = scattered(random, example.noisy.shape, log_uniform(random, 0.002, 0.7))
    salt = random.random(impulses.shape) < random.choice((0, 1, 0.5), p=(0.06, 0.06, 0.88))
    return replace(
        example, noisy=as_image(np.where(impulses, salt, example.noisy)), impulses=impulses
    )


Corruption = Callable[[Generator, Image], Example]
Damage = Callable[[Generator, Example], Example]


@dataclass(frozen=True)
class Recipe:
    grey_share: float
    colour_share: float
    corruption: Corruption
    damage: Damage | None = None


RESTORATION = (
    Recipe(44, 44, gaussian),
    Recipe(2, 1, deep),
    Recipe(16, 3, photons),
    Recipe(2, 6, grain),
    Recipe(1, 34, from_camera),
    Recipe(12, 3, gaussian, with_impulses),
    Recipe(2, 1, noiseless, with_impulses),
    Recipe(10, 4, noiseless, with_gaps),
    Recipe(10, 3, gaussian, with_gaps),
    Recipe(1, 1, photons, with_gaps),
)


MEASUREMENT = (
    Recipe(20, 14, noiseless),
    Recipe(4, 8, compressed),
    Recipe(18, 12, gaussian),
    Recipe(5, 1, deep),
    Recipe(25, 8, photons),
    Recipe(5, 10, grain),
    Recipe(3, 28, from_camera),
    Recipe(7, 5, gaussian, with_impulses),
    Recipe(3, 2, noiseless, with_impulses),
    Recipe(4, 3, gaussian, with_salt_and_pepper),
    Recipe(5, 3, noiseless, with_salt_and_pepper),
    Recipe(4, 3, noiseless, with_gaps),
    Recipe(4, 3, gaussian, with_gaps),
    Recipe(1, 1, photons, with_gaps),
)


def scene(random: Generator, photographs: Photographs, side: int, recipe: Recipe) -> Image:
    photograph = photographs.crop(random, side, soft=recipe.corruption is from_camera)
    if recipe.corruption is photons and random.random() < 0.55:
        return pictures.specimen(random, photograph)
    if recipe.corruption is deep:
        return pictures.stars(random, side, faintest=1e-4)
    draw = random.random()
    if draw < 0.08:
        return pictures.stripes(random, photograph)
    if draw < 0.15:
        return pictures.screen(random, side)
    if draw < 0.18 and recipe.damage in (None, with_gaps):
        return pictures.stars(random, side)
    if draw > (0.8 if recipe.corruption is from_camera else 0.96):
        return pictures.felt(random, photograph)
    return photograph


def draw_examples(
    random: Generator,
    photographs: Photographs,
    recipes: tuple[Recipe, ...],
    count: int,
    side: int,
    colour: bool,
) -> list[Example]:
    shares = np.array([each.colour_share if colour else each.grey_share for each in recipes])
    examples = []
    for index in random.choice(len(recipes), count, p=shares / shares.sum()):
        recipe = recipes[index]
        clean = np.ascontiguousarray(scene(random, photographs, side, recipe))
        if not colour:
            clean = as_image(cv2.cvtColor(clean, cv2.COLOR_BGR2GRAY))[..., None]
        example = recipe.corruption(random, clean)
        examples.append(recipe.damage(random, example) if recipe.damage else example)
    return examples
