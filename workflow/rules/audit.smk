AUDITED = plain(PAPERS.audited)()
SPREAD = dict.fromkeys([*COMPARED, "multiscale-ksvd", *TABULATED])
WITNESSED = ["chen.images"] + ["audit.other_sizes"] * bool(AUDIT["other_sizes"])
SCHEMES = ("remd proximal-scheme", "remd printed-scheme")

ALL_SCORES = [*rules.hybrid_table1.input, *rules.shen_table3.input]
ALL_SCORES += scores("shen.images", SHEN["sigmas"], *EXTRA)
ALL_SCORES += scores("shen.figure_images", [SHEN["figure_sigma"]], *COMPARED)
ALL_SCORES += scores("chen.images", [*CHEN["sigmas"], 10], *TABULATED)
ALL_SCORES += scores("chen.images", CHEN["sigmas"], *EXTRA)
for key, sigma in CASES:
    ALL_SCORES += scores(key, [sigma], *PICTURED, *SCHEMES)
ALL_SCORES += scores(
    "audit.spread_images", AUDIT["spread_sigmas"], *SPREAD, seeds=AUDIT["spread_seeds"]
)
for key in WITNESSED:
    ALL_SCORES += scores(key, AUDIT["candidate_sigmas"], "bm3d", "ksvd")
for entry in AUDITED:
    pair = (f"{entry['method']} {entry[role]}" for role in ("baseline", "variant"))
    ALL_SCORES += scores(entry["key"], [AUDIT["sigma"]], *pair)
ALL_SCORES = list(dict.fromkeys(map(str, ALL_SCORES)))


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


use rule measure_robustness as measure_transfer with:
    """The errors of the training images' dictionaries on each test image."""
    input:
        model=shared_dictionary("remd", variant_of("remd", "chen-table"))[0],
        images=[images_at("chen.images")],
    output:
        f"{WORK}/experiment/transfer.npz",
    log:
        f"{LOGS}/experiment/transfer.log",
    params:
        function="msdl.experiments.atoms:transfer",


rule judge:
    """A verdict on each printed cell and claim. No other rule reads the printed values."""
    input:
        cells=rules.collect.output,
        experiments=outputs_of("measure_"),
        printed=os.path.relpath(PROJECT / "data" / "published" / "cells.csv"),
        claims=os.path.relpath(PROJECT / "data" / "published" / "claims.yaml"),
    output:
        verdicts=[
            f"{ROOT}/audit/{name}.csv" for name in ("cells", "claims", "anomalies", "variants")
        ],
        summary=f"{ROOT}/audit/summary.md",
    log:
        f"{LOGS}/judge.log",
    conda:
        ENVIRONMENT
    params:
        design={key: PAPERS.names(key) for key in ("shen.images", "shen.table3_images")}
        | {"seeds": config["seeds"], "audit": AUDIT},
        variants=AUDITED,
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
