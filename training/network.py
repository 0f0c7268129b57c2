"""A convolutional network as a list of layers of one kind, which the library runs in integers."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
import torch.nn.functional as F
from torch import Tensor, nn


@dataclass(frozen=True)
class Layer:
    """Convolves the map `source`, adds the map `skip`, and rectifies.

    Maps are numbered in order: the network's inputs, then each layer's result. An odd kernel keeps
    the size, an even one divides it, and `upscale` deals the channels out to a block of pixels.
    A map may be a stack of slices, across which `kernel_depth` and `upscale_depth` do the same.
    A `skip` that is no stack is added to every slice.
    """

    source: int
    channels: int
    kernel: int
    upscale: int = 1
    skip: int | None = None
    rectified: bool = False
    gain: float = 1  # Of the first weights.
    kernel_depth: int = 1
    upscale_depth: int = 1
    restraint: float = 0  # The loss for each unit of its source's mean square, past 2.


def rise(source: int, channels: int, skip: int, depth: int = 1, rectified: bool = True) -> Layer:
    """A U-Net's step up. Unrestrained, the coarse maps can swell until this one rectifies to 0."""
    return Layer(source, channels, 1, 2, skip, rectified, 0.2, upscale_depth=depth, restraint=0.01)


class Layout:
    """Builds a list of layers. Each method returns the number of its result."""

    def __init__(self, *input_channels: int) -> None:
        self.inputs = len(input_channels)
        self.channels = list(input_channels)
        self.layers: list[Layer] = []

    def add(self, layer: Layer) -> int:
        self.layers.append(layer)
        self.channels.append(layer.channels)
        return len(self.channels) - 1

    def residual(self, source: int, blocks: int = 1, depth: int = 1) -> int:
        channels = self.channels[source]
        for _ in range(blocks):
            hidden = self.add(Layer(source, channels, 3, rectified=True, kernel_depth=depth))
            source = self.add(Layer(hidden, channels, 3, skip=source, gain=0.3, kernel_depth=depth))
        return source


class Network(nn.Module):
    def __init__(self, layout: Layout) -> None:
        super().__init__()
        self.layout = layout
        self.weights = nn.ParameterList()
        self.biases = nn.ParameterList()
        for layer in layout.layers:
            rows = layer.channels * layer.upscale**2 * layer.upscale_depth
            columns = layer.kernel**2 * layer.kernel_depth * layout.channels[layer.source]
            self.weights.append(torch.randn(rows, columns) * layer.gain / columns**0.5)
            self.biases.append(torch.zeros(rows))

    def maps(self, inputs: Sequence[Tensor]) -> list[Tensor]:
        """Every map, in the inputs' number type."""
        maps = [each.movedim(1, -1).contiguous().movedim(-1, 1) for each in inputs]
        for layer, weight, bias in zip(self.layout.layers, self.weights, self.biases, strict=True):
            source = maps[layer.source]
            if layer.restraint and source.requires_grad and source.detach().square().mean() > 2:
                pull = source.detach() * (2 * layer.restraint / source.numel())
                source.register_hook(pull.add)  # type: ignore[no-untyped-call]
            result = convolve(layer, source, weight.to(source.dtype), bias.to(source.dtype))
            if layer.upscale > 1:
                result = to_pixels(result, layer.upscale, layer.upscale_depth)
            if layer.skip is not None:
                skip = maps[layer.skip]
                result = result + (skip if skip.ndim == result.ndim else skip[:, :, None])
            maps.append(result.relu() if layer.rectified else result)
        return maps

    def forward(self, inputs: Sequence[Tensor]) -> list[Tensor]:
        """The maps that no layer reads, in bfloat16, which trains twice as fast as float32."""
        read = {each for layer in self.layout.layers for each in (layer.source, layer.skip)}
        maps = self.maps([each.bfloat16() for each in inputs])
        return [each for number, each in enumerate(maps) if number not in read]


def convolve(layer: Layer, source: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
    sides = (layer.kernel_depth, layer.kernel, layer.kernel)[5 - source.ndim :]
    strides = [1 if side % 2 else side for side in sides]
    padding = [(side - stride) // 2 for side, stride in zip(sides, strides, strict=True)]
    kernel = weight.view(len(weight), *sides, -1).movedim(-1, 1)
    if source.ndim == 4:
        return F.conv2d(source, kernel, bias, strides, padding)
    if padding[0] and source.shape[2] <= 2:  # oneDNN's gradients are wrong if it pads so few.
        source, padding[0] = F.pad(source, (0, 0, 0, 0, 1, 1)), 0
    return F.conv3d(source, kernel, bias, strides, padding)


def to_pixels(cells: Tensor, side: int, depth: int = 1) -> Tensor:
    """Deals a cell's channels out to a block of pixels, each of which gets a run of them."""
    if cells.ndim == 4:
        return to_pixels(cells[:, :, None], side)[:, :, 0]
    count, _, slices, height, width = cells.shape
    blocks = cells.movedim(1, -1).reshape(count, slices, height, width, depth, side, side, -1)
    pixels = blocks.permute(0, 1, 4, 2, 5, 3, 6, 7)
    return pixels.reshape(count, slices * depth, height * side, width * side, -1).movedim(-1, 1)
