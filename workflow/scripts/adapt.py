from msdl_job import job

from msdl.dictionaries.examples import Examples
from msdl.dictionaries.model_file import Model
from msdl.study.folders import Item, read_folder, write_folder
from msdl.study.stages import run_stage


def adapted(image, *decomposed):
    notes = (image, *decomposed)[-1].notes
    examples = Examples([image.data], notes["sigma"], [modes.data for modes in decomposed])
    arrays, notes = run_stage("adapt", work, params["settings"], notes, examples, start=start)
    return Item(Model(snakemake.wildcards.method, notes["adapt_settings"], arrays), notes)


with job(snakemake) as params:
    work, given = params["function"], snakemake.input
    start = Model.load(given.start[0]).arrays if given.start else None
    write_folder(
        snakemake.output[0],
        map(adapted, *map(read_folder, [given.images, *given.modes]), strict=True),
    )
