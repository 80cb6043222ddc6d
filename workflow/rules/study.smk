# The config, checked, with its images and variants resolved.

import json
import math
import os
import re
import sys
import uuid
from functools import wraps
from pathlib import Path

PROJECT = Path(workflow.basedir)
if (PROJECT / "src" / "msdl").is_dir():
    sys.path.insert(0, str(PROJECT / "src"))

from msdl.denoisers.registry import METHODS
from msdl.noise.models import CLEAN, REAL, noise_name, parse_noise
from msdl.runtime.errors import InputError, unknown_name
from msdl.runtime.fingerprint import PACKAGE, digest, file_digest
from msdl.study.config import Sweep
from msdl.study.replication import Papers
from msdl.study.sets import LEARNT_FROM
from msdl.study.study import Study


def plain(function):
    """Stop at a user's mistake. Snakemake would ignore an exception wherever old outputs exist."""

    @wraps(function)
    def call(*arguments, **named):
        try:
            return function(*arguments, **named)
        except InputError as error:
            sys.exit(f"msdl: {error}")

    return call


# A job on a cluster parses all this again, and must see the files as they were at the start.
os.environ["MSDL_SOURCE"] = str(PACKAGE.parent)
if workflow.is_main_process:
    os.environ["MSDL_FACTS"] = f".snakemake/log/{uuid.uuid4()}.json"


envvars:
    "MSDL_FACTS",
    "MSDL_SOURCE",


FACTS = Path(os.environ["MSDL_FACTS"])
STUDY = plain(Study)(
    PROJECT,
    [Path(file) for file in workflow.config_settings.configfiles],
    workflow.config_settings.config_args or [],
    json.loads(FACTS.read_bytes()) if FACTS.exists() else {},
)
config.clear()
config.update(STUDY.facts["config"])

IS_SWEEP = isinstance(STUDY.config, Sweep)
IN_COLOUR, IS_BLIND = config.get("colour", False), config.get("blind", False)
# The noise that a method takes as it is. Any other needs the library's front end.
PLAIN_NOISE = "(?!)" if IN_COLOUR or IS_BLIND else "gaussian[^/]*"
if not IS_SWEEP:  # the papers' methods knew nothing of clipping
    PLAIN_NOISE = "(?:gaussian|clipped)[^/]*"
ROOT = f"results/{config['study']}"
WORK, LOGS = f"{ROOT}/work", f"{ROOT}/logs"
ENVIRONMENT = str(PROJECT / "envs" / "environment.yaml")
DRAW = "{set}/{noise}/seed{seed}"
CELL = f"{{method}}/{{variant}}/{DRAW}"


wildcard_constraints:
    method="[^/]+",
    variant="[^/]+",
    settings="[^/]+",
    set="[^/]+",
    noise="[^/]+",
    seed=r"\d+",
