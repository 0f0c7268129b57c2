"""The training loop, which can be stopped at any time and run again."""

import time
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from training.network import Network

AHEAD = 4
# Layers with more taps learn at this share of the rate. At all of it, their units die.
MOST_TAPS, WIDE_PACE = 1000, 0.2


@dataclass(frozen=True)
class Lesson[Batch]:
    networks: dict[str, Network]
    draw: Callable[[int], Batch]  # A step's batch, which must follow from its number.
    loss: Callable[[Batch], Tensor]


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


def batches[Batch](lesson: Lesson[Batch], steps: range) -> Iterator[Batch]:
    """Another thread draws a few ahead."""
    with ThreadPoolExecutor(1) as drawer:
        coming = deque(drawer.submit(lesson.draw, step) for step in steps[:AHEAD])
        for later in steps[AHEAD:]:
            coming.append(drawer.submit(lesson.draw, later))
            yield coming.popleft().result()
        yield from (each.result() for each in coming)


def fit[Batch](lesson: Lesson[Batch], schedule: Schedule, checkpoint: Path) -> None:
    """A run that is resumed ends as an unbroken one would."""
    networks = list(lesson.networks.values())
    weights = [each for network in networks for each in network.weights]
    groups = [
        {"params": [each for each in weights if (each.shape[1] > MOST_TAPS) == wide], "pace": pace}
        for wide, pace in ((False, 1), (True, WIDE_PACE))
    ]
    optimisers = [
        torch.optim.Muon(groups, weight_decay=0.1, adjust_lr_fn="match_rms_adamw"),
        torch.optim.Adam(each for network in networks for each in network.biases),
    ]
    parts: list[Network | torch.optim.Optimizer] = [*networks, *optimisers]
    first_step = 0
    if checkpoint.exists():
        first_step, states = torch.load(checkpoint)
        for part, state in zip(parts, states, strict=True):
            part.load_state_dict(state)

    start, losses = time.monotonic(), []
    steps = range(first_step, schedule.steps)
    for step, batch in zip(steps, batches(lesson, steps), strict=True):
        loss = lesson.loss(batch)
        torch.autograd.backward(loss)
        for network in networks:
            torch.nn.utils.clip_grad_norm_(network.parameters(), 2, error_if_nonfinite=True)
        for optimiser in optimisers:
            for group in optimiser.param_groups:
                group["lr"] = schedule.rate_at(step) * group.get("pace", 1)
            optimiser.step()
            optimiser.zero_grad()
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
