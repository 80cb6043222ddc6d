"""What the workflow itself costs: planning a large sweep, and running many small cells."""

import json
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.timing import noisy_photo, usage

GRID = {
    "sigmas": [10, 20, 30, 40, 50],
    "methods": {
        "ksvd": {"atoms": [128, 256, 512]},
        "hierarchical": {"coding_lambda": [3, 3.5, 4, 4.5, 5]},
        "bm3d": {"radius": [9, 19]},
    },
}


def _sweep(folder, images, grid, *options):
    usage("msdl", "init", folder)
    Path(folder, "photos").mkdir()
    photo = noisy_photo(512, 0).round().astype(np.uint8)
    for n in range(images):
        np.save(Path(folder, "photos", f"{n}.npy"), photo[3 * n :, 200:][:64, :64])
    Path(folder, "grid.yaml").write_text(json.dumps(grid | {"images": "photos"}))
    return usage("snakemake", "sweep", *options, "--configfile", "grid.yaml", folder=folder)


def overhead():
    yield "Work", "CPU (s)", "Peak (MB)"
    for images in (100, 5):
        with tempfile.TemporaryDirectory() as folder:
            seeds = list(range(200 // images))
            spent = _sweep(folder, images, GRID | {"seeds": seeds}, "-n")
            yield f"Planning 10,000 cells on {images} images", spent.seconds, spent.megabytes
    for grid in ({"sigmas": 25, "methods": "dct"}, GRID | {"methods": ["dct", "bm3d", "ksvd"]}):
        with tempfile.TemporaryDirectory() as folder:
            spent = _sweep(folder, 68, grid, "--cores", 2)
            inside = pd.read_csv(Path(folder, "results/grid/timings.csv"))["seconds"]
            outside = (spent.seconds - inside.sum()) / len(inside)
            yield f"Outside the methods, for each of {len(inside)} cells", outside, spent.megabytes
