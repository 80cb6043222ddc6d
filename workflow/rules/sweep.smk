PARTS = [part for entry in config["images"] for part in STUDY.sets.parts(entry)]
GRID = [
    f"{method}/{variant}/{part}/{noise_name(sigma)}/seed{seed}"
    for method, variant in STUDY.points
    for part in PARTS
    for sigma in config["sigmas"]
    for seed in config["seeds"]
]
ALL_SCORES = [f"{WORK}/score/{cell}.csv" for cell in GRID]


rule summarise_sweep:
    """A sweep's means, paired differences, plots and page."""
    input:
        f"{ROOT}/scores.csv",
        f"{ROOT}/timings.csv",
    output:
        multiext(
            f"{ROOT}/sweep/", "summary.csv", "paired.csv", "best.csv", "settings.png", "time.png"
        ),
        page=captioned("sweep/index", "sweep", "html")[0],
    log:
        f"{LOGS}/summarise_sweep.log",
    conda:
        ENVIRONMENT
    script:
        "../scripts/summarise_sweep.py"


rule sweep:
    """The whole grid of a sweep's config."""
    input:
        rules.collect.output,
        rules.summarise_sweep.output,
        [f"{WORK}/denoise/{cell}" for cell in GRID if config["keep_images"]],
