"""A sweep as a paper's results section: colour, kinds of noise, metrics, tables, pages, audit."""

import shutil
import subprocess
import sys
from urllib.parse import unquote

import numpy as np
import pandas as pd
import pytest
import tifffile
from PIL import Image
from scipy import stats
from skimage import data

import msdl
from msdl.audit.grid import ranking
from msdl.commands.studies import init
from msdl.report.formats import Table, read_csv
from msdl.report.sweep_page import finding, headline
from msdl.runtime.errors import InputError
from msdl.study.loading import load_function
from msdl.study.printed import read_printed
from msdl.study.stages import timed
from tests.conftest import Study, planned, psnr, with_noise
from tests.test_pages import browse

NAMES = ["a_1", "b & c", "d", "e", "50%"]
METRICS = """
import numpy as np
def mae(clean, result): return np.abs(clean - result).mean()
def closeness(clean, result): return -np.abs(clean - result).max()
"""
CONFIG = """
images: photos
pairs: {noisy: shots, clean: photos}
sigmas: 25
noise: [gaussian, poisson]
colour: true
keep_images: true
metrics: [metrics.py:mae]
published: printed.csv
methods:
  bm3d: {radius: [5, 19]}
  same: {function: "own.py:same"}
"""
PRINTED = """\ufeffImages ;Sigma;Method;Metric;Value;Noise\r
Photos;25;BM-3D;PSNR (dB);99,5;\r
;;;;;\r
d.png;25;same;MAE;99;poisson\r
photos;25;WNNM;psnr;30;\r
photos;15;bm3d;psnr;30;\r
shots;;bm3d;ssim;0,1;\r
"""
shares_a_run = pytest.mark.xdist_group("benchmark")


def crops():
    return {name: data.astronaut()[60 * n : 60 * n + 48, 170:218] for n, name in enumerate(NAMES)}


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    init(folder := tmp_path_factory.mktemp("benchmark"))
    study = Study(folder)
    for name, clean in crops().items():
        for side, pixels in (("photos", clean), ("shots", with_noise(clean, 15).clip(0, 255))):
            (folder / side).mkdir(exist_ok=True)
            Image.fromarray(pixels.astype(np.uint8)).save(folder / side / f"{name}.png")
    study.write("metrics.py", METRICS)
    study.write("own.py", "def same(noisy, sigma): return noisy")
    study.write("printed.csv", PRINTED)
    study.snakemake(study.write("all.yaml", CONFIG))
    return study, folder / "results/all"


def cells(results):
    return read_csv(results / "scores.csv").merge(read_csv(results / "provenance.csv"))


@shares_a_run
@pytest.mark.parametrize(("noise", "sigma"), [("gaussian", 25), ("real", None)])
def test_a_cell_scores_the_same_through_the_library(run, noise, sigma):
    study, results = run
    rows = cells(results).query("method == 'bm3d' and variant == 'default' and noise == @noise")
    assert sorted(rows["image"]) == sorted(NAMES)
    for row in rows.itertuples():
        noisy, clean = tifffile.imread(study.folder / row.noisy), crops()[row.image]
        result = msdl.denoise(noisy, sigma, "bm3d", data_range=255).clip(0, 255)
        assert row.psnr == pytest.approx(psnr(clean, result), abs=1e-3)
        assert row.mae == pytest.approx(np.abs(clean - result).mean(), abs=1e-3)


@shares_a_run
def test_the_tables_hold_the_means_and_compile(run, tmp_path):
    results = run[1]
    table = read_csv(results / "sweep/table.csv").set_index(["metric", "method"])
    means = cells(results).groupby(["method", "variant", "noise"])["mae"].mean()
    assert list(table) == ["photos, gaussian 25", "photos, poisson 25", "shots, real noise"]
    expected = means["bm3d", "default"].tolist()
    assert table.loc["mae", "bm3d radius=19 (default)"].tolist() == pytest.approx(
        expected, abs=1e-4
    )
    for name in ("table", "by-image"):
        lines = (results / f"sweep/{name}.md").read_text().splitlines()
        loser = [line for line in lines if "| same |" in line] if name == "table" else []
        assert "**" not in "".join(loser) + "".join(line[-6:] for line in lines if name != "table")
        assert "**" in "".join(line for line in lines if line.startswith("| mae"))
    if not shutil.which("pdflatex"):
        pytest.skip("needs pdflatex")
    long = Table("Long", pd.DataFrame({"x_1": np.r_[np.nan, 1:200]}).rename_axis("n"))
    long.write(*(str(tmp_path / f"long.{suffix}") for suffix in ("csv", "md", "tex")), "")
    parts = [results / "sweep/table.tex", results / "sweep/by-image.tex", tmp_path / "long.tex"]
    body = "".join(part.read_text() for part in parts)
    start = r"\documentclass{article}\usepackage{longtable}\begin{document}"
    (tmp_path / "paper.tex").write_text(f"{start}\n{body}\\end{{document}}")
    subprocess.run(["pdflatex", "-halt-on-error", "paper.tex"], cwd=tmp_path, check=True, input=b"")


@shares_a_run
def test_every_printed_row_gets_a_verdict_and_reaches_no_table(run):
    results = run[1]
    judged = read_csv(results / "audit/cells.csv")
    assert judged["line"].tolist() == [2, 4, 5, 6, 7]
    assert judged["verdict"].tolist() == ["worse", "better", *["not comparable"] * 2, "better"]
    ours = cells(results).query("method == 'bm3d' and variant == 'default' and noise == 'gaussian'")
    assert judged["difference"][0] == pytest.approx(ours["psnr"].mean() - 99.5, abs=1e-4)
    assert ["WNNM" in judged["flags"][2], "sigma 15" in judged["flags"][3]] == [True, True]
    assert not [file for file in results.glob("sweep/*.md") if "99.5" in file.read_text()]


@shares_a_run
@pytest.mark.parametrize("width", [390, 1280])
def test_the_pages_answer_first_and_link_their_files(run, width):
    with browse(run[1] / "sweep/index.html", width) as page:
        assert "bm3d is first in 3 of 3 comparisons; it has a real lead in 3" in page.inner_text(
            "#headline"
        )
        first = page.locator(".ranking tr").nth(1)
        score = first.locator("td").nth(2).bounding_box()
        assert score["x"] + score["width"] <= width
        assert all(
            word in page.inner_text("body") for word in (*NAMES, "seed 0", "(default)", "mae ↓")
        )
        links = page.eval_on_selector_all("a:not([href^='#'])", "all => all.map(a => a.pathname)")
        assert len(links) > 14
        assert all((run[1] / unquote(link)).exists() for link in links)
    with browse(run[1] / "audit/index.html", width) as page:
        assert page.inner_text("#headline").startswith("0 of 5 printed values match")
        page.click("[data-cell='0']")
        assert "99.5" in page.inner_text("#trace")


@shares_a_run
def test_a_new_or_edited_metric_denoises_nothing_again(run):
    study = run[0]
    more = study.write(
        "more.yaml", "study: all" + CONFIG.replace(":mae]", ":mae, metrics.py:closeness]")
    )
    jobs = planned(study.snakemake(more, "-n"))
    assert (jobs["score"], [rule for rule in jobs if "noise" in rule]) == (9, [])
    study.write("metrics.py", METRICS.replace(".mean()", ".max()"))
    assert planned(study.snakemake("all.yaml", "-n"))["score"] == 9
    study.write("metrics.py", METRICS)


def test_grey_blind_and_clipped_cells_match_the_library_and_say_what_they_are(study):
    grid = "images: astronaut\nshrink_to: 64\nsigmas: 30\nmethods: ksvd\nkeep_images: true\n"
    for name, more, sigma in (("told", "", 30), ("blind", "blind: yes\nnoise: clipped", None)):
        study.snakemake(study.write(f"{name}.yaml", grid + more))
        results = study.folder / "results" / name
        (row,) = cells(results).itertuples()
        noisy, clean = (
            tifffile.imread(p)
            for p in (study.folder / row.noisy, *results.glob("work/prepare/*/*.tif"))
        )
        result = msdl.denoise(noisy, sigma, "ksvd", data_range=255)
        assert row.psnr == pytest.approx(psnr(clean, result), abs=0.01)
        for output in ("table.md", "table.tex", "index.html", "summary.csv"):
            assert "made grey" in (results / "sweep" / output).read_text()
    released = ["image", "sigma", "seed", "method", "variant", "psnr", "ssim", "pixels"]
    assert list(read_csv(results / "scores.csv")) == [*released, "noise"]


def test_a_users_method_joins_a_papers_table_marked(study):
    study.write("own.py", "def shrink(noisy, sigma, by): return 128 + by * (noisy - 128)")
    config = """
        study: joined
        shrink_to: 32
        shen: {images: coins, table3_images: coins, sigmas: 20}
        settings: {hierarchical: {rounds: 0}, multiscale-ksvd: {iterations: 0}}
        relearn: []
        extra_methods: {my shrink: {function: "own.py:shrink", by: 0.9}}
    """
    study.snakemake(study.write("joined.yaml", config), "shen_table3")
    table = read_csv(study.folder / "results/joined/shen/table3.csv").set_index("method")
    assert 21 < table.loc["my shrink (added; not in the paper)", "20"] < 24


@pytest.mark.quick
def test_the_time_of_programs_that_a_method_starts_counts():
    busy = [
        sys.executable,
        "-c",
        "import time\nwhile time.process_time() < 0.3: pass\nprint(flush=True)\ninput()",
    ]
    assert timed(lambda: subprocess.run(busy, input=b"\n", capture_output=True))[1] > 0.25
    workers = []

    def start_a_worker():
        workers.append(subprocess.Popen(busy, stdin=subprocess.PIPE, stdout=subprocess.PIPE))
        workers[0].stdout.readline()

    assert timed(start_a_worker)[1] > 0.25
    workers[0].communicate(b"\n")


@pytest.mark.quick
@pytest.mark.parametrize(
    ("result", "message"),
    [
        ("np.ma.masked_greater(noisy, 100)", "masked"),
        ("noisy + 0j", "real numbers"),
        ("None", "real numbers"),
        ("noisy[1:]", "of shape"),
        ("noisy * 257", "0-255 scale"),
        ("noisy * np.nan", "finite"),
    ],
)
def test_a_result_that_is_no_image_is_a_failure(tmp_path, monkeypatch, photo, result, message):
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "own.py").write_text(f"import numpy as np\ndef f(noisy, sigma): return {result}")
    with pytest.raises(InputError, match=message):
        load_function(f"{tmp_path}/own.py:f")(photo, 10, {}, None)


@pytest.mark.quick
@pytest.mark.parametrize(
    ("images", "lead", "spread", "words"),
    [
        (8, 1, 0.1, "is real"),
        (8, 0.01, 1, "are tied"),
        (3, 1, 0.1, "cannot be judged"),
        (2, 0, 0, "the same"),
    ],
)
def test_a_lead_is_real_tied_or_unjudged(images, lead, spread, words):
    random = np.random.default_rng(0)
    base = random.normal(30, 3, images)
    scores = {
        "old": base,
        "new": base + lead + spread * stats.zscore(random.random(images)),
        "poor": base - 5,
    }
    rows = (
        pd.DataFrame(scores)
        .reset_index(names="image")
        .melt("image", var_name="method", value_name="psnr")
    )
    ranked = ranking(
        rows.assign(variant=rows["method"], seed=0, noise="gaussian", sigma=9, ssim=1, seconds=1)
    )
    assert ranked["method"].iloc[-1] == "poor"
    assert words in finding(ranked) == headline({"only": ranked})
    if spread:
        interval = stats.ttest_rel(scores["new"], base).confidence_interval()
        assert ranked["ci95"][1] == pytest.approx((interval.high - interval.low) / 2)


@pytest.mark.quick
@pytest.mark.parametrize(
    "text",
    [
        "images,sigma,method,metric,value\nset12,25,dct,psnr,29.5",
        '\ufeff"Value","Method","Metric","Images","Sigma",\r\n'
        '"29,5", dct ,psnr,set12,25.0,\r\n,,,,,\r\n',
        "\nimages\tsigma\tmethod\tmetric\tvalue\tcomment\nset12\t25\tdct\tpsnr\t29,50\ta, b; c\n",
        "Table 2, at sigma 25\rsep=;\rimages;sigma;method;metric;value\rset12;25;dct;psnr;29,5\r",
    ],
)
def test_printed_values_are_read_as_spreadsheets_save_them(tmp_path, text):
    (tmp_path / "p.csv").write_bytes(text.encode())
    (row,) = read_printed(tmp_path / "p.csv")
    assert [row[key] for key in ("images", "sigma", "method", "printed")] == [
        "set12",
        25,
        "dct",
        29.5,
    ]


@pytest.mark.quick
@pytest.mark.parametrize(
    ("row", "message"),
    [
        (b"set12,25,dct,psnr,29,5", "line 2: more fields"),
        (b"set12,25,dct,psnr,n/a", "value must be a number"),
        (b",25,dct,psnr,29", "images is empty"),
        (b"caf\xe9,25,dct,psnr,29", "CSV UTF-8"),
        (b"", "no printed value"),
    ],
)
def test_a_printed_row_that_cannot_be_read_is_named(tmp_path, row, message):
    (tmp_path / "p.csv").write_bytes(b"images,sigma,method,metric,value\n" + row)
    with pytest.raises(InputError, match=message):
        read_printed(tmp_path / "p.csv")


def test_variants_keep_apart_and_an_oracle_is_marked(study):
    study.write(
        "own.py", "def f(noisy, sigma, label): return noisy * (1 if type(label) is int else 0.5)"
    )
    methods = "{mine: {function: 'own.py:f', label: [1, 1.0]}, ksvd: {training: clean, atoms: 49}}"
    grid = "images: [coins, brick]\ntraining_images: coins\nshrink_to: 32\nsigmas: 9\n"
    study.snakemake(study.write("grid.yaml", f"{grid}methods: {methods}"))
    table = read_csv(study.folder / "results/grid/sweep/table.csv").query("metric != 'SSIM'")
    expected = ["mine label=1", "mine label=1.0", "ksvd training=clean, atoms=49, oracle"]
    assert table["method"].tolist() == expected
    assert table["2 images, gaussian 9"].diff().iloc[1] < -5
