import shutil
from pathlib import Path

from msdl_job import job

from msdl.study.catalogue import Source
from msdl.study.downloads import obtain

with job(snakemake) as params:
    sources = [Source(*row) for row in params["sources"]]
    for source, found in zip(sources, obtain(sources), strict=True):
        copy = Path(snakemake.output[0], source.file)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(found, copy)
