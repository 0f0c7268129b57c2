"""Trains the networks of one command, and writes them into the source tree."""

import argparse
from dataclasses import replace
from pathlib import Path

import torch

from training.denoise import lessons as denoise
from training.denoise.stored import store as store_denoised
from training.export import export
from training.fit import Lesson, Schedule, fit
from training.network import Network
from training.pictures import Photographs
from training.stereo import lesson as stereo
from training.stereo.pairs import Middlebury
from training.stereo.stored import store as store_matched

ROOT = Path(__file__).parent.parent


def arguments() -> argparse.ArgumentParser:
    common = argparse.ArgumentParser(add_help=False)
    common.add_argument("photographs", type=Path, help="a folder of clean photographs")
    common.add_argument(
        "--checkpoints",
        type=Path,
        default=ROOT / "build-training/checkpoints",
        help="where a run that was stopped carries on from",
    )
    common.add_argument("--into", type=Path, default=ROOT, help="the tree that gets the results")
    common.add_argument("--length", type=float, default=1, help="multiplies the number of steps")
    common.add_argument("--seed", type=int, default=0)
    parser = argparse.ArgumentParser("training/run", description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)
    commands.add_parser("denoise", parents=[common])
    commands.add_parser("stereo", parents=[common]).add_argument(
        "middlebury", type=Path, help="a folder of Middlebury's 2005 and 2006 scenes, at third size"
    )
    return parser


def train[Batch](
    lesson: Lesson[Batch], schedule: Schedule, options: argparse.Namespace
) -> dict[str, Network]:
    weights = options.into / "lib/vision" / options.command / "weights"
    for folder in (options.checkpoints, weights):
        folder.mkdir(parents=True, exist_ok=True)
    schedule = replace(schedule, steps=max(round(options.length * schedule.steps), 1))
    fit(lesson, schedule, options.checkpoints / f"{'-'.join(lesson.networks)}.pt")
    for name, network in lesson.networks.items():
        (weights / f"{name}.bin").write_bytes(export(network, lesson))
    return lesson.networks


def main(words: list[str] | None = None) -> None:
    parser = arguments()
    options = parser.parse_args(words)
    try:
        photographs = Photographs(options.photographs)
        middlebury = Middlebury(options.middlebury) if options.command == "stereo" else None
    except ValueError as error:
        parser.error(str(error))

    torch.set_flush_denormal(True)
    stored = options.into / "tests/vision" / options.command / "stored"
    if middlebury:
        lesson = stereo.lesson(photographs, middlebury, options.seed)
        store_matched(**train(lesson, stereo.SCHEDULE, options), folder=stored)
    else:
        trained: dict[str, Network] = {}
        for name, (_, schedule) in denoise.NETWORKS.items():
            trained |= train(denoise.lesson(name, photographs, options.seed), schedule, options)
        store_denoised(**trained, folder=stored)


if __name__ == "__main__":
    main()
