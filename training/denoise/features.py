"""What both networks are shown of a picture. lib/vision/denoise/haar_pyramid.h makes the same."""

from collections.abc import Sequence

import cv2
import numpy as np
import torch
import torch.nn.functional as F
from numpy.typing import NDArray
from torch import Tensor

from training.denoise.examples import Example
from training.pictures import Image, as_image

OPPONENT = F.normalize(torch.tensor([[1.0, 1, 1], [1, 0, -1], [1, -2, 1]]), dim=1)
NEIGHBOURS = as_image([[0, 1, 0], [1, 0, 1], [0, 1, 0]]) / 4
LOWEST, HIGHEST, MISSING = -1, 1, 3


def filled(plane: Image, present: Image) -> Image:
    """Gaps take the values of a coarser picture, and relax towards a harmonic surface."""
    if plane.size == 1 or present.all():
        return plane
    half = [(length + 1) // 2 for length in plane.shape[::-1]]
    total, weight = (
        as_image(cv2.resize(each, half, interpolation=cv2.INTER_AREA))
        for each in (plane * present, present)
    )
    guess = cv2.resize(filled(total / weight.clip(1e-20), weight), plane.shape[::-1])
    for _ in range(5):
        plane = as_image(np.where(present > 0, plane, guess))
        guess = cv2.filter2D(plane, -1, NEIGHBOURS, borderType=cv2.BORDER_REPLICATE)
    return plane


def observed(example: Example) -> tuple[Image, Image]:
    """The samples with their gaps filled, and the state of each."""
    samples = example.noisy
    state = as_image(LOWEST * (samples == 0) + HIGHEST * (samples == 1))
    if example.missing is None:
        return samples, state
    present = as_image(~example.missing)
    planes = [filled(samples[..., c], present[..., c]) for c in range(samples.shape[2])]
    return np.dstack(planes), as_image(np.where(example.missing, MISSING, state))


def stacked(images: Sequence[Image | NDArray[np.bool_]]) -> Tensor:
    """As count × channels × height × width."""
    return torch.from_numpy(np.stack(images)).permute(0, 3, 1, 2).contiguous()


def to_opponent(colours: Tensor) -> Tensor:
    """Brightness and two differences. It is a rotation, so white noise stays white."""
    return colours if colours.shape[1] == 1 else (OPPONENT @ colours.flatten(2)).view_as(colours)


def from_opponent(planes: Tensor) -> Tensor:
    return planes if planes.shape[1] == 1 else (OPPONENT.T @ planes.flatten(2)).view_as(planes)


def steps(planes: Tensor) -> tuple[Tensor, Tensor]:
    """To the right and downwards; 0 at the border."""
    return F.pad(planes.diff(dim=-1), (0, 1)), F.pad(planes.diff(dim=-2), (0, 0, 0, 1))


def haar(planes: Tensor) -> tuple[Tensor, Tensor]:
    """The planes at half the size, and five details for each, which no constant changes."""
    a, b, c, d = (planes[..., y::2, x::2] for y in (0, 1) for x in (0, 1))
    coarse = (a + b + c + d) / 2
    details = (b + d - a - c) / 2, (c + d - a - b) / 2, (a + d - b - c) / 2
    right, down = steps(coarse)
    return coarse, torch.stack([*details, right / 2, down / 2], 2).flatten(1, 2)


def widened(channels: Tensor, count: int) -> Tensor:
    """A grey picture's channels for colour are 0."""
    return F.pad(channels, (0, 0, 0, 0, 0, count - channels.shape[1]))
