from snakemake.utils import min_version

min_version("9.27")


configfile: Path(workflow.basedir, "config", "config.yaml")


report: "workflow/report/study.rst"


include: "workflow/rules/study.smk"
include: "workflow/rules/common.smk"
include: "workflow/rules/running.smk"
include: "workflow/rules/images.smk"
include: "workflow/rules/noise.smk"
include: "workflow/rules/learning.smk"
include: "workflow/rules/denoising.smk"
include: "workflow/rules/scoring.smk"


if IS_SWEEP:

    include: "workflow/rules/sweep.smk"

else:

    include: "workflow/rules/papers.smk"
    include: "workflow/rules/shen.smk"
    include: "workflow/rules/chen.smk"
    include: "workflow/rules/evidence.smk"
    include: "workflow/rules/audit.smk"
    include: "workflow/rules/snapshot.smk"

    rule sweep:
        """A sweep's grid; it needs the sweep's config."""
        input:
            refuse("the target 'sweep' needs a sweep's --configfile"),


include: "workflow/rules/reruns.smk"


rule all:
    """Everything that the config describes."""
    default_target: True
    input:
        rules.sweep.input if IS_SWEEP else rules.audit.input,


onstart:
    start()


onsuccess:
    finish()
