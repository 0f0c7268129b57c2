"""The C++ in native/, which the target normprod_training builds."""

import ctypes
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

LIBRARY = Path(__file__).parents[2] / "build/libnormprod_training.so"


@cache
def library() -> ctypes.CDLL:
    return ctypes.CDLL(str(LIBRARY))


def call(name: str, *arguments: NDArray[Any] | ctypes.c_void_p | int) -> ctypes.c_void_p:
    """Arrays are passed as pointers. Only a function that opens something has a result."""
    function = getattr(library(), name)
    function.restype = ctypes.c_void_p
    passed = [np.ctypeslib.as_ctypes(a) if isinstance(a, np.ndarray) else a for a in arguments]
    return ctypes.c_void_p(function(*passed))


@contextmanager
def opened(kind: str, *arguments: NDArray[Any] | int) -> Iterator[ctypes.c_void_p]:
    handle = call(f"open_{kind}", *arguments)
    try:
        yield handle
    finally:
        call(f"close_{kind}", handle)
