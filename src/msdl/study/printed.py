"""A table of printed values, as a spreadsheet saves it."""

import csv
import math
from pathlib import Path
from typing import Any

from msdl.noise.models import MODELS, REAL
from msdl.runtime.errors import InputError, about, unknown_name

_REQUIRED = ("images", "sigma", "method", "metric", "value")
_OPTIONAL = ("noise", "variant", "source")


def _number(row: dict[str, str], column: str) -> float:
    try:
        value = float(row[column].replace(",", "."))
    except ValueError:
        value = math.nan
    if not math.isfinite(value):
        raise InputError(f"{column} must be a number; got '{row[column]}'")
    return value


def _cell(row: dict[str, str]) -> dict[str, Any]:
    noise = row.get("noise", "").lower()
    if noise not in ("", REAL, *MODELS):
        raise unknown_name("noise", noise, [REAL, *MODELS])
    if empty := [column for column in ("images", "method", "metric") if not row[column]]:
        raise InputError(f"{empty[0]} is empty; repeat a merged cell's value in each of its rows")
    sigma = _number(row, "sigma") if row["sigma"] else 0
    named = {column: row.get(column, "") for column in (*_REQUIRED[:-1], *_OPTIONAL)}
    noise = noise if sigma else REAL
    return named | {"sigma": sigma, "noise": noise, "printed": _number(row, "value")}


def read_printed(path: Path) -> list[dict[str, Any]]:
    """Columns may be in any order and case, and split by commas, semicolons or tabs."""
    try:
        lines = path.read_text(encoding="utf-8-sig").splitlines(keepends=True)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error
    except UnicodeError as error:
        raise InputError(f"{path}: not UTF-8 text; save it as 'CSV UTF-8'") from error
    # A title may stand above the header.
    start = next((n for n, v in enumerate(lines) if all(c in v.lower() for c in _REQUIRED)), None)
    if start is None:
        raise InputError(f"{path}: no line names the columns {', '.join(_REQUIRED)}")
    delimiter = max(",;\t", key=lines[start].count)
    reader = csv.reader(lines[start:], delimiter=delimiter, skipinitialspace=True)
    header, cells = [field.strip().lower() for field in next(reader)], []
    if wrong := [column for column in _REQUIRED if header.count(column) != 1]:
        raise InputError(f"{path}, line {start + 1}: the header must name '{wrong[0]}' once")
    for fields in ([field.strip() for field in row] for row in reader):
        line = start + reader.line_num
        with about(f"{path}, line {line}"):
            if any(fields[len(header) :]):
                raise InputError("more fields than the header has; is there a decimal comma?")
            if any(fields):
                row = dict.fromkeys(header, "") | dict(zip(header, fields, strict=False))
                cells.append({"line": line} | _cell(row))
    if not cells:
        raise InputError(f"{path}: holds no printed value")
    return cells
