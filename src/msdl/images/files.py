"""The one way in and out of image files, whatever their format. Values stay in the file's units."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path

from tifffile import TiffFile

from msdl.images.bitmaps import check_bitmap, read_bitmap, read_pnm, write_bitmap
from msdl.images.folders import SUFFIXES
from msdl.images.limits import TooLargeError, check_size
from msdl.images.npy import check_npy, open_npy, write_npy
from msdl.images.picture import BAND, Stack, as_seen
from msdl.images.picture import Picture as Picture
from msdl.images.storing import stored
from msdl.images.tiff_pages import open_tiff
from msdl.images.tiff_writing import check_tiff, write_tiff
from msdl.runtime.arrays import Array
from msdl.runtime.atomic import atomic
from msdl.runtime.errors import InputError

_TIFF = (".tif", ".tiff")


@contextmanager
def _decoding() -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except Exception as error:  # each decoder has its own ways to fail on a damaged file
        raise InputError(f"cannot be read: {getattr(error, 'strerror', None) or error}") from error


def _open(path: Path, max_megapixels: float, closing: ExitStack) -> Stack:
    with path.open("rb") as file:
        start = file.read(6)
    if start.startswith((b"II", b"MM")):
        # We read this file's own pages, not those that its metadata points to or implies.
        return open_tiff(
            closing.enter_context(TiffFile(path, _multifile=False, is_scanimage=False))
        )
    if start == b"\x93NUMPY":
        return open_npy(path)
    if start.startswith(b"P"):
        return Stack.of(read_pnm(path, max_megapixels))
    if start.startswith((b"\x89PNG", b"\xff\xd8", b"BM")):
        return Stack.of(read_bitmap(path, max_megapixels))
    raise InputError("not a PNG, TIFF, BMP, PGM, JPEG or NPY image" if start else "empty file")


@contextmanager
def open_stack(path: Path, max_megapixels: float, single: bool = False) -> Iterator[Stack]:
    """Raises InputError; for a plane past the limit, before decoding any."""
    with ExitStack() as closing:
        with _decoding():
            stack = _open(path, max_megapixels, closing)
        if single:
            _check_single(stack)
        for header in stack.headers:
            check_size(header.pixels.shape, max_megapixels)
        yield stack._replace(read=_decoding()(stack.read))


def _check_single(stack: Stack) -> None:
    first = stack.headers[0]
    channels = first.samples.shape[2]
    if len(stack.headers) > 1:
        raise InputError(f"a stack ({len(stack.headers)} planes); save its pages as separate files")
    if channels > 4 or (first.colours.stop == 1 and (BAND in first.extras or channels > 2)):
        raise InputError(f"a stack ({channels} bands); save them as separate files")


def read_stored(path: Path, max_megapixels: float) -> Picture:
    """The numbers of a file that holds one picture, with no pixel missing."""
    with open_stack(path, max_megapixels, single=True) as stack:
        picture = stack.read(0)
    if picture.missing(picture.colours).any():
        raise InputError("holds NaN, infinite or no-data pixels, which only 'msdl denoise' takes")
    return picture


def read_picture(path: Path, max_megapixels: float, data_range: float | None = None) -> Picture:
    """As `read_stored`, but as it looks: in its colours, with black the least value."""
    return as_seen(read_stored(path, max_megapixels), data_range)


def read_shape(path: Path) -> tuple[int, ...]:
    """The lengths of the sides, from the header: a limit of zero stops any reader there."""
    try:
        return read_picture(path, 0).pixels.shape[:2]
    except TooLargeError as refusal:
        return refusal.shape[:2]


def write_stack(path: Path, like: Stack, planes: Iterable[Picture]) -> None:
    """Write atomically. A format that cannot hold `like` is refused before a plane is asked for."""
    suffix = path.suffix.lower()
    if suffix not in SUFFIXES:
        raise InputError(f"cannot write '{suffix}' files; use one of {', '.join(SUFFIXES)}")
    if suffix in _TIFF:
        check_tiff(path, like)
        with atomic(path) as partial:
            write_tiff(partial, like, planes)
    elif suffix == ".npy":
        check_npy(like)
        with atomic(path) as partial:
            write_npy(partial, like, planes)
    else:
        check_bitmap(suffix, like)
        (picture,) = planes
        with atomic(path) as partial:
            write_bitmap(partial, picture)


def write_picture(path: Path, values: Array, like: Picture) -> None:
    """Write `values` at the depth and with the look of `like`."""
    pixels = stored(values, like, slice(0, None)).reshape(like.pixels.shape)
    write_stack(path, Stack.of(like), [replace(like, pixels=pixels)])
