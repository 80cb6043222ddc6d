rule denoise:
    """Denoise a set of images with one variant of one method."""
    input:
        noisy=f"{WORK}/noise/{DRAW}",
        dictionary=lambda w: dictionary_of(*choice(w), *draw(w)),
    output:
        (directory if config["keep_images"] else temp)(directory(f"{WORK}/denoise/{CELL}")),
    log:
        f"{LOGS}/denoise/{CELL}.log",
    wildcard_constraints:
        noise=PLAIN_NOISE,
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


rule denoise_fronted:
    """The same behind the library's front end: in colour, blind, or with other noise."""
    input:
        noisy=f"{WORK}/noise/{DRAW}",
        dictionary=lambda w: start_of(*choice(w)),
    output:
        (directory if config["keep_images"] else temp)(directory(f"{WORK}/denoise/{CELL}")),
    log:
        f"{LOGS}/denoise/{CELL}.log",
    wildcard_constraints:
        noise=f"(?!{PLAIN_NOISE})[^/]+",
    priority: 5
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory("denoise"),
        runtime=minutes("denoise"),
    params:
        function=lambda w: function_of("denoise")(w) if w.method in STUDY.own else "",
        settings=settings_of("denoise"),
        stages=lambda w: STUDY.dump(*choice(w)),
        noise=lambda w: plain(parse_noise)(w.noise),
        blind=IS_BLIND,
    script:
        "../scripts/denoise_fronted.py"
