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
    """

    source: int
    channels: int
    kernel: int
    upscale: int = 1
    skip: int | None = None
    rectified: bool = False
    gain: float = 1  # Of the first weights.

    @property
    def stride(self) -> int:
        return 1 if self.kernel % 2 else self.kernel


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

    def residual(self, source: int, blocks: int = 1) -> int:
        channels = self.channels[source]
        for _ in range(blocks):
            hidden = self.add(Layer(source, channels, 3, rectified=True))
            source = self.add(Layer(hidden, channels, 3, skip=source, gain=0.3))
        return source


class Network(nn.Module):
    def __init__(self, layout: Layout) -> None:
        super().__init__()
        self.layout = layout
        self.weights = nn.ParameterList()
        self.biases = nn.ParameterList()
        for layer in layout.layers:
            rows = layer.channels * layer.upscale**2
            columns = layer.kernel**2 * layout.channels[layer.source]
            self.weights.append(torch.randn(rows, columns) * layer.gain / columns**0.5)
            self.biases.append(torch.zeros(rows))

    def maps(self, inputs: Sequence[Tensor]) -> list[Tensor]:
        """Every map, in the inputs' number type."""
        maps = [each.contiguous(memory_format=torch.channels_last) for each in inputs]
        for layer, weight, bias in zip(self.layout.layers, self.weights, self.biases, strict=True):
            source = maps[layer.source]
            kernel = weight.to(source.dtype).view(len(weight), layer.kernel, layer.kernel, -1)
            padding = (layer.kernel - layer.stride) // 2
            result = F.conv2d(
                source, kernel.permute(0, 3, 1, 2), bias.to(source.dtype), layer.stride, padding
            )
            if layer.upscale > 1:
                result = to_pixels(result, layer.upscale)
            if layer.skip is not None:
                result = result + maps[layer.skip]
            maps.append(result.relu() if layer.rectified else result)
        return maps

    def forward(self, inputs: Sequence[Tensor]) -> Tensor:
        """In bfloat16, which trains twice as fast as float32."""
        return self.maps([each.bfloat16() for each in inputs])[-1].float()


def to_pixels(cells: Tensor, side: int) -> Tensor:
    """Deals a cell's channels out to side × side pixels, each of which gets a run of them."""
    count, _, height, width = cells.shape
    blocks = cells.permute(0, 2, 3, 1).reshape(count, height, width, side, side, -1)
    pixels = blocks.transpose(2, 3).reshape(count, height * side, width * side, -1)
    return pixels.permute(0, 3, 1, 2)
