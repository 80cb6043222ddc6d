"""Judged cells as heat maps, and the trace of each."""

import json
from typing import Any

import pandas as pd

Cell = dict[Any, Any]
_FACTS = {
    "verdict": "Verdict",
    "printed": "In print",
    "ours": "Ours",
    "difference": "Ours minus print",
    "uncertainty": "Its spread over noise draws",
    "ours_at_fitted_sigma": "Ours under the fitted protocol",
    "flags": "Caveats",
    "line": "Line of the file",
    "source": "Source",
    "images": "Images",
    "variant": "Variant",
    "seed": "Noise seed",
}
_ORIGINS = {
    "sha256": "Images' SHA-256",
    "code": "Code digest",
    "versions": "Versions",
    "job": "Log",
}


def records(table: pd.DataFrame) -> list[Cell]:
    return table.astype(object).where(table.notna(), None).to_dict("records")


def _settings(text: str | None) -> list[tuple[str, str]]:
    """A line for each stage."""
    stages = json.JSONDecoder().raw_decode(text)[0] if text else {}
    return [
        (stage, ", ".join(f"{k} = {'auto' if v is None else v}" for k, v in values.items()))
        for stage, values in stages.items()
        if values
    ]


def _trace(cell: Cell) -> dict[str, Any]:
    def lines(labels: dict[str, str]) -> list[tuple[str, str]]:
        shown = ((label, cell.get(key)) for key, label in labels.items())
        return [
            (k, f"{v:g}" if isinstance(v, float) else v) for k, v in shown if v not in (None, "")
        ]

    parts = {
        "Result": lines(_FACTS),
        "Settings": _settings(cell["settings"]),
        "Origin": lines(_ORIGINS),
    }
    return {"title": f"{cell['map']}: {cell['row']}, {cell['column']}", "parts": [*parts.items()]}


def _flags(cell: Cell) -> list[str]:
    return [flag for flag in (cell["flags"] or "").split("; ") if flag]


def _heat_map(title: str, cells: list[Cell]) -> dict[str, Any]:
    """A caveat on whole methods is said once, below the map. Any other earns its cells a star."""
    notes = {}
    for flag in dict.fromkeys(flag for cell in cells for flag in _flags(cell)):
        marked = [cell for cell in cells if flag in _flags(cell)]
        methods = dict.fromkeys(cell["method_title"] for cell in marked)
        if len(marked) == sum(cell["method_title"] in methods for cell in cells):
            notes[flag] = f"{'All' if len(marked) == len(cells) else ', '.join(methods)}: {flag}."
    starred = [cell | {"star": bool({*_flags(cell)} - notes.keys())} for cell in cells]
    return {"title": title, "cells": starred, "notes": [*notes.values()]}


def heat_maps(cells: list[Cell]) -> dict[str, Any]:
    """Each cell names its `map`, `row`, `column` and `method_title`."""
    numbered = [cell | {"number": number} for number, cell in enumerate(cells)]
    titles = dict.fromkeys(cell["map"] for cell in cells)
    maps = [_heat_map(title, [v for v in numbered if v["map"] == title]) for title in titles]
    return {"maps": maps, "traces": list(map(_trace, cells))}
