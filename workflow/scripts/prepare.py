from pathlib import Path

from msdl_job import job

from msdl.runtime.errors import about
from msdl.study.folders import Item, write_folder
from msdl.study.preparation import prepared


def item(name, kind, file, sha256, shrink_to):
    path = Path(file) if kind == "own" else Path(snakemake.input.fetched[0], file)
    white = params["data_range"] if kind == "own" else None
    with about(file):
        image, colour = prepared(path, sha256, white, shrink_to, params["colour"], params["clean"])
    return Item(image, {"name": name, "sha256": sha256, "colour": colour, "sigma": 0, "seed": 0})


with job(snakemake) as params:
    write_folder(snakemake.output[0], (item(*source) for source in params["sources"]))
