"""No result is stale or mislabelled, and none is made again without cause."""

import re
import shutil

import pytest

from msdl.report.formats import read_csv
from tests.conftest import REPOSITORY, edit, planned

WEIGHED = """
from pathlib import Path
from kit import offset

def f(noisy, sigma, weights):
    if Path("meddle").exists():
        text = Path("kit/core.py").read_text()
        Path("kit/core.py").write_text("offset = 99")
        Path("kit/core.py").write_text(text)
    return noisy * float(Path(weights).read_text()) + offset
"""


@pytest.fixture
def weighed(study):
    (study.folder / "kit").mkdir()
    for name, text in {"own.py": WEIGHED, "w.txt": "1", "kit/core.py": "offset = 0"}.items():
        study.write(name, text)
    study.write("kit/__init__.py", "from .core import offset")
    methods = "{mine: {function: 'own.py:f', weights: w.txt}}"
    return study.write(
        "grid.yaml", f"{{images: coins, shrink_to: 48, sigmas: 9, methods: {methods}}}"
    )


def test_changes_are_seen_in_results_that_come_without_snakemakes_metadata(study, weighed):
    def jobs(*options):
        shutil.rmtree(study.folder / ".snakemake")
        return set(planned(study.snakemake(weighed, *options)))

    summaries = {"collect", "summarise_sweep", "all"}
    study.snakemake(weighed)
    assert not jobs("-n")
    assert "prepare" in jobs("-n", "--config", "shrink_to=40")
    assert jobs("-n", "--config", "sigmas=8") == {"add_noise", "denoise", "score", *summaries}
    for file, text in (("w.txt", "0.5"), ("kit/core.py", "offset = 5")):
        kept = (study.folder / file).read_text()
        study.write(file, text)
        assert jobs("-n") == {"denoise", "score", *summaries}
        study.write(file, kept)

    # Half a run, whose traces are then deleted: times and metadata no longer tell.
    study.write("w.txt", "0.5")
    assert jobs("--until", "denoise") == {"denoise"}
    shutil.rmtree(study.folder / "results/grid/work")
    assert "score" in jobs()
    assert read_csv(study.folder / "results/grid/scores.csv")["psnr"][0] < 20
    for folder in ("work", "logs"):
        shutil.rmtree(study.folder / "results/grid" / folder)
    assert not jobs("-n")
    study.write("kit/core.py", "offset = (")
    assert "core.py, line 1" in study.snakemake(weighed, "-n", fails=True)


def test_a_file_edited_during_a_run_and_restored_leaves_no_score(study, weighed):
    study.write("meddle", "")
    assert "core.py was edited after the run was planned" in study.snakemake(weighed, fails=True)
    assert not list(study.folder.glob("results/grid/work/score/**/*.csv"))
    (study.folder / "meddle").unlink()
    assert planned(study.snakemake(weighed, "-n"))["denoise"] == 1


def test_changed_code_reruns_its_own_jobs_with_fresh_kernels_and_a_comment_reruns_none(study):
    source = study.with_own_source()
    grid = "{images: coins, shrink_to: 48, sigmas: 20, methods: [dct, gsm]}"
    config, scores = study.write("grid.yaml", grid), study.folder / "results/grid/scores.csv"
    study.snakemake(config)
    before = read_csv(scores)["psnr"]
    edit(source, "sparse/pursuit.py", "Orthogonalise in", "Work in")
    edit(source, "sparse/pursuit.py", "keeps a batch's", "holds a batch's")
    edit(source, "denoisers/bm3d.py", "3000", "3001")
    edit(source, "emd/envelopes.py", "1e-6", "2e-6")
    edit(source, "images/files.py", "empty file", "nothing in it")
    edit(source, "__init__.py", '__version__ = "', '__version__ = "9')
    assert "Nothing to be done" in study.snakemake(config, "-n")
    # The cached kernel of OMP inlines this, from another module.
    edit(source, "runtime/simd.py", "reduce.fmax", "reduce.fmin")
    assert planned(study.snakemake(config))["denoise"] == 1
    assert read_csv(scores)["psnr"].tolist() != pytest.approx(before.tolist(), abs=0.1)
    assert read_csv(scores)["psnr"][1] == before[1]


@pytest.mark.parametrize(
    ("old", "new"),
    [("settings: {}", "settings: {bm3d: {radius: 9}}"), ("bridge, ", ""), ("[0]", "[1]")],
)
def test_only_the_unchanged_paper_study_can_be_frozen(study, old, new):
    edit(study.folder, "config/config.yaml", old, new)
    assert "unchanged paper study alone" in study.run("snakemake", "freeze", "-n", fails=True)


@pytest.mark.quick
def test_the_paper_study_plans_the_snapshots_files_and_shows_print_to_the_judge_alone(study):
    printed = study.run("snakemake", "freeze", "-n")
    jobs = dict(re.findall(r"^(?:local)?rule (\w+):\n    input: (.*)", printed, re.MULTILINE))
    assert [rule for rule, inputs in jobs.items() if "published" in inputs] == ["judge"]
    reference = REPOSITORY / "results/reference"
    frozen = {f"results/paper/{file.relative_to(reference)}" for file in reference.rglob("*.*")}
    assert set(jobs["freeze"].split(", ")) == frozen


@pytest.mark.quick
def test_each_rule_says_what_it_does_in_its_own_words(study):
    listed = re.findall(r"^(\w+) \((.+)\)$", study.run("snakemake", "--list-rules"), re.MULTILINE)
    assert len({text for _, text in listed}) == len(listed) > 40
    assert {f"chen_figure{n}" for n in range(1, 10)} < {name for name, _ in listed}
