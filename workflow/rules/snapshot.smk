# Neither rule declares the snapshot: they always run, and no other rule depends on it.
localrules:
    verify,
    freeze,


rule verify:
    """Compare this run with results/reference, and fail if anything moved."""
    input:
        target("verify"),
    log:
        f"{LOGS}/verify.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=1000,
    params:
        python=python,
        spec=snapshot_spec("verify"),
    shell:
        "{params.python} <<< {params.spec:q} 2>&1 | tee {log:q}"


rule freeze:
    """Replace results/reference by this run's tables and plots."""
    input:
        target("freeze"),
    log:
        f"{LOGS}/freeze.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=1000,
    params:
        python=python,
        spec=snapshot_spec("freeze"),
    shell:
        "{params.python} <<< {params.spec:q} 2>&1 | tee {log:q}"
