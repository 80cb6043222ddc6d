localrules:
    fetch,


rule fetch:
    """Obtain raw images and check their SHA-256. Local: compute nodes may be offline."""
    output:
        f"{WORK}/fetch/{{key}}.zip",
    log:
        f"{LOGS}/fetch/{{key}}.log",
    priority: 100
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


rule prepare:
    """Make grey images on the 0-255 scale."""
    input:
        inputs(),
    output:
        f"{WORK}/prepare/{{key}}.npz",
    log:
        f"{LOGS}/prepare/{{key}}.log",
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


# Every method sees the same noise.
use rule prepare as add_noise with:
    output:
        f"{WORK}/noise/{{key}}.npz",
    log:
        f"{LOGS}/noise/{{key}}.log",
