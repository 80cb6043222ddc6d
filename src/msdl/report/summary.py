"""The audit's findings in plain sentences. Every number and judgement comes from its tables."""

from collections.abc import Iterable, Iterator

import pandas as pd

from msdl.audit.anomalies import closest
from msdl.audit.cells import OWN_METHODS, TOLERANCES, WITNESS_MISS
from msdl.audit.findings import Findings
from msdl.report.formats import markdown_table, markdown_text

_AUTHORS = {"shen": "Shen et al.", "chen": "Chen et al."}
_NEARLY = 0.25  # dB
_NO_VERDICTS = "Comparison with print does not apply, so this audit gives no verdicts."
_SOURCES = (
    "We had the papers' text and captions, but not their pictures, code or training images, and "
    "did not contact the authors."
)


def _span(values: pd.Series[float]) -> str:
    return f"{values.min():+.2f} to {values.max():+.2f} dB"


def _listed(items: Iterable[str]) -> str:
    *others, last = items
    return f"{', '.join(others)} and {last}" if others else last


def _answer(paper: str, miss: float, reason: str) -> str:
    if pd.isna(miss):
        return f"**{_AUTHORS[paper]}'s results cannot be compared** with this study's."
    nearly = "nearly reproduce" if miss <= _NEARLY else "do not reproduce"
    answer = "reproduce" if miss <= TOLERANCES["psnr"] else nearly
    return f"**{_AUTHORS[paper]}'s results {answer}:** {reason}."


def answers(findings: Findings) -> list[str]:
    """One sentence for each paper."""
    means = findings.cells.query("paper == 'shen' and table == 1 and role == 'average'")
    gaps = means["difference"]
    reason = (
        f"at every noise level, their method's mean score (PSNR) is within {gaps.abs().max():.2f} "
        "dB of print"
    )
    rows = closest(findings.anomalies)
    leads = rows.reindex(columns=["printed_remd", "printed_bm3d", "our_remd", "our_bm3d"])
    printed, ours = (leads[f"{v}_remd"] - leads[f"{v}_bm3d"] for v in ("printed", "our"))
    against = (
        f"their method's lead over BM3D, a standard denoiser, is {_span(printed)} in print, and "
        f"{_span(ours)} here"
    )
    return [
        _answer("shen", gaps.abs().max(), reason),
        _answer("chen", abs((ours - printed).mean()), against),
    ]


def _worth(rows: pd.DataFrame, column: str) -> str:
    ranked = rows.sort_values("difference").to_dict("records")
    return _listed(f"{row[column]} ({-row['difference']:+z.2f} dB)" for row in ranked)


def _ideas(paper: str, variants: pd.DataFrame) -> str:
    """An idea helps if taking it away costs something on every image, or clearly on average."""
    own = variants[variants["method"] == OWN_METHODS[paper]].dropna(subset="difference")
    ideas, additions = (own.dropna(subset=column) for column in ("idea", "addition"))
    counts = ((ideas["high"] < 0) | (ideas["share_worse"] == 1)) & (ideas["difference"] < -0.005)
    sentences = [f"**{_AUTHORS[paper]}'s ideas.**"]
    if counts.any():
        sentences.append(f"What helps: {_worth(ideas[counts], 'idea')}.")
    if not counts.all():
        sentences.append(f"No consistent gain: {_worth(ideas[~counts], 'idea')}.")
    if len(additions):
        sentences.append(f"What we had to add: {_worth(additions, 'addition')}.")
    for loss in own.query("kind == 'literal'")["difference"]:
        sentences.append(f"With no departure from the text, the score changes by {loss:+.2f} dB.")
    return " ".join(sentences)


def _chens_rows(findings: Findings) -> Iterator[str]:
    witness = findings.cells.query("paper == 'chen' and table == 1 and method == 'bm3d'")
    missed, rows = witness["difference"].abs() > WITNESS_MISS, closest(findings.anomalies)
    if len(misses := witness["difference"][missed].abs()):
        yield (
            f"Even BM3D misses {len(misses)} of the {len(witness)} printed rows, by "
            f"{misses.min():.1f} to {misses.max():.1f} dB, so they cannot be compared at the "
            "noise that they state."
        )
    for row in rows[rows["fits"].astype(bool)].to_dict("records"):
        yield (
            f"The row for {row['image']} at sigma {row['stated_sigma']:g} fits {row['noise']} "
            f"noise of sigma {row['best_sigma']:g} at {row['side']} pixels (chance "
            f"{row['chance']:.1%})."
        )
    if unexplained := len(rows) - int(rows["fits"].sum()):
        which = "any row" if unexplained == len(rows) else f"the other {unexplained}"
        yield (
            "No other noise level, clipping, image size, scoring size or training set explains "
            f"{which} better than chance. The comparison above takes the closest for each row."
        )


def _counts(findings: Findings) -> str:
    def matched(paper: str, role: str) -> str:
        verdicts = findings.cells.query(f"paper == '{paper}' and role == '{role}'")["verdict"]
        apart = (verdicts == "not comparable").sum()
        text = f"{(verdicts == 'matches').sum()} of {len(verdicts)}"
        return f"{text} ({apart} not comparable)" if apart else text

    rows = [
        [f"Printed scores of {whose} that we match", *(matched(paper, role) for paper in _AUTHORS)]
        for role, whose in (("own", "their method"), ("baseline", "the baselines"))
    ]
    claims = findings.claims.value_counts(["verdict", "paper"])
    for verdict, label in (("holds", "hold"), ("fails", "fail"), ("undecided", "are undecided")):
        rows.append([f"Claims that {label}", *(str(claims.get((verdict, v), 0)) for v in _AUTHORS)])
    return markdown_table(["", *_AUTHORS.values()], rows)


def headline(findings: Findings, note: str) -> str:
    if findings.cells.empty:
        return f"{markdown_text(note)} {_NO_VERDICTS}\n"
    warning = [f"**{markdown_text(note)}**"] if note else []
    points = [_ideas(paper, findings.variants) for paper in _AUTHORS]
    points.append(" ".join(["**Chen et al.'s tables.**", *_chens_rows(findings)]))
    bullets = "\n".join(f"- {point}" for point in points if not point.endswith("**"))
    return "\n\n".join(
        [*warning, *answers(findings), bullets, _counts(findings) + f"\n{_SOURCES}\n"]
    )


def summary(findings: Findings, note: str) -> str:
    columns = ["paper", "section", "claim", "verdict", "figure", "depends_on"]
    claims = findings.claims[columns].fillna("").to_numpy()
    rows = [[markdown_text(str(value)) for value in row] for row in claims]
    titles = [column.replace("_", " ").capitalize() for column in columns]
    listing = f"\n## Claims\n\n{markdown_table(titles, rows, len(columns))}" if rows else ""
    return f"# Audit\n\n{headline(findings, note)}{listing}"
