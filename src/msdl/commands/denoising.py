"""`msdl denoise`."""

import sys
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, nullcontext
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from msdl import api
from msdl.commands.scoring import Reference
from msdl.commands.terminal import check_target, working
from msdl.images.files import open_stack, write_stack
from msdl.images.folders import SUFFIXES, images_in
from msdl.images.limits import check_size
from msdl.images.picture import Picture, Stack
from msdl.images.storing import stored
from msdl.noise.profile import Noise, summary
from msdl.runtime.arrays import Array
from msdl.runtime.errors import InputError, about
from msdl.runtime.progress import steps


def denoise(
    inputs: list[Path],
    output: Path,
    force: bool,
    method: str | None,
    sigma: float | None,
    strength: float,
    dictionary: Path | None,
    reference: Path | None,
    data_range: float | None,
    settings: dict[str, Any],
) -> int:
    recipe, start = api.prepare(method, dictionary, settings)
    denoiser, chosen = api.Denoiser.of(recipe, start, strength), recipe.method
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
        found: list[Any] = []

        def remove_noise(noisy: Array) -> Array:
            found.append(api.estimate_noise(noisy) if sigma is None else sigma)
            return denoiser(noisy, found[-1], data_range)

        with ExitStack() as closing:
            stack, scores = closing.enter_context(open_stack(file, chosen.max_megapixels)), None
            for number, header in enumerate(stack.headers):
                with _about_plane(stack, number):
                    check_size(header.pixels.shape, chosen.max_megapixels, denoiser.min_side)
            if reference:
                path = reference / file.name if reference.is_dir() else reference
                with about(path):
                    clean = closing.enter_context(open_stack(path, chosen.max_megapixels))
                    scores = Reference(clean, stack, data_range)
            with working(label):
                write_stack(target, stack, _denoised(stack, remove_noise, scores))
        parts = [chosen.name, *_extent(stack), _noise(found)]
        return f"{file} -> {target}: " + ", ".join(parts + ([scores.summary()] if scores else []))

    failures = 0
    for number, file in enumerate(files, 1):
        try:
            print(process(file, f"[{number}/{len(files)}] {file.name}"), flush=True)
        except (InputError, OSError, MemoryError) as error:
            print(f"msdl: {file}: {error}", file=sys.stderr)
            failures += 1
    return int(failures > 0)


def _about_plane(stack: Stack, number: int) -> AbstractContextManager[None]:
    return about(f"plane {number + 1}") if len(stack.headers) > 1 else nullcontext()


def _denoised(
    stack: Stack, remove_noise: Callable[[Array], Array], scores: Reference | None
) -> Iterator[Picture]:
    """Each plane is read when it is asked for, and only one layer of it is ever held as floats."""
    sizes = [header.pixels.size for header in stack.headers]
    for number in steps(range(len(sizes)), sizes):
        with _about_plane(stack, number):
            plane = stack.read(number)
            samples, clean = plane.samples.copy(), scores.layers(number) if scores else []
            widths = [channels.stop - channels.start for channels in plane.layers]
            for index, channels in enumerate(steps(plane.layers, widths)):
                if np.ma.count(noisy := plane.layer(channels)):
                    result = remove_noise(noisy)
                    samples[..., channels] = stored(result, plane, channels)
                    if scores:
                        scores.add(clean[index], result)
                    del result  # before the next is computed
        yield replace(plane, pixels=samples.reshape(plane.pixels.shape))


def _extent(stack: Stack) -> list[str]:
    planes, layers = len(stack.headers), stack.headers[0].layers
    bands = sum(channels.stop - channels.start for channels in layers)
    return [f"{planes} planes"] * (planes > 1) + [f"{bands} bands"] * (len(layers) > 1)


def _noise(found: list[Any]) -> str:
    if not found:
        return "no data to denoise"
    return summary(found) if isinstance(found[0], Noise) else f"sigma {found[0]:.4g}"
