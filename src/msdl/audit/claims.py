"""The computed test of each claim in data/published/claims.yaml.

A test returns whether the claim holds (None if the evidence cannot tell), and the figure.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from msdl.audit.evidence import Evidence, variant_in
from msdl.runtime.arrays import Array

Finding = tuple[bool | None, str]
_TIE = 0.03  # dB: a smaller lead of a mean over images may be the noise draw's doing


def _leads(margins: Any, tie: float = _TIE) -> bool | None:
    """True if every margin is clearly positive, False if any is clearly negative."""
    margins = np.asarray(margins, float)
    if (margins < -tie).any():
        return False
    return True if margins.size and (margins > tie).all() else None


def _range(values: Any, style: str = "+.2f") -> str:
    low, high = format(np.min(values), style), format(np.max(values), style)
    return low if low == high else f"{low} to {high}"


@dataclass(frozen=True)
class Tests:
    evidence: Evidence
    cells: pd.DataFrame
    variants: pd.DataFrame

    def _table(self, paper: str, number: int) -> pd.DataFrame:
        table = self.cells[(self.cells["paper"] == paper) & (self.cells["table"] == number)]
        return table.pivot_table(index=["image", "sigma"], columns="method", values="ours")

    def _measured(self, name: str) -> Array:
        experiment, _, key = name.partition(".")
        return self.evidence.experiments[experiment][key]

    def shen_leads(self, rivals: list[str], margin: float = 0) -> Finding:
        table = self._table("shen", 2)
        leads = table["hierarchical"] - table[rivals].max(axis=1)
        return (
            _leads(leads + margin),
            f"{_range(leads)} dB against the best of them; ahead at {(leads > 0).sum()} of "
            f"{len(leads)} noise levels",
        )

    def gap_to_bm3d(self, printed: float) -> Finding:
        table = self._table("shen", 2)
        gap = (table["bm3d"] - table["hierarchical"]).mean()
        return bool(gap <= printed + 0.1), f"{gap:.2f} dB below BM3D on average"

    def against_multiscale_ksvd(self, above: float, up_to: float, sign: int) -> Finding:
        table = self._table("shen", 3).query(f"{above} < sigma <= {up_to}")
        lead = (table["hierarchical"] - table["multiscale-ksvd"]).mean()
        return _leads(
            sign * lead, 0.1
        ), f"Shen's method is {lead:+.2f} dB from our reimplementation"

    def part_helps(self, variant: str) -> Finding:
        worth = -self.variants.set_index("name")["difference"][variant]
        return _leads(worth), f"it is worth {worth:+.2f} dB"

    def reading_suffices(self, variant: str) -> Finding:
        change = self.variants.set_index("name")["difference"][variant]
        return bool(change > -0.3), f"following the text changes PSNR by {change:+.2f} dB"

    def time_ratio(self, ours: list[str], theirs: list[str], stage: str, at_most: float) -> Finding:
        audit = self.evidence.design["audit"]
        images = (
            self.evidence.design["shen.table3_images"]
            if ours[0] != theirs[0]
            else audit["shen_images"]
        )
        mine, other = (
            self.evidence.mean(m, v, audit["sigma"], images, stage) for m, v in (ours, theirs)
        )
        return None if np.isnan(mine / other) else bool(
            mine / other <= at_most
        ), f"{mine / other:.2f} times the CPU time"

    def rising(self, values: str, what: str) -> Finding:
        series = self._measured(values)
        return bool((np.diff(series) > 0).all()), f"{what}: {', '.join(f'{v:.3g}' for v in series)}"

    def at_most(self, value: str, limit: float, what: str) -> Finding:
        measured = float(self._measured(value))
        return measured <= limit, f"{what}: {measured:.2g}"

    def lower(self, ours: str, theirs: str, what: str) -> Finding:
        mine, other = np.atleast_1d(self._measured(ours), self._measured(theirs))
        wins = f"; lower at {(mine < other).sum()} of {len(mine)} points" if len(mine) > 1 else ""
        return bool(
            (mine < other).all()
        ), f"{what} {_range(mine, '.3f')} against {_range(other, '.3f')}{wins}"

    def grows_slowly(self, values: str, last: int, factor: float) -> Finding:
        series = self._measured(values)
        return bool(
            series[last] <= factor * series[0]
        ), f"NRE goes from {series[0]:.3f} to {series[last]:.3f}"

    def chen_mostly_best(self, table: int) -> Finding:
        winners = self._table("chen", table).idxmax(axis=1)
        wins = int((winners == "remd").sum())
        return wins > len(winners) / 2, f"best in {wins} of {len(winners)} rows"

    def chen_best_in_figures(self) -> Finding:
        leads = []
        for image, sigma in zip(
            self._measured("convergence.names"), self._measured("convergence.sigmas"), strict=True
        ):
            variants = {
                m: variant_in("chen", m).replace("table", "figure")
                for m in ("remd", "bm3d", "ksvd", "octobos")
            }
            ours, *others = (
                self.evidence.mean(m, v, sigma, [str(image)]) for m, v in variants.items()
            )
            leads.append(ours - max(others))
        return _leads(leads, 0.1), f"{_range(leads)} dB against the best other method"

    def coherence_mostly_within(self, low: float, high: float) -> Finding:
        shares = self._measured("tolerant.coherence_after")
        inside = shares[round(low * len(shares)) : round(high * len(shares))].sum()
        return bool(
            inside > 0.5
        ), f"{inside:.0%} of pairs; {shares[: round(low * len(shares))].sum():.0%} are lower"

    def cheaper_than_uoa(self) -> Finding:
        ours, theirs = (self._measured(f"robustness.{emd}_seconds")[-1] for emd in ("remd", "uoa"))
        return bool(ours < theirs), f"{ours / theirs:.1f} times its CPU time"

    def _cases(self, name: str, suffix: str = "") -> list[Array]:
        return [
            self._measured(f"convergence.{name}_{n}{suffix}")
            for n in range(len(self._measured("convergence.names")))
        ]

    def converges_faster(self) -> Finding:
        ours, theirs = (
            np.array(
                [
                    np.flatnonzero(np.abs(trace) > 0.1).max(initial=-1) + 1
                    for trace in self._cases(name, "_normalised")
                ]
            )
            for name in ("proximal", "octobos")
        )
        figure = (
            f"within 10% of its last value after {_range(ours, 'd')} iterations; OCTOBOS, "
            f"{_range(theirs, 'd')}"
        )
        return bool((ours < theirs).all()), figure

    def descends(self, scheme: str) -> Finding:
        traces = self._cases(scheme)
        rises = sum(int((np.diff(trace) > 1e-6 * trace[:-1]).sum()) for trace in traces)
        return (
            rises == 0,
            f"it rises in {rises} of {sum(len(trace) - 1 for trace in traces)} iterations",
        )


def judge_claims(claims: list[dict[str, Any]], tests: Tests) -> pd.DataFrame:
    rows = []
    for claim in claims:
        try:
            holds, figure = getattr(tests, claim["test"])(**claim.get("with", {}))
        except KeyError as absent:
            holds, figure = None, f"this study does not compute {absent}"
        if claim.get("reconstruction"):
            holds, figure = None, f"{figure} (rests on our reconstruction of UOA-EMD)"
        text = {key: claim[key] for key in ("name", "paper", "section", "claim", "criterion")}
        outcome = "undecided" if holds is None else "holds" if holds else "fails"
        rows.append(
            text | {"verdict": outcome, "figure": figure, "timed": claim.get("timed", False)}
        )
    return pd.DataFrame(rows)
