from snakemake.utils import min_version

min_version("9.0")


report: "workflow/report/study.rst"


include: "workflow/rules/common.smk"
include: "workflow/rules/targets.smk"
include: "workflow/rules/images.smk"
include: "workflow/rules/methods.smk"
include: "workflow/rules/results.smk"
include: "workflow/rules/snapshot.smk"


rule all:
    """Everything that the config describes."""
    default_target: True
    input:
        target("all"),


onstart:
    check_raw_images()
