import imagecodecs
import numpy as np
import pytest
import tifffile
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageCms, ImageOps

from msdl.images.files import Picture, read_picture, write_picture
from msdl.images.storing import stored
from msdl.runtime.errors import InputError

pytestmark = pytest.mark.quick


def pixels(kind, *channels):
    values = np.random.default_rng(0).uniform(0, 1, (20, 30, *channels))
    return (values * (1 if kind == "f4" else np.iinfo(kind).max)).astype(kind)


def read(path):
    return read_picture(path, 1).pixels


@pytest.mark.parametrize(
    ("suffix", "kind", "channels"),
    [(".png", kind, c) for kind in ("u1", "u2") for c in ((), (2,), (3,), (4,))]
    + [(".tif", kind, c) for kind in ("u1", "u2", "i2", "f4") for c in ((), (2,), (3,), (4,))]
    + [(".pgm", "u1", ()), (".pgm", "u2", ()), (".ppm", "u1", (3,)), (".npy", "f4", (3,))]
    + [(".bmp", "u1", ()), (".bmp", "u1", (3,))],
)
def test_files_round_trip_and_another_decoder_agrees(tmp_path, suffix, kind, channels):
    path, original = tmp_path / f"a{suffix}", pixels(kind, *channels)
    write_picture(path, original.astype(float), Picture(original))
    assert read(path).dtype == original.dtype
    assert np.array_equal(read(path), original)
    if kind == "u1" or (not channels and suffix != ".npy"):
        assert np.array_equal(Image.open(path), original)


@pytest.mark.parametrize(
    "options", [{"byteorder": ">"}, {"compression": "lzw"}, {"tile": (16, 16)}, {"bigtiff": True}]
)
def test_tiffs_as_other_programs_save_them(tmp_path, options):
    tifffile.imwrite(tmp_path / "a.tif", pixels("u2"), **options)
    assert np.array_equal(read(tmp_path / "a.tif"), pixels("u2"))


def test_planar_and_inverted_tiffs(tmp_path):
    path, rgb = tmp_path / "a.tif", pixels("u1", 3)
    tifffile.imwrite(path, np.moveaxis(rgb, 2, 0), photometric="rgb", planarconfig="separate")
    assert np.array_equal(read(path), rgb)
    tifffile.imwrite(path, rgb[..., 0], photometric="miniswhite")
    assert np.array_equal(read(path), 255 - rgb[..., 0])


@pytest.mark.parametrize("suffix", [".png", ".bmp", ".tif"])
def test_palettes_become_colours(tmp_path, suffix):
    image = Image.fromarray(pixels("u1", 3)).quantize(16)
    image.save(tmp_path / f"a{suffix}")
    assert np.array_equal(read(tmp_path / f"a{suffix}"), image.convert("RGB"))


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("suffix", [".jpg", ".png", ".tif"])
def test_exif_rotation_is_undone_as_pillow_does(tmp_path, suffix, orientation):
    path, exif = tmp_path / f"a{suffix}", Image.Exif()
    exif[274] = orientation
    Image.fromarray(pixels("u1", 3)).save(path, exif=exif)
    assert np.array_equal(read(path), ImageOps.exif_transpose(Image.open(path)))


@pytest.mark.parametrize("suffix", [".png", ".jpg", ".tif"])
def test_a_copy_keeps_the_colour_profile_and_resolution(tmp_path, suffix):
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    Image.fromarray(pixels("u1", 3)).save(tmp_path / "a.png", icc_profile=profile, dpi=(300, 300))
    picture = read_picture(tmp_path / "a.png", 1)
    write_picture(tmp_path / f"b{suffix}", picture.pixels * 1.0, picture)
    info = Image.open(tmp_path / f"b{suffix}").info
    assert info["icc_profile"] == profile
    assert float(info["dpi"][0]) == pytest.approx(300, abs=0.1)


@pytest.mark.parametrize("suffix", [".pgm", ".tif"])
def test_twelve_bits_keep_their_values_and_their_white(tmp_path, suffix):
    values = pixels("u2") >> 4
    (tmp_path / "a.pgm").write_bytes(b"P5\n# note\n30 20\n4095\n" + values.astype(">u2").tobytes())
    picture = read_picture(tmp_path / "a.pgm", 1)
    write_picture(tmp_path / f"b{suffix}", picture.pixels * 1.0, picture)
    copy = read_picture(tmp_path / f"b{suffix}", 1)
    assert np.array_equal(copy.pixels, values)
    assert copy.white == 4095


@pytest.mark.parametrize("suffix", [".png", ".tif", ".bmp", ".pgm", ".jpg", ".npy"])
@pytest.mark.parametrize("share", [0, 0.02, 0.7])
def test_cut_files_are_refused(tmp_path, suffix, share):
    path = tmp_path / f"a{suffix}"
    write_picture(path, pixels("u1") * 1.0, Picture(pixels("u1")))
    path.write_bytes(path.read_bytes()[: int(share * path.stat().st_size)])
    with pytest.raises(InputError):
        read(path)


def test_stacks_and_pickles_are_refused(tmp_path):
    frames = [Image.fromarray(pixels("u1") // n) for n in (1, 2, 3)]
    for name in ("a.tif", "a.png"):
        frames[0].save(tmp_path / name, save_all=True, append_images=frames[1:])
    np.save(tmp_path / "a.npy", np.zeros((5, 20, 20)))
    for path in tmp_path.iterdir():
        with pytest.raises(InputError, match="a stack"):
            read(path)
    np.save(tmp_path / "b.npy", np.full((20, 20), None))
    with pytest.raises(InputError, match="cannot be read"):
        read(tmp_path / "b.npy")


def test_a_huge_image_is_refused_before_it_is_decoded(tmp_path):
    (tmp_path / "a.png").write_bytes(imagecodecs.png_encode(np.zeros((1100, 1000), "u1"))[:100])
    with pytest.raises(InputError, match="1000x1100 pixels is past the limit"):
        read(tmp_path / "a.png")


def test_a_format_that_would_lose_depth_is_refused(tmp_path):
    with pytest.raises(InputError, match="cannot hold"):
        write_picture(tmp_path / "a.jpg", pixels("u2"), Picture(pixels("u2")))
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("kind", "value"), [("u1", np.nan), ("u2", np.inf), ("f4", np.nan), ("f4", 1e39)]
)
def test_a_finite_pixel_is_never_written_as_anything_else(tmp_path, kind, value):
    values = pixels(kind).astype(float)
    values[3, 4] = value
    with pytest.raises(InputError, match="NaN or infinite"):
        write_picture(tmp_path / "a.tif", values, Picture(pixels(kind)))
    assert not list(tmp_path.iterdir())


@given(st.sampled_from(["u1", "i1", "u2", "i8", "u8", "f4"]), st.integers(0, 2), st.integers(0, 99))
def test_no_data_neither_moves_nor_spreads(kind, choice, seed):
    low, high = (-9999, 9999) if kind == "f4" else (np.iinfo(kind).min, np.iinfo(kind).max)
    no_data, random = (low, 7, high)[choice], np.random.default_rng(seed)
    original = random.choice(np.array([no_data, 3, 20], kind), (8, 8, 1))
    values = float(no_data) + random.integers(-2, 3, original.shape) / 2
    result = stored(values, Picture(original, no_data=no_data), slice(0, 1))
    assert np.array_equal(result == no_data, original == no_data)
    np.testing.assert_allclose(result, values, rtol=1e-6, atol=2)
