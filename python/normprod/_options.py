"""The options that the library declares, as keywords."""

import inspect
import textwrap
from collections.abc import Callable, Iterable
from typing import TypeVar

import numpy as np

from . import _core

Function = TypeVar("Function", bound=Callable[..., object])

ANNOTATIONS = {
    "flag": "bool",
    "number": "float",
    "integer": "int",
    "size": "str | int",
    "text": "str | Iterable[float]",
    "input": "ArrayLike",
    "output": "bool",
}


def word_for(value: object) -> str:
    """As the program would be given it."""
    if isinstance(value, str):
        return value
    if isinstance(value, bool | np.bool_):
        return "true" if value else "false"
    if isinstance(value, type):
        return value.__name__
    if isinstance(value, Iterable) and getattr(value, "ndim", 1) > 0:
        return ",".join(map(word_for, value)) or "none"
    return str(value.item() if hasattr(value, "item") else value)


def annotation_of(option: _core.Option) -> str:
    words = [int(word) if word.isdigit() else word for word in option.choices]
    choices = f"Literal{words}" + (" | bool" if "on" in words else "")
    return ANNOTATIONS.get(option.kind, choices) + " | None"


def with_options(function: Function) -> Function:
    """Shows the job's options in place of `**options`, in its signature and in its docstring.

    Their help speaks of files, so the function's own docstring describes the arrays.
    """
    signature = inspect.signature(function)
    parameters = list(signature.parameters.values())[:-1]
    lines = [inspect.getdoc(function) or "", "", "Other Parameters", "----------------"]
    for option in _core.options_of(function.__name__):
        keyword, annotation = option.name.replace("-", "_"), annotation_of(option)
        if keyword in signature.parameters:
            continue
        kind = inspect.Parameter.KEYWORD_ONLY
        parameters.append(inspect.Parameter(keyword, kind, default=None, annotation=annotation))
        if option.kind not in ("input", "output"):
            named = f", as {option.placeholder}" if len(option.placeholder) == 1 else ""
            lines.append(f"{keyword} : {annotation.removesuffix(' | None')}{named}")
            lines += [f"    {line}" for line in textwrap.wrap(option.help, 90)]
    function.__doc__ = "\n".join(lines)
    function.__signature__ = signature.replace(parameters=parameters)  # type: ignore[attr-defined]
    return function
