"""The audit page in a browser."""

import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import sync_playwright

from msdl.report.audit_page import write_audit
from msdl.report.formats import read_csv
from tests.conftest import REPOSITORY, with_noise

REFERENCE = REPOSITORY / "results/reference"
NAME = "</script><b>café"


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


@pytest.mark.parametrize("width", [390, 1280])
def test_an_auditor_traces_a_cell_and_compares_images(tmp_path, photo, width):
    verdicts = [f"{REFERENCE}/audit/{n}.csv" for n in ("cells", "claims", "anomalies", "variants")]
    exhibits = [str(REFERENCE / "shen" / name) for name in ("table1.md", "figure2.png")]
    clean, noisy, better = ({"image": with_noise(photo, sigma)} for sigma in (0.1, 20, 5))
    panels = {"name": NAME, "sigma": 20, "clean": clean, "noisy": noisy, "results": {"dct": better}}
    write_audit(tmp_path / "index.html", verdicts, exhibits, [panels], "paper", "")
    with browse(tmp_path / "index.html", width) as page:
        assert page.locator("[data-cell]").count() == 211
        page.click("[data-cell='100']")
        cell = read_csv(verdicts[0]).iloc[100]
        for traced in (cell["sha256"], cell["code"], f"{cell['ours']:g}", "numpy="):
            assert traced in page.inner_text("#trace")
        page.keyboard.press("Escape")
        assert NAME in page.inner_text("#image")
        before = page.get_attribute("#left", "src")
        page.select_option("#left-choice", index=0)
        assert page.get_attribute("#left", "src") != before
