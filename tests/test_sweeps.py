"""Sweeps, run by Snakemake."""

import json
import os
import shutil
import signal
import time

import numpy as np
import pytest
import tifffile
from PIL import Image

from msdl.report.formats import read_csv
from tests.conftest import planned, psnr
from tests.test_pages import browse

NAMES = ["007", "=1+1", "café <b>$(x) 'v1.2' {a}"]
OWN = """
import os, time
from pathlib import Path
from scipy.ndimage import gaussian_filter

def blur(noisy, sigma, width):
    if Path("broken").exists():
        if width == 2:
            raise RuntimeError("out of order")
        if width == 3:
            os.kill(os.getpid(), 9)
        while width == 4 and Path("broken").exists():
            time.sleep(0.05)
    return gaussian_filter(noisy, width)
"""


def wait_for(condition, run):
    deadline = time.monotonic() + 300
    while not condition():
        if time.monotonic() > deadline:
            os.killpg(run.pid, signal.SIGKILL)
        assert run.poll() is None
        time.sleep(0.05)


def test_a_users_sweep_fails_is_collected_retried_and_widened(study, photo):
    (study.folder / "my images").mkdir()
    for n, name in enumerate(NAMES):
        Image.fromarray(np.uint8(np.rot90(photo, n))).save(study.folder / f"my images/{name}.png")
    study.write("own.py", OWN)
    grid = "images: my images\nmethods: {my blur: {function: 'own.py:blur', width: [1, 2, 3, 4]}}\n"
    config, results = study.write("try.yaml", grid + "sigmas: 12.5"), study.folder / "results/try"
    study.write("broken", "")

    def states():
        study.run("msdl", "collect", config)
        return read_csv(results / "partial/scores.csv").groupby("width")["status"].first().tolist()

    def has_settled():
        logs = "".join(log.read_text() for log in results.glob("logs/denoise/**/*.log"))
        scored = [record.read_text() for record in results.glob("records/work/score/**/*.txt")]
        return (
            logs.count("denoise: 007") == 4
            and "failed" in logs
            and scored not in ([], ["unfinished"])
        )

    assert states() == ["pending"] * 4
    with study.start(config, "sweep", "--keep-going") as run:
        wait_for(has_settled, run)
        during = states()
        (study.folder / "broken").unlink()
        assert "out of order" in run.communicate()[0]
    assert during == ["done", "failed", "crashed", "running"]
    partial = read_csv(results / "partial/scores.csv")
    assert "out of order" in (study.folder / partial["log"].dropna().iloc[0]).read_text()
    assert read_csv(results / "partial/summary.csv")["n"].tolist() == [3, 0, 0, 0]
    shutil.copytree(results / "partial", results / "midway")

    printed = study.snakemake(config, "sweep")
    assert planned(printed)["denoise"] == 2
    assert printed.rstrip().endswith("Open results/try/sweep/index.html")
    scores = read_csv(results / "scores.csv")
    assert [*scores.columns] == [*partial.columns][:-2]
    assert (scores["image"].tolist(), {*scores["method"]}) == (NAMES * 4, {"my blur"})
    assert scores.groupby("width")["psnr"].mean().is_monotonic_decreasing
    assert not [file for file in results.rglob("*.csv") if "\n=1+1" in file.read_text()]
    assert not list(results.glob("work/denoise/**/*.tif"))

    assert "Nothing to be done" in study.snakemake(config, "sweep", "-n")
    wider = grid.replace("my images", "[coins, my images]").replace("4]", "4, 5]")
    study.write("try.yaml", wider + "sigmas: [12.5, 25]\nseeds: [0, 1]")
    jobs = planned(study.snakemake(config, "sweep", "-n"))
    assert (jobs["prepare"], jobs["add_noise"], jobs["denoise"]) == (1, 2 * 4 - 1, 2 * 4 * 5 - 4)
    study.write("try.yaml", grid + "sigmas: 12.5")
    study.write("own.py", OWN.replace("noisy, width)", "noisy, width / 2)"))
    assert states() == ["pending"] * 4

    with browse(results / "midway/index.html", 390) as page:
        text = page.inner_text("body")
        assert "Only 3 of 12 cells are done" in text
        assert "Only my blur width=1 has results" in text
        assert all(word in text for word in ("failed", "crashed", "running", NAMES[2]))


def test_scores_are_the_same_on_one_core_and_on_two_after_a_kill(study):
    grid = "{images: coins, shrink_to: 48, sigmas: [10, 30], seeds: [0, 1], methods: ksvd}"
    config, results = study.write("grid.yaml", grid), study.folder / "results/grid"
    study.snakemake(config, cores=1)
    expected = (results / "scores.csv").read_bytes()
    assert (read_csv(results / "timings.csv")[["adapt", "denoise"]] > 0).all(axis=None)
    shutil.rmtree(results)

    with study.start(config) as run:
        wait_for(lambda: len(list(results.glob("work/score/**/s*.csv"))) >= 3, run)
        os.killpg(run.pid, signal.SIGKILL)
    first = min(results.glob("work/score/**/s*.csv"), key=os.path.getmtime)
    written = first.stat().st_mtime_ns
    assert not (results / "scores.csv").exists()
    study.snakemake(config, "--unlock")
    study.snakemake(config)
    assert (results / "scores.csv").read_bytes() == expected
    assert first.stat().st_mtime_ns == written


def test_variants_share_what_they_can_and_ask_for_what_they_need(study):
    methods = "{hierarchical: {coding_lambda: [3, 4, 5]}, remd: {atoms: [128, 256]}}"
    grid = f"{{images: coins, shrink_to: 64, sigmas: 10, methods: {methods}}}"
    printed = study.snakemake(study.write("grid.yaml", grid), "-n")
    jobs = planned(printed)
    assert [jobs[rule] for rule in ("add_noise", "decompose", "adapt", "denoise")] == [1, 1, 3, 5]
    assert {word for word in printed.replace(",", " ").split() if "runtime=" in word} == {
        "runtime=1",
        "runtime=3",
    }


@pytest.mark.quick
def test_a_cell_that_no_config_lists_is_a_target(study, photo):
    Image.fromarray(np.uint8(photo)).save(study.folder / "mine.png")
    config = study.write("grid.yaml", "{images: mine.png, sigmas: 10, methods: dct}")
    cell = "results/grid/work/{}/ksvd/atoms=49,gain=1.1/mine/gaussian35/seed3"
    study.snakemake(config, cell.format("denoise"), cell.format("score") + ".csv")
    other = cell.format("denoise").replace("seed3", "seed4")
    assert planned(study.snakemake(config, f"{other}/mine.tif", "-n"))["denoise"] == 1
    study.snakemake(config, f"{other}/absent.tif", "-n", fails=True)
    result = tifffile.imread(study.folder / cell.format("denoise") / "mine.tif")
    (row,) = read_csv(study.folder / f"{cell.format('score')}.csv").itertuples()
    assert (result.dtype, row.psnr) == (np.float32, pytest.approx(psnr(photo, result)))
    assert np.std(tifffile.imread(study.folder / row.noisy) - photo) == pytest.approx(35, abs=1)
    assert json.loads(row.auto) == {"adapt.iterations": 10}
    assert all(
        word in (study.folder / row.job).read_text() for word in ("mine", "gaussian35", "1.1")
    )
    assert "49 atoms" in study.run("msdl", "atoms", row.dictionary, "-o", "atoms.png")
    printed = study.snakemake(config, cell.format("denoise").replace("atoms", "atms"), fails=True)
    assert printed.rstrip().endswith("unknown setting 'atms'; did you mean 'atoms'?")


@pytest.mark.parametrize(
    ("target", "message"),
    [
        ("denoise/dct/default/coins/pink3/seed0", "unknown noise 'pink3'"),
        ("adapt/dct/default/coins/gaussian3/seed0", "dct has no stage 'adapt'"),
    ],
)
def test_a_target_that_cannot_be_gets_one_line(study, target, message):
    printed = study.run("snakemake", "-n", f"results/paper/work/{target}", fails=True)
    assert message in printed.splitlines()[-1]


def test_a_queued_job_runs_as_planned_whatever_happens_to_the_config(study, photo):
    """The command is the one that Snakemake submits to a cluster."""
    (study.folder / "photos").mkdir()
    for name in "ab":
        Image.fromarray(np.uint8(photo)).save(study.folder / f"photos/{name}.png")
    study.write("own.py", "def f(noisy, sigma, seed, by): return noisy * 0 + seed * by")
    grid = "{images: photos, sigmas: 9, methods: {mine: {function: 'own.py:f', seed: 2, by: 3}}}"
    config, work = study.write("grid.yaml", grid), "results/grid/work"
    study.snakemake(config, f"{work}/noise/photos/gaussian9/seed0")
    (facts,) = study.folder.glob(".snakemake/log/*.json")
    study.write(config, "{study: other, images: coins, sigmas: 5, methods: dct}")
    shutil.rmtree(study.folder / "photos")
    study.environment["MSDL_FACTS"] = str(facts)
    job = 'denoise:method=mine,variant="by=3,seed=2",set=photos,noise=gaussian9,seed=0'
    study.snakemake(config, "--target-jobs", job, "--allowed-rules", "denoise", "--mode", "remote")
    made = study.folder / work / "denoise/mine/by=3,seed=2/photos/gaussian9/seed0/b.tif"
    assert (tifffile.imread(made) == 6).all()
