# Neither rule declares results/reference: they always run, and no other rule depends on it.

TABLES = [str(file) for file in rules.audit.input if file.endswith((".csv", ".md", ".tex"))]
CHECKED = {file[len(ROOT) + 1 : -4]: file for file in TABLES if file.endswith(".csv")}
for unchecked in ("timings", "provenance", "audit/readings", "audit/evidence"):
    del CHECKED[unchecked]
# The figures that show no benchmark photograph, and so may be committed.
PLOTS = ["shen/figure2", *expand("chen/figure{n}", n=[3, 4, 5, 9]), "hybrid/figure1"]
IS_PAPER = config["study"] == "paper" and PAPERS.comparable

VERIFIED = CHECKED.get(config["only"]) or list(CHECKED.values())
if config["only"] not in (None, *CHECKED):
    VERIFIED = refuse(unknown_name("table", config["only"], CHECKED))
FROZEN = TABLES + [f"{ROOT}/{plot}.png" for plot in PLOTS]
if PAPERS.note() or not IS_PAPER:
    FROZEN = refuse(f"'freeze' applies to the unchanged paper study alone. {PAPERS.note()}")


rule verify:
    """Compare this run with results/reference, and fail if anything moved."""
    input:
        VERIFIED if IS_PAPER else refuse("'verify' applies to the paper study alone"),
    log:
        f"{LOGS}/verify.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        function="msdl.report.snapshot:verify",
    script:
        "../scripts/snapshot.py"


use rule verify as freeze with:
    """Replace results/reference by this run's tables and plots."""
    input:
        FROZEN,
    log:
        f"{LOGS}/freeze.log",
    params:
        function="msdl.report.snapshot:freeze",
