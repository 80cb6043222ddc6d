"""From raw files to clean grey images, and from those to noisy ones."""

import hashlib
import math
import tempfile
import zipfile
from pathlib import Path

import numpy as np

from msdl.images.colour import channels_last, grey
from msdl.images.noise import add_noise
from msdl.jobs.batches import write_batch
from msdl.runtime.arrays import Array, Arrays, floats
from msdl.runtime.errors import InputError, about


def _shrunk(image: Array, side: int) -> Array:
    """Average square blocks, then keep the centre."""
    factor = max(min(image.shape) // side, 1)
    height, width = (min(side, length // factor) for length in image.shape)
    top, left = (np.array(image.shape) - [height * factor, width * factor]) // 2
    centre = image[top : top + height * factor, left : left + width * factor]
    return np.asarray(centre.reshape(height, factor, width, factor).mean(axis=(1, 3)))


def _clean_image(
    path: Path, checksum: str, data_range: float | None, shrink_to: int | None
) -> Arrays:
    from msdl.images.files import read_picture

    if hashlib.sha256(path.read_bytes()).hexdigest() != checksum:
        raise InputError("changed since the run was planned")
    picture = read_picture(path, math.inf)
    if not (white := data_range or picture.type_range):
        raise InputError("a float image has no range of its own: set data_range in the config")
    image = grey(channels_last(picture.pixels, None)).astype(float) * (255 / white)
    if not np.isfinite(image).all():
        raise InputError("the image holds NaN or infinite values")
    if image.min() < -0.5 or image.max() > 255.5:
        raise InputError(f"its values leave the range 0 to {white:g}, to which results are clipped")
    print(f"{path.name}: {picture.pixels.dtype} {picture.pixels.shape}, white at {white:g}")
    return {"image": floats(_shrunk(image, shrink_to) if shrink_to else image)}


def prepare(
    outputs: list[str],
    archive: str | None,
    files: list[tuple[bool, str, str]],
    data_range: float | None,
    shrink_to: int | None,
) -> None:
    """Each file is (whether it is the user's own, its path, its SHA-256)."""
    entries = []
    with tempfile.TemporaryDirectory() as fetched:
        if archive:
            with zipfile.ZipFile(archive) as zipped:
                zipped.extractall(fetched)
        for own, file, checksum in files:
            with about(file):
                path = Path(file) if own else Path(fetched, file)
                entries.append(_clean_image(path, checksum, data_range if own else None, shrink_to))
    write_batch(outputs[0], entries)


def add_noises(
    outputs: list[str], clean: list[Arrays], checksums: list[str], sigma: float, seeds: list[int]
) -> None:
    pairs = zip(clean, checksums, strict=True)
    noisy = (
        add_noise(entry["image"], checksum, sigma, seed)
        for entry, checksum in pairs
        for seed in seeds
    )
    write_batch(outputs[0], ({"image": image} for image in noisy))
