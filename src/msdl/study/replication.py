"""A replication's sets and variants by their keys in the config, and how it leaves the papers."""

from typing import Any

from msdl.denoisers.registry import METHODS
from msdl.runtime.errors import InputError, unknown_name
from msdl.study.config import Replication
from msdl.study.study import Study

_NOT_THE_PAPERS = "Not the papers' data: these results come from other or smaller images."
_METHODS = {
    "shen": METHODS.keys() - {"octobos", "remd"},
    "chen": {"bm3d", "ksvd", "octobos", "remd"},
}


class Papers:
    def __init__(self, study: Study, config: Replication) -> None:
        self.study, self.config = study, config
        tested = (study.sets[self.set(key)] for key in ("shen.images", "chen.images"))
        kinds = {image.kind for images in tested for image in images}
        if len(study.points) > len(study.own):
            raise InputError(
                "extra_methods: a table takes one value of each setting; lists are swept"
            )
        self.comparable = kinds == {"benchmark"} and not config.shrink_to

    def set(self, key: str) -> str:
        """The set of the images at a key such as "shen.images"."""
        section, field = key.split(".")
        value = getattr(getattr(self.config, section), field)
        if field == "other_sizes":
            value = [*self.config.chen.images, *(other for _, other in value)]
        entries = value if isinstance(value, list) else [value[0] if "figure" in field else value]
        images = self.study.sets.find(entries, key)
        if len(images) > 1 and not isinstance(value, list):
            raise InputError(f"{key}: expected one image")
        return self.study.sets.named(key.removesuffix(".images"), images)

    def names(self, key: str) -> tuple[str, ...]:
        return tuple(image.name for image in self.study.sets[self.set(key)])

    def variant(self, method: str, name: str = "default") -> str:
        """A named variant, with whatever else the config's `settings` change."""
        if method in self.study.own:
            return next(variant for own, variant in self.study.points if own == method)
        fixed = self.study.variants.settings(method, name)
        given = {k: v for k, v in self.config.settings.get(method, {}).items() if k not in fixed}
        return self.study.variants.name(method, given, f"settings.{method}.", name)

    def design(self) -> dict[str, Any]:
        """What the audit must know of the study."""
        sets = ("shen.images", "shen.table3_images", "audit.shen_images", "audit.chen_images")
        config = self.config.model_dump()
        return (
            {key: self.names(key) for key in sets}
            | {f"{paper}.sigmas": config[paper]["sigmas"] for paper in ("shen", "chen")}
            | {key: config[key] for key in ("seeds", "audit")}
        )

    def audited(self) -> list[dict[str, Any]]:
        """The chosen entries of data/variants.yaml, each with its images and its baseline."""
        chosen, known = self.config.audit.variants, [entry["name"] for entry in self.study.audited]
        for name in sorted({*(chosen or ())} - {*known}):
            raise unknown_name("entry", name, known, "audit.variants.")
        entries = []
        for entry in self.study.audited:
            if chosen is None or entry["name"] in chosen:
                chen = entry["method"] == "remd"
                key = entry.get("key", "audit.chen_images" if chen else "audit.shen_images")
                entries.append(
                    {"variant": entry["name"], "baseline": "chen-figure" if chen else "default"}
                    | {"key": key, "images": self.names(key), "sigma": self.config.audit.sigma}
                    | entry
                )
        return entries

    def note(self, paper: str = "") -> str:
        """What the outputs of one paper, or of both, must say of themselves."""
        changes = [
            f"{method} with {self.study.variants.label(method, variant).replace(',', ', ')}"
            for method in self.config.settings
            if (variant := self.variant(method)) != "default"
            and method in _METHODS.get(paper, METHODS)
        ]
        if self.comparable:
            changes += [
                k for k in self.config.changed_keys() if k.startswith(paper) or "." not in k
            ]
        changed = f"Changed from the paper study: {'; '.join(changes)}." * bool(changes)
        return changed if self.comparable else f"{_NOT_THE_PAPERS} {changed}".strip()
