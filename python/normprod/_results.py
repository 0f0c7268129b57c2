"""What the calls return. All of it pickles."""

import html
import json
from dataclasses import dataclass, fields
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._arrays import Array, FileName


@dataclass(repr=False, eq=False)
class Page:
    """An HTML page that works offline. A notebook shows it."""

    html: str

    def save(self, path: FileName) -> None:
        """Replaces the file whole, or not at all."""
        _core.save_text(path, self.html)

    def _repr_html_(self) -> str:
        # The frame keeps the page's styles and keys apart from the notebook's.
        return (
            f'<iframe srcdoc="{html.escape(self.html)}" title="normprod" '
            'style="width: 100%; height: 85vh; border: 0"></iframe>'
        )


@dataclass(repr=False, eq=False, kw_only=True)
class Result:
    """No answer has an energy below `lower_bound`, whatever the `stop_reason`."""

    energy: float
    lower_bound: float
    relative_gap: float
    iterations: int
    stop_reason: str
    warnings: list[str]
    page: Page | None = None
    _report: object

    @cached_property
    def report(self) -> dict[str, Any]:
        """The program's JSON report."""
        return dict(json.loads(str(self._report)))

    def __repr__(self) -> str:
        values = ((each.name, getattr(self, each.name)) for each in fields(self))
        arrays = [f", {name} {value.shape}" for name, value in values if hasattr(value, "shape")]
        figures = f"energy {self.energy:.8g}, lower bound {self.lower_bound:.8g}"
        return f"<{type(self).__name__}: {figures}{''.join(arrays)}>"


@dataclass(repr=False, eq=False, kw_only=True)
class StereoResult(Result):
    """Maps of the left view, as rectified. Where a pixel has no value, it is not finite."""

    disparity: NDArray[np.float32]
    confidence: NDArray[np.float32] | None = None
    depth: Array | None = None
    points: NDArray[np.float32] | None = None
    left_view: Array | None = None


@dataclass(repr=False, eq=False, kw_only=True)
class DenoiseResult(Result):
    """`confidence` is each pixel's standard deviation, or in a label image its chance of error."""

    image: Array
    confidence: NDArray[np.float32] | None = None


@dataclass(repr=False, eq=False, kw_only=True)
class SolveResult(Result):
    """Arrays of costs have `beliefs`, and factor graphs `marginals` and `log10_z`."""

    labels: NDArray[np.int32]
    beliefs: NDArray[np.float32] | None = None
    marginals: list[NDArray[np.float64]] | None = None

    @property
    def log10_z(self) -> float | None:
        """An upper bound or an estimate, as `report["log10_z_kind"]` says."""
        return self.report.get("log10_z")


@dataclass(repr=False, eq=False, kw_only=True)
class Comparison(Page):
    """One model at several temperatures. `sheet` is a picture of them all, if they have any."""

    runs: list[Result]
    sheet: NDArray[np.uint8] | None
    table: str
    warnings: list[str]
    _json: str

    @cached_property
    def report(self) -> dict[str, Any]:
        """The program's JSON report."""
        return dict(json.loads(self._json))

    def save(self, path: FileName) -> None:
        """Writes the page as .html, the sheet as .png, or the report as .json."""
        texts = {".html": self.html, ".json": self._json}
        extension = Path(path).suffix.lower()
        if extension in texts:
            _core.save_text(path, texts[extension])
        elif extension == ".png" and self.sheet is not None:
            _core.save_image(path, self.sheet[None])
        else:
            raise ValueError("path must end in .html, .json or, for runs with pictures, .png")

    def __repr__(self) -> str:
        return self.table
