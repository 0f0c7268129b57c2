"""Paints for solids, as the rows of floats that native/scenes.cpp reads."""

from dataclasses import dataclass
from math import cos, pi, sin

import numpy as np
from numpy.random import Generator

from training.pictures import Image, log_uniform
from training.stereo.textures import BLOTCHES, GRAIN, GRID, PHOTOGRAPHS, PRINT, SIDE, SMOOTH, TILES

Row = list[float]
NO_COAT: Row = [0] * 9


@dataclass
class Painter:
    """Paints one scene. A `pixel` is what one covers, in metres, where the solid stands."""

    random: Generator
    mean_colours: Image
    blank_share: float

    def __post_init__(self) -> None:
        self.favourite = self.any_colour()

    def any_colour(self) -> Row:
        saturation = self.random.choice((0.04, 0.15, 0.3, 0.8))
        level = self.random.uniform(0.15, 0.95) ** 2
        return list((level * np.exp(self.random.normal(0, saturation, 3))).clip(0, 1))

    def photograph(self) -> int:
        return int(self.random.integers(PHOTOGRAPHS.start, PHOTOGRAPHS.stop))

    def coat(self, texture: int, strength: float, texel: float) -> Row:
        random = self.random
        angle = random.uniform(0, 2 * pi) if random.random() < 0.35 else random.integers(4) * pi / 2
        stretch = log_uniform(random, 1, 12) if random.random() < 0.2 else 1
        c, s = cos(angle) / texel, sin(angle) / texel
        u, v = random.uniform(0, SIDE, 2)
        return [texture, strength, c / stretch, s / stretch, u, -s, c, v, 1 / texel]

    def colouring(self, pixel: float, blank_share: float) -> Row:
        """The tint, the pattern and the grain."""
        random = self.random
        tint = self.favourite if random.random() < 0.2 else self.any_colour()
        grain = log_uniform(random, 0.004, 0.3)
        if random.random() < 0.12:  # Uneven light burns a part of it out.
            light = self.coat(SMOOTH, 1, pixel * log_uniform(random, 1.5, 5))
            texture = int(random.choice((self.photograph(), GRAIN, GRID)))
            paint = self.coat(
                texture, log_uniform(random, 0.03, 0.5), pixel * random.uniform(0.6, 2)
            )
            return [*[log_uniform(random, 0.6, 5)] * 3, *light, *paint]
        if random.random() < blank_share:
            grain = log_uniform(random, 0.002, 0.08) if random.random() < 0.7 else 0
            strength = log_uniform(random, 0.005, 0.2)
            if random.random() < 0.12:  # Not all that is burnt out is sky.
                tint = [log_uniform(random, 1, 6)] * 3
            pattern = self.coat(SMOOTH, strength, pixel * log_uniform(random, 2, 10))
        else:
            texture = int(
                random.choice(
                    (self.photograph(), BLOTCHES, GRAIN, GRID, TILES, PRINT),
                    p=(0.55, 0.12, 0.08, 0.09, 0.09, 0.07),
                )
            )
            strength = 1 if random.random() < 0.4 else log_uniform(random, 0.08, 1)
            pattern = self.coat(texture, strength, pixel * log_uniform(random, 0.4, 2.5))
            if texture in PHOTOGRAPHS and random.random() < 0.6:
                tint = list(self.mean_colours[texture])
        return [*tint, *pattern, *self.coat(GRAIN, grain, pixel * log_uniform(random, 0.6, 2.5))]

    def stencil(self, pixel: float) -> Row:
        """Leaves, ragged outlines and fences."""
        random = self.random
        texture = int(random.choice((BLOTCHES, SMOOTH, GRID), p=(0.5, 0.3, 0.2)))
        return self.coat(texture, random.uniform(0.5, 1), pixel * log_uniform(random, 0.7, 3))

    def sheen(self, strongest: float) -> Row:
        random = self.random
        strength = log_uniform(random, strongest / 12, strongest)
        mirrored = self.coat(self.photograph(), strength, 1 / log_uniform(random, 25, 250))
        return [*mirrored, log_uniform(random, 0.03, 3), log_uniform(random, 6, 400)]

    def finish(
        self, pixel: float, gloss: float = 0.25, holes: bool = False, backdrop: bool = False
    ) -> Row:
        """`gloss` is the chance of a sheen. A backdrop is more often blank, and casts no shadow."""
        blank_share = self.blank_share**0.75 if backdrop else self.blank_share
        shiny = self.random.random() < gloss
        return [
            *self.colouring(pixel, 0.9 * blank_share),
            *(self.stencil(pixel) if holes else NO_COAT),
            *(self.sheen(0.03 + 0.12 * gloss) if shiny else [*NO_COAT, 0, 0]),
            not backdrop,
            False,
        ]

    def sky(self, pixel: float) -> Row:
        random = self.random
        blue = random.uniform(0, 1) ** 2
        tint = log_uniform(random, 0.6, 8) * np.array((1, 1 - 0.4 * blue, 1 - 0.7 * blue))
        texture = SMOOTH if random.random() < 0.7 else BLOTCHES
        clouds = self.coat(texture, log_uniform(random, 0.005, 0.5), pixel * random.uniform(3, 12))
        scenery = self.colouring(pixel, 0) if random.random() < 0.15 else [*tint, *clouds, *NO_COAT]
        return [*scenery, *NO_COAT, *NO_COAT, 0, 0, False, True]
