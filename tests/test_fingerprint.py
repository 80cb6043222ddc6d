"""The import walker, on users' files and on an edited copy of the package."""

import shutil
import subprocess
import sys

import pytest

from msdl.runtime.errors import InputError
from msdl.runtime.fingerprint import PACKAGE
from msdl.study.own_method import own_code
from tests.conftest import edit, other_pythons

pytestmark = pytest.mark.quick
DIGESTS = """
import sys; sys.path.insert(0, sys.argv[1])
from msdl.runtime.fingerprint import *
for name in sys.argv[2:]:
    print(fingerprint(located(name) if is_ours(name) else (Path(name), WHOLE)).digest)
"""


def digests(source, *names, python=sys.executable):
    command = [python, "-B", "-c", DIGESTS, source.parent, *names]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()


@pytest.fixture
def write(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(name, text):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)

    return run


@pytest.fixture
def source(tmp_path):
    return shutil.copytree(PACKAGE, tmp_path / "msdl", ignore=shutil.ignore_patterns("__pycache__"))


@pytest.mark.parametrize(
    ("file", "statement"),
    [
        ("own.py", "import kit"),
        ("own.py", "from kit import *"),
        ("own.py", "import kit.inner.deep as d"),
        ("own.py", "from kit.inner import deep"),
        ("own.py", "def g():\n    import importlib; importlib.import_module('kit')"),
        ("kit/own.py", "from . import middle"),
        ("kit/inner/own.py", "from ..middle import value"),
    ],
)
def test_an_edit_is_seen_behind_any_import(write, file, statement):
    write("kit/__init__.py", "from .middle import value")
    write("kit/middle.py", "from .inner.deep import value")
    write("kit/inner/__init__.py", "")
    write(file, f"{statement}\ndef f(): pass")
    seen = []
    for text in ("value = 1", '"""Said again."""\nvalue = 1  # the same', "value = 2"):
        write("kit/inner/deep.py", text)
        seen.append(own_code(f"{file}:f", None, {}).digest)
    assert seen[0] == seen[1] != seen[2]


@pytest.mark.parametrize(
    "statement",
    [
        "import importlib; importlib.import_module('he' + 'lper')",
        "exec(open('helper.py').read())",
        "import sys; sys.path.append('elsewhere'); import far_helper",
    ],
)
def test_what_cannot_be_followed_is_refused_unless_inputs_vouch_for_it(write, statement):
    write("own.py", f"{statement}\ndef f(): pass")
    with pytest.raises(InputError, match="cannot tell which code"):
        own_code("own.py:f", None, {})
    write("elsewhere/far_helper.py", "")
    assert "elsewhere/far_helper.py" in own_code("own.py:f", "elsewhere", {}).files


@pytest.mark.parametrize(
    ("inputs", "settings"),
    [
        ("data/w.bin", {}),
        (["data"], {}),
        (None, {"w": "data/w.bin"}),
        (None, {"w": [["data/w.bin"]]}),
    ],
)
def test_a_methods_files_count(write, inputs, settings):
    write("own.py", "def f(): pass")
    seen = set()
    for text in ("1", "22"):
        write("data/w.bin", text)
        seen.add(own_code("own.py:f", inputs, settings | {"long": "x" * 999}).digest)
    assert len(seen) == 2


@pytest.mark.parametrize(
    ("function", "inputs", "message"),
    [
        ("absent.py:f", None, "file that exists"),
        ("own.py:g", None, "does not define 'g'"),
        ("own.py:f", "absent.bin", "no file, folder or program"),
        ("broken.py:f", None, r"broken\.py, line 2"),
    ],
)
def test_mistakes_in_a_users_method_are_named(write, function, inputs, message):
    write("own.py", "def f(): pass")
    write("broken.py", "\ndef f(:")
    with pytest.raises(InputError, match=message):
        own_code(function, inputs, {})


def test_an_edit_in_the_package_changes_just_what_reaches_it(source, write):
    write("module.py", "from msdl.denoisers import bm3d")
    write("library.py", "import msdl")
    stages = ["bm3d:denoise", "hybrid:denoise", "ksvd:learn", "ksvd:denoise"]
    names = [f"msdl.denoisers.{stage}" for stage in stages] + ["module.py", "library.py"]
    names.append("msdl.study.preparation:prepared")
    last = digests(source, *names)

    def changed_by(*change):
        nonlocal last
        edit(source, *change)
        before, last = last, digests(source, *names)
        return [int(old != new) for old, new in zip(before, last, strict=True)]

    assert changed_by("denoisers/bm3d.py", "3000", "3001") == [1, 1, 0, 0, 1, 1, 0]
    assert changed_by("denoisers/settings.py", "Field(19,", "Field(9,") == [1, 1, 0, 0, 1, 1, 0]
    assert changed_by("dictionaries/ksvd.py", "keep=0", "keep=1") == [0, 0, 1, 0, 0, 1, 0]
    assert changed_by("images/picture.py", "(5, 6, 7, 8)", "(5, 6)") == [0] * 6 + [1]
    assert changed_by("images/bitmaps.py", "level=3", "level=4") == [0] * 7
    for message in ("empty file", "save its pages as", "cannot be read: "):
        assert changed_by("images/files.py", message, "other words") == [0] * 7
    assert changed_by("images/bitmaps.py", "CMYK colour;", "other words") == [0] * 7
    assert changed_by("denoisers/settings.py", "search radius", "reach") == [0] * 7


@pytest.mark.parametrize("python", other_pythons())
def test_another_python_gives_the_same_digests(python):
    files = [str(file) for file in sorted(PACKAGE.glob("[!c_]*/*.py"))]
    assert digests(PACKAGE, *files, python=python) == digests(PACKAGE, *files)
