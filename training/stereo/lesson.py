"""Both networks learn from the same examples. No gradient passes from one to the other."""

import torch
from torch import Tensor

from training.fit import Lesson, Schedule
from training.network import Network
from training.pictures import Photographs
from training.stereo import node_network, pixel_network
from training.stereo.examples import Example, Examples
from training.stereo.pairs import Middlebury

COUNT = 2
SCHEDULE = Schedule(32_000, 1.3e-3, steps_between_saves=500)


def lesson(photographs: Photographs, middlebury: Middlebury, seed: int) -> Lesson[list[Example]]:
    torch.manual_seed(seed)
    examples = Examples(photographs, middlebury, seed)
    nodes, pixels = Network(node_network.layout()), Network(pixel_network.layout())

    def draw(step: int) -> list[Example]:
        return [examples[COUNT * step + k] for k in range(COUNT)]

    def loss(batch: list[Example]) -> Tensor:
        losses = []
        for example in batch:
            logs = node_network.log_beliefs(nodes, example)
            prediction = pixel_network.predict(pixels, example, logs.detach().exp())
            losses += [node_network.loss(logs, example), pixel_network.loss(prediction, example)]
        return torch.stack(losses).sum() / COUNT

    return Lesson({"nodes": nodes, "pixels": pixels}, draw, loss)
