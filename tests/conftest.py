import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from hypothesis import HealthCheck, settings
from skimage import data

from msdl.runtime.fingerprint import PACKAGE

REPOSITORY = Path(__file__).parents[1]
BIN = Path(sys.executable).parent

os.environ.setdefault("OMP_NUM_THREADS", "1")
settings.register_profile(
    "quick",
    max_examples=25,
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("quick")


def psnr(clean, estimate, white=255):
    return 10 * np.log10(white**2 / np.mean((clean - np.clip(estimate, 0, white)) ** 2))


def with_noise(clean, sigma, seed=0):
    return np.random.default_rng(seed).normal(clean, sigma).astype(np.float32)


def edit(folder, file, old, new):
    text = (folder / file).read_text()
    assert old in text
    (folder / file).write_text(text.replace(old, new))


def planned(printed):
    """The job counts that Snakemake prints first."""
    table = printed.partition("Job stats:")[2].partition("total")[0]
    return {rule: int(count) for rule, count in re.findall(r"^(\w+) +(\d+)$", table, re.MULTILINE)}


def other_pythons():
    """Those that MSDL_PYTHONS lists, separated by spaces."""
    return os.environ.get("MSDL_PYTHONS", "").split()


@pytest.fixture(scope="session")
def photo():
    return data.camera()[110:174, 230:294].astype(np.float32)


@pytest.fixture(scope="session")
def mirror():
    folder = Path(os.environ.get("MSDL_MIRROR") or REPOSITORY.parent / "shared" / "images")
    if not folder.is_dir():
        pytest.skip("needs the benchmark images: set MSDL_MIRROR")
    return folder.resolve()


class Study:
    """A study folder, in which commands run as a user would run them."""

    def __init__(self, folder):
        self.folder = folder
        self.environment = {k: v for k, v in os.environ.items() if k != "MSDL_MIRROR"}
        self.environment["PATH"] = f"{BIN}{os.pathsep}{os.environ['PATH']}"

    def run(self, *command, fails=False):
        done = subprocess.run(
            command,
            cwd=self.folder,
            env=self.environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        assert bool(done.returncode) == fails, done.stdout[-4000:]
        return done.stdout

    def snakemake(self, config, *arguments, cores=2, fails=False):
        command = ["snakemake", *arguments, "--cores", str(cores), "--configfile", config]
        return self.run(*command, fails=fails)

    def start(self, config, *arguments):
        return subprocess.Popen(
            ["snakemake", *arguments, "--cores", "2", "--configfile", config],
            cwd=self.folder,
            env=self.environment,
            stderr=subprocess.STDOUT,
            stdout=subprocess.PIPE,
            text=True,
            start_new_session=True,
        )

    def write(self, name, text):
        (self.folder / name).write_text(text, encoding="utf-8")
        return name

    def with_own_source(self):
        """The Snakefile prefers a src/msdl beside it, which a test may then edit."""
        ignore = shutil.ignore_patterns("__pycache__")
        return shutil.copytree(PACKAGE, self.folder / "src" / "msdl", ignore=ignore)


@pytest.fixture
def study(tmp_path):
    from msdl.commands.studies import init

    init(tmp_path / "a study")
    return Study(tmp_path / "a study")
