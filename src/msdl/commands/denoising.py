"""`msdl denoise`."""

import sys
from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np

from msdl import api
from msdl.commands.terminal import check_target, working
from msdl.images.colour import channels_last, colour_channels
from msdl.images.files import Picture, check_writable, read_picture, write_picture
from msdl.images.folders import SUFFIXES, images_in
from msdl.images.metrics import quality
from msdl.images.scale import Scale, usual_white
from msdl.runtime.arrays import Array
from msdl.runtime.errors import InputError, about


def denoise(
    inputs: list[Path],
    output: Path,
    force: bool,
    method: str | None,
    sigma: float | None,
    dictionary: Path | None,
    reference: Path | None,
    data_range: float | None,
    settings: dict[str, Any],
) -> int:
    chosen = api.prepare(method, dictionary, settings)[0].method
    files = list(dict.fromkeys(file for path in inputs for file in images_in(path)))
    into_folder = len(files) > 1 or inputs[0].is_dir() or output.is_dir() or not output.suffix
    if into_folder and not output.is_dir() and output.suffix.lower() in SUFFIXES:
        raise InputError(f"several images need a folder as output, not {output}")
    names = Counter(file.name.casefold() for file in files)
    references = images_in(reference) if reference else []

    def process(file: Path, label: str) -> str:
        if names[file.name.casefold()] > 1:
            raise InputError("another input has this name, and both would be written to one file")
        target = output / file.name if into_folder else output
        check_target(target, [*files, *references, dictionary], force)
        picture = read_picture(file, chosen.max_megapixels)
        check_writable(target, picture)
        clean = _reference(reference, file, picture, chosen.max_megapixels) if reference else None
        used = api.estimate_sigma(picture.pixels) if sigma is None else sigma
        with working(label):
            result = api.denoise(
                picture.pixels,
                used,
                chosen.name,
                data_range=data_range,
                dictionary=dictionary,
                **settings,
            )
        write_picture(target, result, picture)
        origin = " (estimated)" if sigma is None else ""
        line = f"{file} -> {target}: {chosen.name}, sigma {used:.4g}{origin}"
        return line if clean is None else line + _scores(clean, result, data_range)

    failures = 0
    for number, file in enumerate(files, 1):
        try:
            print(process(file, f"[{number}/{len(files)}] {file.name}"), flush=True)
        except (InputError, OSError, MemoryError) as error:
            print(f"msdl: {file}: {error}", file=sys.stderr)
            failures += 1
    return int(failures > 0)


def _reference(reference: Path, file: Path, noisy: Picture, max_megapixels: float) -> Array:
    """The clean image in the noisy one's units."""
    path = reference / file.name if reference.is_dir() else reference
    with about(path):
        clean = read_picture(path, max_megapixels).pixels
        if clean.shape[:2] != noisy.pixels.shape[:2]:
            raise InputError("the reference and the image differ in size")
        sigma = api.estimate_sigma(noisy.pixels)
        theirs, ours = Scale.infer(clean, 0), Scale.infer(noisy.pixels, sigma)
        if max(theirs.span / ours.span, ours.span / theirs.span) < 12:
            return clean
        if theirs.black or ours.black:
            raise InputError("the reference and the image are in different units")
        return clean * (ours.span / theirs.span)


def _scores(clean: Array, result: Array, data_range: float | None) -> str:
    clean, result = np.broadcast_arrays(
        *(colour_channels(channels_last(v, None)) for v in (clean, result))
    )
    white = data_range or usual_white(clean)
    scores = quality(clean, result.clip(min(clean.min(), 0), max(clean.max(), white)), white)
    return f", PSNR {scores['psnr']:.2f} dB, SSIM {scores['ssim']:.4f} (white {white:g})"
