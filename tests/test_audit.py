import csv
import shutil
from itertools import product

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from msdl.audit.anomalies import explain_rows, protocol_table
from msdl.audit.cells import judge_cells, verdict
from msdl.audit.evidence import Evidence, by_role
from msdl.audit.findings import Findings
from msdl.audit.grid import best_settings, paired_differences, summarise
from msdl.audit.score_tables import score_tables
from msdl.report.formats import Table, read_csv, write_csv
from msdl.report.snapshot import verify
from msdl.report.summary import answers
from msdl.runtime.errors import InputError
from msdl.study.as_typed import read_typed
from tests.conftest import REPOSITORY

pytestmark = pytest.mark.quick
PRINTED = pd.read_csv(REPOSITORY / "data/published/cells.csv")
CLAIMS = read_typed(REPOSITORY / "data/published/claims.yaml")
REFERENCE = REPOSITORY / "results/reference"


def evidence_of(rows, **design):
    trace = dict.fromkeys(("sha256", "settings", "code", "job", "versions"), "x")
    design = {"seeds": [0], "shen.images": [], "shen.table3_images": []} | design
    return Evidence(by_role(pd.DataFrame(rows).assign(pixels=512**2, ssim=0.9, **trace)), design)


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


LENA = PRINTED.query("paper == 'chen' and image == 'lena' and sigma == 20")


@pytest.mark.parametrize(("miss", "expected"), [(0.3, "worse"), (3, "not comparable")])
def test_chens_cells_are_comparable_only_where_bm3d_meets_the_row(miss, expected):
    row = LENA.query("table == 1")
    evidence = evidence_of(
        {"image": "lena", "sigma": 20, "seed": seed, "method": cell.method, "variant": variant}
        | {"psnr": cell.printed - miss + seed / 10}
        for cell in row.itertuples()
        for variant in ("radius=9", "chen-table,gain=1,oracle")
        for seed in (0, 1)
    )
    fits = pd.DataFrame([{"image": "lena", "stated_sigma": 20, "our_remd": 35.5}])
    judged = judge_cells(PRINTED, evidence, fits)
    own = judged.loc[row.index]
    assert own["verdict"].tolist() == ["worse", *[expected] * 3]
    assert set(judged.query("image != 'lena'")["verdict"]) == {"not comparable"}
    np.testing.assert_allclose(own["difference"], -miss)
    np.testing.assert_allclose(own["uncertainty"], 0.1)  # of the difference of two draws
    np.testing.assert_allclose(own["ours_at_fitted_sigma"], [np.nan] * 3 + [35.5])


def protocols_around(true_noise, true_sigma, ssim_error=0):
    """Lena's printed row is exact under one protocol. Clipping gains 1 dB, and halving 2."""
    printed = LENA.pivot_table("printed", "method", "metric")
    levels = [("gaussian", sigma) for sigma in (5, 10, 15, 20, 30, 40, 60, 80)] + [("clipped", 20)]
    rows = []
    for (noise, sigma), method in product(levels, ("bm3d", "ksvd", "remd")):
        gain = 4.5 * np.log(true_sigma / sigma) + (noise == "clipped") - (true_noise == "clipped")
        psnr = printed["psnr"][method] + gain - (method == "remd")
        ssim = printed["ssim"][method] + gain / 100 + ssim_error
        rows.append(
            {"image": "lena", "noise": noise, "sigma": sigma, "method": method, "pixels": 512**2}
            | {"variant": "default" if method == "bm3d" else "chen-table"}
            | {"psnr": psnr, "ssim": ssim, "psnr_halved": psnr + 2, "ssim_halved": 0.99}
        )
    return protocol_table(pd.DataFrame(rows))


@pytest.mark.parametrize("protocol", [("gaussian", 10), ("clipped", 20)])
def test_a_mislabelled_row_is_traced_to_its_protocol(protocol):
    (row,) = explain_rows(LENA, protocols_around(*protocol), []).itertuples()
    assert (row.noise, row.best_sigma, row.scoring, row.fits) == (*protocol, "whole", True)
    assert (row.misfit, row.chance) == pytest.approx((0, 0))
    assert row.our_remd == pytest.approx(row.printed_remd - 1)


def test_a_fit_in_psnr_that_ssim_contradicts_is_no_better_than_chance():
    (row,) = explain_rows(LENA, protocols_around("gaussian", 10, 0.035), []).itertuples()
    assert (row.best_sigma, row.misfit) == pytest.approx((10, 0))
    assert row.chance > 0.2
    assert not row.fits


def test_rivals_are_shifted_to_their_printed_means_and_shens_method_is_not():
    rows = [
        {
            "image": image,
            "sigma": 25,
            "seed": 0,
            "method": method,
            "variant": "default",
            "psnr": psnr,
        }
        for method in ("bm3d", "hierarchical")
        for image, psnr in (("a", 20), ("b", 22))
    ]
    sets = ("shen.images", "shen.table3_images", "audit.shen_images", "audit.chen_images")
    design = dict.fromkeys(sets, ("a", "b")) | {"shen.sigmas": [25], "chen.sigmas": [20]}
    tables = score_tables(evidence_of(rows, **design, audit={"sigma": 20}), PRINTED, [])
    (printed,) = PRINTED.query("table == 2 and sigma == 25 and method == 'bm3d'")["printed"]
    assert [*tables["shen_table2"]["psnr_as_printed"]] == pytest.approx(
        [printed - 1, printed + 1, 20, 22]
    )


def snapshot_findings():
    return Findings(*(read_csv(REFERENCE / "audit" / f"{name}.csv") for name in Findings._fields))


@pytest.mark.parametrize(
    ("gap", "answer"), [(0.05, "reproduce"), (-0.2, "nearly reproduce"), (1, "do not reproduce")]
)
def test_the_answers_follow_the_numbers(gap, answer):
    found = snapshot_findings()
    rows = found.anomalies.assign(
        our_bm3d=lambda v: v.printed_bm3d, our_remd=lambda v: v.printed_remd + gap
    )
    for sentence in answers(
        found._replace(cells=found.cells.assign(difference=gap), anomalies=rows)
    ):
        assert f"results {answer}:" in sentence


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
        str(path)
        for path in tmp_path.rglob("*.csv")
        if path.stem not in ("timings", "provenance", "readings", "evidence")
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
    cells, claims, readings, *_, variants = snapshot_findings()
    assert cells["ours"].notna().sum() == len(PRINTED) == 211
    assert cells.groupby(["paper", "role"]).size().tolist() == [48, 16, 21, 42, 84]
    assert claims["name"].tolist() == [claim["name"] for claim in CLAIMS]
    assert (readings["images"] >= 8).all()
    assert variants["low"].notna().all()
    assert set(claims[claims["name"].str.contains("uoa")]["verdict"]) == {"undecided"}
