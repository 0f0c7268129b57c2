"""Models with factors on any number of variables."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike

from . import _arrays, _core


def whole_numbers(keyword: str, given: object) -> list[int]:
    array = _arrays.real_array(keyword, given, may_be_empty=True)
    if array.ndim != 1 or (array.size and (array.dtype.kind == "f" or abs(array).max() >= 2**31)):
        raise TypeError(f"{keyword} must be a list of whole numbers below 2³¹")
    return list(array.tolist())


class FactorGraph:
    """Discrete variables, and factors whose energies add up. Variable i has sizes[i] states."""

    def __init__(self, sizes: Iterable[int]) -> None:
        self._core = _core.FactorGraph(whole_numbers("sizes", list(sizes)))

    def add_factor(self, variables: Iterable[int], energies: ArrayLike) -> int:
        """Returns the factor's index.

        `energies` are −ln ψ, with an axis for each variable. Infinity forbids an entry.
        """
        table = _arrays.laid_out(_arrays.real_array("energies", energies), np.float64)
        return self._core.add_factor(whole_numbers("variables", list(variables)), table)

    @property
    def sizes(self) -> list[int]:
        return self._core.sizes

    def __repr__(self) -> str:
        return f"<FactorGraph of {len(self.sizes)} variables and {self._core.factor_count} factors>"


def read_uai(path: _arrays.FileName) -> FactorGraph:
    """Reads a MARKOV or BAYES network in the UAI competition's format."""
    graph = FactorGraph([])
    graph._core = _core.read_uai(path)
    return graph
