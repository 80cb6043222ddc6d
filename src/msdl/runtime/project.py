"""Where the Snakefile, the configs and the data tables are: in the wheel, or in a clone."""

from pathlib import Path

from msdl.runtime.fingerprint import PACKAGE


def project() -> Path:
    return PACKAGE / "project" if (PACKAGE / "project").is_dir() else PACKAGE.parents[1]
