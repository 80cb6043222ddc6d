import json

import skimage
from msdl_job import VERSION, job

from msdl.images.metrics import quality
from msdl.runtime.spreadsheets import write_rows
from msdl.study.folders import read_folder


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
        **quality(clean.data, denoised.data.clip(0, 255)),
        "pixels": clean.data.size,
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
    images = read_folder(snakemake.input.clean), read_folder(snakemake.input.denoised)
    write_rows(snakemake.output[0], list(map(scored, *images, params["labels"]["variants"])))
