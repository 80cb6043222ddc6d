"""A method with all its settings chosen."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, get_origin

from msdl.denoisers.registry import Method, find_method
from msdl.denoisers.settings import Training
from msdl.runtime.errors import unknown_name
from msdl.runtime.validation import Strict, validate


def setting_classes(method: Method) -> dict[str, type[Strict]]:
    classes = {name: stage.settings for name, stage in method.stages.items()}
    return classes | {"training": Training} if method.chooses_training else classes


def stages_for(method: Method, name: str, prefix: str = "") -> tuple[str, list[str]]:
    """Resolve a setting to its field and the stages that it sets.

    `stage.field` sets one stage. A bare name sets every stage that has it, but spares a generic
    model if a later stage has it too, so that it relearns nothing.
    """
    classes = setting_classes(method)
    stage, _, field = name.rpartition(".")
    owners = [
        key for key, kind in classes.items() if field in kind.model_fields and stage in ("", key)
    ]
    if not owners:
        known = {field for kind in classes.values() for field in kind.model_fields}
        raise unknown_name("setting", name, known, prefix)
    if method.generic and len(owners) > 1 and "pretrain" in owners:
        owners.remove("pretrain")
    return field, owners


def takes_list(method: Method, name: str, prefix: str = "") -> bool:
    field, owners = stages_for(method, name, prefix)
    return get_origin(setting_classes(method)[owners[0]].model_fields[field].annotation) is tuple


@dataclass(frozen=True)
class Recipe:
    method: Method
    settings: dict[str, Strict]  # by stage

    @classmethod
    def of(cls, name: str, chosen: Mapping[str, Any] | None = None, prefix: str = "") -> Recipe:
        method = find_method(name)
        classes = setting_classes(method)
        values: dict[str, dict[str, Any]] = {stage: {} for stage in classes}
        for key, value in sorted((chosen or {}).items(), key=lambda item: "." in str(item[0])):
            field, owners = stages_for(method, str(key), prefix)
            for stage in owners:
                automatic = value == "auto" and classes[stage].model_fields[field].default is None
                values[stage][field] = None if automatic else value
        return cls(
            method, {stage: validate(classes[stage], values[stage], prefix) for stage in classes}
        )

    def value(self, name: str) -> Any:
        field, owners = stages_for(self.method, name)
        return getattr(self.settings[owners[-1]], field)

    @property
    def training(self) -> str:
        return str(self.value("training")) if self.method.chooses_training else "noisy"

    @property
    def training_set(self) -> str | None:
        """The config's key for the other, clean images that it learns from instead."""
        return {"clean": "training_images", "classic": "classic_images"}.get(self.training)

    @property
    def needs_corpus(self) -> bool:
        """Whether its `pretrain` stage reads natural images."""
        return self.method.generic and getattr(self.settings["pretrain"], "start", None) != "dct"

    @property
    def matches_shipped_model(self) -> bool:
        return (
            self.method.generic
            and self.settings["pretrain"] == self.method.stages["pretrain"].settings()
        )

    @property
    def min_side(self) -> int:
        sizes = (getattr(settings, "patch_size", 0) for settings in self.settings.values())
        return max(self.method.min_side, *sizes)
