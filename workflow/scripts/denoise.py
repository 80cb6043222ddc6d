import sys
from itertools import cycle

import numpy as np
from msdl_job import job

from msdl.runtime.arrays import floats
from msdl.runtime.errors import InputError
from msdl.study.folders import Item, read_folder, write_folder
from msdl.study.stages import run_stage


def denoised(noisy, dictionary):
    model, sigma = dictionary.data, noisy.notes["sigma"]
    notes = dictionary.notes | noisy.notes
    arrays = model and model.arrays
    result, notes = run_stage(
        "denoise", work, params["settings"], notes, noisy.data, sigma, model=arrays
    )
    if np.shape(result) != noisy.data.shape or not np.isfinite(result).all():
        raise InputError(f"{notes['name']}: expected a finite array of shape {noisy.data.shape}")
    loaded = (name for name in ("numpy", "scipy", "numba") if name in sys.modules)
    versions = [f"{name}={sys.modules[name].__version__}" for name in loaded]
    notes |= {
        "method": snakemake.wildcards.method,
        "code": snakemake.params.planned["code"],
        "job": snakemake.log[0],
        "versions": " ".join([*versions, f"python={sys.version.split()[0]}"]),
        "noisy": noisy.notes["path"],
        "dictionary": dictionary.notes.get("path"),
    }
    if model and "adapt_settings" not in notes:
        notes["pretrain_settings"] = model.settings
    return Item(floats(result), notes)


with job(snakemake) as params:
    work, given = params["function"], snakemake.input
    dictionaries = cycle(read_folder(given.dictionary[0]) if given.dictionary else [Item(None, {})])
    write_folder(snakemake.output[0], map(denoised, read_folder(given.noisy), dictionaries))
