"""A dry run of a 10,000-cell sweep."""

import json
import tempfile
from pathlib import Path

from benchmarks.timing import seconds, usage
from msdl.study.plan import Plan

GRID = {
    "images": ["astronaut", "camera", "chelsea", "coffee", "coins"],
    "sigmas": list(range(5, 55, 5)),
    "seeds": list(range(20)),
    "methods": {
        "ksvd": {"atoms": [128, 256, 512]},
        "hierarchical": {"coding_lambda": [3, 3.5, 4, 4.5, 5]},
        "bm3d": {"radius": [9, 19]},
    },
}


def large_sweep():
    yield "Cells", "snakemake -n (s)", "Peak (MB)", "Our planning (s)"
    with tempfile.TemporaryDirectory() as folder:
        usage("msdl", "init", folder)
        Path(folder, "grid.yaml").write_text(json.dumps(GRID))
        whole = usage("snakemake", "sweep", "-n", "--configfile", "grid.yaml", folder=folder)
        plans = []
        ours = seconds(lambda: plans.append(Plan.of(GRID, Path(folder))), 1)
    yield len(plans[0].planner.cells), whole.seconds, whole.megabytes, ours
