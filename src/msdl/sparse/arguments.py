"""Users' arguments, checked; and their matrices at a scale that suits float32."""

import math
import numbers
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from msdl.runtime.arrays import Array, Floats, floats
from msdl.runtime.errors import InputError

_RANGE = 120  # in powers of two; float32 ends soon after


def whole(name: str, value: Any, least: int) -> int:
    if isinstance(value, bool) or not isinstance(value, numbers.Integral) or int(value) < least:
        raise InputError(f"{name} must be a whole number of at least {least}; got {value!r}")
    return int(value)


def amount(name: str, value: Any, *, zero: bool = True) -> float:
    if not (isinstance(value, numbers.Real) and 0 <= float(value) < math.inf and (zero or value)):
        least = "not negative" if zero else "above zero"
        raise InputError(f"{name} must be a finite number, {least}; got {value!r}")
    return float(value)


def real_array(name: str, values: ArrayLike) -> Array:
    try:
        array = np.asarray(values)
    except ValueError as error:
        raise InputError(f"{name} must be rows of one length") from error
    if array.dtype.kind not in "biuf":
        kind = type(values).__name__ if array.dtype == object else array.dtype
        raise InputError(f"{name} must be a dense array of real numbers, not {kind}")
    if np.ma.is_masked(values) or not np.isfinite(array).all():
        raise InputError(f"{name} must hold no masked, NaN or infinite values")
    return array


def scaled_rows(name: str, values: ArrayLike) -> tuple[Floats, int]:
    """Return the rows over 2 ** exponent, which is exact and keeps their squares in range."""
    rows = np.atleast_2d(real_array(name, values))
    if rows.ndim != 2 or not rows.shape[1]:
        raise InputError(f"{name} must be the rows of a matrix; got shape {rows.shape}")
    rows = rows.astype(np.result_type(rows, np.float32), copy=False)
    exponent = int(np.frexp(max(rows.max(initial=0), -rows.min(initial=0)))[1])
    return floats(np.ldexp(rows, -exponent, order="C")), exponent


def scaled_number(value: float, exponent: int) -> float:
    """The value over 2 ** exponent, capped far above anything that scaled rows can reach."""
    mantissa, own = math.frexp(value)
    return math.ldexp(mantissa, min(own - exponent, _RANGE // 2))


def unscaled(values: Floats, exponent: int) -> Floats:
    peak = np.abs(values).max(initial=0)
    if peak and abs(math.frexp(peak)[1] + exponent) > _RANGE:
        raise InputError("the result is out of the range of float32: rescale the input")
    return floats(np.ldexp(values, exponent))


def check_lengths(signals: Floats, atoms: Floats) -> None:
    if signals.shape[1] != atoms.shape[1] or not len(atoms):
        raise InputError(
            f"signals {signals.shape} and atoms {atoms.shape} must be rows of one length"
        )
