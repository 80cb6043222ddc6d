"""The built wheel, outside the checkout: the command, and the whole demo."""

import json
import sys

import numpy as np
import pytest
import tifffile
from PIL import Image

import msdl
from msdl.cli import main
from msdl.dictionaries.model_file import Model
from msdl.report.formats import read_csv
from tests.conftest import REPOSITORY, Study, psnr, with_noise
from tests.test_methods import METHODS, QUICK
from tests.test_pages import browse

pytestmark = pytest.mark.xdist_group("wheel")


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    user = Study(tmp_path_factory.mktemp("user"))
    user.run(sys.executable, "-m", "build", "--wheel", "--no-isolation", "-o", "dist", REPOSITORY)
    (wheel,) = user.folder.glob("dist/*.whl")
    site = user.folder / "site"
    user.run(sys.executable, "-m", "pip", "install", "--no-deps", "--no-index", "-t", site, wheel)
    user.environment |= {"PYTHONPATH": str(site), "NUMBA_CACHE_DIR": str(user.folder / "cache")}
    assert str(site) in user.run(sys.executable, "-c", "import msdl; print(msdl.__file__)")
    return user


@pytest.fixture(scope="module")
def demo(installed):
    installed.run("site/bin/msdl", "init", "study")
    study = Study(installed.folder / "study")
    study.environment = installed.environment
    study.printed = study.snakemake("config/demo.yaml")
    return study


def test_the_command_compiles_once_and_writes_nothing_into_the_install(installed, photo):
    np.save(installed.folder / "noisy.npy", with_noise(photo, 20))
    before = set(installed.folder.glob("site/**/*"))
    command = ("site/bin/msdl", "denoise", "noisy.npy", "-o", "out.npy", "--force")
    assert "compiling" in installed.run(*command)
    assert "compiling" not in installed.run(*command)
    assert psnr(photo, np.load(installed.folder / "out.npy")) > 27
    assert set(installed.folder.glob("site/**/*")) == before


def test_the_demo_regenerates_everything_and_says_whose_data_it_is(demo):
    results = demo.folder / "results/demo"
    for paper, tables, figures in (("chen", 2, 9), ("shen", 3, 3)):
        for number in range(1, tables + 1):
            for suffix in ("csv", "md", "tex"):
                text = (results / paper / f"table{number}.{suffix}").read_text()
                assert "Not the papers' data" in text
        for number in range(1, figures + 1):
            assert np.std(Image.open(results / paper / f"figure{number}.png")) > 10
            assert (results / paper / f"figure{number}.pdf").read_bytes().startswith(b"%PDF")
    scores = read_csv(results / "scores.csv")
    assert not scores.duplicated(["image", "sigma", "seed", "method", "variant"]).any()
    mean = scores.query("method == 'epll' and sigma == 10 and seed == 0")["psnr"].mean()
    table = read_csv(results / "shen/table2.csv").set_index("method")
    assert table.loc["EPLL", "10"] == pytest.approx(mean, abs=1e-3)
    assert read_csv(results / "audit/cells.csv").empty
    assert "( to )" not in (results / "audit/index.html").read_text()  # one image has no interval


def test_the_demo_says_little_and_then_what_to_open(demo):
    lines = demo.printed.splitlines()
    assert len(lines) < 25
    assert lines[-2].endswith("(100%) done")
    assert lines[-1] == "Open results/demo/audit/index.html"


def test_provenance_leads_to_each_cells_files(demo):
    cells = read_csv(demo.folder / "results/demo/provenance.csv")
    files = cells[["noisy", "dictionary", "result", "job"]].stack().dropna()
    assert all((demo.folder / file).is_file() for file in files)
    shen = cells.query("method == 'hierarchical' and sigma == 20").iloc[0]
    assert "rounds=2" in shen["variant"]
    assert json.loads(shen["auto"])["denoise.coding_lambda"] == pytest.approx(3.85)
    for cell in cells.dropna(subset="dictionary").drop_duplicates("method").itertuples():
        noisy, stored = (tifffile.imread(demo.folder / file) for file in (cell.noisy, cell.result))
        quick = QUICK.get(cell.method, {}) if METHODS[cell.method].generic else {}
        again = msdl.denoise(noisy, cell.sigma, dictionary=demo.folder / cell.dictionary, **quick)
        assert psnr(stored.clip(0, 255), again) > 40, cell.method
        drawing = ["-o", str(demo.folder / f"{cell.method}.png")]
        assert main(["atoms", str(demo.folder / cell.dictionary), *drawing]) == 0
    for file in demo.folder.glob("results/demo/work/adapt/**/*.npz"):
        assert Model.load(file).method in file.parts


def test_a_changed_setting_reruns_only_what_depends_on_it(demo):
    assert "Nothing to be done" in demo.snakemake("config/demo.yaml", "-n")
    change = "settings=" + json.dumps({"hierarchical": {"coding_lambda": 3}})
    printed = demo.snakemake("config/demo.yaml", "chen", "shen", "-n", "--config", change)
    assert "output: results/demo/work/denoise/hierarchical" in printed
    for untouched in ("work/adapt", "work/pretrain", "chen/", "work/denoise/ksvd"):
        assert f"output: results/demo/{untouched}" not in printed


def test_snakemakes_report_has_captions(demo):
    demo.snakemake("config/demo.yaml", "--report", "report.html")
    assert "Every panel is computed" in (demo.folder / "report.html").read_text()


def test_the_demos_audit_gives_no_verdicts(demo):
    with browse(demo.folder / "results/demo/audit/index.html", 1280) as page:
        assert "does not apply" in page.inner_text("#verdicts")
        assert page.locator(".verdict, [data-cell]").count() == 0
        assert page.locator("img.figure").count() == 13
