"""The network that predicts the MRF, given a picture and what is known of its noise."""

from dataclasses import dataclass

import torch
import torch.nn.functional as F
from numpy.random import Generator
from torch import Tensor

from training.denoise import features, gaussian_mrf
from training.denoise.examples import RESTORATION, draw_examples
from training.denoise.noise_truth import describe
from training.network import Layer, Layout, Network, to_pixels
from training.pictures import Photographs

COUNT, SIDE = 12, 80
# In deviations of the noise. Inputs are scaled so that this becomes 8.
LARGEST_DETAIL = 32
MOST_PRECISION, LEAST_PRECISION, MOST_WEIGHT = 8, 0.004, 32


def layout() -> Layout:
    """A U-Net, which sees Haar details at each of its three sizes."""
    net = Layout(32, 16, 16)
    widths = (48, 64, 96)
    blocks = (1, 1, 2)
    x = net.add(Layer(0, widths[0], 3))
    skips = []
    for size in (1, 2):
        skips.append(net.residual(x, blocks[size - 1]))
        x = net.add(Layer(skips[-1], widths[size], 2))
        x = net.add(Layer(size, widths[size], 3, skip=x, gain=0.3))
    x = net.residual(x, blocks[2])
    for size in (1, 0):
        x = net.add(Layer(x, widths[size], 1, upscale=2, skip=skips[size], gain=0.5))
        x = net.residual(x, blocks[size])
    net.add(Layer(x, 48, 1, gain=0.1))
    return net


def inputs(planes: Tensor, state: Tensor, level: Tensor, traits: Tensor) -> list[Tensor]:
    """`level` is the noise's deviation, at half the size."""
    maps = []
    for size in range(3):
        planes, details = features.haar(planes)
        details = (details / F.avg_pool2d(level, 2**size)).clamp(-LARGEST_DETAIL, LARGEST_DETAIL)
        maps.append(features.widened(details / 4, 16 if size else 15))
    states = features.widened(F.pixel_unshuffle(state, 2), 12) / 2
    maps[0] = torch.cat(
        [maps[0], states, traits[..., None, None].expand(-1, -1, *level.shape[2:])], 1
    )
    return maps


@dataclass(frozen=True)
class Restored:
    colours: Tensor
    log_deviation: Tensor  # Over the noise's.
    log_precision: Tensor


def restore(
    network: Network, samples: Tensor, state: Tensor, level: Tensor, traits: Tensor
) -> Restored:
    planes = features.to_opponent(samples)
    count = planes.shape[1]
    with torch.no_grad():
        maps = inputs(planes, state, level, traits)
    heads = to_pixels(network(maps)[0].float(), 2).contiguous()
    level = F.interpolate(level, scale_factor=2)

    missing = state == features.MISSING
    present = 1 - missing.float().amin(1, keepdim=True)
    precision = MOST_PRECISION * torch.sigmoid(2 * heads[:, :1] - 2)
    # The network cannot tell how large a very large step is. Only an impulse is worth such a move.
    reach = level * torch.where(traits[:, 3, None, None, None] > 0, 1e6, 2 * LARGEST_DETAIL)
    weights, shortfalls = [], []
    for way, step in enumerate(features.steps(planes)):
        weight = MOST_WEIGHT * torch.sigmoid(2 * heads[:, 2 + way : 6 : 2] - 2)
        weights.append(weight[:, (0, 1, 1)[:count], ...])
        expected = 4 * level * heads[:, 6 + way : 6 + 2 * count : 2]
        shortfalls.append((expected - step).clamp(-reach, reach))
    p = (precision * present + LEAST_PRECISION).expand_as(planes)
    colours = samples + features.from_opponent(gaussian_mrf.correction(p, weights, shortfalls))
    return Restored(colours, (heads[:, 1:2] - 1).clamp(-6, 6), (precision + LEAST_PRECISION).log())


def loss(photographs: Photographs, network: Network, random: Generator) -> Tensor:
    """The mean PSNR, negated, and how unlikely the errors are under the predicted deviations."""
    examples = draw_examples(random, photographs, RESTORATION, COUNT, SIDE, random.random() < 0.45)
    samples, state = map(features.stacked, zip(*map(features.observed, examples), strict=True))
    clean = features.stacked([each.clean for each in examples])
    noise = describe(examples, samples, state).blurred(random, samples)
    restored = restore(network, samples, state, noise.level, noise.traits)

    errors = (restored.colours - clean).square().mean(1, keepdim=True)
    # Flat pictures would otherwise offer gains without end.
    floor = 0.07 * (samples - clean).square().mean((1, 2, 3)).minimum(
        noise.level.square().mean((1, 2, 3))
    )
    psnr = (errors.mean((1, 2, 3)) + floor + 1e-9).log().mean()
    relative = errors.detach() / F.interpolate(noise.level, scale_factor=2).square() + 1e-3
    surprise = (
        restored.log_deviation + 2.5 * (relative * (-2 * restored.log_deviation).exp() / 3).log1p()
    )
    # Scaling every term alike moves no optimum; this keeps the precision near 1.
    gauge = restored.log_precision.mean((1, 2, 3)).square().mean()
    return psnr + 0.03 * surprise.mean() + 0.003 * gauge
