"""One call of the library: keywords in, fields of a result out."""

import os
import warnings
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np

from . import _arrays, _core
from ._graph import FactorGraph, whole_numbers
from ._options import word_for
from ._results import Page

OPERANDS = {"stereo": ("left", "right"), "denoise": ("image",), "solve": ("costs",)}
Reader = Callable[[str, object], _arrays.Array]
READERS: dict[str, Reader] = {
    "left": _arrays.planes,
    "right": _arrays.planes,
    "image": _arrays.planes,
    "mask": _arrays.planes,
    "costs": _arrays.numbers,
    "edge_weights": _arrays.numbers,
    "edges": _arrays.numbers,
    "label_costs": _arrays.numbers,
}
TRUTH_READERS: dict[str, Reader] = {
    "stereo": _arrays.disparities,
    "denoise": _arrays.planes,
    "solve": _arrays.numbers,
}
OUTPUTS = {
    option.name for job in OPERANDS for option in _core.options_of(job) if option.kind == "output"
}


class NormprodWarning(UserWarning):
    """Something about the input or the run that bears on the result."""


class Request:
    """None stands for an option that was not given."""

    def __init__(self, job: str, keywords: Mapping[str, Any]) -> None:
        self.job = job
        self.words: list[tuple[str, str]] = []
        self.arrays: dict[str, _arrays.Array] = {}
        self.graph: _core.FactorGraph | None = None
        for keyword in OPERANDS[job]:
            if keywords.get(keyword) is None and keywords.get("layout") is None:
                hint = "; if one image holds both views, give layout" if keyword == "right" else ""
                raise TypeError(f"{job} needs an array as {keyword}{hint}")
        for keyword, value in keywords.items():
            if value is not None:
                self._add(keyword, keyword.replace("_", "-"), value)

    def _add(self, keyword: str, name: str, value: Any) -> None:
        if isinstance(value, FactorGraph):
            self.graph = value._core
        elif keyword == "evidence" and isinstance(value, Mapping):
            pairs = whole_numbers(keyword, [number for pair in value.items() for number in pair])
            self.arrays[name] = np.array(pairs, np.int64)
            self.words.append((name, name))
        elif keyword in ("calibration", "evidence") or (keyword == "truth" and self.graph):
            several = isinstance(value, Iterable) and not isinstance(value, str)
            for path in value if several else [value]:
                if not isinstance(path, str | os.PathLike):
                    raise TypeError(f"{keyword} takes a file's name, not {type(path).__name__}")
                self.words.append((name, os.fspath(path)))
        elif keyword in READERS or keyword == "truth":
            read = READERS.get(keyword, TRUTH_READERS[self.job])
            self.arrays[name] = read(keyword, value)
            if keyword not in OPERANDS[self.job]:
                self.words.append((name, name))
        elif name in OUTPUTS and not isinstance(value, bool | np.bool_):
            raise TypeError(f"{keyword} is True or False here, and its array comes with the result")
        elif name not in OUTPUTS or value:
            self.words.append((name, word_for(value)))

    def call(
        self,
        progress: bool | Callable[[float], object],
        page: bool = False,
        warm_start: _core.WarmStart | None = None,
        sequence: _core.Sequence | None = None,
        compares: bool = False,
    ) -> dict[str, Any]:
        def run(listener: Callable[[float], object] | None) -> dict[str, Any]:
            call = _core.Call(
                self.job,
                compares,
                self.words,
                self.arrays,
                self.graph,
                warm_start,
                sequence,
                listener,
            )
            fields = call.compare() if compares else call.run(bool(page))
            if listener:
                listener(1.0)
            return fields

        if not isinstance(warm_start, _core.WarmStart | None):
            raise TypeError("warm_start must be a normprod.WarmStart")
        if not isinstance(sequence, _core.Sequence | None):
            raise TypeError("sequence must be a normprod.Sequence")
        if callable(progress) or not progress:
            fields = run(progress if callable(progress) else None)
        else:
            from tqdm.auto import tqdm  # Slow to import.

            with tqdm(desc=self.job, total=100, bar_format="{l_bar}{bar}| {elapsed}") as bar:
                fields = run(lambda share: bar.update(round(100 * share) - bar.n))
        if page:
            fields["page"] = Page(fields["page"])
        for warning in fields["warnings"]:
            warnings.warn(warning, NormprodWarning, stacklevel=3)
        return fields
