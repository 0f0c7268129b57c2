"""The network that predicts the MRF of the nodes, each of which stands for 4 × 4 pixels."""

import torch
import torch.nn.functional as F
from torch import Tensor

from training.network import Layer, Layout, Network, rise
from training.stereo import sweeps
from training.stereo.examples import CELL_LABELS, NODE_SIDE, Example

COST_GAIN, MOST_WEIGHT = 2, 4


def layout() -> Layout:
    """A flat U-Net on the left view gives the edge weights, and steers a 3-D one on the cells."""
    net = Layout(48, 24)
    flat = net.add(Layer(net.add(Layer(0, 32, 1, rectified=True)), 32, 3, rectified=True))
    half = net.residual(net.add(Layer(flat, 48, 2)))
    flat = net.add(rise(half, 32, flat))
    flat = net.add(Layer(flat, 32, 3, rectified=True))
    net.add(Layer(flat, 16, 1, gain=0.1))
    steering = [net.add(Layer(*each, 1, gain=0.3)) for each in ((flat, 16), (half, 32))]

    x = net.add(Layer(1, 16, 1, skip=steering[0], rectified=True, gain=1.4))
    fine = net.add(Layer(x, 16, 3, skip=x, rectified=True, gain=0.5))
    x = net.add(Layer(fine, 32, 2, skip=steering[1], rectified=True, kernel_depth=2))
    middle = net.add(Layer(x, 32, 3, skip=x, rectified=True, gain=0.7, kernel_depth=3))
    coarse = net.add(Layer(middle, 48, 2, kernel_depth=2))
    x = net.residual(net.add(Layer(coarse, 64, 2)), depth=3)
    x = net.residual(net.add(rise(x, 48, coarse, rectified=False)), depth=3)
    x = net.add(rise(x, 32, middle, depth=2))
    x = net.add(Layer(x, 32, 3, skip=x, rectified=True, gain=0.7, kernel_depth=3))
    x = net.add(rise(x, 16, fine, depth=2))
    x = net.add(Layer(x, 16, 3, skip=x, rectified=True, gain=0.7))
    net.add(Layer(x, 16, 1, gain=0.1, kernel_depth=3))
    return net


def log_beliefs(network: Network, example: Example) -> Tensor:
    # With the channels last, the gradients come back in the layout that convolutions are quick in.
    edges, cells = (each.movedim(1, -1).squeeze(0) for each in network(example.node_inputs))
    costs = COST_GAIN * cells[..., :CELL_LABELS].movedim(0, 2).flatten(2).float()
    weights = MOST_WEIGHT * torch.sigmoid(edges[..., :2].float() - 1)
    return sweeps.log_beliefs(costs, *weights.unbind(-1))


def loss(logs: Tensor, example: Example) -> Tensor:
    """The cross-entropy with the labels of each node's pixels, each shared between two."""
    labels = example.greatest - F.pixel_unshuffle(torch.from_numpy(example.truth)[None], NODE_SIDE)
    known = ((labels > -0.5) & (labels < example.labels - 0.5)).movedim(0, -1)
    labels = labels.movedim(0, -1).nan_to_num().clamp(0, example.labels - 1.001)
    below, above = (logs.gather(-1, labels.long() + step) for step in (0, 1))
    # Truths that are out of the question must not outweigh the rest.
    surprise = -torch.lerp(below, above, labels.frac())
    return (12 * (surprise / 12).log1p() * known).sum() / known.sum().clamp(min=1000)
