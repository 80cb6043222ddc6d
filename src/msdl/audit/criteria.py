"""A claim's criterion, and the verdict that a table of measurements by image earns under it."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pandas as pd

from msdl.audit.intervals import interval
from msdl.runtime.errors import unknown_name
from msdl.runtime.validation import Strict

FEWEST_IMAGES = 8
Selection = dict[str, Any]  # by column: a value, or a list of them
_BOUNDS = ["value", "low", "high"]


class Criterion(Strict):
    """Each image's figure is `measure` in the rows `ours`, set against each of `theirs`."""

    table: str
    measure: str
    what: str  # the figure, in words
    rule: Literal["above", "below", "never"]
    threshold: float = 0
    where: Selection = {}
    ours: Selection = {}
    theirs: list[Selection] = []
    ratio: bool = False  # else their difference
    each: list[str] = []  # columns; it must hold at each of their values
    free: str | None = None  # a column that the paper leaves open

    def show(self, value: float, unit: str = " dB") -> str:
        if not self.measure.startswith("psnr"):
            return f"{value:.3g}"
        return f"{value:+.{3 if 0 < abs(value) < 0.005 else 2}f}{unit}"

    def __str__(self) -> str:
        if self.rule == "never":
            return f"On {FEWEST_IMAGES} images or more, there is no {self.what}."
        cases = [f"at each {column}" for column in (*self.each, self.free) if column]
        cases += ["against each rival"] * (len(self.theirs) > 1)
        mean, scope = "geometric mean" if self.ratio else "mean", " and ".join(cases)
        return (
            f"{self.what}: the whole 95% interval of its {mean}, over {FEWEST_IMAGES} images or "
            f"more, is {self.rule} {self.show(self.threshold)}{scope and ', '}{scope}."
        )


@dataclass(frozen=True)
class Outcome:
    verdict: str
    figure: str
    by_image: pd.DataFrame  # level, case, image, value
    value: float = np.nan
    low: float = np.nan
    high: float = np.nan
    crossover: str = ""  # the verdict at each level of the free choice, if they differ


def _check_names(criterion: Criterion, tables: dict[str, pd.DataFrame]) -> None:
    """A name that nothing could have is a mistake, not a gap in the evidence."""
    if criterion.table not in tables:
        raise unknown_name("table", criterion.table, tables)
    table = tables[criterion.table]
    chosen = [
        pair for v in (criterion.where, criterion.ours, *criterion.theirs) for pair in v.items()
    ]
    for column in (criterion.measure, *criterion.each, criterion.free, *dict(chosen)):
        if column and column not in table:
            raise unknown_name("column", column, table.columns)
    for column, wanted in chosen:
        if not pd.api.types.is_numeric_dtype(table[column]):
            known = table[column].astype("category").cat.categories
            for name in sorted({*np.ravel(wanted).tolist()} - {*known}):
                raise unknown_name(column, str(name), known)


def _by_image(criterion: Criterion, table: pd.DataFrame) -> pd.DataFrame | None:
    """None if an arm has no measurements."""
    keys = [*filter(None, [criterion.free]), *criterion.each, "image"]

    def arm(selection: Selection) -> pd.Series[float]:
        rows = table
        for column, wanted in (criterion.where | selection).items():
            rows = rows[rows[column].isin(np.ravel(wanted))]
        return rows.groupby(keys)[criterion.measure].mean()

    parts = []
    for rival in criterion.theirs or [{}]:
        figures = arm(criterion.ours)
        if rival:
            figures = figures / arm(rival) if criterion.ratio else figures - arm(rival)
        if (rows := figures.dropna().rename("value").reset_index()).empty:
            return None
        against = [f"against {next(iter(rival.values()))}"] if len(criterion.theirs) > 1 else []
        cases = [
            ", ".join([*(f"{column} {row[column]:g}" for column in criterion.each), *against])
            for row in rows.to_dict("records")
        ]
        level = rows[criterion.free] if criterion.free else 0
        parts.append(rows.assign(level=level, case=cases)[["level", "case", "image", "value"]])
    return pd.concat(parts, ignore_index=True)


def _bounds(criterion: Criterion, values: pd.Series[float]) -> pd.Series[float]:
    if criterion.rule == "never":
        return pd.Series([values.mean(), values.min(), values.max()], _BOUNDS)
    mean, half = interval(values.map(np.log) if criterion.ratio else values)
    bounds = np.array([mean, mean - half, mean + half])
    return pd.Series(np.exp(bounds) if criterion.ratio else bounds, _BOUNDS)


def _verdict(criterion: Criterion, low: float, high: float) -> str:
    if criterion.rule == "never":
        return "fails" if high > 0 else "holds"
    if not (low > criterion.threshold or high < criterion.threshold):
        return "undecided"
    return "holds" if (low > criterion.threshold) == (criterion.rule == "above") else "fails"


def decide(criterion: Criterion, tables: dict[str, pd.DataFrame]) -> Outcome:
    """The interval is the worst case's, and spans those of all levels of a free choice."""
    _check_names(criterion, tables)
    by_image = _by_image(criterion, tables[criterion.table])
    if by_image is None:
        return Outcome("undecided", "this study does not compute it", pd.DataFrame())
    groups = by_image.set_index("image").groupby(["level", "case"])["value"]
    cases = groups.apply(lambda values: _bounds(criterion, values)).unstack()
    levels = cases.groupby("level").agg("min" if criterion.rule == "above" else "max")
    value, low, high = levels["value"].median(), levels["low"].min(), levels["high"].max()
    figure = criterion.show(value)
    if not np.isnan(low):
        figure += f" ({criterion.show(low, '')} to {criterion.show(high, '')})"
    if len(cases) > len(levels) == 1:
        figure += f"; worst: {(cases['value'] == value).idxmax()[1]}"
    if (count := groups.size().min()) < FEWEST_IMAGES:
        return Outcome("undecided", f"{figure}; only {count} image(s)", by_image, value, low, high)
    at: dict[str, list[str]] = {}
    for level, bounds in levels.iterrows():
        at.setdefault(_verdict(criterion, bounds["low"], bounds["high"]), []).append(f"{level:g}")
    told = ", ".join(f"{verdict} at {'/'.join(found)}" for verdict, found in at.items())
    crossover = f"{criterion.free} ({told})" * (len(at) > 1)
    return Outcome(_verdict(criterion, low, high), figure, by_image, value, low, high, crossover)
