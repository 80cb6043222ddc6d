"""A verdict on each claim of data/published/claims.yaml, under each of its readings."""

from typing import Any, Literal, NamedTuple

import pandas as pd

from msdl.audit.criteria import Criterion, Outcome, decide
from msdl.runtime.errors import about
from msdl.runtime.validation import Strict, validate

MAIN_READING = "as stated"
_COLUMNS = [
    *("name", "paper", "section", "claim", "criterion", "verdict", "figure", "timed"),
    *("value", "low", "high", "threshold", "images", "depends_on", "exhibit", "remark"),
]


class Claim(Strict):
    name: str
    paper: Literal["shen", "chen"]
    section: str
    claim: str
    test: dict[str, Any]  # a Criterion
    readings: dict[str, dict[str, Any]] = {}  # what each changes in it
    exhibit: str = ""  # the table or figure that shows it
    remark: str = ""
    timed: bool = False
    reconstruction: bool = False  # it rests on our guess at a rival, so nothing can decide it


class Judged(NamedTuple):
    claims: pd.DataFrame
    readings: pd.DataFrame
    evidence: pd.DataFrame


def _row(claim: Claim, criterion: Criterion, outcome: Outcome) -> dict[str, Any]:
    guessed = "; it rests on our reconstruction of the rival" * claim.reconstruction
    return {
        "criterion": str(criterion),
        "verdict": "undecided" if guessed else outcome.verdict,
        "figure": outcome.figure + guessed,
        "timed": claim.timed,
        "value": outcome.value,
        "low": outcome.low,
        "high": outcome.high,
        "threshold": criterion.threshold,
        "images": len({*outcome.by_image.get("image", [])}),
        "crossover": outcome.crossover,
    }


def _depends_on(main: dict[str, Any], *others: dict[str, Any]) -> str:
    changing = [
        f"{row['reading']} ({row['verdict']})"
        for row in others
        if row["images"] and row["verdict"] != main["verdict"]
    ]
    return "; ".join(filter(None, [main["crossover"], *changing]))


def judge_claims(listed: list[dict[str, Any]], tables: dict[str, pd.DataFrame]) -> Judged:
    claims, readings, evidence = [], [], []
    for given in listed:
        with about(f"claim {given.get('name')}"):
            claim, rows = validate(Claim, given), []
            for reading, changes in [(MAIN_READING, claim.test), *claim.readings.items()]:
                criterion = validate(Criterion, claim.test | changes)
                outcome, labels = (
                    decide(criterion, tables),
                    {"name": claim.name, "reading": reading},
                )
                rows.append(labels | _row(claim, criterion, outcome))
                evidence += [labels | found for found in outcome.by_image.to_dict("records")]
        readings += rows
        claims.append(dict(claim) | rows[0] | {"depends_on": _depends_on(*rows)})
    return Judged(pd.DataFrame(claims)[_COLUMNS], pd.DataFrame(readings), pd.DataFrame(evidence))
