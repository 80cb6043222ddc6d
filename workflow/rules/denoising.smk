rule denoise:
    """Denoise a set of images with one variant of one method."""
    input:
        noisy=f"{WORK}/noise/{DRAW}",
        dictionary=lambda w: dictionary_of(*choice(w), *draw(w)),
    output:
        (directory if config["keep_images"] else temp)(directory(f"{WORK}/denoise/{CELL}")),
    log:
        f"{LOGS}/denoise/{CELL}.log",
    priority: 5  # finish cells before starting others
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory("denoise"),
        runtime=minutes("denoise"),
    params:
        function=function_of("denoise"),
        settings=settings_of("denoise"),
    script:
        "../scripts/denoise.py"
