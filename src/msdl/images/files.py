"""The one reader and writer of image files. Values stay in the file's own units."""

import io
import logging
import math
import zlib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import imagecodecs
import numpy as np
import tifffile
from PIL import BmpImagePlugin, Image, JpegImagePlugin, PngImagePlugin, PpmImagePlugin

from msdl.images.folders import SUFFIXES
from msdl.images.limits import TooLargeError, check_size
from msdl.runtime.arrays import Array
from msdl.runtime.atomic import atomic
from msdl.runtime.errors import InputError

_ORIENTATION = 274
_PNG_HEADER = 33  # bytes up to the end of IHDR, where colour chunks may follow

# It logs a line for each oddity of a damaged file; we raise one error instead.
logging.getLogger("tifffile").addHandler(logging.NullHandler())


@dataclass(frozen=True)
class Picture:
    """Upright pixels, channels last, and what a copy needs to look the same."""

    pixels: Array
    white: int | None = None  # where the file states one, as PGM does
    look: dict[str, Any] = field(default_factory=dict)  # icc_profile, gamma, dpi

    @property
    def type_range(self) -> int | None:
        integral = self.pixels.dtype.kind in "iu"
        return self.white or (int(np.iinfo(self.pixels.dtype).max) if integral else None)


def read_picture(path: Path, max_megapixels: float) -> Picture:
    """Raises InputError; for an image past the limit, before decoding it."""
    try:
        with path.open("rb") as file:
            start = file.read(6)
        readers = {b"\x93NUMPY": _read_npy, b"II": _read_tiff, b"MM": _read_tiff, b"P": _read_pnm}
        readers |= dict.fromkeys((b"\x89PNG", b"\xff\xd8", b"BM"), _read_common)
        reader = next((read for magic, read in readers.items() if start.startswith(magic)), None)
        if reader is None:
            raise InputError(
                "not a PNG, TIFF, BMP, PGM, JPEG or NPY image" if start else "empty file"
            )
        return reader(path, max_megapixels)
    except InputError:
        raise
    except Exception as error:  # each decoder has its own ways to fail on a damaged file
        raise InputError(f"cannot be read: {getattr(error, 'strerror', None) or error}") from error


def read_shape(path: Path) -> tuple[int, ...]:
    """The stored height and width, from the header: a limit of zero stops any reader there."""
    try:
        return read_picture(path, 0).pixels.shape[:2]
    except TooLargeError as refusal:
        return refusal.shape[:2]


def _check_single(shape: tuple[int, ...], pages: int, max_megapixels: float) -> None:
    if pages > 1 or len(shape) > 3 or (len(shape) == 3 and shape[2] > 4):
        raise InputError(
            f"a stack ({f'{pages} pages' if pages > 1 else f'shape {shape}'}); save its pages as "
            "separate files"
        )
    check_size(shape, max_megapixels)


def _upright(pixels: Array, orientation: int) -> Array:
    """Undo an EXIF orientation, and make the type a native number."""
    if orientation in (5, 6, 7, 8):
        pixels = pixels.swapaxes(0, 1)
    pixels = pixels[:: -1 if orientation in (3, 4, 7, 8) else 1]
    pixels = pixels[:, :: -1 if orientation in (2, 3, 6, 7) else 1]
    if pixels.dtype == bool:
        return pixels * np.uint8(255)
    return np.ascontiguousarray(pixels, pixels.dtype.newbyteorder("="))


def _read_npy(path: Path, max_megapixels: float) -> Picture:
    array = np.load(path, mmap_mode="r", allow_pickle=False)
    if array.ndim < 2 or array.dtype.kind not in "biuf":
        raise InputError(f"holds {array.dtype} of shape {array.shape}, which is no image")
    _check_single(array.shape, 1, max_megapixels)
    return Picture(_upright(np.array(array), 1))


def _read_pnm(path: Path, max_megapixels: float) -> Picture:
    with PpmImagePlugin.PpmImageFile(path) as image:
        check_size(image.size[::-1], max_megapixels)
        full, arguments = (65535 if image.mode == "I" else 255), image.tile[0].args
        if image.mode in ("1", "F"):
            return Picture(_upright(np.array(image), 1))
        white = full if isinstance(arguments, str) else arguments[-1]  # type: ignore[index]
        if white > full:
            raise InputError("16-bit colour PPM; save it as PNG or TIFF")
        # Pillow stretches white to the full range.
        pixels = np.rint(np.array(image) * (white / full))
        return Picture(pixels.astype(np.min_scalar_type(full)), white)


def _read_tiff(path: Path, max_megapixels: float) -> Picture:
    with tifffile.TiffFile(path) as file:
        page, kinds = file.pages.first, tifffile.PHOTOMETRIC
        shape = (page.imagelength, page.imagewidth, page.samplesperpixel)
        pages = sum(
            math.prod(series.shape) for series in file.series if not series.keyframe.is_reduced
        )
        _check_single(shape, pages // math.prod(shape), max_megapixels)
        decoded_to_rgb = page.photometric == kinds.YCBCR and page.compression in (6, 7)
        if page.photometric > kinds.PALETTE and not decoded_to_rgb:
            raise InputError(f"{kinds(page.photometric).name} colour; save it as RGB or grey")
        if page.photometric <= kinds.MINISBLACK and page.samplesperpixel > 1:
            _check_single(shape, page.samplesperpixel - any(page.extrasamples), max_megapixels)
        pixels = page.asarray()
        if page.axes.startswith("S"):
            pixels = np.moveaxis(pixels, 0, -1)
        integral = pixels.dtype.kind == "u"
        white = 2**page.bitspersample - 1 if integral else None
        if page.photometric == kinds.PALETTE and page.colormap is not None:
            colours = page.colormap.T >> (8 if page.colormap.max() > 255 else 0)
            pixels, white = colours.astype(np.uint8)[pixels], None
        elif page.photometric == kinds.MINISWHITE:
            pixels = (
                white - pixels if white else 1 - pixels if pixels.dtype.kind == "f" else ~pixels
            )
        look: dict[str, Any] = {"icc_profile": page.iccprofile}
        if "XResolution" in page.tags and page.resolutionunit != tifffile.RESUNIT.NONE:
            look["dpi"] = page.get_resolution(tifffile.RESUNIT.INCH)
        return Picture(_upright(pixels, page.tags.valueof(_ORIENTATION, 1)), white, look)


def _read_common(path: Path, max_megapixels: float) -> Picture:
    # The plug-ins, unlike Image.open, leave the pixel limit to us.
    data = path.read_bytes()
    plugins = {0x89: PngImagePlugin.PngImageFile, 0xFF: JpegImagePlugin.JpegImageFile}
    with plugins.get(data[0], BmpImagePlugin.BmpImageFile)(io.BytesIO(data)) as image:
        _check_single(image.size[::-1], getattr(image, "n_frames", 1), max_megapixels)
        if image.mode == "CMYK":
            raise InputError("CMYK colour; save it as RGB or grey")
        if image.format == "PNG":
            pixels = imagecodecs.png_decode(data)  # Pillow would cut 16-bit colour to 8 bits
        else:
            pixels = np.array(image.convert("RGB") if image.mode == "P" else image)
        look = {key: image.info.get(key) for key in ("icc_profile", "gamma", "dpi")}
        return Picture(_upright(pixels, image.getexif().get(_ORIENTATION, 1)), None, look)


def check_writable(path: Path, like: Picture) -> None:
    """Refuse a format that would lose the picture's depth or its alpha."""
    suffix, dtype = path.suffix.lower(), like.pixels.dtype
    if suffix not in SUFFIXES:
        raise InputError(f"cannot write '{suffix}' files; use one of {', '.join(SUFFIXES)}")
    channels = like.pixels.shape[2] if like.pixels.ndim == 3 else 1
    types = ("uint8", "uint16") if suffix in (".png", ".pgm", ".ppm", ".pnm") else ("uint8",)
    counts = {".png": (1, 2, 3, 4), ".pgm": (1,)}.get(suffix, (1, 3))
    if suffix not in (".tif", ".tiff", ".npy") and not (dtype in types and channels in counts):
        raise InputError(f"'{suffix}' cannot hold {channels} channel(s) of {dtype}; write a .tif")


def write_picture(path: Path, values: Array, like: Picture) -> None:
    """Write `values` atomically, at the depth and with the look of `like`."""
    check_writable(path, like)
    suffix, dtype = path.suffix.lower(), like.pixels.dtype
    white = like.type_range
    if white:
        values = np.rint(values)
        np.clip(values, np.iinfo(dtype).min, white, out=values)
        if suffix in (".png", ".bmp", ".jpg", ".jpeg") and white != np.iinfo(dtype).max:
            values = np.rint(values * (np.iinfo(dtype).max / white))
    pixels, look = values.astype(dtype), {key: value for key, value in like.look.items() if value}
    pixels = pixels[..., 0] if pixels.shape[2:] == (1,) and suffix != ".npy" else pixels
    with atomic(path) as partial:
        if suffix == ".npy":
            with partial.open("wb") as file:
                np.save(file, pixels)
        elif suffix == ".png":
            partial.write_bytes(_png(pixels, look))
        elif suffix in (".tif", ".tiff"):
            _write_tiff(partial, pixels, like.white, look)
        elif suffix in (".pgm", ".ppm", ".pnm"):
            header = f"P{pixels.ndim + 3}\n{pixels.shape[1]} {pixels.shape[0]}\n{white}\n"
            partial.write_bytes(header.encode() + pixels.astype(dtype.newbyteorder(">")).tobytes())
        else:
            Image.fromarray(pixels).save(partial, quality=95, subsampling=0, **look)


def _write_tiff(path: Path, pixels: Array, white: int | None, look: dict[str, Any]) -> None:
    channels = pixels.shape[2] if pixels.ndim == 3 else 1
    if white and white != np.iinfo(pixels.dtype).max:
        look = look | {"white": white}
    tifffile.imwrite(
        path,
        pixels,
        photometric="rgb" if channels > 2 else "minisblack",
        extrasamples=["unassalpha"] if channels in (2, 4) else None,
        iccprofile=look.get("icc_profile"),
        resolution=look.get("dpi"),
        bitspersample=white.bit_length() if white and "white" in look else None,
        compression=None if "white" in look else "zlib",
    )


def _png(pixels: Array, look: dict[str, Any]) -> bytes:
    encoded, result = (
        bytes(imagecodecs.png_encode(np.ascontiguousarray(pixels), level=3)),
        io.BytesIO(),
    )
    result.write(encoded[:_PNG_HEADER])
    if "icc_profile" in look:
        PngImagePlugin.putchunk(result, b"iCCP", b"ICC\0\0" + zlib.compress(look["icc_profile"]))
    if "gamma" in look:
        PngImagePlugin.putchunk(result, b"gAMA", round(look["gamma"] * 1e5).to_bytes(4))
    if "dpi" in look:
        per_metre = b"".join(round(dots / 0.0254).to_bytes(4) for dots in look["dpi"])
        PngImagePlugin.putchunk(result, b"pHYs", per_metre + b"\1")
    result.write(encoded[_PNG_HEADER:])
    return result.getvalue()
