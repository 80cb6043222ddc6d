"""Writing TIFF files, a page at a time."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
from tifffile import FILETYPE, TiffWriter

from msdl.images.picture import Picture, Stack, turned
from msdl.runtime.errors import InputError

_CLASSIC_BYTES = 0.95 * 2**32  # what 32-bit offsets reach, less room for tags
_TURN_BACK = {6: 8, 8: 6}  # every other orientation undoes itself


def check_tiff(path: Path, stack: Stack) -> None:
    if stack.headers[0].tiff.required_name not in (None, path.name):
        raise InputError(
            "one of several OME files that refer to each other by name; write it to a folder"
        )


def write_tiff(path: Path, stack: Stack, planes: Iterable[Picture]) -> None:
    first = stack.headers[0]
    origin = first.tiff
    large = sum(header.pixels.nbytes + 1024 for header in stack.headers) > _CLASSIC_BYTES
    # ImageJ reads no BigTIFF. It expects bare planes in a row, and needs only the first's tags.
    in_a_row = origin.imagej and all(
        _packed_bits(header) is None and header.pixels.shape == first.pixels.shape
        for header in stack.headers
    )
    bigtiff = large and not in_a_row
    with TiffWriter(path, bigtiff=bigtiff, byteorder=origin.byteorder, ome=False) as file:
        for number, plane in enumerate(planes):
            options = _options(plane)
            if in_a_row:
                options |= {"compression": None, "contiguous": True, "truncate": large}
            if stack.axes and not origin.byteorder and not number:  # from an array
                options["description"] = json.dumps({"shape": stack.axes + first.pixels.shape})
            _write_page(file, plane, options)


def _packed_bits(picture: Picture) -> int | None:
    white = picture.white
    return white.bit_length() if white and white != np.iinfo(picture.pixels.dtype).max else None


def _options(picture: Picture) -> dict[str, Any]:
    grey = "miniswhite" if picture.min_is_white else "minisblack"
    single = grey if picture.table is None else "palette"
    return {
        "photometric": "rgb" if picture.colours.stop == 3 else single,
        "planarconfig": "contig" if picture.samples.shape[2] > 1 else None,
        "extrasamples": picture.extras or None,
        "iccprofile": picture.look.get("icc_profile") or None,
        "resolution": picture.look.get("dpi") or None,
        "bitspersample": _packed_bits(picture),
        "compression": None if _packed_bits(picture) else "zlib",
        "extratags": picture.tiff.tags,
        **picture.tiff.options,
    }


def _write_page(file: TiffWriter, picture: Picture, options: dict[str, Any]) -> None:
    back = _TURN_BACK.get(picture.tiff.orientation, picture.tiff.orientation)
    pixels = turned(picture.samples, back)
    if options["planarconfig"] != "contig":
        pixels = np.moveaxis(pixels, -1, 0) if options["planarconfig"] else pixels[..., 0]
    file.write(np.ascontiguousarray(pixels), metadata=None, **options)
    if picture.valid is not None:
        mask = np.ascontiguousarray(turned(picture.valid, back))
        file.write(mask, subfiletype=FILETYPE.MASK, compression="zlib", metadata=None)
