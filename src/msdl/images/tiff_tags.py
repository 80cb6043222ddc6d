"""What a TIFF page's numbers mean, and which of its tags a copy keeps."""

import json
import math
from dataclasses import replace
from typing import Any

import numpy as np
from tifffile import COMPRESSION, DATATYPE, PHOTOMETRIC, PLANARCONFIG, RESUNIT, TiffFile, TiffPage

from msdl.images import ome
from msdl.images.picture import (
    ALPHA,
    BAND,
    ORIENTATION_TAG,
    TRANSPOSED,
    Picture,
    TiffOrigin,
    blank,
    turned,
    upright,
)
from msdl.runtime.arrays import Array
from msdl.runtime.errors import InputError

_JPEG = (COMPRESSION.OJPEG, COMPRESSION.JPEG)
_DESCRIPTION, _COLOUR_MAP, _NO_DATA = 270, 320, 42113
_OF_THE_STACK = {_DESCRIPTION, 50838, 50839}  # the others hold ImageJ's tables, labels and ranges
_PLACING = {33550, 33922, 34264, 34735, 34736, 34737, 50844}  # GeoTIFF's, and the RPC model
_OF_THE_PAGE = {285, 286, 287, 42112, _COLOUR_MAP, _NO_DATA}  # name, position, GDAL's metadata


def header_of(page: TiffPage, first: TiffPage) -> Picture:
    """All but the pixels. `first` is the file's first picture."""
    kind = page.photometric
    decoded_to_rgb = kind == PHOTOMETRIC.YCBCR and page.compression in _JPEG
    if kind > PHOTOMETRIC.PALETTE and not decoded_to_rgb:
        raise InputError(f"{PHOTOMETRIC(kind).name} colour; save it as RGB or grey")
    if page.dtype is None or page.dtype.kind not in "biuf":
        raise InputError(f"holds {page.dtype or 'unknown'} samples, which are no image")
    colours = 3 if kind == PHOTOMETRIC.RGB or decoded_to_rgb else 1
    count = page.samplesperpixel - colours
    unstated = ALPHA if (colours, count) == (3, 1) else BAND
    extras = (*page.extrasamples, *[unstated] * count)[:count]
    dtype, channels, expands = page.dtype, page.samplesperpixel, _expands(page)
    if expands:
        dtype, channels = np.dtype(np.uint8), channels + 2
    shape = (page.imagelength, page.imagewidth, channels)[: 2 + (channels > 1)]
    orientation = page.tags.valueof(ORIENTATION_TAG, 1)
    look: dict[str, Any] = {"icc_profile": page.iccprofile}
    if "XResolution" in page.tags and page.resolutionunit != RESUNIT.NONE:
        look["dpi"] = page.get_resolution(RESUNIT.INCH)[:: -1 if orientation in TRANSPOSED else 1]
    return Picture(
        turned(blank(shape, dtype), orientation),
        2**page.bitspersample - 1 if dtype.kind == "u" and not expands else None,
        look,
        extras,
        kind == PHOTOMETRIC.MINISWHITE,
        None if expands else _palette(page),
        None if expands else no_data_value(page, first),
        tiff=_origin(page, orientation),
    )


def decoded(page: TiffPage, values: Array, valid: Array | None, header: Picture) -> Picture:
    """Complete a header with `values`: (separate samples, rows, columns, interleaved samples)."""
    pixels = np.moveaxis(values[..., 0], 0, -1) if len(values) > 1 else values[0]
    if (palette := _palette(page)) is not None and header.table is None:
        indices, others = pixels[..., 0], pixels[..., 1:]
        if (no_data := no_data_value(page, page)) is not None and (indices == no_data).any():
            raise InputError("a palette image with no-data pixels; save it as RGB or grey")
        others = np.rint(others * (255 / (2**page.bitspersample - 1))).astype(np.uint8)
        pixels = np.dstack([palette[indices.astype(np.uint16)], others])
    orientation = page.tags.valueof(ORIENTATION_TAG, 1)
    pixels = upright(pixels, orientation).reshape(header.pixels.shape)
    if valid is not None and valid.shape != values.shape[1:3]:
        raise InputError("its mask and its picture differ in size")
    return replace(
        header, pixels=pixels, valid=None if valid is None else turned(valid, orientation)
    )


def no_data_value(page: TiffPage, first: TiffPage) -> float | None:
    """GDAL's, as the page's type holds it. A stack may declare it on its first page alone."""
    text, dtype = page.tags.valueof(_NO_DATA), np.dtype(page.dtype)
    if text is None and (page.shape, page.dtype) == (first.shape, first.dtype):
        text = first.tags.valueof(_NO_DATA)
    if not (text := str("" if text is None else text).strip().replace(",", ".")):
        return None
    try:
        value = float(text)
    except ValueError:
        raise InputError(f"its no-data value {text!r} is not a number") from None
    if dtype.kind == "f":
        greatest = float(np.finfo(dtype).max)
        if math.isclose(abs(value), greatest, rel_tol=1e-5):  # often written with six digits
            value = math.copysign(greatest, value)
        return None if greatest < abs(value) < math.inf else float(dtype.type(value))
    if dtype.kind == "b" or not value.is_integer():
        return None
    whole = int(text) if text.lstrip("-").isdigit() else int(value)  # a float has 53 bits
    limits = np.iinfo(dtype.name)
    return whole if limits.min <= whole <= limits.max else None


def _palette(page: TiffPage) -> Array | None:
    if page.photometric != PHOTOMETRIC.PALETTE or page.colormap is None:
        return None
    return (page.colormap.T >> (8 if page.colormap.max() > 255 else 0)).astype(np.uint8)


def _expands(page: TiffPage) -> bool:
    """Whether a palette lists the picture's colours. A microscope's only displays intensities."""
    plain = page.samplesperpixel == 1 and page.bitspersample in (8, 16)
    displays = plain and (page.parent.is_imagej or page.parent.is_ome)
    return _palette(page) is not None and not displays


def _origin(page: TiffPage, orientation: int) -> TiffOrigin:
    """A page that metadata measures or places is copied as it was stored, not upright."""
    file, codes = page.parent, _OF_THE_STACK | _OF_THE_PAGE | _PLACING
    has_axes = file.is_imagej or file.is_ome or (file.is_shaped and file.pages.is_multipage)
    if measured := has_axes or any(code in page.tags for code in _PLACING):
        codes |= {ORIENTATION_TAG}
    if _expands(page):
        codes -= {_COLOUR_MAP, _NO_DATA}
    transposed = orientation in TRANSPOSED and not measured
    tags = []
    for tag in (tag for tag in page.tags if tag.code in codes):
        value = tag.astuple()[3]
        if tag.code == _DESCRIPTION and page.is_ome and tag.value == page.description:
            continue  # see `with_ome_xml`
        if tag.code == _DESCRIPTION and tag.value == page.shaped_description:
            if transposed or _expands(page) or not tag.value.startswith("{"):
                continue  # the shape that it states would be wrong
            described = json.loads(tag.value)
            described.pop("truncated", None)
            value = json.dumps(described)
        tags.append((tag.code, tag.dtype, tag.count, value, tag.code in _OF_THE_STACK))
    options: dict[str, Any] = {}
    if page.planarconfig == PLANARCONFIG.SEPARATE and page.samplesperpixel > 1:
        options["planarconfig"] = "separate"
    resolution = [page.tags.valueof(name, (0, 0)) for name in ("XResolution", "YResolution")]
    if all(np.shape(fraction) == (2,) and all(fraction) for fraction in resolution):
        options["resolution"] = resolution[:: -1 if transposed else 1]
        options["resolutionunit"] = page.resolutionunit
    return TiffOrigin(tags, options, file.byteorder, orientation if measured else 1, file.is_imagej)


def following(header: Picture) -> Picture:
    """For a page's further planes: without the tags that describe the whole stack."""
    tags = [tag for tag in header.tiff.tags if tag[0] not in _OF_THE_STACK]
    return replace(header, tiff=header.tiff._replace(tags=tags))


def with_ome_xml(header: Picture, file: TiffFile, kept_pages: list[int]) -> Picture:
    """For the first picture, since the page that held the XML may be a thumbnail."""
    xml = file.pages.first.tags[_DESCRIPTION].astuple()[3]
    edited = ome.for_copy(xml, kept_pages)
    tags = [(_DESCRIPTION, DATATYPE.ASCII, 0, edited or xml, True), *header.tiff.tags]
    name = None if edited else file.filename
    return replace(header, tiff=header.tiff._replace(tags=tags, required_name=name))
