from msdl_job import job

from msdl.noise.models import add_noise
from msdl.study.folders import Item, read_folder, write_folder


def noisy(image, notes):
    print(notes["name"])
    (model, sigma), seed = params["noise"], int(snakemake.wildcards.seed)
    drawn = add_noise(image, notes["sha256"], sigma, seed, model)
    return Item(drawn, notes | {"sigma": sigma, "seed": seed})


with job(snakemake) as params:
    write_folder(snakemake.output[0], (noisy(*item) for item in read_folder(snakemake.input.clean)))
