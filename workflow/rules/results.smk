rule score:
    """PSNR and SSIM. Scoring comes first, so that a killed run keeps its cells."""
    input:
        inputs(),
    output:
        f"{WORK}/score/{{key}}.json",
    log:
        f"{LOGS}/score/{{key}}.log",
    priority: 20
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(),
        runtime=minutes(),
    params:
        python=python,
        spec=spec(),
    shell:
        RUN


# The measurements behind plots and claims.
use rule score as experiment with:
    output:
        f"{WORK}/experiment/{{key}}.npz",
    log:
        f"{LOGS}/experiment/{{key}}.log",


# A table depends on its own cells alone.
use rule score as table with:
    output:
        captioned(f"{ROOT}/{{key}}.csv", "table"),
        f"{ROOT}/{{key}}.md",
        f"{ROOT}/{{key}}.tex",
    log:
        f"{LOGS}/{{key}}.log",
    wildcard_constraints:
        key=r"\w+/(chen-)?table\d(-sigma10)?",


# Figures only draw what earlier rules computed.
use rule score as figure with:
    output:
        captioned(f"{ROOT}/{{key}}.png", "figure"),
        f"{ROOT}/{{key}}.pdf",
    log:
        f"{LOGS}/{{key}}.log",
    wildcard_constraints:
        key=r"\w+/figure\d",


# The long tables of all cells.
use rule score as collect with:
    input:
        inputs("scores"),
    output:
        f"{ROOT}/scores.csv",
        f"{ROOT}/timings.csv",
        f"{ROOT}/provenance.csv",
    log:
        f"{LOGS}/collect.log",
    resources:
        mem_mb=memory("scores"),
        runtime=minutes("scores"),
    params:
        python=python,
        spec=spec("scores"),


# Verdicts on the printed cells and claims.
use rule score as judge with:
    input:
        inputs("verdicts"),
    output:
        [f"{ROOT}/audit/{name}" for name in AUDIT_FILES],
    log:
        f"{LOGS}/judge.log",
    resources:
        mem_mb=memory("verdicts"),
        runtime=minutes("verdicts"),
    params:
        python=python,
        spec=spec("verdicts"),


# The audit as one self-contained page.
use rule score as audit_page with:
    input:
        inputs("page"),
    output:
        captioned(f"{ROOT}/audit/index.html", "audit"),
    log:
        f"{LOGS}/audit_page.log",
    resources:
        mem_mb=memory("page"),
        runtime=minutes("page"),
    params:
        python=python,
        spec=spec("page"),


# A sweep's means, paired differences, plots and page.
use rule score as summarise_sweep with:
    input:
        inputs("sweep"),
    output:
        captioned(f"{ROOT}/{SWEEP_FILES[0]}", "sweep"),
        [f"{ROOT}/{name}" for name in SWEEP_FILES[1:]],
    log:
        f"{LOGS}/summarise_sweep.log",
    resources:
        mem_mb=memory("sweep"),
        runtime=minutes("sweep"),
    params:
        python=python,
        spec=spec("sweep"),
