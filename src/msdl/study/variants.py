"""The `<variant>` and `<settings>` of a path: an optional name, then the settings that differ."""

from collections.abc import Iterable
from functools import cache
from typing import Any

from msdl.denoisers.named import named_variants, variant_settings
from msdl.denoisers.recipe import Recipe, stages_for, takes_list
from msdl.denoisers.registry import find_method
from msdl.study.config import as_list
from msdl.study.names import read_value, shortened


def spell_setting(value: Any) -> str:
    if isinstance(value, tuple):
        return "x".join(map(str, value))
    return "auto" if value is None else str(value).removesuffix(".0")


def differences(recipe: Recipe, base: Recipe, stages: Iterable[str] = ()) -> list[str]:
    """The NAME=VALUE terms that turn `base` into `recipe`, in these stages or in all."""
    ours = {stage: dict(recipe.settings[stage]) for stage in stages or recipe.settings}
    terms = set()
    for stage, values in ours.items():
        for field, value in values.items():
            if value != getattr(base.settings[stage], field):
                owners = [owner for owner in stages_for(recipe.method, field)[1] if owner in ours]
                bare = stage in owners and all(ours[owner][field] == value for owner in owners)
                terms.add(f"{field if bare else f'{stage}.{field}'}={spell_setting(value)}")
    return sorted(terms)


class Variants:
    """Of the built-in methods. `entries` are those of data/variants.yaml."""

    def __init__(self, entries: list[dict[str, Any]]) -> None:
        self._named = named_variants(entries)
        self._owners = {entry["name"]: entry["method"] for entry in entries}
        self._in_full: dict[str, str] = {}
        self.recipe, self.settings_up_to = cache(self._recipe), cache(self._settings_up_to)

    def owner(self, name: str) -> str | None:
        """The method of an entry of data/variants.yaml."""
        return self._owners.get(name)

    def names(self) -> list[str]:
        return sorted({"default", *(name for _, name in self._named)})

    def define(self, method: str, name: str, settings: dict[str, Any]) -> None:
        self._named[method, name] = settings

    def settings(self, method: str, variant: str) -> dict[str, Any]:
        settings: dict[str, Any] = {}
        for term in self._in_full.get(variant, variant).split(","):
            name, equals, text = term.partition("=")
            if equals:
                listed = takes_list(find_method(method), name)
                settings[name] = as_list(read_value(text)) if listed else read_value(text)
            elif name != method:
                settings |= variant_settings(self._named, method, name)
        return settings

    def _recipe(self, method: str, variant: str) -> Recipe:
        return Recipe.of(method, self.settings(find_method(method).name, variant))

    def _joined(self, terms: list[str]) -> str:
        text = ",".join(terms) or "default"
        short = shortened(text)
        self._in_full[short] = text
        return short

    def name(self, method: str, given: dict[str, Any], prefix: str, base: str = "default") -> str:
        """Of the variant `base` with the `given` settings."""
        recipe = Recipe.of(method, self.settings(method, base) | given, prefix)
        terms = differences(recipe, self.recipe(method, base))
        variant = self._joined(terms if base == "default" else [base, *terms])
        for stage in recipe.method.stages:  # a job on a cluster must know the shortened names
            self.settings_up_to(stage, method, variant)
        return variant

    def _settings_up_to(self, last: str, method: str, variant: str) -> str:
        """Only what the stage's result depends on, so that variants share it."""
        recipe = self.recipe(method, variant)
        stages = list(recipe.method.stages)
        stages = stages[: stages.index(last) + 1]
        if last == "adapt" and recipe.method.chooses_training:
            stages.remove("pretrain")
        # The path of a decomposition has no place for a second method.
        owner = [method] if last == "decompose" and method != "remd" else []
        terms = differences(recipe, self.recipe(method, "default"), stages)
        classic = last == "pretrain" and recipe.training == "classic"
        return self._joined([*owner, *terms, *["training=classic"] * classic])

    def label(self, method: str, variant: str) -> str:
        """What scores.csv calls it."""
        return "oracle" if variant == "training=oracle" else self._in_full.get(variant, variant)
