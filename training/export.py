"""Writes a network in 16-bit integers, as lib/vision/network reads it.

Each layer is its shape, then each output's factor, each output's bias, and the weights.
"""

import struct
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from training.fit import Lesson
from training.network import Network

INPUT_UNIT = 1 / 4096
LARGEST = 2**15 - 1
# Over the largest value that a map takes on the batches below.
HEADROOM = 2
BATCHES = 40


def units_of[Batch](network: Network, lesson: Lesson[Batch]) -> list[float]:
    """What a stored 1 stands for, in each map."""
    peaks = []

    def watch(_network: torch.nn.Module, arguments: tuple[Sequence[Tensor]]) -> None:
        peaks.append([each.abs().max().item() for each in network.maps(arguments[0])])

    with torch.no_grad(), network.register_forward_pre_hook(watch):
        for batch in range(BATCHES):
            lesson.loss(lesson.draw(batch))
    units = HEADROOM * np.max(peaks, 0) / LARGEST
    units[: network.layout.inputs] = INPUT_UNIT
    return list(units)


def export[Batch](network: Network, lesson: Lesson[Batch]) -> bytes:
    layout, units = network.layout, units_of(network, lesson)
    parts = []
    for layer, weight, bias, unit in zip(
        layout.layers, network.weights, network.biases, units[layout.inputs :], strict=True
    ):
        weights = weight.detach().double().numpy()
        outputs, taps = weights.shape
        # However they round, an output's weights weigh under 2¹⁶, so its sum fits 32 bits.
        sizes = np.abs(weights) + 1e-30
        steps = np.maximum(sizes.sum(1) / (2 * LARGEST - taps), sizes.max(1) / LARGEST)
        pairs = np.rint(weights / steps[:, None]).reshape(outputs, taps // 2, 2)
        skip = -1 if layer.skip is None else layer.skip
        channels = layout.channels[layer.source], layer.channels
        form = layer.kernel, layer.upscale, layer.kernel_depth, layer.upscale_depth, layer.rectified
        parts += [
            struct.pack("<9if", layer.source, skip, *channels, *form, unit),
            (steps * units[layer.source] / unit).astype("<f4").tobytes(),
            (bias.detach().numpy() / unit).astype("<f4").tobytes(),
            pairs.transpose(1, 0, 2).astype("<i2").tobytes(),
        ]
    return b"".join(parts)
