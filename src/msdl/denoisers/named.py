"""Variants that have a name: the entries of data/variants.yaml, and Chen et al.'s protocols."""

from functools import cache
from typing import Any

import yaml

from msdl.runtime.errors import unknown_name
from msdl.runtime.project import project

Named = dict[tuple[str, str], dict[str, Any]]  # settings, by method and name

# Chen et al. give the three learning methods the same 20,000 patches, and decompose whole images.
_CHEN_FIGURE: dict[str, dict[str, Any]] = {
    "ksvd": {"patches": 20_000},
    "octobos": {"patches": 20_000},
    "remd": {"masking": True, "mosaic": 1024},
}
_CHEN_TRAININGS = {"chen-table": "clean", "chen-classic": "classic", "chen-oracle": "oracle"}


def named_variants(entries: list[dict[str, Any]]) -> Named:
    named: Named = {}
    for method, settings in _CHEN_FIGURE.items():
        named[method, "chen-figure"] = settings
        for name, training in _CHEN_TRAININGS.items():
            named[method, name] = settings | {"training": training}
    for entry in entries:
        base = _CHEN_FIGURE["remd"] if entry["method"] == "remd" else {}
        for name in {entry["name"], entry.get("variant", entry["name"])} - {"default"}:
            named.setdefault((entry["method"], name), base | entry["settings"])
    return named


@cache
def shipped_variants() -> Named:
    return named_variants(yaml.safe_load((project() / "data" / "variants.yaml").read_bytes()))


def variant_settings(named: Named, method: str, name: str) -> dict[str, Any]:
    if name != "default" and (method, name) not in named:
        known = [other for owner, other in named if owner == method]
        raise unknown_name(f"variant of {method}", name, ["default", *known])
    return named.get((method, name), {})
