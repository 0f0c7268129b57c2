"""The optimum of Σ p (x − y)² + Σ w (step of x − g)², and its gradient, by Chebyshev steps."""

from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor

from training.denoise.features import steps

# Of the matrix, once divided by its diagonal. The greatest is below 2.
LEAST_EIGENVALUE = 0.01
FORWARD_ITERATIONS, BACKWARD_ITERATIONS = 36, 24


def from_before(right: Tensor, down: Tensor) -> Tensor:
    """The sum, at each pixel, over the two edges that end there."""
    return F.pad(right[..., :-1], (1, 0)) + F.pad(down[..., :-1, :], (0, 0, 1, 0))


@torch.compile(dynamic=False)
def relax(x: Tensor, last: Tensor, own: Tensor, shares: Tensor, momentum: Tensor) -> Tensor:
    """A Jacobi step with momentum, on flat arrays that have a margin of one row at each end."""
    row = (len(x) - len(own)) // 2
    around = x[row + 1 : 1 - row], x[2 * row :], x[row - 1 : -row - 1], x[: -2 * row]
    jacobi = sum((share * other for share, other in zip(shares.unbind(), around, strict=True)), own)
    return last + momentum * (jacobi - last)


def solve_system(p: Tensor, right: Tensor, down: Tensor, b: Tensor, iterations: int) -> Tensor:
    """Solves (diag p + the edges' Laplacian) x = b."""
    row = b.shape[-1]
    edges = torch.stack([right, down, right.roll(1, -1), down.roll(1, -2)])
    diagonal = p + edges.sum(0)
    shares, own = (edges / diagonal).flatten(1), (b / diagonal).flatten()
    x, last = torch.zeros(len(own) + 2 * row), torch.zeros(len(own) + 2 * row)
    x[row:-row] = own
    momentum = 2.0
    for _ in range(iterations):
        momentum = 1 / (1 - (1 - LEAST_EIGENVALUE) ** 2 * momentum / 4)
        last[row:-row] = relax(x, last[row:-row], own, shares, torch.tensor(momentum))
        x, last = last, x
    return x[row:-row].view_as(b)


class Solve(torch.autograd.Function):
    """The matrix is symmetric, so the backward pass is one more solve with it."""

    @staticmethod
    def forward(context: Any, p: Tensor, right: Tensor, down: Tensor, b: Tensor) -> Tensor:
        x = solve_system(p, right, down, b, FORWARD_ITERATIONS)
        context.save_for_backward(p, right, down, x)
        return x

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor, ...]:
        p, right, down, x = context.saved_tensors
        adjoint = solve_system(p, right, down, gradients[0], BACKWARD_ITERATIONS)
        along = [-ours * theirs for ours, theirs in zip(steps(adjoint), steps(x), strict=True)]
        return -adjoint * x, *along, adjoint


def correction(p: Tensor, weights: list[Tensor], shortfalls: list[Tensor]) -> Tensor:
    """x − y. The lists hold the edges to the right and downwards; a shortfall is g − step of y."""
    right = F.pad(weights[0][..., :-1], (0, 1))
    down = F.pad(weights[1][..., :-1, :], (0, 0, 0, 1))
    flows = right * shortfalls[0], down * shortfalls[1]
    pull = from_before(*flows) - flows[0] - flows[1]
    solved: Tensor = Solve.apply(p, right, down, pull)  # type: ignore[no-untyped-call]
    return solved
