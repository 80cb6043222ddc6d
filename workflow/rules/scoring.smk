METRICS = plain(STUDY.metrics)()


rule score:
    """The scores of a set's denoised images, with their times and provenance."""
    input:
        clean=f"{WORK}/prepare/{{set}}",
        noisy=f"{WORK}/noise/{DRAW}" if IS_SWEEP else [],
        denoised=f"{WORK}/denoise/{CELL}",
    output:
        f"{WORK}/score/{CELL}.csv",
        [f"{WORK}/score/{CELL}.npz"] * IS_SWEEP,  # a crop, which outlives the denoised images
    log:
        f"{LOGS}/score/{CELL}.log",
    priority: 20  # so that a killed run keeps its cells
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory("score"),
        runtime=minutes("score", start_up=0),
    params:
        labels=lambda w: STUDY.labels(w.method, w.variant, w.set),
        settings=lambda w: STUDY.dump(w.method, w.variant),
        noise=lambda w: plain(parse_noise)(w.noise)[0],
        metrics=METRICS,
        halved=not IS_SWEEP,  # for the audit, which tries that protocol
    script:
        "../scripts/score.py"


rule collect:
    """Gather every cell into the long tables of scores, times and provenance."""
    input:
        lambda w: ALL_SCORES,
    output:
        multiext(f"{ROOT}/", "scores.csv", "timings.csv", "provenance.csv"),
    log:
        f"{LOGS}/collect.log",
    conda:
        ENVIRONMENT
    params:
        note=lambda w: "" if IS_SWEEP else PAPERS.note(),
        swept={"/".join(path): point.columns for path, point in STUDY.points.items() if IS_SWEEP},
        images=tuple(STUDY.benchmark.images if IS_SWEEP else ()),
        metrics=tuple(name for name, *_ in METRICS),
    script:
        "../scripts/collect.py"
