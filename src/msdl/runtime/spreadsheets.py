"""CSV in which users' text stays text."""

import csv
import re
from pathlib import Path
from typing import Any

from msdl.runtime.atomic import atomic


def inert(value: Any) -> Any:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    return re.sub(r"^(?='*[=+\-@\t\r])", "'", value) if isinstance(value, str) else value


def write_rows(path: str | Path, rows: list[dict[str, Any]]) -> None:
    """For short jobs, which importing pandas would make twice as long."""
    with atomic(path) as partial, partial.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([rows[0], *(map(inert, row.values()) for row in rows)])
