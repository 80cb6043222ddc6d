"""`msdl denoise` on scientists' files. Results are read back with tifffile and Pillow."""

import shlex
import tracemalloc
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
import tifffile
from PIL import Image

import msdl
from msdl import api
from msdl.cli import main
from tests.conftest import psnr

pytestmark = pytest.mark.quick

RAMP = (np.arange(256) * np.array([[256], [128], [0]])).astype(np.uint16)
GEO = [
    (33550, "d", 3, (30.0, 30.0, 0.0), True),
    (33922, "d", 6, (0, 0, 0, 5e5, 4e6, 0), True),
    (34735, "H", 8, (1, 1, 0, 1, 3072, 0, 1, 32633), True),
]


def scene(*leading, size=(24, 32)):
    """Each plane has a level of its own, so that none can stand in for another."""
    levels = np.linspace(40, 140, int(np.prod(leading))).reshape(*leading, 1, 1)
    return levels + np.broadcast_to(np.linspace(0, 60, size[1]), size)


def noisy(*leading, dtype="u2", sigma=8, size=(24, 32)):
    return np.random.default_rng(0).normal(scene(*leading, size=size), sigma).round().astype(dtype)


def expected(planes):
    flat = planes.reshape(-1, *planes.shape[-2:])
    results = np.reshape([msdl.denoise(plane, 8, "dct") for plane in flat], planes.shape)
    return results if planes.dtype.kind == "f" else results.round()


def no_data(value):
    return [(42113, "s", 0, str(value), True)]


def write_pages(*pages):
    with tifffile.TiffWriter("in.tif") as file:
        for pixels, options in pages:
            file.write(pixels, metadata=None, **options)


@pytest.fixture
def denoise(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def run(line="in.tif -o out.tif -s 8", status=0):
        assert main(["denoise", "-m", "dct", *shlex.split(line)]) == status
        printed = capsys.readouterr()
        (only,) = (printed.err if status else printed.out).splitlines()
        return only

    return run


@pytest.mark.parametrize(
    "options", [{}, {"byteorder": ">"}, {"truncate": True}, {"compression": "zlib"}]
)
def test_a_hyperstack_keeps_its_axes_spacing_and_tables(denoise, options):
    planes, tables = noisy(2, 3, 2), [np.uint8(RAMP >> 8), np.uint8(RAMP[::-1] >> 8)]
    metadata = {"axes": "TZCYX", "unit": "um", "spacing": 0.5, "finterval": 2, "mode": "composite"}
    metadata |= {"LUTs": tables, "Ranges": (0.0, 9.0, 1.0, 8.0), "Info": "µ <b>\nunit=m"}
    tifffile.imwrite("in.tif", planes, imagej=True, resolution=(8, 4), metadata=metadata, **options)
    assert denoise().endswith("dct, 12 planes, sigma 8")
    with tifffile.TiffFile("in.tif") as before, tifffile.TiffFile("out.tif") as after:
        np.testing.assert_equal(after.imagej_metadata, before.imagej_metadata)
        assert after.series[0].axes == "TZCYX"
        assert after.series[0].dataoffset  # ImageJ reads the planes in a row
        assert (after.pages[0].resolution, after.pages[0].resolutionunit) == ((8, 4), 1)
        assert np.array_equal(after.asarray(), expected(planes))


def test_a_stack_past_four_gigabytes_stays_readable(denoise, monkeypatch):
    monkeypatch.setattr("msdl.images.tiff_writing._CLASSIC_BYTES", 0)
    for imagej in (False, True):
        tifffile.imwrite("in.tif", noisy(5), imagej=imagej)
        denoise("in.tif -o out.tif -s 8 --force")
        with tifffile.TiffFile("out.tif") as after:
            assert after.is_bigtiff != imagej
            assert np.array_equal(after.asarray(), expected(noisy(5)))


def test_ome_keeps_its_sizes_and_names_and_loses_its_thumbnail(denoise):
    name = "a <b> & 'c' µ"
    metadata = {"axes": "ZCYX", "PhysicalSizeX": 0.125, "PhysicalSizeZ": 2.0}
    with tifffile.TiffWriter("in.tif", ome=True) as file:
        file.write(noisy()[:8, :8], subfiletype=1)
        file.write(noisy(3, 2), metadata=metadata, subifds=1)
        file.write(noisy(3, 2)[..., ::2, ::2], subfiletype=1)
    root = ElementTree.fromstring(tifffile.tiffcomment("in.tif"))
    root[1].set("Name", name)
    link = ElementTree.SubElement(root[1].find(".//{*}TiffData"), root.tag[:-3] + "UUID")
    link.text, link.attrib = root.get("UUID"), {"FileName": "in.tif"}
    tifffile.tiffcomment("in.tif", ElementTree.tostring(root))
    denoise()
    with tifffile.TiffFile("out.tif") as after:
        (image,) = ElementTree.fromstring(after.ome_metadata)
        assert (image.get("Name"), image[0].get("PhysicalSizeX")) == (name, "0.125")
        assert "in.tif" not in after.ome_metadata
        assert after.series[0].axes == "ZCYX"
        assert np.array_equal(after.asarray(), expected(noisy(3, 2)))


def test_an_ome_set_keeps_its_names(denoise):
    links = "".join(
        f'<TiffData FirstZ="{z}" IFD="0" PlaneCount="1"><UUID FileName="{z}.tif">urn:{z}</UUID>'
        "</TiffData>"
        for z in range(2)
    )
    sizes = 'SizeX="32" SizeY="24" SizeZ="2" SizeC="1" SizeT="1" DimensionOrder="XYZCT"'
    for z, plane in enumerate(noisy(2)):
        xml = f'<OME UUID="urn:{z}"><Image><Pixels {sizes}>{links}</Pixels></Image></OME>'
        tifffile.imwrite(f"{z}.tif", plane, description=xml, metadata=None)
        denoise(f"{z}.tif -o out -s 8")
    assert np.array_equal(tifffile.imread("out/0.tif"), expected(noisy(2)))
    assert "to a folder" in denoise("0.tif -o other.tif", status=1)


@pytest.mark.parametrize("source", ["in.tif", "truncated.tif", "volume.tif", "in.npy"])
@pytest.mark.parametrize("target", ["out.tif", "out.npy"])
def test_arrays_keep_their_shape(denoise, source, target):
    planes = noisy(2, 5, dtype="f4")
    tifffile.imwrite("in.tif", planes)
    tifffile.imwrite("truncated.tif", planes, truncate=True)
    tifffile.imwrite("volume.tif", planes, volumetric=True)
    np.save("in.npy", np.asfortranarray(planes.astype(">f4")))
    denoise(f"{source} -o {target} -s 8")
    result = np.load(target) if target == "out.npy" else tifffile.imread(target)
    assert np.array_equal(result.reshape(planes.shape), expected(planes))
    assert result.shape == planes.shape or (source, target) == ("volume.tif", "out.npy")


def test_every_page_comes_back_in_order_but_no_thumbnail(denoise):
    pages = [noisy(), noisy(size=(40, 20), dtype="u1"), noisy(2)[1]]
    write_pages((pages[0][::4, ::4], {"subfiletype": 1}), *((page, {}) for page in pages))
    denoise()
    with tifffile.TiffFile("out.tif") as after:
        for page, original in zip(after.pages, pages, strict=True):
            assert page.dtype == original.dtype
            assert np.array_equal(page.asarray(), expected(original))
    assert "different sizes" in denoise("in.tif -o out.npy", status=1)


def test_several_runs_of_planes_with_one_page_each(denoise):
    with tifffile.TiffWriter("in.tif") as file:
        file.write(noisy(5), truncate=True)
        file.write(noisy(2), truncate=True)
    denoise()
    for series, count in enumerate((5, 2)):
        assert np.array_equal(tifffile.imread("out.tif", series=series), expected(noisy(count)))


def test_a_picture_below_its_thumbnail_is_found(denoise):
    write_pages((noisy()[::4, ::4], {"subfiletype": 1, "subifds": 1}), (noisy(), {}))
    denoise("in.tif -o out.png -s 8")
    assert np.array_equal(Image.open("out.png"), expected(noisy()))


@pytest.mark.parametrize("planar", ["contig", "separate"])
@pytest.mark.parametrize(
    ("photometric", "extras"),
    [("rgb", (0,)), ("rgb", (0, 2, 0)), ("minisblack", (0,)), ("minisblack", (0,) * 19)],
)
def test_bands_are_denoised_and_alpha_is_not(denoise, planar, photometric, extras):
    colours, axis = 3 if photometric == "rgb" else 1, 0 if planar == "separate" else 2
    bands = noisy(colours + len(extras))
    layout = {"photometric": photometric, "planarconfig": planar, "extrasamples": extras}
    tifffile.imwrite("in.tif", np.moveaxis(bands, 0, axis), **layout)
    denoise()
    with tifffile.TiffFile("out.tif") as after:
        assert after.pages[0].extrasamples == extras
        result = np.moveaxis(after.asarray(), axis, 0)
    together = msdl.denoise(bands[:colours], 8, "dct", channel_axis=0)
    assert np.array_equal(result[:colours], together.round())
    for kind, before, band in zip(extras, bands[colours:], result[colours:], strict=True):
        assert np.array_equal(band, before if kind else expected(before))


@pytest.mark.parametrize("source", ["in.npy", "in.tif"])
def test_a_short_last_axis_counts_bands(denoise, source):
    np.save("in.npy", np.dstack(noisy(6)))
    tifffile.imwrite("in.tif", np.dstack(noisy(6)))
    assert "6 bands" in denoise(f"{source} -o out.tif -s 8")
    assert np.array_equal(tifffile.imread("out.tif"), np.dstack(expected(noisy(6))))


@pytest.mark.parametrize("dtype", ["u1", "u2"])
def test_a_display_table_stays_beside_its_intensities(denoise, dtype):
    tifffile.imwrite("in.tif", noisy(2, dtype=dtype), imagej=True, colormap=RAMP)
    denoise()
    with tifffile.TiffFile("in.tif") as before, tifffile.TiffFile("out.tif") as after:
        assert after.pages[0].photometric == before.pages[0].photometric
        assert np.array_equal(after.pages[0].colormap, RAMP)
        assert np.array_equal(after.asarray(), expected(noisy(2, dtype=dtype)))


def test_a_display_table_becomes_a_palette_or_colours(denoise):
    tifffile.imwrite("in.tif", noisy(dtype="u1"), imagej=True, colormap=RAMP)
    result = expected(noisy(dtype="u1")).astype(int)
    for name in ("out.png", "out.bmp", "out.ppm"):
        denoise(f"in.tif -o {name} -s 8")
        assert np.array_equal(Image.open(name).convert("RGB"), (RAMP.T >> 8)[result])
    assert np.array_equal(Image.open("out.png"), result)


def test_a_palette_with_alpha_becomes_rgba(denoise):
    image = Image.fromarray(np.dstack(noisy(3, dtype="u1"))).quantize(16).convert("PA")
    image.putalpha(Image.fromarray(noisy(dtype="u1")))
    image.save("in.tif")
    denoise("in.tif -o out.tif -s 0")
    assert np.array_equal(Image.open("out.tif"), image.convert("RGBA"))


def test_premultiplied_alpha_looks_the_same(denoise):
    alpha = np.where(np.arange(32) % 8, 255, 51) * np.ones((24, 1))
    rgba = np.dstack([*(noisy(3) * alpha / 255), alpha]).astype("u1")
    tifffile.imwrite("in.tif", rgba, photometric="rgb", extrasamples=["assocalpha"])
    denoise("in.tif -o out.tif -s 40")
    with tifffile.TiffFile("out.tif") as after:
        assert after.pages[0].extrasamples == (1,)
        assert (after.asarray() <= alpha[..., None]).all()
    denoise("in.tif -o out.png -s 0")
    np.testing.assert_allclose(Image.open("out.png"), Image.open("in.tif"), atol=1)


@pytest.mark.parametrize("dtype", ["u2", "i2", "f4"])
def test_min_is_white_keeps_its_numbers_and_its_tag(denoise, dtype):
    tifffile.imwrite("in.tif", noisy(dtype=dtype), photometric="miniswhite")
    denoise()
    with tifffile.TiffFile("out.tif") as after:
        assert after.pages[0].photometric == tifffile.PHOTOMETRIC.MINISWHITE
        assert np.array_equal(after.asarray(), expected(noisy(dtype=dtype)))


def test_min_is_white_looks_the_same_as_png_and_scores_against_one(denoise):
    tifffile.imwrite("in.tif", noisy(dtype="u1"), photometric="miniswhite")
    Image.fromarray(255 - scene().astype("u1")).save("clean.png")
    line = denoise("in.tif -o out.png -s 8 --reference clean.png")
    assert np.array_equal(Image.open("out.png"), 255 - expected(noisy(dtype="u1")))
    assert float(line.split("PSNR ")[1].split()[0]) > 35


@pytest.mark.parametrize("orientation", range(1, 9))
def test_a_placed_image_keeps_its_stored_rows(denoise, orientation):
    tags = [*GEO, (274, "H", 1, orientation, True)]
    tifffile.imwrite("in.tif", noisy(), resolution=(2, 4), extratags=tags, byteorder=">")
    denoise("in.tif -o out.tif -s 0")
    with tifffile.TiffFile("out.tif") as after:
        assert np.array_equal(after.asarray(), noisy())
        assert [after.pages[0].tags[tag[0]].value for tag in tags] == [tag[3] for tag in tags]
        assert after.pages[0].resolution == (2, 4)


@pytest.mark.parametrize(
    ("dtype", "value", "text"),
    [
        ("f4", -9999, "-9999"),
        ("f4", -9999.9, "-9999.9"),
        ("f4", np.finfo("f4").min, "-3.40282e+38"),
        ("f4", np.finfo("f4").max, "3.40282e+38"),
        ("f4", np.finfo("f4").min, None),
        ("f8", np.nan, "nan"),
        ("f4", np.nan, None),
        ("f4", np.inf, None),
        ("u2", 0, "0"),
        ("i8", 2**62 + 1, str(2**62 + 1)),
    ],
)
def test_no_data_stays_and_does_not_bleed(denoise, dtype, value, text):
    planes, clean = noisy(5, dtype=dtype, size=(48, 48)), scene(5, size=(48, 48))
    hole = np.zeros(planes.shape, bool)
    hole[:, :12, :12] = hole[2] = True
    planes[hole] = value
    tifffile.imwrite("in.tif", planes, extratags=no_data(text) if text else [])
    tifffile.imwrite("clean.tif", clean)
    line = denoise("in.tif -o out.tif --reference clean.tif")
    with tifffile.TiffFile("out.tif") as after:
        assert after.pages[0].tags.valueof(42113) == text
        result = after.asarray()
    assert result[hole].tobytes() == planes[hole].tobytes()
    assert (score := psnr(clean[~hole], result[~hole])) > psnr(clean[~hole], planes[~hole]) + 6
    assert float(line.split("PSNR ")[1].split()[0]) == pytest.approx(score, abs=0.3)
    assert "SSIM" not in line


def test_a_mask_page_marks_no_data_and_comes_back(denoise):
    valid = np.broadcast_to(np.arange(32) > 5, (24, 32))
    write_pages((noisy() * valid, {}), (valid, {"subfiletype": 4}))
    denoise()
    with tifffile.TiffFile("out.tif") as after:
        result, mask = (page.asarray() for page in after.pages)
        assert after.pages[1].is_mask
    assert np.array_equal(mask, valid)
    assert not result[~valid].any()
    assert np.abs(result - scene())[:, 6].mean() < 6


def test_each_plane_has_its_own_sigma_and_the_file_one_score(denoise):
    clean = scene(2, size=(64, 64))
    planes = np.random.default_rng(0).normal(clean, [[[3]], [[12]]])
    np.save("in.npy", planes)
    np.save("clean.npy", clean)
    np.save("short.npy", clean[0])
    line = denoise("in.npy -o out.npy --reference clean.npy")
    low, _, high = line.split("sigma ")[1].split()[:3]
    assert (float(low), float(high)) == pytest.approx((3, 12), rel=0.15)
    assert f"PSNR {psnr(clean, np.load('out.npy')):.2f} dB, SSIM 0.9" in line
    assert "number of planes" in denoise("in.npy -o o.npy --reference short.npy", status=1)


@pytest.mark.parametrize(
    ("shape", "options", "message"),
    [
        ((2, 24, 32), {}, "cannot hold 2 planes"),
        ((24, 32, 2), {"planarconfig": "contig", "extrasamples": [0]}, "cannot hold 2 bands"),
        ((24, 32), {"extratags": no_data(0)}, "no-data"),
        ((24, 32), {"extratags": no_data("none")}, "not a number"),
        ((2, 8, 32), {}, "plane 1: 32x8 pixels is too small"),
    ],
)
def test_refusals_come_before_any_work(denoise, monkeypatch, shape, options, message):
    monkeypatch.delattr(api, "denoise")
    tifffile.imwrite("in.tif", np.ones(shape, "u1"), **options)
    assert message in denoise("in.tif -o out/a.png", status=1)
    assert not Path("out").exists()


@pytest.mark.parametrize("options", [{}, {"imagej": True}, {"ome": True}, {"metadata": None}])
@pytest.mark.parametrize("compression", [None, "zlib"])
def test_a_cut_stack_is_refused_and_the_old_output_stays(denoise, options, compression):
    tifffile.imwrite("in.tif", noisy(8), compression=compression, **options)
    Path("in.tif").write_bytes(Path("in.tif").read_bytes()[:4500])
    Path("out.tif").write_text("earlier")
    denoise("in.tif -o out.tif -s 8 --force", status=1)
    assert Path("out.tif").read_text() == "earlier"
    assert len(list(Path().iterdir())) == 2


@pytest.mark.parametrize("name", ["plain.tif", "imagej.tif", "in.ome.tif", "in.npy"])
def test_a_long_stack_is_never_in_memory(denoise, name):
    planes = np.zeros((64, 256, 256), "f4")
    if name == "in.npy":
        np.save(name, planes)
    else:
        tifffile.imwrite(name, planes, imagej=name == "imagej.tif")
    denoise(f"{name} -o warm -s 0")
    tracemalloc.start()
    try:
        denoise(f"{name} -o out -s 0")
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < planes.nbytes / 3
