"""The docs' examples, run in order in a fresh study folder.

A block whose first line is "# NAME.EXT" is saved under that name. Other `python` and `sh` blocks
are run. `bash` blocks take long or need more than this machine: Snakemake only plans theirs.
"""

import pkgutil
import re
import sys

import numpy as np
import pytest
from PIL import Image
from skimage import data

from tests.conftest import REPOSITORY, with_noise

PAGES = [
    REPOSITORY / "README.md",
    REPOSITORY / "config/README.md",
    *sorted(REPOSITORY.glob("docs/*.md")),
]
every_page = pytest.mark.parametrize("page", PAGES, ids=lambda p: str(p.relative_to(REPOSITORY)))


@every_page
def test_examples_run(page, study):
    clean = data.astronaut()[70:118, 180:228]
    noisy = with_noise(clean, 15).clip(0, 255).astype(np.uint8)
    for name, pixels in (
        ("noisy", noisy),
        ("scans/a", noisy),
        ("clean", clean),
        ("photos/a", clean),
    ):
        (study.folder / name).parent.mkdir(exist_ok=True)
        Image.fromarray(pixels).save(study.folder / f"{name}.png")
    blocks = re.findall(r"^```(\w+)\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)
    for language, code in blocks:
        if saved := re.match(r"# (\S+\.\w+)\n", code):
            study.write(saved[1], code)
        elif language == "python":
            study.run(sys.executable, "-c", code)
        elif language == "sh":
            study.run("bash", "-ec", code)
        else:
            assert language == "bash"
            for command in re.findall(r"^snakemake [^#|\n]*", code, re.MULTILINE):
                if not re.search("--(report|unlock|sdm|profile)", command):
                    study.run("bash", "-ec", f"{command} -n")


@every_page
def test_links_and_named_functions_exist(page):
    text = page.read_text()
    for link in re.findall(r"\]\(([^:)#]+)[)#]", text):
        assert (page.parent / link).exists(), link
    for name in re.findall(r"`(\w+\.(?!py:)\w+:[\w.]+)`", text):
        assert pkgutil.resolve_name(f"msdl.{name}")


def test_the_picture_of_the_rules_is_current(study):
    command = re.search(
        r"^(snakemake .*) \| dot", (REPOSITORY / "docs/workflow.md").read_text(), re.M
    )
    graph, picture = (
        study.run("bash", "-c", command[1]),
        (REPOSITORY / "docs/rules.svg").read_text(),
    )

    def edges(text, node, edge):
        names = dict(re.findall(node, text, re.DOTALL))
        return {(names[start], names[end]) for start, end in re.findall(edge, text)}

    drawn = edges(picture, r"<title>(\d+)</title>.*?>(\w+)</text>", r"<title>(\d+)&#45;&gt;(\d+)")
    assert ("add_noise", "denoise") in drawn
    assert drawn == edges(graph, r'(\d+)\[label = "(\w+)', r"(\d+) -> (\d+)")


def test_the_readme_quotes_the_snapshots_findings():
    summary = (REPOSITORY / "results/reference/audit/summary.md").read_text()
    findings = summary.removeprefix("# Audit").partition("## Claims")[0].strip()
    assert findings in (REPOSITORY / "README.md").read_text()
