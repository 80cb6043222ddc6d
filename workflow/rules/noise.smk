rule add_noise:
    """Draw noise onto a set's images. Every method sees the same draw."""
    input:
        clean=f"{WORK}/prepare/{{set}}",
    output:
        directory(f"{WORK}/noise/{DRAW}"),
    log:
        f"{LOGS}/noise/{DRAW}.log",
    wildcard_constraints:
        noise=f"(?!{REAL}/)[^/]+",
    localrule: True  # submitting it would cost more than running it
    conda:
        ENVIRONMENT
    params:
        noise=lambda w: plain(parse_noise)(w.noise),
    script:
        "../scripts/add_noise.py"


use rule prepare as prepare_real with:
    """Take the noisy images of a set of pairs."""
    output:
        directory(f"{WORK}/noise/{{set}}/{REAL}/seed0"),
    log:
        f"{LOGS}/noise/{{set}}/{REAL}/seed0.log",
    params:
        sources=lambda w: to_prepare(STUDY.sets.twins(w.set)),
        clean=False,
