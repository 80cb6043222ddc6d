import numpy as np
import pytest
import tifffile

from msdl.runtime.errors import InputError
from msdl.runtime.fingerprint import file_digest
from msdl.study import preparation

pytestmark = pytest.mark.quick

SCENE = np.linspace(0.1, 0.9, 48 * 48).reshape(48, 48)


@pytest.fixture
def prepared(tmp_path):
    def prepare(pixels, data_range=None, **options):
        tifffile.imwrite(path := tmp_path / "a.tif", pixels, **options)
        return preparation.prepared(path, file_digest(path), data_range, None)[0]

    return prepare


@pytest.mark.parametrize("photometric", ["minisblack", "miniswhite"])
@pytest.mark.parametrize(
    ("dtype", "white", "data_range", "bits"),
    [
        ("u1", 255, None, None),
        ("u1", 255, 4095, None),
        ("u2", 65535, None, None),
        ("u2", 4095, None, 12),
        ("u2", 4095, 4095, None),
        ("i8", 255, 255, None),
        ("f4", 1000, 1000, None),
    ],
)
def test_a_scene_is_alike_at_every_depth(prepared, photometric, dtype, white, data_range, bits):
    pixels = np.rint(white * (SCENE if photometric == "minisblack" else 1 - SCENE)).astype(dtype)
    image = prepared(pixels, data_range, photometric=photometric, bitspersample=bits)
    np.testing.assert_allclose(image, 255 * SCENE, atol=0.51)


@pytest.mark.parametrize("photometric", ["minisblack", "miniswhite"])
@pytest.mark.parametrize(
    ("dtype", "white"),
    [("u2", 255), ("u2", 4095), ("u2", 32767), ("i2", 4095), ("u4", 2**32), ("i8", 255), ("f4", 9)],
)
def test_a_doubtful_white_is_asked_for(prepared, photometric, dtype, white):
    pixels = (white * SCENE).astype(dtype)
    pixels[0, 0] = 65535 if dtype == "u2" else 0
    with pytest.raises(InputError, match="set data_range"):
        prepared(pixels, photometric=photometric)


def test_a_display_table_is_applied(prepared):
    pixels, inverting = np.uint8(255 * SCENE), np.tile(np.arange(255, -1, -1) * 257, (3, 1))
    assert np.array_equal(prepared(pixels, imagej=True, colormap=inverting), 255 - pixels)


def test_no_data_is_not_taken_for_data(prepared):
    pixels, tags = np.uint8(255 * SCENE), [(42113, "s", 0, "0", True)]
    assert np.array_equal(prepared(pixels, extratags=tags), pixels)
    pixels[0, 0] = 0
    with pytest.raises(InputError, match="no-data"):
        prepared(pixels, extratags=tags)
