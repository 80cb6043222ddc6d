"""The built wheel, outside the checkout: the command, and the whole demo."""

import json
import sys

import numpy as np
import pytest
from PIL import Image

from msdl.report.formats import read_csv
from tests.conftest import REPOSITORY, Study, psnr, with_noise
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
    study.snakemake("config/demo.yaml")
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


def test_a_changed_setting_reruns_only_what_depends_on_it(demo):
    assert "Nothing to be done" in demo.snakemake("config/demo.yaml", "-n")
    change = "settings=" + json.dumps({"hierarchical": {"coding_lambda": 3}})
    printed = demo.snakemake("config/demo.yaml", "chen", "shen", "-n", "--config", change)
    assert "output: results/demo/work/denoise/hierarchical" in printed
    for untouched in ("work/adapt", "work/pretrain", "chen/", "work/denoise/ksvd"):
        assert f"output: results/demo/{untouched}" not in printed


def test_snakemakes_report_has_captions(demo):
    demo.snakemake("config/demo.yaml", "--report", "report.html")
    assert "numbered as in its paper" in (demo.folder / "report.html").read_text()


def test_the_demos_audit_gives_no_verdicts(demo):
    with browse(demo.folder / "results/demo/audit/index.html", 1280) as page:
        assert "does not apply" in page.inner_text("#verdicts")
        assert page.locator(".verdict, [data-cell]").count() == 0
        assert page.locator("img.figure").count() == 13
