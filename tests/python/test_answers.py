"""The package beside the program, bit for bit, and beside brute force."""

import itertools
import json
import pickle
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import normprod


def figures(report):
    return {
        key: report.get(key) for key in ("energy", "lower_bound", "iterations", "errors", "model")
    }


def test_stereo_gives_the_programs_maps(program, pair):
    report = program(
        "stereo left.png right.png --calibration calib.txt --sizes 2 --polish off -o d.npy "
        "--confidence c.npy --depth z.npy --left-view v.npy"
    )
    result = normprod.stereo(*pair, calibration=Path("calib.txt"), sizes=2, polish=False)
    for ours, name in zip(("disparity", "confidence", "depth", "left_view"), "dczv", strict=True):
        assert_array_equal(getattr(result, ours), np.load(f"{name}.npy"), strict=True)
    assert_array_equal(
        result.points[..., 2][np.isfinite(result.depth)], result.depth[np.isfinite(result.depth)]
    )
    assert figures(result.report) == figures(report)
    assert (result.energy, result.stop_reason) == (report["energy"], report["stop_reason"])


def test_stereo_takes_one_frame_a_mask_and_a_rig_in_numbers(pair):
    mask = np.ones(pair[0].shape[:2], bool)
    mask[:10] = False
    options = {"preset": "fast", "mask": mask, "focal": 700, "baseline": 0.1}
    result = normprod.stereo(np.hstack(pair), layout="side-by-side", cloud=False, **options)
    assert_array_equal(result.disparity, normprod.stereo(*pair, **options).disparity)
    assert_array_equal(np.isfinite(result.disparity), mask)
    known = np.isfinite(result.depth)
    assert_allclose(result.depth[known], 70 / result.disparity[known], rtol=1e-5)
    assert result.points is None


def test_a_sequence_carries_its_range_on_even_through_a_pickle(pair):
    def greatest(left, right, sequence=None):
        result = normprod.stereo(left, right, preset="fast", sequence=sequence)
        return result.report["settings"]["max_disparity"]

    sequence, far_scene = normprod.Sequence(), (pair[0], pair[0])
    near = greatest(*pair, sequence)
    assert greatest(*far_scene, pickle.loads(pickle.dumps(sequence))) == near > greatest(*far_scene)


@pytest.mark.parametrize("kind", ["u1", ">u2", "i2", "i8", "f2", "f4", "f8"])
def test_denoise_gives_the_programs_image_in_the_inputs_type(program, noisy, kind):
    np.save("in.npy", noisy.astype(kind))
    report = program("denoise in.npy -o out.npy --confidence c.npy")
    result = normprod.denoise(noisy.astype(kind), confidence=True)
    assert_array_equal(result.image, np.load("out.npy"), strict=True)
    assert_array_equal(result.confidence, np.load("c.npy"), strict=True)
    assert figures(result.report) == figures(report)


def test_each_plane_of_a_stack_gets_what_it_would_alone(noisy):
    stack = np.moveaxis(noisy, 2, 0)
    result = normprod.denoise(stack, confidence=True, output_type=np.float32)
    assert result.confidence.shape == stack.shape
    for plane, denoised in zip(stack, result.image, strict=True):
        assert_array_equal(
            denoised, normprod.denoise(plane, output_type="float32").image, strict=True
        )


class Tensor:
    """Has what PyTorch's have, which refuse to become arrays while they need gradients."""

    def __init__(self, values, needs_gradient=True):
        self.values, self.dtype, self.needs_gradient = values, values.dtype, needs_gradient

    def detach(self):
        return Tensor(self.values, needs_gradient=False)

    def __array__(self, dtype=None, copy=None):
        assert not self.needs_gradient
        return self.values


@pytest.mark.parametrize("scale", [1, 0.37])
def test_costs_of_any_type_and_layout_give_the_programs_answer(program, scale):
    random = np.random.default_rng(0)
    costs, weights = (
        scale * random.integers(50, size=(12, 14, 5)),
        random.integers(4, size=(2, 12, 14)),
    )
    np.save("c.npy", costs)
    np.save("w.npy", weights)
    report = program("solve c.npy --edge-weights w.npy --weight 6 --truncation 2 -o labels.npy")
    forms = [costs, np.asfortranarray(costs), costs.astype(">f8"), costs.tolist(), Tensor(costs)]
    forms += [
        costs.repeat(2, 1)[:, ::2],
        np.frombuffer(b"?" + costs.tobytes(), costs.dtype, offset=1).reshape(costs.shape),
    ]
    if scale == 1:
        forms += [costs.astype(kind) for kind in ("u1", "i1", "u2", "i4", "f2", "f4")]
    for form in forms:
        result = normprod.solve(form, edge_weights=weights, weight=6, truncation=2)
        assert_array_equal(result.labels, np.load("labels.npy"), strict=True)
        assert figures(result.report) == figures(report)
    program("solve c.npy --epsilon 3 --beliefs b.npy")
    assert_array_equal(normprod.solve(costs, epsilon=3).beliefs, np.load("b.npy"), strict=True)


@pytest.mark.parametrize("axes", [(6, 7), (3, 4, 5), (9,)])
def test_other_shapes_give_the_programs_answer(program, axes):
    random = np.random.default_rng(0)
    arrays = {"label_costs": random.random((3, 3)), "truth": random.integers(3, size=axes)}
    if len(axes) == 1:
        arrays["edges"] = np.array([(node, (node + 2) % 9) for node in range(9)])
    options = {"neighbours": 8} if len(axes) == 2 else {}
    costs = random.random((*axes, 3))
    for name, array in (arrays | {"costs": costs}).items():
        np.save(name, array)
    words = {name: f"{name}.npy" for name in arrays} | options
    flags = " ".join(f"--{name.replace('_', '-')} {word}" for name, word in words.items())
    report = program(f"solve costs.npy {flags} --epsilon 0.5 -o labels.npy --beliefs b.npy")
    result = normprod.solve(costs, epsilon=0.5, **arrays, **options)
    assert_array_equal(result.labels, np.load("labels.npy"), strict=True)
    assert_array_equal(result.beliefs, np.load("b.npy"), strict=True)
    assert figures(result.report) == figures(report)


def test_a_warm_start_saves_iterations_on_a_like_model():
    random = np.random.default_rng(0)
    costs, start = random.random((40, 40, 6), np.float32), normprod.WarmStart()
    options = {"smoothness": "potts", "weight": 0.2, "epsilon": 0.05}
    normprod.solve(costs, warm_start=start, **options)
    costs += random.normal(0, 1e-3, costs.shape)
    cold, warm = (normprod.solve(costs, warm_start=each, **options) for each in (None, start))
    assert warm.iterations < 0.8 * cold.iterations
    assert_allclose(warm.beliefs, cold.beliefs, atol=0.02)


def test_a_tree_built_in_python_has_the_answers_of_brute_force():
    random, sizes = np.random.default_rng(0), [2, 3, 2, 4]
    graph, joint = normprod.FactorGraph(sizes), np.zeros(sizes)
    for scope in [(0,), (1, 0), (1, 2, 3)]:
        table = random.normal(size=[sizes[variable] for variable in scope])
        graph.add_factor(scope, table)
        for states in itertools.product(*map(range, sizes)):
            joint[states] += table[tuple(states[variable] for variable in scope)]

    assert joint[tuple(normprod.solve(graph).labels)] == joint.min()
    beliefs, weights = normprod.solve(graph, task="mar", evidence={0: 1}), np.exp(-joint[1])
    assert beliefs.labels[0] == 1
    assert beliefs.log10_z == pytest.approx(np.log10(weights.sum()), abs=1e-5)
    assert_allclose(beliefs.marginals[3], weights.sum((0, 1)) / weights.sum(), atol=1e-5)


def test_a_uai_model_gives_the_programs_report(program):
    report = program("solve model.uai --evidence model.uai.evid --tighten")
    result = normprod.solve(normprod.read_uai("model.uai"), evidence="model.uai.evid", tighten=True)
    assert figures(result.report) == figures(report)


def test_a_comparison_has_the_programs_runs_and_calls_that_repeat_them(program):
    report = program(
        "compare solve costs.npy --smoothness potts --weight 20 --max-iterations 4 --epsilon 0,9"
    )
    model = np.load("costs.npy")
    page = normprod.compare(
        "solve", model, smoothness="potts", weight=20, max_iterations=4, epsilon=[0, 9]
    )
    assert [figures(run.report) for run in page.runs] == [figures(run) for run in report["runs"]]
    for run in page.runs:
        assert eval(run.report["command_line"]).energy == run.energy

    for name in ("page.html", "sheet.PNG", "report.json"):
        page.save(name)
    assert Path("page.html").read_text() == page.html
    assert Path("sheet.PNG").read_bytes().startswith(b"\x89PNG")
    assert json.loads(Path("report.json").read_text()) == page.report
    assert page._repr_html_().count("<") == 2  # The page is the text of one frame's attribute.
