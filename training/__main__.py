"""Trains the networks from a folder of photographs, and writes them into the source tree."""

import argparse
from functools import partial
from pathlib import Path

import torch

from training.denoise import field_network, noise_network
from training.denoise.stored import store
from training.export import export
from training.fit import Schedule, fit
from training.network import Network
from training.pictures import Photographs

ROOT = Path(__file__).parent.parent
NETWORKS = {
    "noise": (noise_network.layout, noise_network.loss, 13_000, 1.5e-3),
    "field": (field_network.layout, field_network.loss, 50_000, 1e-3),
}


def main(words: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser("training/run", description=__doc__)
    parser.add_argument("photographs", type=Path, help="a folder of clean photographs")
    parser.add_argument(
        "--checkpoints",
        type=Path,
        default=ROOT / "build-training/checkpoints",
        help="where a run that was stopped carries on from",
    )
    parser.add_argument("--into", type=Path, default=ROOT, help="the tree that gets the results")
    parser.add_argument("--length", type=float, default=1, help="multiplies the number of steps")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args(words)
    try:
        photographs = Photographs(options.photographs)
    except ValueError as error:
        parser.error(str(error))

    torch.set_flush_denormal(True)
    weights = options.into / "lib/vision/denoise/weights"
    for folder in (options.checkpoints, weights):
        folder.mkdir(parents=True, exist_ok=True)
    trained = {}
    for name, (layout, loss, steps, rate) in NETWORKS.items():
        torch.manual_seed(options.seed)
        network, objective = Network(layout()), partial(loss, photographs)
        schedule = Schedule(max(round(options.length * steps), 1), rate)
        fit(network, objective, schedule, options.checkpoints / f"{name}.pt", options.seed)
        (weights / f"{name}.bin").write_bytes(export(network, objective))
        trained[name] = network
    store(trained["noise"], trained["field"], options.into / "tests/vision/denoise/stored")


if __name__ == "__main__":
    main()
