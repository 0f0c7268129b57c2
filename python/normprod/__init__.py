"""Stereo, denoising and Markov random fields, with a proof of how near to optimal each is.

Keywords are the program's long options, with `_` for `-`. Arrays stand where files did, and colour
is RGB.
"""

from ._core import FileError, Sequence, WarmStart
from ._core import version as __version__  # noqa: F401
from ._graph import FactorGraph, read_uai
from ._jobs import compare, denoise, solve, stereo
from ._request import NormprodWarning
from ._results import Comparison, DenoiseResult, Page, Result, SolveResult, StereoResult

__all__ = [
    "Comparison",
    "DenoiseResult",
    "FactorGraph",
    "FileError",
    "NormprodWarning",
    "Page",
    "Result",
    "Sequence",
    "SolveResult",
    "StereoResult",
    "WarmStart",
    "compare",
    "denoise",
    "read_uai",
    "solve",
    "stereo",
]
