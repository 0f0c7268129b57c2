"""A few steps of the trainer, on photographs that are made up."""

from functools import partial

import cv2
import numpy as np
import pytest
import torch

from training import __main__ as command
from training import export, pictures
from training.denoise import field_network, gaussian_mrf, noise_network
from training.denoise.features import steps
from training.fit import Schedule, fit
from training.network import Network


@pytest.fixture(autouse=True)
def uncompiled():
    with torch.compiler.set_stance("force_eager"):
        yield


@pytest.fixture
def folder(tmp_path):
    photograph = 128 + 50 * pictures.smooth_field(np.random.default_rng(0), 200, 30, 3)
    (tmp_path / "photographs").mkdir()
    cv2.imwrite(str(tmp_path / "photographs/one.png"), photograph.clip(0, 255).astype(np.uint8))
    return tmp_path / "photographs"


def test_the_solve_and_its_gradient_are_those_of_the_energy():
    torch.manual_seed(0)
    p, *terms = (torch.rand(1, 1, 5, 6).add(0.2).requires_grad_() for _ in range(5))
    weights, shortfalls = terms[:2], terms[2:]

    def energy(x):
        strains = [
            weight * (step - shortfall) ** 2
            for weight, step, shortfall in zip(weights, steps(x), shortfalls, strict=True)
        ]
        return (p * x**2).sum() + strains[0][..., :-1].sum() + strains[1][..., :-1, :].sum()

    zero = torch.zeros_like(p)
    matrix = torch.autograd.functional.hessian(energy, zero, create_graph=True).view(30, 30)
    slope = torch.autograd.functional.jacobian(energy, zero, create_graph=True).view(30)
    dense = torch.linalg.solve(matrix, -slope).view_as(p)
    ours = gaussian_mrf.correction(p, weights, shortfalls)
    torch.testing.assert_close(ours, dense, atol=0.01, rtol=0)
    gradients = [torch.autograd.grad(x.square().sum(), [p, *terms]) for x in (ours, dense)]
    torch.testing.assert_close(*gradients, atol=0.05, rtol=0.1)


def test_a_run_that_is_stopped_and_resumed_ends_as_an_unbroken_one(folder, tmp_path):
    loss = partial(noise_network.loss, pictures.Photographs(folder))

    def train(name, objective):
        torch.manual_seed(0)
        network = Network(noise_network.layout())
        fit(network, objective, Schedule(4, steps_between_saves=2), tmp_path / name, seed=0)
        return network.state_dict()

    def loss_until_stopped(network, random):
        if (tmp_path / "broken.pt").exists():
            raise InterruptedError
        return loss(network, random)

    with pytest.raises(InterruptedError):
        train("broken.pt", loss_until_stopped)
    torch.testing.assert_close(train("broken.pt", loss), train("whole.pt", loss), atol=0, rtol=0)


def test_one_command_writes_every_file_that_the_tree_has(folder, tmp_path, monkeypatch):
    monkeypatch.setattr(export, "BATCHES", 1)
    monkeypatch.setattr(field_network, "COUNT", 2)
    tree = tmp_path / "tree"
    command.main([str(folder), "--length=2e-5", f"--into={tree}", f"--checkpoints={tmp_path}"])
    written = [path.relative_to(tree) for path in tree.rglob("*.*")]
    assert len(written) == 6
    for path in written:
        assert (tree / path).stat().st_size == (command.ROOT / path).stat().st_size


def test_a_folder_without_photographs_is_refused(tmp_path, capsys):
    with pytest.raises(SystemExit):
        command.main([str(tmp_path)])
    assert "holds no photographs" in capsys.readouterr().err
