from msdl_job import job

from msdl.study import fronted
from msdl.study.folders import Item, read_folder, write_folder
from msdl.study.stages import timed, traced


def denoised(noisy):
    print(f"denoise: {noisy.notes['name']}")
    told = (*params["noise"], params["blind"])
    result, seconds = timed(lambda: fronted.denoised(denoiser, noisy.data, *told))
    made = Item(result, noisy.notes | {"denoise_seconds": seconds})
    return traced(made, noisy, shared, snakemake)


with job(snakemake) as params:
    given = snakemake.input
    shared = next(read_folder(given.dictionary[0])) if given.dictionary else Item(None, {})
    if params["function"]:
        denoiser = fronted.own(params["function"], params["settings"])
    else:
        start = shared.data and shared.data.arrays
        denoiser = fronted.built_in(snakemake.wildcards.method, params["stages"], start)
    write_folder(snakemake.output[0], map(denoised, read_folder(given.noisy)))
