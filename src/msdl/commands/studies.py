"""`msdl init`."""

import shutil
from pathlib import Path

from msdl.runtime.errors import InputError
from msdl.runtime.fingerprint import files_under
from msdl.runtime.project import project

# The wheel carries these under msdl/project; see pyproject.toml.
_PROJECT_FILES = (
    "Snakefile",
    "workflow",
    "profiles",
    "config",
    "envs",
    "data/README.md",
    "data/sources.tsv",
    "data/sets.tsv",
    "data/variants.yaml",
    "data/published",
    "results/reference",
)


def init(folder: Path) -> None:
    if taken := [name for name in _PROJECT_FILES if (folder / name).exists()]:
        raise InputError(f"{folder} already has {', '.join(taken)}; nothing was written")
    for file in (file for name in _PROJECT_FILES for file in files_under(project() / name)):
        copy = folder / file.relative_to(project())
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(file, copy)
    print(f"Wrote {folder}. There, run: snakemake --cores 2 --configfile config/demo.yaml")
