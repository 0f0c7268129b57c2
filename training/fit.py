"""The training loop, which can be stopped at any time and run again."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from training.network import Network

# The loss of one batch, which is drawn from the generator.
Objective = Callable[[Network, np.random.Generator], Tensor]


@dataclass(frozen=True)
class Schedule:
    steps: int
    rate: float = 1e-3
    warm_up: int = 100
    cooling_share: float = 0.8
    steps_between_saves: int = 1000

    def rate_at(self, step: int) -> float:
        cooling = (1 - step / self.steps) / self.cooling_share
        return self.rate * min((step + 1) / self.warm_up, 1, cooling)


def fit(
    network: Network, objective: Objective, schedule: Schedule, checkpoint: Path, seed: int
) -> None:
    """Each step has its own seed, so a run that is resumed ends as an unbroken one would."""
    optimisers = [
        torch.optim.Muon(network.weights, weight_decay=0.1, adjust_lr_fn="match_rms_adamw"),
        torch.optim.Adam(network.biases),
    ]
    parts: list[Network | torch.optim.Optimizer] = [network, *optimisers]
    first_step = 0
    if checkpoint.exists():
        first_step, states = torch.load(checkpoint)
        for part, state in zip(parts, states, strict=True):
            part.load_state_dict(state)

    start, losses = time.monotonic(), []
    for step in range(first_step, schedule.steps):
        loss = objective(network, np.random.default_rng((seed, step)))
        network.zero_grad()
        torch.autograd.backward(loss)
        torch.nn.utils.clip_grad_norm_(network.parameters(), 2, error_if_nonfinite=True)
        for optimiser in optimisers:
            optimiser.param_groups[0]["lr"] = schedule.rate_at(step)
            optimiser.step()
        losses.append(loss.item())

        done = step + 1
        if done % schedule.steps_between_saves == 0 or done == schedule.steps:
            partial = checkpoint.with_suffix(".partial")
            torch.save((done, [part.state_dict() for part in parts]), partial)
            partial.replace(checkpoint)
            print(
                f"{checkpoint.stem}: step {done} of {schedule.steps}, loss {np.mean(losses):.4f}, "
                f"{time.monotonic() - start:.0f} s",
                flush=True,
            )
            losses.clear()
