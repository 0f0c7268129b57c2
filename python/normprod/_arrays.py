"""From whatever a user holds to the arrays that the library reads. What suits it is not copied."""

import os
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
FileName: TypeAlias = str | os.PathLike[str]

MOST_CHANNELS = 4


def real_array(keyword: str, given: Any, may_be_empty: bool = False) -> Array:
    if not isinstance(given, np.ndarray) and hasattr(given, "detach"):  # A tensor of PyTorch's.
        given = given.detach()
        if "bfloat16" in str(given.dtype):
            given = given.float()
    if np.any(getattr(given, "_mask", False)):
        raise TypeError(f"{keyword}: a masked array would lose its mask; fill it, as with NaN")
    try:
        array = np.asarray(given)
    except (TypeError, ValueError) as error:
        raise ValueError(f"{keyword}: {error}") from None
    if array.dtype.kind not in "buif":
        what = array.dtype if array.ndim else type(given).__name__
        raise TypeError(f"{keyword} must be an array of real numbers, not {what}")
    if not array.size and not may_be_empty:
        raise ValueError(f"{keyword} is empty: its shape is {array.shape}")
    return array


def laid_out(array: Array, kind: object) -> Array:
    result = np.asarray(array, kind, order="C")  # type: ignore[call-overload]
    return result if result.flags.aligned else result.copy()  # type: ignore[no-any-return]


def numbers(keyword: str, given: object) -> Array:
    """Costs, weights, edges or labels, with every value kept."""
    array = real_array(keyword, given)
    kind = "u" if array.dtype.kind == "b" else array.dtype.kind
    return laid_out(array, f"{kind}{min(array.itemsize, 8)}")


def planes(keyword: str, given: object, wide_integers: str = "f4") -> Array:
    """As planes × height × width × channels, of 8 bits, 16 bits or floats."""
    array = real_array(keyword, given)
    if array.ndim < 2:
        raise ValueError(f"{keyword} must be height × width at least, not of shape {array.shape}")
    if array.ndim == 2 or array.shape[-1] > MOST_CHANNELS:
        if array.ndim == 3 and 4 * array.shape[2] < min(array.shape[:2]):
            raise ValueError(
                f"{keyword}: its shape is {array.shape}, but an image has {MOST_CHANNELS} channels "
                "at most; for a stack, move them to the first axis"
            )
        array = array[..., None]
    is_native = array.dtype.kind == "u" and array.itemsize <= 2
    kind = f"u{array.itemsize}" if is_native else "f4" if array.dtype.kind == "f" else wide_integers
    return laid_out(array, kind).reshape(-1, *array.shape[-3:])


def disparities(keyword: str, given: object) -> Array:
    """True disparities. Among integers, 0 may mean another thing than among floats."""
    return planes(keyword, given, wide_integers="i4")


def fits_floats(array: Array) -> bool:
    """False if working in float32 would lose whole units."""
    if array.itemsize < 4 or array.dtype == np.float32:
        return True
    sizes = np.abs(array)
    return not np.any((sizes > 2**24) & (sizes < 1e30))


def in_type_of(original: Array, result: Array) -> Array:
    if original.dtype.kind != "f" and result.dtype.kind == "f":
        result = np.rint(result, dtype=np.float64).clip(original.min(), original.max())
    return result.astype(original.dtype.newbyteorder("="), copy=False)
