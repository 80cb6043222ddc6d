"""The audit page in a browser."""

import re
import shutil
from contextlib import contextmanager

import numpy as np
import pytest
from playwright.sync_api import sync_playwright

from msdl.audit.findings import Findings
from msdl.report.audit_page import write_audit
from msdl.report.formats import read_csv
from tests.conftest import REPOSITORY, with_noise

REFERENCE = REPOSITORY / "results/reference"
NAME = "</script><b>café"
every_width = pytest.mark.parametrize("width", [390, 1280])


@contextmanager
def browse(path, width):
    """Open a page offline, and check that it loads whole, fits the width and raises no error."""
    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs Chromium")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        page, problems = (
            browser.new_page(viewport={"width": width, "height": 800}, offline=True),
            [],
        )
        page.on("pageerror", lambda error: problems.append(error))
        page.on("requestfailed", lambda request: problems.append(request.url))
        page.goto(path.as_uri())
        assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        yield page
        assert not problems


@pytest.fixture(scope="module")
def audit(tmp_path_factory, photo):
    """The snapshot's page, beside the files that it links to."""
    folder = shutil.copytree(REFERENCE, tmp_path_factory.mktemp("page") / "paper")
    verdicts = [f"{folder}/audit/{name}.csv" for name in Findings._fields]
    exhibits = [*folder.glob("*/table*.md"), *folder.glob("*/figure*.png")]
    clean = np.kron(photo, np.ones((8, 8)))

    def panels(name, *methods):
        images = [{"image": with_noise(clean, sigma)} for sigma in (0.1, 20, 3, 4, 5)]
        results = dict(zip(methods, images[2:], strict=False))
        return {
            "name": name,
            "sigma": 20,
            "clean": images[0],
            "noisy": images[1],
            "results": results,
        }

    viewer = [
        panels(NAME, "ksvd", "bm3d", "hierarchical"),
        panels("second", "bm3d", "remd"),
    ]
    write_audit(folder / "audit/index.html", verdicts, exhibits, viewer, "paper", "")
    return folder / "audit/index.html"


@every_width
def test_the_first_screen_answers_the_title(audit, width):
    with browse(audit, width) as page:
        for authors in ("Shen", "Chen"):
            box = page.locator(
                "#verdicts > p", has_text=f"{authors} et al.'s results"
            ).bounding_box()
            assert box["y"] + box["height"] < 800
        assert "Peak signal-to-noise ratio" in page.inner_text("body")


def test_claims_filter_by_verdict_and_show_their_evidence(audit):
    claims = read_csv(audit.with_name("claims.csv"))
    with browse(audit, 390) as page:
        for verdict, count in claims["verdict"].value_counts().items():
            page.check(f"#filter [value={verdict}]")
            assert page.locator(".claim:visible .verdict").all_inner_texts() == [verdict] * count
        page.check("#filter [value=all]")
        assert page.locator(".claim:visible").count() == len(claims)
        page.click("#shen-gap-to-bm3d summary")
        assert "Our own BM3D" in page.inner_text("#shen-gap-to-bm3d")
        page.click("#shen-gap-to-bm3d >> text=Shen, Table 2")
        assert "Table 2, regenerated" in page.inner_text(":target")


def test_tables_and_figures_link_to_their_files(audit):
    with browse(audit, 1280) as page:
        links = page.eval_on_selector_all("a", "all => all.map(a => a.getAttribute('href'))")
        assert {"../chen/table1.tex", "../chen/table1.csv", "../chen/figure4.pdf"} <= {*links}
        for link in links:
            assert link.endswith(".pdf") or (audit.parent / link.partition("#")[0]).exists()
        figure = page.locator("[id='chen/figure4'] img")
        assert "Error against patch size (NRE against patch side)" in figure.get_attribute("alt")
        figure.click()
        page.wait_for_url("**/chen/figure4.png")


@every_width
def test_an_auditor_traces_a_cell(audit, width):
    with browse(audit, width) as page:
        assert page.locator("[data-cell]").count() == 211
        assert 0 < page.locator("[data-cell]", has_text="*").count() < 50
        page.click("[data-cell='100']")
        cell, shown = read_csv(audit.with_name("cells.csv")).iloc[100], page.inner_text("#trace")
        for traced in (
            cell["sha256"],
            cell["code"],
            f"{cell['ours']:g}",
            "numpy=",
            "patch_size = 8",
        ):
            assert traced in shown
        assert "{" not in shown


def test_a_heat_map_is_one_tab_stop_with_arrow_keys_inside(audit):
    with browse(audit, 1280) as page:
        assert (
            page.locator("[data-cell][tabindex='0']").count() == page.locator(".map").count() == 5
        )
        page.focus("[data-cell='0']")
        for key in ("ArrowRight", "ArrowDown", "Enter"):
            page.keyboard.press(key)
        assert page.inner_text("#traced").endswith("boat, \u03c3 10")
        for key in ("Escape", "Tab", "Enter"):
            page.keyboard.press(key)
        assert "Table 2" in page.inner_text("#traced")


def test_on_a_phone_labels_and_results_stay_in_view(audit):
    with browse(audit, 390) as page:
        table = page.locator(".map").first
        table.evaluate("table => table.scrollLeft = 1000")
        assert table.evaluate("table => table.scrollLeft") > 0
        assert table.locator("th", has_text="barbara").bounding_box()["x"] >= 0
        edges = "all => all.map(cell => cell.getBoundingClientRect().right)"
        assert max(page.eval_on_selector_all(".cards td, .claim b, #verdicts td", edges)) <= 390


@every_width
def test_the_viewer_shows_whole_labelled_images_under_a_divider(audit, width):
    with browse(audit, width) as page:
        assert NAME in page.inner_text("#image")
        assert re.fullmatch(r"Noisy, sigma 20: \d\d\.\d\d dB", page.inner_text("#left-label"))
        page.locator("#divider").hover()
        stage = page.locator("#stage").bounding_box()
        assert stage["width"] == stage["height"] == min(512, width - 32)
        page.mouse.down()
        page.mouse.move(stage["x"] + stage["width"] / 4, stage["y"] + 50)
        page.mouse.up()
        assert page.get_attribute("#divider", "aria-valuenow") == "25"
        page.press("#divider", "ArrowRight")
        assert page.get_attribute("#divider", "aria-valuenow") == "30"
        page.select_option("#size", label="1:1")
        assert [page.locator(v).bounding_box()["width"] for v in ("#left", "#right")] == [512] * 2


def test_the_viewer_keeps_its_methods_and_survives_back(audit):
    with browse(audit, 1280) as page:
        page.select_option("#left-choice", "BM3D")
        page.select_option("#right-choice", "K-SVD")
        page.select_option("#image", index=1)
        assert page.inner_text("#left-label").startswith("BM3D")
        page.select_option("#image", index=0)
        assert page.inner_text("#right-label").startswith("K-SVD")
        page.select_option("#image", index=1)
        page.locator("img.figure").first.click()
        page.wait_for_url("**/*.png")
        page.go_back()
        named = page.inner_text("#image option:checked").strip()
        assert page.get_attribute("#left", "alt").startswith(named)


def test_cameramans_two_scores_are_explained_beside_the_table():
    assert (
        "Figures 7 and 8 learn from the noisy image" in (REFERENCE / "chen/table1.md").read_text()
    )
