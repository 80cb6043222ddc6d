"""Compiled kernels: both vector widths, and a cache that may cost time but never a result."""

import os
import shutil
import subprocess
import sys

import pytest

from tests.conftest import REPOSITORY

# LLVM splits a vector that is too wide for the CPU, so either width runs anywhere.
AT_WIDTH = """
import sys
from msdl.runtime import simd
lanes = int(sys.argv[1])
simd.LANES, simd.WIDE, simd._AVX512 = lanes, 4 * lanes, lanes == 16
"""
PROX = """
import numpy as np
from msdl.sparse import tree
codes = np.random.default_rng(0).normal(size=(3, 70)).astype(np.float32)
shrunk = tree.Tree.balanced((70,), (1,)).prox(codes, 0.5)
np.testing.assert_allclose(shrunk, np.sign(codes) * np.maximum(abs(codes) - 0.5, 0), atol=1e-5)
kernels = [value for value in vars(tree).values() if hasattr(value, "_cache_misses")]
print("compiled" if any(kernel._cache_misses for kernel in kernels) else "loaded")
"""


def run(cache, code, *arguments, **variables):
    environment = os.environ | {"NUMBA_CACHE_DIR": str(cache)} | variables
    command = [sys.executable, "-c", code, *arguments]
    done = subprocess.run(command, env=environment, cwd=REPOSITORY, capture_output=True, text=True)
    assert done.returncode == 0, (done.stdout + done.stderr)[-3000:]
    return done.stdout.strip()


def test_nodes_of_two_widths_share_a_cache_but_no_kernel(tmp_path):
    outcomes = [
        run(tmp_path, AT_WIDTH + PROX, n, NUMBA_CPU_NAME="generic") for n in ("8", "16") * 2
    ]
    assert outcomes == ["compiled", "compiled", "loaded", "loaded"]


@pytest.mark.parametrize("lanes", ["8", "16"])
def test_the_kernels_agree_with_their_oracles_at_each_width(tmp_path, lanes):
    tests = "import pytest; sys.exit(pytest.main(['-qx', '-k', *sys.argv[2:]]))"
    chosen = "omp or prox or minim or matching or collaborative or screening or rounded or band"
    chosen += " or textbook or means or wiener"
    files = (f"tests/test_{name}.py" for name in ("sparse", "patches", "kernels"))
    assert " passed" in run(tmp_path, AT_WIDTH + tests, lanes, chosen, *files)


def test_a_damaged_cache_is_rebuilt(tmp_path):
    run(tmp_path, PROX)
    for damage in (lambda b: b[: len(b) // 2], lambda b: b[:2000] + bytes(500) + b[2500:]):
        for file in tmp_path.glob("*/*"):
            file.write_bytes(damage(file.read_bytes()))
        assert run(tmp_path, PROX) == "compiled"
    assert run(tmp_path, PROX) == "loaded"


def test_an_edit_to_an_inlined_helper_compiles_again_and_a_comment_does_not(tmp_path):
    package = shutil.copytree(REPOSITORY / "src" / "msdl", tmp_path / "source" / "msdl")
    helpers, outcomes = package / "runtime" / "simd.py", []
    source = helpers.read_text()
    for text in (source, source + "# a comment\n", source.replace('"contract", "nsz"', '"nsz",')):
        helpers.write_text(text)
        outcomes.append(run(tmp_path / "cache", PROX, PYTHONPATH=str(package.parent)))
    assert outcomes == ["compiled", "loaded", "compiled"]


def test_a_full_or_unwritable_cache_costs_only_time(tmp_path):
    full = "import resource as r; r.setrlimit(r.RLIMIT_FSIZE, (100, 100))"
    assert run(tmp_path, full + PROX, PYTHONDONTWRITEBYTECODE="1") == "compiled"
    assert not list(tmp_path.glob("*/*"))
    (tmp_path / "file").touch()  # not even root can make a folder here
    assert run(tmp_path / "file" / "cache", PROX) == "compiled"
