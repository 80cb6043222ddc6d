AUDITED = plain(PAPERS.audited)()
SPREAD = dict.fromkeys([*COMPARED, "multiscale-ksvd", *TABULATED])
ORACLES = ("ksvd chen-oracle", "octobos chen-oracle", "remd chen-oracle")
TUNED = expand("{method} chen-{kind}-tuned", method=["ksvd", "remd"], kind=["table", "figure"])
TUNED += ["remd no-emd-tuned"]

ALL_SCORES = [*rules.hybrid_table1.input, *rules.shen_table3.input]
ALL_SCORES += scores("shen.images", SHEN["sigmas"], *EXTRA)
ALL_SCORES += scores("shen.figure_images", [SHEN["figure_sigma"]], *COMPARED)
ALL_SCORES += scores("chen.images", [*CHEN["sigmas"], 10], *TABULATED)
ALL_SCORES += scores("chen.images", CHEN["sigmas"], *EXTRA)
for key, sigma in CASES:
    ALL_SCORES += scores(key, [sigma], *PICTURED)
ALL_SCORES += scores(
    "audit.spread_images", AUDIT["spread_sigmas"], *SPREAD, seeds=AUDIT["spread_seeds"]
)
for entry in AUDITED:
    pair = (f"{entry['method']} {entry[role]}" for role in ("baseline", "variant"))
    ALL_SCORES += scores(entry["key"], [entry["sigma"]], *pair)
if PAPERS.comparable:  # for claims alone
    ALL_SCORES += scores("audit.chen_images", [*CHEN["sigmas"], 10], *TABULATED)
    ALL_SCORES += scores("audit.chen_images", CHEN["sigmas"], *PICTURED, *ORACLES, *TUNED)
ALL_SCORES = list(dict.fromkeys(map(str, ALL_SCORES)))

TRAININGS = ["chen-table", "chen-oracle", "chen-classic"] if PAPERS.comparable else ["chen-table"]
TRIED = ["bm3d", *expand("{method} {training}", method=["ksvd", "remd"], training=TRAININGS)]
PROTOCOLS = scores("audit.other_sizes", AUDIT["candidate_sigmas"], *TRIED)
PROTOCOLS += scores("audit.other_sizes", CHEN["sigmas"], *TRIED, model="clipped")


use rule chen_table1 as audit_table1 with:
    """Chen's Table 1 at sigma 10, the level that some of its rows fit."""
    input:
        scores("chen.images", [10], *TABULATED),
    output:
        table("audit/chen-table1-sigma10"),
    log:
        f"{LOGS}/audit/chen-table1-sigma10.log",


use rule chen_table2 as audit_table2 with:
    """Chen's Table 2 at sigma 10."""
    input:
        scores("chen.images", [10], *TABULATED),
    output:
        table("audit/chen-table2-sigma10"),
    log:
        f"{LOGS}/audit/chen-table2-sigma10.log",


rule judge:
    """A verdict on each printed cell and claim. No other rule reads the printed values."""
    input:
        cells=rules.collect.output,
        protocols=PROTOCOLS,
        evidence=outputs_of("evidence_"),
        printed=os.path.relpath(PROJECT / "data" / "published" / "cells.csv"),
        claims=os.path.relpath(PROJECT / "data" / "published" / "claims.yaml"),
    output:
        verdicts=[
            f"{ROOT}/audit/{name}.csv"
            for name in "cells claims readings evidence anomalies protocols variants".split()
        ],
        summary=f"{ROOT}/audit/summary.md",
    log:
        f"{LOGS}/judge.log",
    conda:
        ENVIRONMENT
    params:
        design=PAPERS.design(),
        variants=AUDITED,
        named=STUDY.variants.names(),
        comparable=PAPERS.comparable,
        note=PAPERS.note(),
    script:
        "../scripts/judge.py"


EXHIBITS = outputs_of(("shen_", "hybrid_", "chen_", "audit_"))


rule page:
    """The audit as one self-contained page."""
    input:
        verdicts=rules.judge.output.verdicts,
        exhibits=[file for file in EXHIBITS if file.endswith((".md", ".png"))],
        shen=before_and_after("shen.images", MIDDLE_SIGMA, "ksvd", "bm3d", "hierarchical", "hybrid"),
        weak=rules.chen_figure7.input,
        strong=rules.chen_figure8.input,
    output:
        captioned("audit/index", "audit", "html"),
    log:
        f"{LOGS}/page.log",
    conda:
        ENVIRONMENT
    params:
        study=config["study"],
        note=PAPERS.note(),
    script:
        "../scripts/audit_page.py"


rule audit:
    """Print against regeneration, with all that it rests on."""
    input:
        EXHIBITS,
        outputs_of(("collect", "judge", "page")),
