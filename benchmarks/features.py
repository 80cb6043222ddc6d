"""What lies around the methods, on a small input and a large one."""

import os
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import tifffile
from skimage import data

import msdl
from benchmarks.timing import noisy_photo, seconds, usage
from msdl.patches.extraction import sample
from msdl.sparse import Tree, learn_dictionary, tree_code

SIDES, SIGNALS, PAGES = (128, 1024), (2000, 50_000), 8


def _colour(side):
    photo = np.pad(data.astronaut(), [(0, 512), (0, 512), (0, 0)], "symmetric")
    return photo[:side, :side]


def _noisy(image):
    return np.random.default_rng(0).normal(image, 25).astype(np.float32)


def _in_library():
    for name, work in (
        ("estimate_noise, colour", msdl.estimate_noise),
        ("bm3d, grey", lambda image: msdl.denoise(image[..., 1], 25, "bm3d")),
        ("bm3d, colour", lambda image: msdl.denoise(image, 25, "bm3d")),
        ("bm3d, colour, blind", lambda image: msdl.denoise(image, None, "bm3d")),
    ):
        yield name, *(seconds(partial(work, _noisy(_colour(side))), 2) for side in SIDES)
    tree, random = Tree.balanced([32, 2], [2, 1], 0.5), np.random.default_rng(0)
    inputs = [sample([noisy_photo(512, 5)], 8, count, random) for count in SIGNALS]
    atoms = learn_dictionary(inputs[0], tree, weight=30, iterations=10)
    for name, work in (
        ("tree_code", lambda signals: tree_code(signals, atoms, tree, 30)),
        ("learn_dictionary, K-SVD", lambda signals: learn_dictionary(signals, 128, max_atoms=5)),
        ("learn_dictionary, tree", lambda signals: learn_dictionary(signals, tree, weight=30)),
    ):
        yield name, *(seconds(partial(work, signals), 2) for signals in inputs)


def _command(make, options, side):
    with tempfile.TemporaryDirectory() as folder:
        image = _noisy(make(_colour(side)))
        kind = "rgb" if image.shape[-1] == 3 else "minisblack"
        tifffile.imwrite(Path(folder, "noisy.tif"), image, photometric=kind)
        command = "msdl", "denoise", "noisy.tif", "-o", "out.tif", "-m", "bm3d", *options
        return usage(*command, folder=folder).seconds


def _sweep(keys):
    with tempfile.TemporaryDirectory() as folder:
        usage("msdl", "init", ".", folder=folder)
        for side in SIDES:
            np.save(Path(folder, f"{side}.npy"), _colour(side))
        Path(folder, "own.yaml").write_text(f"{{sigmas: 25, methods: bm3d, {keys}}}")
        return usage("snakemake", "--cores", 1, "--configfile", "own.yaml", folder=folder).seconds


def by_interface():
    yield "Interface", "Work", "Small (s)", "Large (s)"
    for row in _in_library():
        yield "Library", *row
    for name, make, options in (
        ("bm3d, colour", np.asarray, ["-s", 25]),
        ("bm3d, colour, blind", np.asarray, []),
        (f"bm3d, {PAGES} grey pages", lambda image: [image[..., 1]] * PAGES, ["-s", 25]),
    ):
        yield "Command", name, *(_command(make, options, side) for side in SIDES)
    for name, keys in (("colour", "colour: true"), ("colour, blind", "colour: true, blind: true")):
        yield "Workflow", f"bm3d, {name}", *(_sweep(f"images: {n}.npy, {keys}") for n in SIDES)
    if mirror := os.environ.get("MSDL_MIRROR"):
        os.environ["MSDL_MIRROR"] = str(Path(mirror).resolve())
        yield "Workflow", "bm3d, Set12 or BSD68", _sweep("images: set12"), _sweep("images: bsd68")
