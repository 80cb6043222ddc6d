from pathlib import Path

from msdl_job import job

from msdl.runtime.errors import about
from msdl.study.folders import Item, write_folder
from msdl.study.preparation import clean_image


def prepared(name, kind, file, sha256):
    path = Path(file) if kind == "own" else Path(snakemake.input.fetched[0], file)
    white = params["data_range"] if kind == "own" else None
    with about(file):
        image = clean_image(path, sha256, white, params["shrink_to"])
    return Item(image, {"name": name, "sha256": sha256, "sigma": 0})


with job(snakemake) as params:
    write_folder(snakemake.output[0], (prepared(*source) for source in params["sources"]))
