"""Times the package beside its peers, each from Python.

PYTHONPATH=build/python build/venv/bin/python tests/bench/python_bench.py
"""

import resource
import subprocess
import sys
import time
from pathlib import Path

import cv2
import maxflow
import numpy as np

import normprod

SAMPLES = Path(__file__).parents[2] / "build/samples/inputs"


def measure(name, call, repeats=5):
    """The least time of calls after the first, and the pages that each had to have afresh."""
    call()
    times, faults = [], resource.getrusage(resource.RUSAGE_SELF).ru_minflt
    for _ in range(repeats):
        start = time.perf_counter()
        result = call()
        times.append(time.perf_counter() - start)
    faults = (resource.getrusage(resource.RUSAGE_SELF).ru_minflt - faults) / repeats
    energy = f", energy {result.energy:.0f}" if isinstance(result, normprod.SolveResult) else ""
    print(f"{name:44}{1e3 * min(times):9.3f} ms, {faults:.0f} page faults{energy}")


def sample(name, scale=1):
    image = cv2.imread(str(SAMPLES / name), cv2.IMREAD_COLOR_RGB)
    return cv2.resize(image, None, fx=scale, fy=scale, interpolation=cv2.INTER_CUBIC)


def overheads():
    script = "import numpy, time; t = time.time(); import normprod; print(time.time() - t)"
    seconds = min(float(subprocess.check_output([sys.executable, "-c", script])) for _ in range(5))
    print(f"{'import, after NumPy':44}{1e3 * seconds:9.3f} ms")

    costs, beyond = np.random.default_rng(0).integers(50, size=(16, 16, 4), dtype=np.uint8), []
    for _ in range(200):
        start = time.perf_counter()
        result = normprod.solve(costs, max_iterations=2)
        beyond.append(time.perf_counter() - start - result.report["seconds"]["compute"])
    print(f"{'a call, beyond its job':44}{1e3 * np.median(beyond):9.3f} ms")


def stereo(scale):
    left, right = sample("left.png", scale), sample("right.png", scale)
    labels, size = 80 * scale, f"{left.shape[1]} × {left.shape[0]}"
    for preset, mode in ((None, "HH"), ("fast", "SGBM_3WAY")):
        options = {"max_disparity": labels - 1, "preset": preset}
        peer = cv2.StereoSGBM.create(
            0, labels, 3, 216, 864, mode=getattr(cv2, f"STEREO_SGBM_MODE_{mode}")
        )
        measure(
            f"stereo {size}, {preset or 'default'}",
            lambda o=options: normprod.stereo(left, right, **o),
        )
        measure(f"  cv2.StereoSGBM, {mode}", lambda p=peer: p.compute(left, right))


def denoise(copies):
    colour = np.tile(sample("noisy.png"), (copies, copies, 1))
    for image, peer in (
        (colour[..., 1].copy(), cv2.fastNlMeansDenoising),
        (colour, cv2.fastNlMeansDenoisingColored),
    ):
        measure(f"denoise {image.shape}", lambda i=image: normprod.denoise(i), 3)
        measure(f"  cv2.{peer.__name__}", lambda i=image, p=peer: p(i, None, 25), 2)


def segment(labels):
    """By each pixel's distance from some colours, with Potts smoothness."""
    image, weight = sample("noisy.png").astype(np.float32), 30
    colours = np.quantile(image, np.linspace(0.15, 0.85, labels), axis=(0, 1))
    costs = np.linalg.norm(image[:, :, None] - colours, axis=3).round()
    measure(
        f"solve {costs.shape}", lambda: normprod.solve(costs, smoothness="potts", weight=weight)
    )

    def one_cut():
        graph = maxflow.Graph[float]()
        nodes = graph.add_grid_nodes(costs.shape[:2])
        graph.add_grid_edges(nodes, weight, [[0, 0, 0], [0, 0, 1], [0, 1, 0]], symmetric=True)
        graph.add_grid_tedges(nodes, costs[..., 1], costs[..., 0])
        graph.maxflow()
        return graph.get_grid_segments(nodes).astype(int)

    potts = weight * (1 - np.eye(labels))
    peer = one_cut if labels == 2 else lambda: maxflow.fastmin.aexpansion_grid(costs, potts)
    energy = maxflow.fastmin.energy_of_grid_labeling(costs, potts, peer())
    measure(f"  PyMaxflow, energy {energy:.0f}", peer, 1)


if __name__ == "__main__":
    overheads()
    for size in (1, 2):
        stereo(size)
        denoise(size)
    segment(2)
    segment(8)
