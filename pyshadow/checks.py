"""Argument checks. Each returns the value in its plain form, or raises an error that names the argument."""

import difflib
import math
from collections.abc import Collection
from numbers import Integral, Real
from typing import Any, TypeVar

import numpy as np

from .frozen import Array
from .limits import MAX_COORDINATE
from .vectors import Vec3

T = TypeVar("T")
Color = tuple[int, int, int]


def instance(name: str, value: object, kind: type[T]) -> T:
    if not isinstance(value, kind):
        raise TypeError(f"{name} must be a {kind.__name__}, not {type(value).__name__}")
    return value


def flag(name: str, value: object) -> bool:
    if not isinstance(value, bool | np.bool_):
        raise TypeError(f"{name} must be True or False, not {value!r}")
    return bool(value)


def number(name: str, value: Any, low: float = -MAX_COORDINATE, high: float = MAX_COORDINATE) -> float:
    if isinstance(value, bool) or not isinstance(value, float | int | Real):
        raise TypeError(f"{name} must be a number, not {value!r}")
    if not low <= value <= high:
        raise ValueError(f"{name} must be from {low:g} to {high:g}, not {value}")
    return float(value)


def positive(name: str, value: Any, below: float = MAX_COORDINATE) -> float:
    if not 1 / MAX_COORDINATE <= number(name, value, -math.inf, math.inf) < below:
        limit = "finite" if below == MAX_COORDINATE else f"below {below:g}"
        raise ValueError(f"{name} must be above 0 and {limit}, not {value}")
    return float(value)


def integer(name: str, value: Any, low: int, high: int) -> int:
    if isinstance(value, bool) or not isinstance(value, int | Integral | Real):
        raise TypeError(f"{name} must be an integer, not {value!r}")
    if not low <= value <= high or value != int(value):
        raise ValueError(f"{name} must be an integer from {low} to {high}, not {value}")
    return int(value)


def choice(name: str, value: object, options: Collection[str]) -> str:
    if isinstance(value, str) and value in options:
        return str(value)
    close = difflib.get_close_matches(str(value).lower(), options, 1)
    hint = f"; did you mean {close[0]!r}?" if close else ""
    raise ValueError(f"{name} must be one of {', '.join(map(repr, options))}, not {value!r}{hint}")


def array(name: str, value: object, *shapes: tuple[int | None, ...]) -> Array:
    """A real, finite array of one of `shapes`, where None is any length. It may still be the caller's memory."""
    try:
        found = np.asarray(value)
    except ValueError as error:
        raise ValueError(f"{name} must be a rectangular array of numbers: {error}") from None
    if found.dtype.kind not in "iuf":
        raise TypeError(f"{name} must hold real numbers, not {found.dtype}")
    if found.shape == (0,) and shapes[0][0] in (None, 0):
        found = found.reshape([size or 0 for size in shapes[0]])
    if not any(_fits(found.shape, shape) for shape in shapes):
        wanted = " or ".join(str(shape).replace("None", "N") for shape in shapes)
        raise ValueError(f"{name} must have shape {wanted}, not {found.shape}")
    if found.dtype.kind == "f" and found.size and not max(-float(found.min()), float(found.max())) <= MAX_COORDINATE:
        where = np.argwhere(~(np.abs(found.astype(np.longdouble)) <= MAX_COORDINATE))[0].tolist()
        raise ValueError(
            f"{name}{where} is {found[tuple(where)]}: values must be finite (no NaN or infinity) "
            f"and within {MAX_COORDINATE:g}"
        )
    return found


def _fits(found: tuple[int, ...], shape: tuple[int | None, ...]) -> bool:
    return len(found) == len(shape) and all(want in (None, size) for size, want in zip(found, shape, strict=True))


def vector(name: str, value: object) -> Vec3:
    x, y, z = array(name, value, (3,)).astype(float).tolist()
    return x, y, z


def colors(name: str, value: object, *shapes: tuple[int | None, ...]) -> Array:
    """Colours from 0 to 255, as a new uint8 array."""
    found = array(name, value, *shapes)
    if found.size:
        low, high = found.min(), found.max()
        if low < 0 or high > 255:
            raise ValueError(f"{name} must be from 0 to 255, not {low if low < 0 else high}")
        if found.dtype.kind == "f" and 0 < high <= 1:
            raise ValueError(f"{name} runs from 0 to 255, but these floats all lie in 0-1: multiply them by 255")
    return np.array(np.rint(found) if found.dtype.kind == "f" else found, np.uint8, order="C")


def color(name: str, value: object) -> Color:
    red, green, blue = colors(name, value, (3,)).tolist()
    return red, green, blue


def affine(name: str, value: object, *other_shapes: tuple[int, int]) -> Array:
    """A 4 x 4 matrix that acts on column vectors, as a new float64 array."""
    found = array(name, value, (4, 4), *other_shapes)
    if len(found) == 4 and max(abs(a - b) for a, b in zip(found[3].tolist(), (0, 0, 0, 1), strict=True)) > 1e-6:
        raise ValueError(f"{name} must end with the row (0, 0, 0, 1), not {found[3].tolist()}; is it transposed?")
    matrix = np.eye(4)
    matrix[:3] = found[:3]
    return matrix
