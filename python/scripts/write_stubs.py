"""Writes type stubs beside the built package, with the keywords that the library declares."""

import inspect
from pathlib import Path

from nanobind.stubgen import StubGen

import normprod
from normprod import _core

HEADER = """\
from collections.abc import Callable, Iterable, Mapping
from typing import Any, Literal

from numpy.typing import ArrayLike

from ._arrays import FileName
"""


def stub_of(name: str) -> str:
    member = getattr(normprod, name)
    if not hasattr(member, "__signature__"):
        return f"from {member.__module__} import {name} as {name}"
    return f'def {name}{inspect.signature(member)}:\n    """{member.__doc__}"""'


def main() -> None:
    package = Path(_core.__file__).parent
    core = StubGen(_core)
    core.put(_core)
    (package / "_core.pyi").write_text(core.get(), "utf-8")
    parts = [HEADER, *map(stub_of, normprod.__all__), "__version__: str"]
    parts.append(f"__all__ = {normprod.__all__}\n")
    (package / "__init__.pyi").write_text("\n".join(parts), "utf-8")


if __name__ == "__main__":
    main()
