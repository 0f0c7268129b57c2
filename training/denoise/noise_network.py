"""The network that tells the kind and the level of the noise in each cell of 16 × 16 pixels."""

import torch
import torch.nn.functional as F
from numpy.random import Generator
from torch import Tensor

from training.denoise import features
from training.denoise.examples import MEASUREMENT, Kind, draw_examples
from training.denoise.noise_truth import CELL, describe, impulses_of
from training.network import Layer, Layout, Network
from training.pictures import Photographs

COUNT, SIDE = 12, 96
# Its outputs. The level is the logarithm of the deviation over the cell's unit, if there is noise,
# and the doubt that of its mean error.
# Impulses are the logits of the shares of pepper, salt and others.
LEVEL, DOUBT, SPECTRUM, IMPULSES, KIND = 0, 1, slice(2, 5), slice(5, 8), slice(8, 12)
USUAL_LOGIT = -4


def layout() -> Layout:
    net = Layout(32, 16, 16)
    x = net.add(Layer(0, 32, 3, rectified=True, gain=1.4))
    x = net.add(Layer(x, 32, 2))
    x = net.add(Layer(1, 32, 3, skip=x, rectified=True))
    x = net.add(Layer(x, 32, 3, rectified=True, gain=1.4))
    x = net.add(Layer(x, 48, 2, rectified=True, gain=1.4))
    x = net.add(Layer(x, 64, 2))
    x = net.add(Layer(2, 64, 1, skip=x))
    x = net.add(Layer(x, 64, 1, rectified=True, gain=1.4))
    x = net.add(Layer(x, 96, 3, rectified=True, gain=1.4))
    x = net.add(Layer(x, 96, 1, rectified=True, gain=1.4))
    net.add(Layer(x, 16, 1, gain=0.1))
    return net


def inputs(samples: Tensor, state: Tensor) -> tuple[list[Tensor], Tensor]:
    """Each cell is measured in a unit of its own, which is the second result."""
    coarse, fine = features.haar(features.to_opponent(samples))
    root = F.avg_pool2d(fine[:, :3].abs().sqrt().mean(1, keepdim=True), CELL // 2) + 1e-10
    unit = root.square()

    def in_units(details: Tensor, count: int) -> Tensor:
        """Their roots, which keep faint noise in sight beside bright stars."""
        roots = details.abs().sqrt().copysign(details) / F.interpolate(root, details.shape[2:])
        return features.widened(roots.clamp(-8, 8), count)

    def above_neighbours(cells: Tensor) -> Tensor:
        return cells - F.avg_pool2d(F.pad(cells, (1, 1, 1, 1), "replicate"), 3, 1)

    states = features.widened(F.pixel_unshuffle(state, 2), 17) / 2
    brightness = F.avg_pool2d(coarse[:, :1], CELL // 2) / 2
    contrasts = [above_neighbours(unit), above_neighbours(brightness)]
    return [
        torch.cat([in_units(fine, 15), states], 1),
        in_units(features.haar(coarse)[1] / 2, 16),
        in_units(torch.cat(contrasts, 1), 16),
    ], unit


def loss(photographs: Photographs, network: Network, random: Generator) -> Tensor:
    examples = draw_examples(random, photographs, MEASUREMENT, COUNT, SIDE, random.random() < 0.5)
    samples, state = map(features.stacked, zip(*map(features.observed, examples), strict=True))
    noise = describe(examples, samples, state)
    maps, unit = inputs(samples, state)
    found = network(maps)[0].float()

    kinds = torch.tensor([each.kind for each in examples]).view(-1, 1, 1).expand_as(unit[:, 0])
    noisy = kinds != Kind.NONE
    level = (noise.cell_levels[:, 0] / unit[:, 0]).log().clamp(-6, 4)
    doubt = found[:, DOUBT].clamp(-5, 2)
    # The weight keeps cells that are easy from taking all of the network.
    surprise = ((found[:, LEVEL] - level).abs() / doubt.exp() + doubt) * (doubt.detach() / 2).exp()
    spectrum = (found[:, SPECTRUM] - noise.traits[:, :3, None, None]).abs().sum(1)

    impulses = impulses_of(examples)
    sorts = impulses & (samples == 0), impulses & (samples == 1), impulses & (state == 0)
    shares = F.avg_pool2d(torch.stack(sorts, 1).float().mean(2), CELL)
    counting = F.binary_cross_entropy_with_logits(
        2 * found[:, IMPULSES] + USUAL_LOGIT, shares, reduction="none"
    ).sum(1)
    naming = F.cross_entropy(found[:, KIND], kinds, reduction="none")
    is_constant = unit[:, 0] < 1e-6
    return torch.mean(((surprise + 0.5 * spectrum) * noisy + 20 * counting + naming) * ~is_constant)
