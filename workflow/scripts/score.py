import json

import skimage
from msdl_job import VERSION, job

from msdl.runtime.archives import write_arrays
from msdl.runtime.spreadsheets import write_rows
from msdl.study.folders import read_folder
from msdl.study.loading import load_own
from msdl.study.scoring import halved_scores, sample, scores


def scored(clean, denoised, variant):
    notes, settings = denoised.notes, params["settings"]
    print(notes["name"])
    auto = {
        f"{stage}.{name}": value
        for stage in settings
        for name, value in notes.get(f"{stage}_settings", {}).items()
        if value is not None and settings[stage].get(name, 0) is None
    }
    return {
        "image": notes["name"],
        "method": params["labels"]["method"],
        "variant": variant,
        "noise": params["noise"],
        **scores(clean.data, denoised.data, metrics),
        **(halved_scores(clean.data, denoised.data) if params["halved"] else {}),
        "pixels": clean.data.shape[0] * clean.data.shape[1],
        "colour": notes["colour"],
        **{stage: notes.get(f"{stage}_seconds") for stage in ("decompose", "adapt", "denoise")},
        **{
            key: notes[key]
            for key in ("sigma", "seed", "sha256", "code", "job", "noisy", "dictionary")
        },
        "result": notes["path"],
        "versions": f"{notes['versions']} scikit-image={skimage.__version__} msdl={VERSION}",
        "settings": json.dumps(settings),
        "auto": json.dumps(auto),
    }


with job(snakemake) as params:
    given = snakemake.input
    metrics = {name: load_own(function) for name, function, _ in params["metrics"]}
    images = read_folder(given.clean), read_folder(given.denoised)
    write_rows(
        snakemake.output[0], list(map(scored, *images, params["labels"]["variants"], strict=True))
    )
    for path in snakemake.output[1:]:
        firsts = [
            next(read_folder(folder)) for folder in (given.clean, given.noisy, given.denoised)
        ]
        arrays = sample(*(image.data for image in firsts), metrics)
        write_arrays(path, arrays | {"result": firsts[2].notes["path"]})
