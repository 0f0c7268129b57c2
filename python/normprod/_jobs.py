"""The calls."""

from __future__ import annotations

import warnings
from collections.abc import Callable, Iterable, Mapping
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from . import _arrays
from ._arrays import FileName
from ._core import Sequence, WarmStart
from ._graph import FactorGraph
from ._options import with_options, word_for
from ._request import OPERANDS, NormprodWarning, Request
from ._results import Comparison, DenoiseResult, Result, SolveResult, StereoResult


@with_options
def stereo(
    left: ArrayLike,
    right: ArrayLike | None = None,
    *,
    calibration: FileName | Iterable[FileName] | None = None,
    sequence: Sequence | None = None,
    confidence: bool = True,
    page: bool = False,
    progress: bool | Callable[[float], object] = False,
    **options: Any,
) -> StereoResult:
    """Finds the left view's disparity: its x matches the right view's x − disparity.

    Parameters
    ----------
    left, right
        Grey, RGB or RGBA, with the channels last. With a `layout`, `left` holds both views.
    calibration
        A file, or two, from OpenCV, ROS, Kalibr, EuRoC, ZED, KITTI or Middlebury. Raw views are
        rectified with it. A rectified pair may give `focal` and `baseline` in its place.
    mask
        Left pixels that are zero or False here get no value.
    truth
        True disparities, for the errors in the report.
    sequence
        The pair is its next frame.
    confidence, depth, cloud, left_view
        Whether the result is to have these; the cloud is its `points`. By default it has the
        confidence, the next two if there is a rig, and the last if there is a calibration.
    page
        Whether it is to have an HTML report.
    progress
        True for a bar, or a function that gets the share done.
    """
    has_rig = calibration is not None or options.get("focal") is not None
    usual = {"depth": has_rig, "cloud": has_rig, "left_view": calibration is not None}
    given = {"left": left, "right": right, "calibration": calibration, "confidence": confidence}
    given |= {name: wanted for name, wanted in usual.items() if options.get(name) is None}
    return StereoResult(
        **Request("stereo", options | given).call(progress, page, sequence=sequence)
    )


@with_options
def denoise(
    image: ArrayLike,
    *,
    confidence: bool = False,
    page: bool = False,
    progress: bool | Callable[[float], object] = False,
    **options: Any,
) -> DenoiseResult:
    """Finds the kind and the level of the noise, and removes it. The shape and the type stay.

    Parameters
    ----------
    image
        Height × width, with 1 to 4 channels last if it has any. Axes before those make a stack,
        whose planes are denoised each on its own. NaN is filled in.
    mask
        Zero or False marks pixels to fill in.
    truth
        The clean image, for the PSNR and the SSIM in the report.
    confidence
        Whether the result is to have the standard deviation of each pixel's error.
    page
        Whether it is to have an HTML report.
    progress
        True for a bar, or a function that gets the share done.
    """
    noisy = _arrays.real_array("image", image)
    if not _arrays.fits_floats(noisy):
        warning = "The image's values exceed 2²⁴, and are worked on as float32."
        warnings.warn(warning, NormprodWarning, stacklevel=2)
    request = Request("denoise", {"image": noisy, "confidence": confidence, **options})
    result = DenoiseResult(**request.call(progress, page))
    result.image = result.image.reshape(noisy.shape)
    if word_for(options.get("output_type") or "same") == "same":
        result.image = _arrays.in_type_of(noisy, result.image)
    if result.confidence is not None:
        has_channels = noisy.shape[-3:] == request.arrays["image"].shape[1:]
        result.confidence = result.confidence.reshape(noisy.shape[: -1 if has_channels else None])
    return result


@with_options
def solve(
    costs: ArrayLike | FactorGraph,
    *,
    evidence: Mapping[int, int] | FileName | None = None,
    warm_start: WarmStart | None = None,
    page: bool = False,
    progress: bool | Callable[[float], object] = False,
    **options: Any,
) -> SolveResult:
    """Finds a labeling of low energy, or with an `epsilon` above 0 each label's probability.

    Parameters
    ----------
    costs
        Height × width × labels; depth × height × width × labels; nodes × labels, with `edges`; or
        a `FactorGraph`. An infinite cost forbids its label.
    edges
        Edges × 2: the nodes that each joins.
    edge_weights
        A factor for each edge. On a grid or a volume the first axis is the direction: right, down,
        and then deeper, or with 8 neighbours down-right and down-left.
    label_costs
        Labels × labels: what an edge costs for each pair, in place of `smoothness`.
    evidence
        For a factor graph: the observed variables with their states, or a UAI evidence file.
    truth
        The true labels, or for a factor graph a UAI answer file, for the errors in the report.
    beliefs
        Whether the result is to have them. By default it has, if `epsilon` is above 0.
    warm_start
        For a grid: the solver starts from it, and leaves its own end in it.
    page
        Whether the result is to have an HTML report.
    progress
        True for a bar, or a function that gets the share done.
    """
    if options.get("beliefs") is None and not isinstance(costs, FactorGraph):
        options["beliefs"] = bool(options.get("epsilon"))
    request = Request("solve", {"costs": costs, "evidence": evidence, **options})
    fields = request.call(progress, page, warm_start)
    if "marginals" in fields and isinstance(costs, FactorGraph):
        fields["marginals"] = np.split(fields["marginals"], np.cumsum(costs.sizes))[:-1]
    return SolveResult(**fields)


def compare(
    job: Literal["stereo", "denoise", "solve"],
    *inputs: ArrayLike | FactorGraph,
    epsilon: float | Iterable[float] | None = None,
    entropy: str | Iterable[str] | None = None,
    progress: bool | Callable[[float], object] = False,
    **options: Any,
) -> Comparison:
    """Builds a job's model once, and solves it for each `epsilon` and each `entropy`.

    It takes that job's inputs and options. With no `epsilon`, it finds temperatures whose results
    differ.
    """
    if job not in OPERANDS:
        raise ValueError(f"job is {job!r}, but must be one of {', '.join(OPERANDS)}")
    if len(inputs) > len(OPERANDS[job]):
        raise TypeError(f"{job} takes {' and '.join(OPERANDS[job])}, but got {len(inputs)} inputs")
    given: dict[str, Any] = dict(zip(OPERANDS[job], inputs, strict=False))
    request = Request(job, {**given, "epsilon": epsilon, "entropy": entropy, **options})
    fields = request.call(progress, compares=True)
    fields["runs"] = [Result(**run) for run in fields["runs"]]
    return Comparison(**fields)
