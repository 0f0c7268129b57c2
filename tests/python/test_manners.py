"""What users of NumPy expect: errors, warnings, help, threads, Ctrl-C, forks and pickles."""

import inspect
import multiprocessing
import os
import pickle
import signal
import subprocess
import sys
import threading
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import normprod
from normprod import compare, denoise, solve, stereo

IMAGE, COSTS = np.zeros((20, 30), np.uint8), np.zeros((4, 5, 3))
ENDLESS = {"smoothness": "potts", "weight": 0.3, "gap": 0, "time_limit": 600}


def large_costs():
    return np.random.default_rng(0).random((500, 500, 32), np.float32)


@pytest.mark.parametrize(
    "call, error, cause",
    [
        (lambda: stereo(IMAGE, IMAGE, max_disparty=9), TypeError, "did you mean max_disparity"),
        (lambda: stereo(IMAGE, IMAGE[1:]), ValueError, "right: its size"),
        (lambda: stereo(IMAGE), TypeError, "give layout"),
        (lambda: stereo(np.zeros((3, 20, 30)), IMAGE), ValueError, "left: .* last axis"),
        (lambda: stereo(IMAGE, IMAGE, max_depth=3), ValueError, "max_depth needs .* focal"),
        (lambda: stereo(IMAGE, IMAGE, calibration="none.txt"), OSError, "none.txt"),
        (
            lambda: stereo(IMAGE, IMAGE, calibration=np.eye(3)),
            TypeError,
            "calibration takes a file",
        ),
        (
            lambda: stereo(IMAGE, IMAGE, confidence="c.png"),
            TypeError,
            "confidence is True or False",
        ),
        (lambda: denoise(IMAGE, epsilon=-1), ValueError, "epsilon is .*0 or more"),
        (lambda: denoise(IMAGE, edge_weights=IMAGE), TypeError, "no option .*edge_weights"),
        (lambda: denoise("noisy.png"), TypeError, "image must be an array"),
        (lambda: denoise(IMAGE[:0]), ValueError, "image is empty"),
        (lambda: denoise(IMAGE[0]), ValueError, "image must be height × width"),
        (lambda: denoise(np.zeros((50, 60, 8))), ValueError, "image: .* first axis"),
        (lambda: denoise(np.ma.masked_equal(IMAGE, 0)), TypeError, "image: a masked array"),
        (lambda: denoise(IMAGE, max_memory="1M"), MemoryError, "max_memory is 1 MB"),
        (lambda: solve(COSTS + 1j), TypeError, "costs must be .* real"),
        (lambda: solve([[1, 2], [3]]), ValueError, "costs: "),
        (lambda: solve(COSTS + np.nan), ValueError, "costs: .*NaN"),
        (lambda: solve(np.full((2, 2, 2), 2**60)), ValueError, "costs: .*2\\^53"),
        (lambda: solve(COSTS, edge_weights=[1]), ValueError, "edge_weights: "),
        (lambda: solve(COSTS, edge_weights=[]), ValueError, "edge_weights"),
        (lambda: solve(COSTS, beliefs=True), ValueError, "beliefs needs an epsilon"),
        (lambda: solve(COSTS, warm_start=True), TypeError, "warm_start"),
        (lambda: solve(normprod.FactorGraph([2]), evidence={0: 5}), ValueError, "state"),
        (
            lambda: normprod.FactorGraph([2, 3]).add_factor([0, 1], np.zeros((3, 2))),
            ValueError,
            "axis",
        ),
        (lambda: normprod.read_uai("left.png"), ValueError, "left.png"),
        (lambda: compare("sterio", IMAGE, IMAGE), ValueError, "job is"),
    ],
)
def test_errors_name_the_keyword(call, error, cause):
    with pytest.raises(error, match=cause) as caught:
        call()
    assert "--" not in str(caught.value)


def test_warnings_point_at_the_callers_line(pair):
    with pytest.warns(normprod.NormprodWarning, match="swap") as caught:
        stereo(*pair[::-1], preset="fast")
    assert caught[0].filename == __file__
    with pytest.warns(normprod.NormprodWarning, match="float32"):
        denoise(IMAGE + np.int64(2**30))


def test_signatures_and_help_have_the_librarys_options():
    assert inspect.signature(stereo).parameters["max_disparity"].default is None
    assert "The greatest disparity" in stereo.__doc__
    assert "'poisson'" in inspect.signature(denoise).parameters["noise"].annotation


def test_arrays_that_suit_the_library_are_neither_copied_nor_changed():
    costs = large_costs()
    costs.flags.writeable = False
    tracemalloc.start()
    solve(costs, max_iterations=1)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < costs.nbytes / 10


def test_results_own_their_memory():
    view = np.random.default_rng(0).integers(256, size=(40, 60), dtype=np.uint8)
    result = stereo(view, np.roll(view, -2, 1), max_disparity=4, left_view=True)
    assert not np.shares_memory(result.left_view, view)
    assert result.disparity.flags.writeable


def test_another_thread_runs_meanwhile_and_ctrl_c_stops_the_job():
    under_way = threading.Event()

    def press_ctrl_c():
        under_way.wait()
        os.kill(os.getpid(), signal.SIGINT)

    threading.Thread(target=press_ctrl_c, daemon=True).start()
    shares = []
    with pytest.raises(KeyboardInterrupt):
        solve(
            large_costs(), progress=lambda share: (shares.append(share), under_way.set()), **ENDLESS
        )
    assert shares == sorted(shares)
    assert shares[-1] < 1


def test_an_error_in_the_listener_ends_the_job_and_comes_through():
    with pytest.raises(ZeroDivisionError):
        solve(large_costs(), progress=lambda _: 1 / 0, **ENDLESS)


def test_the_interpreter_can_exit_under_a_daemon_threads_job():
    script = f"""
import threading, numpy, normprod
costs, under_way = numpy.random.default_rng(0).random((500, 500, 32)), threading.Event()
options = dict({ENDLESS}, progress=lambda _: under_way.set())
threading.Thread(target=normprod.solve, args=[costs], kwargs=options, daemon=True).start()
under_way.wait()
"""
    assert (
        subprocess.run([sys.executable, "-c", script], capture_output=True, check=True).stderr
        == b""
    )


def test_a_bar_goes_to_standard_error(noisy, capsys):
    denoise(noisy, progress=True)
    assert "denoise: 100%" in capsys.readouterr().err


def test_threads_and_forked_workers_get_the_same_answer(noisy):
    expected = denoise(noisy, threads=1).image
    with ThreadPoolExecutor(4) as threads:
        results = list(threads.map(denoise, [noisy] * 8))
    for _ in range(3):
        denoise(noisy)
        with multiprocessing.get_context("fork").Pool(2) as workers:
            results += workers.map_async(denoise, [noisy] * 2).get(120)
    for result in results:
        assert_array_equal(result.image, expected)


@pytest.mark.filterwarnings("ignore:The solver stopped")
def test_results_and_models_pickle(noisy):
    def copied(value):
        return pickle.loads(pickle.dumps(value))

    result = denoise(noisy, page=True)
    assert copied(copied(result)).report == result.report
    assert copied(result).page.html == result.page.html
    graph = normprod.read_uai("model.uai")
    assert solve(copied(graph)).energy == solve(graph).energy
    page = compare("solve", graph, epsilon=[0, 1])
    assert copied(page).runs[1].report == page.runs[1].report

    costs, start = np.load("costs.npy"), normprod.WarmStart()
    solve(costs, max_iterations=2, warm_start=start)
    bounds = {
        solve(costs, max_iterations=1, warm_start=each).lower_bound
        for each in (copied(start), start)
    }
    assert len(bounds) == 1
