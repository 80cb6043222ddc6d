rule compile:
    """Compile a method's kernels once, not in each of its first jobs."""
    output:
        f"{WORK}/compiled/{{method}}",
    log:
        f"{LOGS}/compile/{{method}}.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=1500,
        runtime=10,
    params:
        python=python,
        spec=compile_spec,
    shell:
        RUN


rule decompose:
    """Split images into IMFs, which all later steps share."""
    input:
        inputs(),
        kernels,
    output:
        f"{WORK}/decompose/{{key}}.npz",
    log:
        f"{LOGS}/decompose/{{key}}.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(),
        runtime=minutes(),
    params:
        python=python,
        spec=spec(),
    shell:
        RUN


# Learn one model from clean images.
use rule decompose as pretrain with:
    output:
        f"{WORK}/pretrain/{{key}}.npz",
    log:
        f"{LOGS}/pretrain/{{key}}.log",
    priority: 10


# Learn a model for each image, from that image.
use rule decompose as adapt with:
    output:
        f"{WORK}/adapt/{{key}}.npz",
    log:
        f"{LOGS}/adapt/{{key}}.log",


# A sweep drops each image once it is scored.
use rule decompose as denoise with:
    output:
        unless_kept(f"{WORK}/denoise/{{key}}.npz"),
    log:
        f"{LOGS}/denoise/{{key}}.log",
