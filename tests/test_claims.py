"""Verdicts on made-up evidence."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from msdl.audit.claims import judge_claims
from msdl.audit.criteria import Criterion, decide
from msdl.experiments.convergence import iterations_to_settle
from msdl.runtime.errors import InputError
from msdl.study.as_typed import read_typed
from tests.conftest import REPOSITORY

pytestmark = pytest.mark.quick
CLAIMS = read_typed(REPOSITORY / "data/published/claims.yaml")
WOBBLE = np.tile([-0.01, 0.01], 4)
LEADS = {"table": "t", "measure": "psnr", "what": "The lead", "rule": "above"}
LEADS |= {"ours": {"arm": "new"}, "theirs": [{"arm": "old"}]}


def made_up(test, side):
    """Each image's figure lies on the claim's side of the threshold (1), off it (-1), or at it."""
    test, rows = Criterion(**test), []
    figures = test.threshold + WOBBLE + 0.2 * side * (1 if test.rule == "above" else -1)
    if test.rule == "never":
        figures = np.arange(8) == 3 if side < 0 else np.zeros(8)
    varied = dict.fromkeys(filter(None, [*test.each, test.free]))
    for (image, figure), level in product(enumerate(figures), (1, 2)):
        rival = 10 + 3 * image  # images differ far more than arms do
        own = figure if not test.theirs else rival * figure if test.ratio else rival + figure
        for arm, value in [(test.ours, own), *((other, rival) for other in test.theirs)]:
            row = dict.fromkeys(varied, level) | test.where | arm
            rows.append(row | {"image": image, test.measure: float(value)})
    table = pd.DataFrame(rows)
    for column in table:
        table = table.explode(column).infer_objects()
    return {test.table: table}


@pytest.mark.parametrize("claim", CLAIMS, ids=lambda claim: claim["name"])
def test_every_reading_can_pass_fail_and_tie(claim):
    for changes in [{}, *claim.get("readings", {}).values()]:
        test = claim["test"] | changes
        found = [decide(Criterion(**test), made_up(test, side)).verdict for side in (1, -1, 0)]
        assert found == ["holds", "fails", "holds" if test["rule"] == "never" else "undecided"]


def table_of(leads, **labels):
    """`leads` are by image."""
    old = 20 + 2.0 * np.arange(len(leads))
    arms = {"old": old, "new": old + leads}
    parts = [pd.DataFrame({"psnr": v, "arm": arm, **labels}) for arm, v in arms.items()]
    return pd.concat(parts).rename_axis("image").reset_index()


def judged(table, readings=(), **changes):
    claim = {"name": "c", "paper": "shen", "section": "1", "claim": "", "test": LEADS | changes}
    return judge_claims([claim | {"readings": dict(readings)}], {"t": table}).claims.iloc[0]


@given(st.integers(0, 1000), st.floats(-1, 1))
def test_the_interval_is_scipys_paired_one_and_decides(seed, lead):
    table = table_of(np.random.default_rng(seed).normal(lead, 0.5, 9))
    new, old = (table.query(f"arm == '{arm}'")["psnr"] for arm in ("new", "old"))
    low, high = stats.ttest_rel(new, old).confidence_interval()
    row = judged(table, threshold=0.1)
    assert (row.low, row.high) == pytest.approx((low, high))
    assert row.verdict == ("holds" if low > 0.1 else "fails" if high < 0.1 else "undecided")
    assert "above +0.10 dB" in row.criterion


@pytest.mark.parametrize("leads", [1 + WOBBLE[:7], np.zeros(8)])
def test_seven_images_or_equal_arms_decide_nothing(leads):
    assert judged(table_of(leads)).verdict == "undecided"


def test_more_seeds_are_not_more_images():
    assert (
        judged(pd.concat([table_of(1 + WOBBLE[:4], seed=n) for n in range(3)])).verdict
        == "undecided"
    )


def test_one_failing_case_refutes_but_a_free_choice_gives_a_crossover():
    table = pd.concat(table_of(lead + WOBBLE, level=n) for n, lead in enumerate([2, 1, 0, -1]))
    each, free = judged(table, each=["level"]), judged(table, free="level")
    assert (each.verdict, each.value) == ("fails", pytest.approx(-1))
    assert each.figure.endswith("level 3")
    assert free.verdict == "undecided"
    assert (free.low, free.high) == pytest.approx((-1, 2), abs=0.02)
    assert free.depends_on == "level (holds at 0/1, undecided at 2, fails at 3)"


def test_only_readings_that_change_the_verdict_are_named():
    readings = {
        "lax": {"threshold": -1},
        "strict": {"threshold": 2},
        "absent": {"where": {"sigma": 5}},
    }
    row = judged(table_of(1 + WOBBLE, sigma=20), readings)
    assert (row.verdict, row.depends_on) == ("holds", "strict (fails)")


def test_an_arm_that_the_study_left_out_is_undecided():
    table = table_of(1 + WOBBLE).astype({"arm": "category"}).query("arm == 'new'")
    assert judged(table)[["verdict", "figure"]].tolist() == [
        "undecided",
        "this study does not compute it",
    ]


@pytest.mark.parametrize(
    ("mistake", "meant"),
    [
        ({"table": "tt"}, "t"),
        ({"measure": "pnsr"}, "psnr"),
        ({"treshold": 1}, "threshold"),
        ({"ours": {"amr": "new"}}, "arm"),
        ({"theirs": [{"arm": "olde"}]}, "old"),
        ({"free": "sigam"}, "sigma"),
    ],
)
def test_a_mistyped_name_is_an_error(mistake, meant):
    with pytest.raises(InputError, match=f"claim c: .*did you mean '{meant}'"):
        judged(table_of(WOBBLE, sigma=20), {"slip": mistake})


def test_iterations_to_settle_follow_a_geometric_fall():
    assert iterations_to_settle(7 + 0.5 ** np.arange(50)) == 4  # 1/16 is the first within 1/10


def test_one_image_gives_a_figure_without_an_interval():
    row = judged(table_of(np.array([0.5])))
    assert (row.verdict, row.figure) == ("undecided", "+0.50 dB; only 1 image(s)")
