import re
import shlex
import subprocess
import sys

import numpy as np
import pytest
import tifffile
from PIL import Image

import msdl
from msdl.cli import main
from tests.conftest import psnr, with_noise


@pytest.fixture
def command(tmp_path, monkeypatch, capsys, photo):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "in").mkdir()
    noisy = with_noise(photo, 15).clip(0, 255)
    Image.fromarray(photo.astype(np.uint8)).save("clean.png")
    Image.fromarray(noisy.round().astype(np.uint8)).save("in/a b.png")
    tifffile.imwrite("in/deep.tif", (noisy * 257).astype(np.uint16))

    def run(line, status=0):
        assert main(shlex.split(line)) == status
        return capsys.readouterr()

    return run


def test_denoise_writes_the_librarys_result_and_scores_it(command, photo):
    printed = command("denoise 'in/a b.png' -o out.png --reference clean.png").out
    expected = msdl.denoise(np.array(Image.open("in/a b.png")))
    assert np.array_equal(Image.open("out.png"), expected.round())
    assert float(re.search(r"sigma (\S+) \(estimated", printed)[1]) == pytest.approx(15, abs=1.5)
    assert f"PSNR {psnr(photo, expected):.2f} dB" in printed


def test_strength_reaches_the_library_and_clean_input_is_called_so(command):
    command("denoise 'in/a b.png' -o out.png --strength 0.5")
    expected = msdl.denoise(np.array(Image.open("in/a b.png")), strength=0.5)
    assert np.array_equal(Image.open("out.png"), expected.round())
    assert "sigma 0 (estimated: no noise)" in command("denoise clean.png -o same.png").out
    assert np.array_equal(Image.open("same.png"), Image.open("clean.png"))


def test_a_reference_of_another_depth_gives_the_same_score(command):
    printed = command("denoise in -o out -m dct --reference clean.png").out
    shallow, deep = map(float, re.findall(r"PSNR (\S+)", printed))
    assert deep == pytest.approx(shallow, abs=0.1)
    assert tifffile.imread("out/deep.tif").dtype == np.uint16


def test_one_bad_file_does_not_stop_a_batch(command, tmp_path):
    (tmp_path / "in" / "broken.png").write_bytes(b"\x89PNG")
    assert "broken.png" in command("denoise in -o out -m dct", status=1).err
    assert sorted(path.name for path in (tmp_path / "out").iterdir()) == ["a b.png", "deep.tif"]


def test_nothing_is_overwritten_unasked_and_inputs_never(command, tmp_path):
    before = (tmp_path / "clean.png").read_bytes()
    (tmp_path / "link.png").symlink_to("clean.png")
    assert "--force" in command("denoise 'in/a b.png' -o clean.png", status=1).err
    for target in ("clean.png", "link.png", "."):
        assert "never" in command(f"denoise clean.png -o {target} --force", status=1).err
    assert (tmp_path / "clean.png").read_bytes() == before
    command("denoise 'in/a b.png' -o clean.png --force -m dct")
    assert (tmp_path / "clean.png").read_bytes() != before


@pytest.mark.parametrize("mode", [0o600, 0o664, 0o444])
def test_a_replaced_file_keeps_its_permissions(command, tmp_path, mode):
    (tmp_path / "clean.png").chmod(mode)
    command("denoise 'in/a b.png' -o clean.png --force -m dct")
    assert (tmp_path / "clean.png").stat().st_mode & 0o777 == mode


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("denoise absent.png -o o.png", "No such file"),
        ("denoise clean.png -o o.png --sigma -3", "not negative"),
        ("denoise clean.png -o o.png --sigma nan", "finite"),
        ("denoise in -o out --strength 50", "at most 10"),
        ("denoise clean.png -o o.gif", "cannot write"),
        ("denoise clean.png -o o.png -m ksvd --set atms=3", "did you mean 'atoms'"),
        ("denoise clean.png -o o.png --dictionary clean.png", "not a dictionary"),
        ("learn clean.png -o d.npz -m bm3d", "learns no dictionary"),
        ("decompose clean.png -o modes --set sift=2", "did you mean 'sifts'"),
    ],
)
def test_mistakes_get_one_line(command, line, message):
    (error,) = command(line, status=1).err.splitlines()
    assert message in error


def test_decompose_writes_the_librarys_modes(command, tmp_path, photo):
    printed = command("decompose clean.png -o modes --set sifts=1").out
    assert "IMF 1: 1 sift; stopped by the cap" in printed
    command("decompose clean.png -o modes --force --set imfs=2")
    modes = [tifffile.imread(path) for path in sorted((tmp_path / "modes").glob("*.tif"))]
    np.testing.assert_allclose(modes, msdl.decompose(np.uint8(photo), imfs=2), atol=1e-3)
    assert Image.open("modes/contact-sheet.png").width > 4 * 64


def test_decompose_reads_min_is_white_as_it_looks(command, tmp_path, photo):
    tifffile.imwrite("negative.tif", 255 - photo, photometric="miniswhite")
    command("decompose negative.tif -o modes --data-range 255 --set imfs=2")
    total = sum(tifffile.imread(path) for path in (tmp_path / "modes").glob("*.tif"))
    np.testing.assert_allclose(total, photo, atol=1e-3)


def test_learn_view_and_use_a_dictionary(command):
    command("learn clean.png -o d.npz --set atoms=49")
    assert "49 atoms" in command("atoms d.npz -o atoms.png").out
    assert "ksvd" in command("denoise in -o out --dictionary d.npz").out


def test_methods_lists_settings(command):
    assert "atoms=256" in command("methods K-SVD").out


def test_help_loads_no_heavy_library():
    command = [sys.executable, "-X", "importtime", "-c", "import msdl.cli as c; c.main(['-h'])"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "denoise" in done.stdout
    assert not re.search("numpy|pydantic", done.stderr)
