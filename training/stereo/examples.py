"""Examples to learn from, and the library's own description of them."""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
import torch
from numpy.random import Generator
from numpy.typing import NDArray
from torch import Tensor

from training.export import INPUT_UNIT
from training.pictures import Image, Photographs
from training.stereo import native, pairs
from training.stereo.camera import develop

NODE_SIDE, CELL_LABELS, CANDIDATES = 4, 4, 4
# Of each turn's examples two are Middlebury's. Rendering is slow, so a scene serves the other six,
# each of them so many turns after the last, and half of them mirrored.
TURN, SPACING = 8, 15


def as_input(numbers: NDArray[np.int16]) -> Tensor:
    return torch.from_numpy(numbers)[None].bfloat16().mul_(INPUT_UNIT).movedim(-1, 1)


@dataclass(frozen=True)
class Example:
    """Label l stands for the disparity `greatest` − l."""

    views: NDArray[np.uint8]
    truth: Image
    least: int
    greatest: int

    @property
    def labels(self) -> int:
        return self.greatest - self.least + 1

    def _call(self, name: str, *arrays: NDArray[np.generic]) -> None:
        with native.opened("strip", self.views, *self.truth.shape, self.least, self.greatest) as it:
            native.call(name, it, *arrays)

    def _room(self, side: int, channels: int, *depth: int) -> NDArray[np.int16]:
        return np.empty((*depth, *(n // side for n in self.truth.shape), channels), np.int16)

    @cached_property
    def node_inputs(self) -> list[Tensor]:
        maps = self._room(NODE_SIDE, 48), self._room(NODE_SIDE, 24, self.labels // CELL_LABELS)
        self._call("describe_nodes", *maps)
        return [as_input(each) for each in maps]

    def pixel_inputs(self, beliefs: Tensor) -> tuple[list[Tensor], Tensor]:
        """Also each pixel's candidates, as candidates × height × width."""
        maps = self._room(2, 80), self._room(NODE_SIDE, 16)
        candidates = np.empty((*self.truth.shape, CANDIDATES), np.float32)
        self._call("describe_pixels", beliefs.detach().contiguous().numpy(), *maps, candidates)
        return [as_input(each) for each in maps], torch.from_numpy(candidates).movedim(
            -1, 0
        ).contiguous()


def least_disparity(random: Generator, truth: Image, labels: int) -> int:
    """A range that is given starts at 0; one that is found, a little beyond the scene."""
    furthest, nearest = np.nanquantile(truth[::4, ::4], (0.001, 0.995))
    if furthest > -0.5 and nearest < labels - 1 and random.random() < 0.5:
        return 0
    return int(
        np.floor(furthest - random.random() * np.clip(labels - nearest + furthest - 1, 0, 12))
    )


class Examples:
    """An endless series, in which each example follows from its number and the seed."""

    def __init__(self, photographs: Photographs, middlebury: pairs.Middlebury, seed: int) -> None:
        self._middlebury, self._seed = middlebury, seed
        self._scene = lru_cache(3 * TURN * SPACING)(
            lambda number: pairs.render(np.random.default_rng((seed, 0, number)), photographs)
        )

    def __getitem__(self, number: int) -> Example:
        random = np.random.default_rng((self._seed, 1, number))
        turn, use = divmod(number, TURN)
        rendered = use % 4 > 0
        pair = self._scene(turn + SPACING * use) if rendered else self._middlebury.crop(random)
        if rendered and use > TURN // 2:
            pair = pair.mirrored()
        truth = np.ascontiguousarray(pair.truths[0])
        least = least_disparity(random, truth, pair.labels)
        views = develop(random, pair.views, noisiest=5 if rendered else 2.5)
        example = Example(views, truth, least, least + pair.labels - 1)
        _ = example.node_inputs  # While the step before is still learning.
        return example
