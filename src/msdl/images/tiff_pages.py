"""Which planes a TIFF file holds, and where each lies."""

import json
import logging
import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from tifffile import TiffFile, TiffPage, TiffPageSeries

from msdl.images.limits import MIN_SIDE
from msdl.images.picture import Picture, Stack, blank, upright
from msdl.images.tiff_tags import decoded, following, header_of, no_data_value, with_ome_xml
from msdl.runtime.arrays import Array
from msdl.runtime.errors import InputError

# It logs a line for each oddity of a damaged file; we raise one error instead.
logging.getLogger("tifffile").addHandler(logging.NullHandler())


class _Place(NamedTuple):
    """A page's position. Parsed pages are too large to keep for a long stack."""

    number: int
    offset: int

    def parse(self, file: TiffFile) -> TiffPage:
        file.filehandle.seek(self.offset)
        return TiffPage(file, self.number)


def open_tiff(file: TiffFile) -> Stack:
    series = file.series if file.flags & {"imagej", "ome", "shaped", "stk"} else []
    file.pages.cache = False
    if len(series) == 1 and _is_sliced_by_row(series[0]):
        whole = series[0]
        header = Picture(blank(whole.shape, whole.dtype))
        return Stack([header], lambda _: Picture(upright(whole.asarray())))
    # Very large stacks have one page, which the other planes follow.
    runs = {s.keyframe.offset: s.size // s.keyframe.size for s in series if s.is_truncated}
    pictures, masks = _pictures(file)
    first = pictures[0].parse(file)
    headers: list[Picture] = []
    planes = []
    for place in pictures:
        page = place.parse(file)
        header = header_of(page, first)
        if file.is_ome and not headers:
            header = with_ome_xml(header, file, [kept.number for kept in pictures])
        if place in masks:
            header = replace(header, valid=np.broadcast_to(True, header.pixels.shape[:2]))
        if '"truncated": true' in (described := page.shaped_description or ""):
            # Unlike `series`, this is right in a file that has several such runs.
            runs[place.offset] = math.prod(json.loads(described)["shape"]) // page.size
        for depth in range(runs.get(place.offset, page.imagedepth)):
            headers.append(following(header) if depth else header)
            planes.append((place, depth))
    _check_complete(file, len(planes))

    @lru_cache(1)  # a volume is decoded once
    def volume(place: _Place) -> Array:
        page = place.parse(file)
        page.nodata = no_data_value(page, first) or 0  # fills the tiles that were left out
        return page.asarray(squeeze=False)

    def read(number: int) -> Picture:
        place, depth = planes[number]
        page = place.parse(file)
        if place.offset in runs:
            start, dtype = page.dataoffsets[0] + depth * page.nbytes, np.dtype(page.dtype)
            file.filehandle.seek(start)
            values = file.filehandle.read_array(file.byteorder + dtype.char, page.size)
            values = values.reshape(page.shaped)[:, 0]
        else:
            values = volume(place)[:, depth]
        valid = masks[place].parse(file).asarray() != 0 if place in masks else None
        return decoded(page, values, valid, headers[number])

    return Stack(headers, read, _axes(series, len(planes)))


def _is_sliced_by_row(series: TiffPageSeries) -> bool:
    """Unless told otherwise, tifffile saves (rows, columns, bands) as a page for each row."""
    flat = series.kind == "shaped" and series.ndim == 3 and series.keyframe.ndim == 2
    return flat and 1 < series.shape[2] < MIN_SIDE


def _places(file: TiffFile) -> Iterator[tuple[_Place, TiffPage]]:
    for number in range(len(file.pages)):
        page = file.pages.get(number).aspage()
        yield _Place(number, page.offset), page
        for offset in page.subifds or ():
            below = _Place(number, offset).parse(file)
            if below.imagewidth >= page.imagewidth:  # a smaller one is a level of a pyramid
                yield _Place(number, offset), below


def _pictures(file: TiffFile) -> tuple[list[_Place], dict[_Place, _Place]]:
    """The pages that are no thumbnails or masks, and the mask of each that has one."""
    pictures: list[_Place] = []
    masks, thumbnails = {}, []
    for place, page in _places(file):
        if page.is_reduced:
            thumbnails.append(place)
        elif page.is_mask and pictures:
            masks[pictures[-1]] = place
        else:
            pictures.append(place)
    if not pictures and not thumbnails:
        raise InputError("a TIFF with no pages")
    return pictures or thumbnails, masks


def _check_complete(file: TiffFile, planes: int) -> None:
    """tifffile stops quietly at a page that it cannot find."""
    file.filehandle.seek(file.pages.next_page_offset or 0)
    leads_on = any(file.filehandle.read(file.tiff.offsetsize))
    imagej = {} if file.is_ome else file.imagej_metadata or {}
    if leads_on or imagej.get("images", 1) > planes * file.pages.first.samplesperpixel:
        raise InputError(f"damaged or cut short after {planes} plane(s)")


def _axes(series: Sequence[TiffPageSeries], planes: int) -> tuple[int, ...]:
    if len(series) == 1:
        axes = series[0].shape[: series[0].ndim - series[0].keyframe.ndim]
        if math.prod(axes) == planes:
            return axes
    return (planes,) if planes > 1 else ()
