import csv
import shutil

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from msdl.audit.anomalies import explain_rows
from msdl.audit.cells import judge_cells, verdict
from msdl.audit.claims import Tests as ClaimTests
from msdl.audit.claims import judge_claims
from msdl.audit.evidence import Evidence, by_role
from msdl.audit.grid import best_settings, paired_differences, summarise
from msdl.report.formats import Table, read_csv, write_csv
from msdl.report.snapshot import verify
from msdl.runtime.errors import InputError
from msdl.study.as_typed import read_typed
from tests.conftest import REPOSITORY

pytestmark = pytest.mark.quick
PRINTED = pd.read_csv(REPOSITORY / "data/published/cells.csv")
CLAIMS = read_typed(REPOSITORY / "data/published/claims.yaml")
REFERENCE = REPOSITORY / "results/reference"


def evidence_of(rows):
    trace = dict.fromkeys(("sha256", "settings", "code", "job", "versions"), "x")
    audit = {"candidate_sigmas": [10, 20], "other_sizes": []}
    design = {"seeds": [0], "audit": audit, "shen.images": [], "shen.table3_images": []}
    rows = pd.DataFrame(rows or {"variant": pd.Series(dtype=str)})
    return Evidence(by_role(rows.assign(pixels=512**2, ssim=0.9, **trace)), {}, design)


@pytest.mark.parametrize(
    ("difference", "deviation", "metric", "expected"),
    [
        (-0.09, 0, "psnr", "matches"),
        (-0.11, 0.05, "psnr", "worse"),
        (0.15, 0.08, "psnr", "matches"),
        (0.006, 0, "ssim", "better"),
        (np.nan, 0, "psnr", "not comparable"),
    ],
)
def test_verdicts(difference, deviation, metric, expected):
    assert verdict(difference, deviation, metric) == expected


def test_a_mislabelled_row_is_traced_to_its_sigma():
    row = PRINTED.query("paper == 'chen' and table == 1 and image == 'lena' and sigma == 20")
    evidence = evidence_of(
        [
            {"image": "lena", "sigma": sigma, "seed": seed, "method": cell.method}
            | {"variant": variant, "psnr": cell.printed - loss + seed / 10}
            for cell in row.itertuples()
            for variant in ("radius=9", "chen-table,gain=1")
            for sigma, loss in ((10, 0), (20, 3))
            for seed in (0, 1)
        ]
    )
    anomalies = explain_rows(PRINTED, evidence)
    assert anomalies[["image", "best_sigma", "fits"]].values[0].tolist() == ["lena", 10, True]
    judged = judge_cells(PRINTED, evidence, anomalies)
    own = judged.loc[row.index]
    assert set(own["verdict"]) == {"worse"}
    assert set(own["variant"]) == {"radius=9", "chen-table,gain=1"}
    assert set(judged.query("image != 'lena'")["verdict"]) == {"not comparable"}
    np.testing.assert_allclose(own["difference"], -3)
    np.testing.assert_allclose(own["uncertainty"], 0.1)  # of the difference of two draws
    np.testing.assert_allclose(own["ours_at_fitted_sigma"], own["printed"])


@pytest.mark.parametrize(("shift", "expected"), [(1, "holds"), (-1, "fails")])
def test_claims_follow_our_values_and_are_undecided_without_them(shift, expected):
    own = PRINTED["method"].isin(["hierarchical", "remd"])
    cells = PRINTED.assign(ours=PRINTED["printed"] + shift * own)
    on_tables = ["shen-beats-all-but-bm3d", "shen-gap-to-bm3d", "chen-best-psnr", "chen-best-ssim"]
    claims = [claim for claim in CLAIMS if claim["name"] in (*on_tables, "chen-transfers")]
    judged = judge_claims(claims, ClaimTests(evidence_of([]), cells, pd.DataFrame()))
    assert judged["verdict"].tolist() == [expected] * 4 + ["undecided"]


def test_sweep_statistics_agree_with_scipy_and_pair_common_cells_only():
    first, second = np.random.default_rng(0).normal([[30], [31]], 0.2, (2, 6))
    second[0] = np.nan
    scores = pd.DataFrame({"image": [*"abcdef"] * 2, "variant": np.repeat(["x", "y"], 6)}).assign(
        psnr=[*first, *second], method="m", noise="gaussian", sigma=9, seed=0, ssim=0.9, seconds=1
    )
    summary = summarise(scores, [])
    assert summary["n"].tolist() == [6, 5]
    high = stats.ttest_1samp(first, 0).confidence_interval().high
    assert summary["psnr"][0] + summary["psnr_ci95"][0] == pytest.approx(high)
    (paired,) = paired_differences(scores, best_settings(scores)).itertuples()
    high = stats.ttest_rel(first[1:], second[1:]).confidence_interval().high
    assert (paired.n, paired.psnr_difference + paired.ci95) == pytest.approx((5, high))


@given(st.text("'=+-@ a,\"é07NA", min_size=1))
def test_names_survive_csv_and_never_start_a_formula(tmp_path, name):
    write_csv(tmp_path / "a.csv", pd.DataFrame({"image": [name], "figure": "-1 dB"}))
    assert read_csv(tmp_path / "a.csv").iloc[0].tolist() == [name, "-1 dB"]
    assert list(csv.reader((tmp_path / "a.csv").read_text().splitlines()))[1][0][0] not in "=+-@"


def test_names_stay_text_in_markdown_and_latex(tmp_path):
    paths = [tmp_path / name for name in ("a.csv", "a.md", "a.tex")]
    Table("", pd.DataFrame({"x": [1.0]}, [r"\input{a}|<b>_50%"])).write(*paths, "")
    assert r"| \\input{a}\|\<b\>\_50% |" in paths[1].read_text()
    assert (
        r"\textbackslash{}input\{a\}\textbar{}\textless{}b\textgreater{}\_50\%"
        in paths[2].read_text()
    )


@pytest.mark.parametrize(
    ("column", "small", "large"), [("psnr", 0.05, 0.15), ("ssim", 0.003, 0.01)]
)
def test_verify_passes_small_drift_and_lists_what_moved(
    tmp_path, monkeypatch, capsys, column, small, large
):
    monkeypatch.chdir(REPOSITORY)
    shutil.copytree(REFERENCE, tmp_path, dirs_exist_ok=True)
    files = [
        str(path) for path in tmp_path.rglob("*.csv") if path.stem not in ("timings", "provenance")
    ]
    scores = read_csv(REFERENCE / "scores.csv")
    scores.loc[5, column] += small
    write_csv(tmp_path / "scores.csv", scores)
    verify(str(tmp_path), files)
    scores.loc[6, column] += large
    write_csv(tmp_path / "scores.csv", scores[1:])
    with pytest.raises(InputError, match="2 value"):
        verify(str(tmp_path), files)
    assert f"{scores['image'][6]} 5 0 dct default, {column}" in capsys.readouterr().out


def test_the_snapshot_is_whole():
    cells, claims = (read_csv(REFERENCE / "audit" / f"{name}.csv") for name in ("cells", "claims"))
    assert cells["ours"].notna().sum() == len(PRINTED) == 211
    assert claims["name"].tolist() == [claim["name"] for claim in CLAIMS]
    assert not claims["figure"].str.contains("does not compute").any()
    assert set(claims[claims["name"].str.contains("uoa")]["verdict"]) == {"undecided"}
