rule add_noise:
    """Draw noise onto a set's images. Every method sees the same draw."""
    input:
        clean=f"{WORK}/prepare/{{set}}",
    output:
        directory(f"{WORK}/noise/{DRAW}"),
    log:
        f"{LOGS}/noise/{DRAW}.log",
    localrule: True  # submitting it would cost more than running it
    conda:
        ENVIRONMENT
    params:
        noise=lambda w: plain(parse_noise)(w.noise),
    script:
        "../scripts/add_noise.py"
