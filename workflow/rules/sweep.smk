GRID = cells_of(STUDY.benchmark.draws())
ALL_SCORES = [f"{WORK}/score/{cell}.csv" for cell in GRID]
SAMPLES = [f"{WORK}/score/{cell}.npz" for cell in cells_of(STUDY.benchmark.pictured())]
DESIGN = {key: config[key] for key in ("study", "seeds", "blind", "shrink_to", "published")}


rule summarise_sweep:
    """A sweep's statistics, tables, figures and page."""
    input:
        cells=rules.collect.output,
        samples=SAMPLES,
    output:
        multiext(
            f"{ROOT}/sweep/", "summary.csv", "paired.csv", "best.csv", "settings.png", "time.png"
        ),
        table("sweep/table"),
        table("sweep/by-image"),
        figure("sweep/comparison"),
        page=captioned("sweep/index", "sweep", "html")[0],
    log:
        f"{LOGS}/summarise_sweep.log",
    conda:
        ENVIRONMENT
    params:
        groups=STUDY.benchmark.groups(),
        design=DESIGN,
    script:
        "../scripts/summarise_sweep.py"


rule judge_published:
    """A verdict on each value in `published`. No other rule reads those values."""
    input:
        cells=rules.collect.output,
        samples=SAMPLES,
    output:
        cells=f"{ROOT}/audit/cells.csv",
        page=captioned("audit/index", "audit", "html")[0],
    log:
        f"{LOGS}/judge_published.log",
    conda:
        ENVIRONMENT
    params:
        printed=config["published"] and plain(STUDY.printed)(config["published"]),
        groups=STUDY.benchmark.groups(),
        design=DESIGN,
    script:
        "../scripts/judge_published.py"


rule sweep:
    """The whole grid of a sweep's config."""
    input:
        rules.collect.output,
        rules.summarise_sweep.output,
        rules.judge_published.output if config["published"] else [],
        [f"{WORK}/denoise/{cell}" for cell in GRID if config["keep_images"]],
