"""The solver's first iteration of sum-product, along the columns and then along the rows."""

from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from training.stereo import native

DOWN, ACROSS = 0, 1


def both_ways(shape: torch.Size, axis: int) -> list[NDArray[np.int32]]:
    """As native/messages.cpp's `Chains`."""
    steps = shape[1], 1
    sizes, step = (shape[1 - axis], shape[axis], shape[2]), steps[axis]
    return [
        np.array((*sizes, first, steps[1 - axis], way * step), np.int32)
        for first, way in ((0, 1), ((shape[axis] - 1) * step, -1))
    ]


class Messages(torch.autograd.Function):
    """What reaches each node from both ends of its chain, as odds."""

    @staticmethod
    def forward(context: Any, odds: Tensor, weights: Tensor, axis: int) -> Tensor:
        arrays = [each.detach().contiguous().numpy() for each in (odds, weights)]
        messages = torch.empty(2, *odds.shape)
        for chains, arriving in zip(both_ways(odds.shape, axis), messages, strict=True):
            native.call("pass_messages", chains, *arrays, arriving.numpy())
        context.kept = arrays, messages, axis
        return messages[0] * messages[1]

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor, Tensor, None]:
        arrays, messages, axis = context.kept
        by_odds, by_weights = (torch.zeros(each.shape) for each in arrays)
        for way, chains in enumerate(both_ways(by_odds.shape, axis)):
            by_messages = (gradients[0] * messages[1 - way]).contiguous()
            tensors = messages[way], by_messages, by_odds, by_weights
            native.call("pass_gradients", chains, *arrays, *(each.numpy() for each in tensors))
        return by_odds, by_weights, None


def log_beliefs(costs: Tensor, across: Tensor, down: Tensor) -> Tensor:
    """Costs are height × width × labels. Neighbours pay their edge's weight × min(|a − b|, 6)."""
    scores = -costs
    for axis, weights in ((DOWN, down), (ACROSS, across)):
        odds = scores.softmax(-1)
        scores = scores + Messages.apply(odds, weights, axis).log()  # type: ignore[no-untyped-call]
    return scores.log_softmax(-1)
