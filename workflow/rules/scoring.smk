rule score:
    """PSNR and SSIM of a set's denoised images, with their times and provenance."""
    input:
        clean=f"{WORK}/prepare/{{set}}",
        denoised=f"{WORK}/denoise/{CELL}",
    output:
        f"{WORK}/score/{CELL}.csv",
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
        swept={"/".join(path): point.columns for path, point in STUDY.points.items()},
        images=tuple(image.name for image in STUDY.swept_images),
    script:
        "../scripts/collect.py"
