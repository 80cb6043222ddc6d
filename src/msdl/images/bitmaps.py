"""PNG, JPEG, BMP and PNM: the formats that hold one picture, as it looks."""

import io
import zlib
from dataclasses import replace
from pathlib import Path
from typing import Any

import imagecodecs
import numpy as np
from PIL import BmpImagePlugin, Image, JpegImagePlugin, PngImagePlugin, PpmImagePlugin

from msdl.images.limits import check_size
from msdl.images.picture import BAND, ORIENTATION_TAG, TRANSPOSED, Picture, Stack, as_seen, upright
from msdl.runtime.arrays import Array
from msdl.runtime.errors import InputError

_PNM = (".pgm", ".ppm", ".pnm")
_PNG_HEADER = 33  # bytes up to the end of IHDR, where colour chunks may follow
_METRES_PER_INCH = 0.0254


def read_pnm(path: Path, max_megapixels: float) -> Picture:
    with PpmImagePlugin.PpmImageFile(path) as image:
        check_size(image.size[::-1], max_megapixels)
        full, arguments = (65535 if image.mode == "I" else 255), image.tile[0].args
        if image.mode in ("1", "F"):
            return Picture(upright(np.array(image)))
        white = full if isinstance(arguments, str) else arguments[-1]  # type: ignore[index]
        if white > full:
            raise InputError("16-bit colour PPM; save it as PNG or TIFF")
        # Pillow stretches white to the full range.
        pixels = np.rint(np.array(image) * (white / full))
        return Picture(pixels.astype(np.min_scalar_type(full)), white)


def read_bitmap(path: Path, max_megapixels: float) -> Picture:
    # The plug-ins, unlike Image.open, leave the pixel limit to us.
    data = path.read_bytes()
    plugins = {0x89: PngImagePlugin.PngImageFile, 0xFF: JpegImagePlugin.JpegImageFile}
    with plugins.get(data[0], BmpImagePlugin.BmpImageFile)(io.BytesIO(data)) as image:
        if getattr(image, "n_frames", 1) > 1:
            raise InputError("a stack of animation frames; save it as a TIFF")
        check_size(image.size[::-1], max_megapixels)
        if image.mode == "CMYK":
            raise InputError("CMYK colour; save it as RGB or grey")
        if image.format == "PNG":
            pixels = imagecodecs.png_decode(data)  # Pillow would cut 16-bit colour to 8 bits
        else:
            pixels = np.array(image.convert("RGB") if image.mode == "P" else image)
        look = {key: image.info.get(key) for key in ("icc_profile", "gamma", "dpi")}
        orientation = image.getexif().get(ORIENTATION_TAG, 1)
        if look["dpi"] and orientation in TRANSPOSED:
            look["dpi"] = look["dpi"][::-1]
        return Picture(upright(pixels, orientation), None, look)


def check_bitmap(suffix: str, stack: Stack) -> None:
    like = stack.headers[0]
    dtype, channels = like.pixels.dtype, like.samples.shape[2]
    if like.table is not None:
        dtype, channels = like.table.dtype, 3
    types = ("uint8", "uint16") if suffix in (".png", *_PNM) else ("uint8",)
    counts = {".png": (1, 2, 3, 4), ".pgm": (1,)}.get(suffix, (1, 3))
    if len(stack.headers) > 1:
        raise InputError(f"'{suffix}' cannot hold {len(stack.headers)} planes; write a .tif")
    if BAND in like.extras:
        raise InputError(f"'{suffix}' cannot hold {channels} bands; write a .tif")
    if like.no_data is not None or like.valid is not None:
        raise InputError(f"'{suffix}' cannot hold the mark of no-data pixels; write a .tif")
    if dtype not in types or channels not in counts:
        raise InputError(f"'{suffix}' cannot hold {channels} channel(s) of {dtype}; write a .tif")


def write_bitmap(path: Path, picture: Picture) -> None:
    suffix, look = path.suffix.lower(), {key: value for key, value in picture.look.items() if value}
    most_dpi = 2**16 - 1 if suffix in (".jpg", ".jpeg") else 2**31 * _METRES_PER_INCH
    if max(look.get("dpi", [0])) > most_dpi:
        del look["dpi"]
    if picture.table is not None and len(picture.table) == 256 and suffix in (".png", ".bmp"):
        indexed = Image.fromarray(picture.pixels)
        indexed.putpalette(picture.table.tobytes())
        return indexed.save(path, **look)
    picture = as_seen(_with_straight_alpha(picture))
    pixels, white = picture.samples, picture.type_range
    pixels, full = pixels[..., 0] if pixels.shape[2] == 1 else pixels, np.iinfo(pixels.dtype).max
    if suffix in _PNM:
        header = f"P{pixels.ndim + 3}\n{pixels.shape[1]} {pixels.shape[0]}\n{white}\n"
        path.write_bytes(header.encode() + pixels.astype(pixels.dtype.newbyteorder(">")).tobytes())
        return None
    if white and white != full:
        pixels = np.rint(pixels * (full / white)).astype(pixels.dtype)
    if suffix == ".png":
        return _write_png(path, pixels, look)
    return Image.fromarray(pixels).save(path, quality=95, subsampling=0, **look)


def _with_straight_alpha(picture: Picture) -> Picture:
    if (alpha := picture.premultiplier) is None:
        return picture
    pixels, white = picture.pixels.copy(), picture.type_range or 1
    straight = pixels[..., picture.colours] * (white / np.maximum(alpha, 1))
    pixels[..., picture.colours] = np.rint(straight).clip(0, white)
    return replace(picture, pixels=pixels, stated_extras=None)


def _write_png(path: Path, pixels: Array, look: dict[str, Any]) -> None:
    encoded = bytes(imagecodecs.png_encode(np.ascontiguousarray(pixels), level=3))
    with path.open("wb") as file:
        file.write(encoded[:_PNG_HEADER])
        if "icc_profile" in look:
            PngImagePlugin.putchunk(file, b"iCCP", b"ICC\0\0" + zlib.compress(look["icc_profile"]))
        if "gamma" in look:
            PngImagePlugin.putchunk(file, b"gAMA", round(look["gamma"] * 1e5).to_bytes(4))
        if "dpi" in look:
            per_metre = (round(dots / _METRES_PER_INCH).to_bytes(4) for dots in look["dpi"])
            PngImagePlugin.putchunk(file, b"pHYs", b"".join(per_metre) + b"\1")
        file.write(encoded[_PNG_HEADER:])
