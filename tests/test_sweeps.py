"""Sweeps, run by Snakemake."""

import os
import re
import shutil
import signal
import subprocess
import time

import numpy as np
import pytest
from PIL import Image

from msdl.report.formats import read_csv

NAMES = ["007", "=1+1", "café <b>$(x) 'v1.2' {a}"]
OWN = """
from pathlib import Path
from scipy.ndimage import gaussian_filter

def blur(noisy, sigma, width):
    if width == 2 and Path("broken").exists():
        raise RuntimeError("out of order")
    return gaussian_filter(noisy, width)
"""


def planned(printed):
    """The job counts that Snakemake prints first."""
    table = printed.partition("Job stats:")[2].partition("total")[0]
    return {rule: int(count) for rule, count in re.findall(r"^(\w+) +(\d+)$", table, re.MULTILINE)}


def test_a_users_sweep_fails_is_collected_retried_and_widened(study, photo):
    (study.folder / "my images").mkdir()
    for n, name in enumerate(NAMES):
        Image.fromarray(np.uint8(np.rot90(photo, n))).save(
            study.folder / "my images" / f"{name}.png"
        )
    study.write("own.py", OWN)
    grid = "images: my images\nmethods: {dct: , mine: {function: 'own.py:blur', width: [1, 2]}}\n"
    config, results = study.write("try.yaml", grid + "sigmas: 12.5"), study.folder / "results/try"
    study.write("broken", "")
    assert "out of order" in study.snakemake(config, "sweep", "--keep-going", fails=True)

    study.run("msdl", "collect", config)
    partial = read_csv(results / "partial/scores.csv")
    assert partial["status"].value_counts().to_dict() == {"done": 6, "failed": 3}
    assert "out of order" in (study.folder / partial["log"].dropna().iloc[0]).read_text()
    assert read_csv(results / "partial/summary.csv")["n"].tolist() == [3, 3, 0]

    (study.folder / "broken").unlink()
    assert planned(study.snakemake(config, "sweep"))["denoise"] == 3
    scores = read_csv(results / "scores.csv")
    assert sorted(set(scores["image"])) == NAMES
    assert scores.groupby("width")["psnr"].mean().is_monotonic_decreasing
    assert "\n=1+1" not in (results / "scores.csv").read_text()
    assert not list(results.glob("work/denoise/*"))

    assert "Nothing to be done" in study.snakemake(config, "sweep", "-n")
    study.write("try.yaml", grid + "sigmas: [12.5, 25]")
    wider = planned(study.snakemake(config, "sweep", "-n"))
    assert (wider["add_noise"], wider["denoise"], "prepare" in wider) == (3, 9, False)
    study.write("try.yaml", grid + "sigmas: 12.5")
    study.write("own.py", OWN.replace("noisy, width)", "noisy, width / 2)"))
    assert planned(study.snakemake(config, "sweep", "-n"))["denoise"] == 6


def test_scores_are_the_same_on_one_core_and_on_two_after_a_kill(study):
    grid = "{images: coins, shrink_to: 48, sigmas: [10, 30], seeds: [0, 1], methods: ksvd}"
    config, results = study.write("grid.yaml", grid), study.folder / "results/grid"
    study.snakemake(config, cores=1)
    expected = (results / "scores.csv").read_bytes()
    assert (read_csv(results / "timings.csv")[["adapt", "denoise"]] > 0).all(axis=None)
    shutil.rmtree(results)

    command = ["snakemake", "--cores", "2", "--configfile", config]
    with subprocess.Popen(
        command, cwd=study.folder, env=study.environment, start_new_session=True
    ) as run:
        while len(list(results.glob("work/score/k*.json"))) < 3 and run.poll() is None:
            time.sleep(0.02)
        os.killpg(run.pid, signal.SIGKILL)
    first = min(results.glob("work/score/k*.json"), key=os.path.getmtime)
    written = first.stat().st_mtime_ns
    assert not (results / "scores.csv").exists()
    study.snakemake(config, "--unlock")
    study.snakemake(config)
    assert (results / "scores.csv").read_bytes() == expected
    assert first.stat().st_mtime_ns == written


def test_changed_code_reruns_its_own_jobs_with_fresh_kernels_and_a_comment_reruns_none(study):
    source = study.with_own_source()
    grid = "{images: coins, shrink_to: 48, sigmas: 20, methods: [dct, gsm]}"
    config, scores = study.write("grid.yaml", grid), study.folder / "results/grid/scores.csv"

    def edit(file, old, new):
        text = (source / file).read_text()
        assert old in text
        (source / file).write_text(text.replace(old, new))

    study.snakemake(config)
    before = read_csv(scores)["psnr"]
    edit("sparse/pursuit.py", "Orthogonalise in", "Work in")
    edit("sparse/pursuit.py", "keeps a batch's", "holds a batch's")
    edit("denoisers/bm3d.py", "3000", "3001")
    edit("emd/envelopes.py", "1e-6", "2e-6")
    edit("__init__.py", '__version__ = "', '__version__ = "9')
    assert "Nothing to be done" in study.snakemake(config, "-n")
    edit("sparse/pursuit.py", "holds a batch's", "keeps a batch's")
    edit("sparse/pursuit.py", "Work in", "Orthogonalise in")
    # The cached kernel of OMP inlines this, from another module.
    edit("runtime/simd.py", "reduce.fmax", "reduce.fmin")
    assert planned(study.snakemake(config))["denoise"] == 1
    assert read_csv(scores)["psnr"].tolist() != pytest.approx(before.tolist(), abs=0.1)
    assert read_csv(scores)["psnr"][1] == before[1]


def test_snakemake_reads_a_config_saved_on_windows_and_refuses_a_repeated_key(study):
    typed = "\ufeffimages: coins\r\nsigmas: [1e1, 10]\r\nmethods:\r\n  K-SVD: {gain: 1e-0}\r\n"
    assert planned(study.snakemake(study.write("grid.yaml", typed), "-n"))["denoise"] == 1
    printed = study.snakemake(study.write("grid.yaml", typed + "sigmas: 5"), "-n", fails=True)
    assert "line 5 repeats 'sigmas'" in printed
