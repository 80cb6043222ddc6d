rule fetch:
    """Obtain a set's raw images, and check their SHA-256."""
    output:
        directory(f"{WORK}/fetch/{{set}}"),
    log:
        f"{LOGS}/fetch/{{set}}.log",
    localrule: True  # compute nodes may be offline
    conda:
        ENVIRONMENT
    params:
        sources=lambda w: sources_of(w, own=False),
    script:
        "../scripts/fetch.py"


rule prepare:
    """Put a set's images on the 0-255 scale, and make them grey unless it is a colour sweep."""
    input:
        # Their checksums count, not their times. Snakemake would take a brace for a wildcard.
        fetched=ancient(lambda w: [f"{WORK}/fetch/{w.set}"] * bool(sources_of(w, own=False))),
        own=ancient(lambda w: [s[2] for s in sources_of(w, own=True) if "{" not in s[2]]),
    output:
        directory(f"{WORK}/prepare/{{set}}"),
    log:
        f"{LOGS}/prepare/{{set}}.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory("prepare"),
        runtime=minutes("prepare"),
    params:
        sources=lambda w: to_prepare(STUDY.sets[w.set]),
        data_range=config["data_range"],
        colour=lambda w: IN_COLOUR and w.set not in LEARNT_FROM,
        clean=True,
    script:
        "../scripts/prepare.py"
