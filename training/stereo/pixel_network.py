"""The network that predicts the MRF of the pixels, from the candidates that the nodes offer."""

from dataclasses import dataclass

import torch
import torch.nn.functional as F
from torch import Tensor

from training.network import Layer, Layout, Network, rise
from training.stereo.examples import Example

# In pixels: how far off a disparity may be and count as right, and the least step that is an edge.
TOLERANCE, JUMP = 2, 1.5


def layout() -> Layout:
    """A U-Net whose finest places stand for 2 × 2 pixels."""
    net = Layout(80, 16)
    nodes = net.add(Layer(1, 48, 3, rectified=True))
    x = net.add(Layer(nodes, 32, 1, upscale=2, gain=0.5))
    x = net.add(Layer(0, 32, 1, skip=x, rectified=True))
    fine = net.add(Layer(x, 32, 3, skip=x, rectified=True, gain=0.7))
    x = net.add(Layer(fine, 48, 2, skip=nodes))
    middle = net.add(Layer(x, 48, 3, skip=x, rectified=True, gain=0.7))
    x = net.residual(net.add(Layer(middle, 64, 2)))
    x = net.add(rise(x, 48, middle))
    x = net.add(Layer(x, 48, 3, skip=x, rectified=True, gain=0.7))
    x = net.add(rise(x, 32, fine))
    x = net.add(Layer(x, 32, 3, skip=x, rectified=True, gain=0.7))
    x = net.add(Layer(x, 48, 1, rectified=True))
    net.add(Layer(x, 48, 1, gain=0.1))
    return net


@dataclass(frozen=True)
class Prediction:
    disparities: Tensor  # Candidates × height × width.
    scores: Tensor
    log_width: Tensor  # Of the best candidate's errors.
    sureness: Tensor  # The log-odds that it is right.
    joined: Tensor  # The log-odds of no jump to the right, and of none downwards.

    def best(self) -> Tensor:
        return self.disparities.gather(0, self.scores.max(0, keepdim=True).indices)[0]


def predict(network: Network, example: Example, beliefs: Tensor) -> Prediction:
    inputs, candidates = example.pixel_inputs(beliefs)
    places = network(inputs)[0].movedim(1, -1).squeeze(0).unflatten(-1, (2, 2, -1))
    heads = places.permute(4, 0, 2, 1, 3).reshape(-1, *example.truth.shape).float()
    shifts, scores, width, sureness, joined = heads.split((4, 4, 1, 1, 2))
    return Prediction(
        candidates + shifts, 2 * scores, width[0] - 1, 2 * sureness[0] + 2, 2 * joined + 3
    )


def loss(prediction: Prediction, example: Example) -> Tensor:
    """Of the truth under a mixture with heavy tails, and of what the network says of its errors."""
    truth = torch.from_numpy(example.truth)
    known = (truth > example.least - 0.5) & (truth < example.greatest + 0.5)
    truth = truth.nan_to_num(posinf=0, neginf=0)
    likelihoods = (1 + 2 * (prediction.disparities - truth).abs()).reciprocal().square()
    mixture = -(prediction.scores.softmax(0) * likelihoods).sum(0).log()

    error = (prediction.best().detach() - truth).abs()
    width = ((error + 0.05).log() - prediction.log_width).abs()
    right = F.binary_cross_entropy_with_logits(
        prediction.sureness, (error <= TOLERANCE).float(), reduction="none"
    )
    total = mixture + 0.05 * width + 0.7 * right
    for joined, axis in zip(prediction.joined, (1, 0), strict=True):
        beside = F.pad(truth[None], (0, 1, 0, 1), "replicate")[0, 1 - axis :, axis:]
        smooth = (beside[: len(truth), : truth.shape[1]] - truth).abs() < JUMP
        edges = F.binary_cross_entropy_with_logits(joined, smooth.float(), reduction="none")
        total = total + 0.5 * edges * known.roll(-1, axis)
    return (total * known).sum() / known.sum().clamp(min=1000)
