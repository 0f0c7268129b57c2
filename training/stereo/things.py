"""Things made of solids. Each is about 1 across and 1 high, and stands on its origin."""

from dataclasses import dataclass, field
from itertools import product

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from training.pictures import Image, as_image, log_uniform

BOX, BALL, COLUMN, DOME = range(4)


def rotation(about: ArrayLike) -> Image:
    return as_image(cv2.Rodrigues(np.asarray(about, float))[0])


@dataclass(frozen=True)
class Part:
    form: int
    centre: ArrayLike
    half_size: ArrayLike
    axes: Image = field(default_factory=lambda: np.eye(3, dtype=np.float32))
    has_holes: bool = False


def any_form(random: Generator) -> int:
    return int(random.choice((BOX, BOX, BALL, COLUMN, COLUMN, DOME)))


def block(random: Generator) -> list[Part]:
    half = np.exp(random.normal(-1, 0.6, 3)).clip(0, 0.7)
    return [Part(any_form(random), (0, half[1], 0), half)]


def heap(random: Generator) -> list[Part]:
    return [
        Part(
            any_form(random),
            random.uniform((-0.35, 0.1, -0.35), (0.35, 0.8, 0.35)),
            np.exp(random.normal(-1.9, 0.6, 3)),
            rotation(random.normal(0, 0.8, 3)),
        )
        for _ in range(random.integers(3, 8))
    ]


def furniture(random: Generator) -> list[Part]:
    """A table, or with a back a chair."""
    width, top, depth = random.uniform(0.25, 0.6, 3)
    leg, form = log_uniform(random, 0.01, 0.06), int(random.choice((BOX, COLUMN)))
    parts = [Part(BOX, (0, top, 0), (width + leg, leg, depth + leg))]
    for x, z in product((-width, width), (-depth, depth)):
        parts.append(Part(form, (x, top / 2, z), (leg, top / 2, leg)))
    if random.random() < 0.5:
        back = (0, top + 0.3, depth), (width, 0.3, leg)
        parts.append(Part(BOX, *back, has_holes=random.random() < 0.3))
    return parts


def rails(random: Generator) -> list[Part]:
    """Railings, or shelves."""
    count = int(random.integers(2, 9))
    half = log_uniform(random, 0.04, 0.4) / count
    places = np.linspace(0, 1, count)
    if random.random() < 0.5:
        depth = log_uniform(random, half, 0.3)
        return [Part(BOX, (0, y, 0), (0.5, half / 2, depth)) for y in places]
    top = Part(BOX, (0, 0.8, 0), (0.5, half, half))
    return [top, *(Part(COLUMN, (x - 0.5, 0.4, 0), (half, 0.4, half)) for x in places)]


def twigs(random: Generator) -> list[Part]:
    parts = []
    for _ in range(random.integers(1, 7)):
        axes, radius = rotation(random.normal(0, 0.6, 3)), log_uniform(random, 0.006, 0.05)
        centre = 0.5 * axes[1] + random.normal(0, 0.1, 3)
        parts.append(Part(COLUMN, centre, (radius, 0.6, radius), axes))
    return parts


def cutout(random: Generator) -> list[Part]:
    half = random.uniform(0.3, 0.6), 0.5, 0.01
    return [Part(int(random.choice((BOX, BALL))), (0, 0.5, 0), half, has_holes=True)]


def tree(random: Generator) -> list[Part]:
    radius, height = log_uniform(random, 0.01, 0.05), random.uniform(0.2, 0.7)
    crown = [
        Part(BALL, random.normal((0, height, 0), 0.13), random.uniform(0.1, 0.3, 3), has_holes=True)
        for _ in range(random.integers(2, 7))
    ]
    return [Part(COLUMN, (0, height / 2, 0), (radius, height / 2, radius)), *crown]


def signpost(random: Generator) -> list[Part]:
    radius, board = log_uniform(random, 0.008, 0.03), random.uniform(0.03, 0.18, 2)
    return [
        Part(COLUMN, (0, 0.5, 0), (radius, 0.5, radius)),
        Part(int(random.choice((BOX, BALL))), (0, 0.9, -radius), (*board, radius)),
    ]


def car(random: Generator) -> list[Part]:
    length, roof = random.uniform(0.42, 0.55), random.uniform(0.3, 0.45)
    axle = rotation((0, 0, np.pi / 2))
    return [
        Part(BOX, (0, 0.13, 0), (0.19, 0.07, length - 0.05)),
        Part(COLUMN, (0, 0.16, 0), (0.11, 0.195, length + 0.03), axle),
        Part(BALL, (0, 0.16, 0), (0.22, 0.13, length + 0.05)),
        Part(int(random.choice((DOME, BALL, BOX))), (0, 0.2, 0), (0.18, roof - 0.2, 0.3)),
        *(Part(COLUMN, (0, 0.07, z), (0.07, 0.2, 0.07), axle) for z in (-0.3, 0.3)),
    ]
