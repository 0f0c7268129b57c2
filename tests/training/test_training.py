"""A few steps of the trainer, on photographs that are made up."""

from dataclasses import replace

import cv2
import numpy as np
import pytest
import torch

from training import __main__ as command
from training import export, pictures
from training.denoise import field_network, gaussian_mrf, lessons
from training.denoise.features import steps
from training.fit import Schedule, fit
from training.stereo import pairs, sweeps
from training.stereo.examples import Examples


@pytest.fixture(autouse=True)
def uncompiled():
    with torch.compiler.set_stance("force_eager"):
        yield


@pytest.fixture
def folder(tmp_path):
    photograph = 128 + 50 * pictures.smooth_field(np.random.default_rng(0), 260, 30, 3)
    (tmp_path / "photographs").mkdir()
    cv2.imwrite(str(tmp_path / "photographs/one.png"), photograph.clip(0, 255).astype(np.uint8))
    return tmp_path / "photographs"


@pytest.fixture
def middlebury(tmp_path):
    """A flat scene at a disparity of 20."""
    wall = 128 + 40 * pictures.smooth_field(np.random.default_rng(1), 440, 110, 3)
    (scene := tmp_path / "middlebury/wall").mkdir(parents=True)
    files = {"view1": wall[:, :-20], "view5": wall[:, 20:], "disp1": np.full((440, 420), 60)}
    for name, image in files.items():
        cv2.imwrite(str(scene / f"{name}.png"), image.clip(0, 255).astype(np.uint8))
    return scene.parent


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


def test_the_sweep_and_its_gradient_are_those_of_plain_sum_product():
    torch.manual_seed(0)
    terms = [(2 * torch.rand(4, 5, *labels)).requires_grad_() for labels in ((16,), (), ())]
    costs, across, down = terms
    jumps = (torch.arange(16)[:, None] - torch.arange(16)).abs().clamp(max=6)

    def arriving(scores, weights):
        messages = [torch.zeros_like(scores[0])]
        for score, weight in zip(scores[:-1], weights, strict=True):
            pairwise = (score + messages[-1])[:, :, None] - weight[:, None, None] * jumps
            messages.append(pairwise.logsumexp(1))
        return torch.stack(messages)

    def chains(scores, weights):
        backwards = arriving(scores.flip(0), weights[:-1].flip(0)).flip(0)
        return (scores + arriving(scores, weights[:-1]) + backwards).transpose(0, 1)

    plain = chains(chains(-costs, down), across.T).log_softmax(-1)
    ours = sweeps.log_beliefs(costs, across, down)
    torch.testing.assert_close(ours, plain)
    direction = torch.randn_like(plain)
    gradients = [torch.autograd.grad(each, terms, direction) for each in (ours, plain)]
    torch.testing.assert_close(*gradients, atol=1e-3, rtol=0)


@pytest.mark.parametrize(
    "numbers", [(0, 4, 8), (1, 2, 3), (5, 6, 7)], ids=["cut", "rendered", "mirrored"]
)
def test_an_example_matches_best_at_its_truth(folder, middlebury, numbers):
    examples = Examples(pictures.Photographs(folder), pairs.Middlebury(middlebury), seed=0)

    def misfit(example, error):
        left, right = (
            cv2.Laplacian(pictures.blur(pictures.as_image(view[..., 1]), 1), -1)
            for view in example.views
        )
        y, x = np.indices(left.shape, np.float32)
        warped = cv2.remap(right, x - np.nan_to_num(example.truth) + error, y, cv2.INTER_LINEAR)
        return np.abs(warped - left).mean() / np.abs(left).mean()

    totals = [sum(misfit(examples[k], error) for k in numbers) for error in (-0.5, 0, 0.5)]
    assert np.argmin(totals) == 1


def test_a_run_that_is_stopped_and_resumed_ends_as_an_unbroken_one(folder, tmp_path):
    def train(name, stops=False):
        lesson = lessons.lesson("noise", pictures.Photographs(folder), seed=0)

        def loss(batch):
            if stops and (tmp_path / name).exists():
                raise InterruptedError
            return lesson.loss(batch)

        fit(replace(lesson, loss=loss), Schedule(4, steps_between_saves=2), tmp_path / name)
        return lesson.networks["noise"].state_dict()

    with pytest.raises(InterruptedError):
        train("broken.pt", stops=True)
    torch.testing.assert_close(train("broken.pt"), train("whole.pt"), atol=0, rtol=0)


@pytest.mark.parametrize("name", ["denoise", "stereo"])
def test_one_command_writes_every_file_that_the_tree_has(
    name, folder, middlebury, tmp_path, monkeypatch
):
    monkeypatch.setattr(export, "BATCHES", 1)
    monkeypatch.setattr(field_network, "COUNT", 2)
    tree = tmp_path / "tree"
    data = [str(folder), str(middlebury)] if name == "stereo" else [str(folder)]
    command.main([name, *data, "--length=2e-5", f"--into={tree}", f"--checkpoints={tmp_path}"])
    written = [path.relative_to(tree) for path in tree.rglob("*.*")]
    assert len(written) == 6
    for path in written:
        assert (tree / path).stat().st_size == (command.ROOT / path).stat().st_size


def test_a_folder_without_its_pictures_is_refused(folder, tmp_path, capsys):
    (tmp_path / "empty").mkdir()
    for words, cause in (
        (["denoise", tmp_path / "empty"], "holds no photographs"),
        (["stereo", folder, tmp_path / "empty"], "none of Middlebury's"),
    ):
        with pytest.raises(SystemExit):
            command.main([str(word) for word in words])
        assert cause in capsys.readouterr().err
