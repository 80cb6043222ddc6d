"""The audit's jobs: extra seeds, other noise levels, literal readings and ablations."""

from typing import Any

from msdl.runtime.errors import unknown_name
from msdl.study.chen import MASKED, TABLE_SETTINGS, plan_tables
from msdl.study.config import read_yaml
from msdl.study.fingerprint import templates_digest
from msdl.study.graph import Ref
from msdl.study.planner import Batch
from msdl.study.replication import Outputs
from msdl.study.shen import COMPARED

AUDIT_FILES = ("cells.csv", "claims.csv", "anomalies.csv", "variants.csv", "summary.md")


def _plan_spread(outputs: Outputs) -> None:
    config, images = outputs.config.audit, outputs.images("audit.spread_images")
    seeds = tuple(config.spread_seeds)
    for sigma in config.spread_sigmas:
        for method in (*COMPARED, "multiscale-ksvd"):
            outputs.planner.run(outputs.recipe(method), Batch(images, sigma, seeds))
        for method, changes in TABLE_SETTINGS.items():
            outputs.planner.run(
                outputs.recipe(method, changes), Batch(images, sigma, seeds), "chen-table"
            )


def _plan_variants(outputs: Outputs) -> list[dict[str, Any]]:
    """Run each reading and ablation, and the baseline that it is measured against."""
    config = outputs.config.audit
    variants = read_yaml(outputs.planner.project / "data" / "variants.yaml")
    known = {variant["name"] for variant in variants}
    for name in set(config.variants or ()) - known:
        raise unknown_name("entry", name, known, "audit.variants.")
    chosen = [v for v in variants if config.variants is None or v["name"] in config.variants]
    for variant in chosen:
        method = variant["method"]
        images = outputs.images("audit.chen_images" if method == "remd" else "audit.shen_images")
        baseline, changes = ("chen-figure", MASKED) if method == "remd" else ("default", {})
        outputs.run(method, images, config.sigma, baseline, changes)
        label = variant.pop("variant", variant["name"])
        outputs.run(method, images, config.sigma, label, changes | variant["settings"])
        names = [image.name for image in images]
        variant |= {"variant": label, "baseline": baseline, "images": names, "sigma": config.sigma}
    return chosen


def plan_audit(outputs: Outputs) -> None:
    config, planner = outputs.config, outputs.planner
    data = planner.project / "data" / "published"
    _plan_spread(outputs)
    plan_tables(outputs, "audit/chen-table{}-sigma10", [10.0])
    others = planner.catalogue.find(
        [other for _, other in config.audit.other_sizes], "audit.other_sizes"
    )
    for sigma in config.audit.candidate_sigmas:
        for images in filter(None, (outputs.images("chen.images"), others)):
            for witness in ("bm3d", "ksvd"):
                outputs.run(witness, images, sigma)
    variants = _plan_variants(outputs)
    scores, timings, provenance = files = planner.collect(outputs.note)
    groups = {
        key: [image.name for image in outputs.images(key)]
        for key in ("shen.images", "shen.table3_images")
    }
    verdicts = planner.graph.named(
        "verdicts",
        [f"audit/{name}" for name in AUDIT_FILES],
        "auditing:judge",
        scores=Ref(scores),
        timings=Ref(timings),
        provenance=Ref(provenance),
        printed=(data / "cells.csv").read_text(encoding="utf-8"),
        claims=read_yaml(data / "claims.yaml"),
        experiments=outputs.experiments,
        variants=variants,
        design=groups | {"seeds": config.seeds, "audit": config.audit.model_dump(mode="json")},
        note=outputs.note,
    )
    shown = [
        file
        for paths in outputs.targets.values()
        for file in paths
        if file.endswith((".md", ".png"))
    ]
    page = planner.graph.named(
        "page",
        ["audit/index.html"],
        "auditing:publish",
        study=config.study,
        verdicts=[Ref(file) for file in verdicts],
        exhibits=[Ref(file) for file in shown],
        viewer=outputs.viewer,
        note=outputs.note,
        templates=templates_digest(),
    )
    outputs.targets["audit"] += files + verdicts + page
