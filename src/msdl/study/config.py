"""The two kinds of config: a replication of the papers, and a sweep."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, TypeVar

import yaml
from pydantic import AfterValidator, BeforeValidator, Field

from msdl.denoisers.registry import find_method
from msdl.runtime.errors import InputError
from msdl.runtime.validation import Count, Natural, Positive, Strict, validate

Item = TypeVar("Item")


def as_list(value: Any) -> list[Any]:
    return list(value) if isinstance(value, list | tuple) else [value]


def _by_name(methods: Any) -> Any:
    """Accept a name or a list for methods without settings, and nothing for no settings."""
    entries = [entry if isinstance(entry, Mapping) else {entry: {}} for entry in as_list(methods)]
    pairs = [
        (str(name), {} if given is None else given) for e in entries for name, given in e.items()
    ]
    if len(dict(pairs)) < len(pairs):
        raise ValueError("a method is listed twice")
    return dict(pairs)


def _not_reserved(study: str) -> str:
    if study.lower() == "reference":
        raise ValueError("results/reference is the committed snapshot; choose another name")
    return study


Several = Annotated[
    list[Item], BeforeValidator(as_list), AfterValidator(lambda items: list(dict.fromkeys(items)))
]
Some = Annotated[Several[Item], Field(min_length=1)]
Name = Annotated[str, Field(coerce_numbers_to_str=True, min_length=1)]
MethodName = Annotated[str, AfterValidator(lambda name: find_method(name).name)]
Sigma = Annotated[Positive, Field(ge=0.01, le=1000)]
StudyName = Annotated[Name, Field(pattern=r"^\w[\w.-]*$"), AfterValidator(_not_reserved)]


class Study(Strict):
    study: StudyName
    seeds: Some[Natural] = [0]
    shrink_to: Annotated[Count, Field(ge=32)] | None = None
    data_range: Positive | None = None
    sources: str | None = None
    corpus: Some[Name] = ["training"]
    training_images: Some[Name] = ["boat", "couple", "hill", "man", "peppers"]
    relearn: Several[MethodName] = []


class Sweep(Study):
    images: Some[Name]
    sigmas: Some[Sigma]
    methods: Annotated[dict[str, dict[str, Any]], BeforeValidator(_by_name), Field(min_length=1)]
    keep_images: bool = False


class Shen(Strict):
    images: Some[Name]
    sigmas: Some[Sigma]
    table3_images: Some[Name]
    figure_images: Some[Name]
    figure_sigma: Sigma


class Chen(Strict):
    images: Some[Name]
    sigmas: Some[Sigma]
    clean_image: Name
    noisy_image: Name
    noisy_sigma: Sigma
    noise_levels: Some[Sigma]
    figure7: tuple[Name, Sigma]
    figure8: tuple[Name, Sigma]
    atom_size: Annotated[Count, Field(ge=8, le=32)]
    patches: Annotated[Count, Field(ge=100)]


class Audit(Strict):
    spread_images: Some[Name]
    spread_sigmas: Some[Sigma]
    spread_seeds: Annotated[Several[Natural], Field(min_length=2)]
    shen_images: Some[Name]
    chen_images: Some[Name]
    sigma: Sigma
    variants: Several[Name] | None
    candidate_sigmas: Some[Sigma]
    other_sizes: Several[tuple[Name, Name]]


class Replication(Study):
    shen: Shen
    chen: Chen
    audit: Audit
    settings: dict[MethodName, dict[str, Any]] = {}
    only: str | None = None
    keep_images: bool = True


class _Loader(yaml.SafeLoader):
    """Refuses a repeated key, of which YAML would silently keep the last."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> Any:
        seen = set()
        for key, _ in node.value:
            if str(key.value) in seen:
                raise yaml.YAMLError(f"line {key.start_mark.line + 1} repeats '{key.value}'")
            seen.add(str(key.value))
        return super().construct_mapping(node, deep)


def read_yaml(path: Path) -> Any:
    try:
        return yaml.load(path.read_bytes(), _Loader)
    except yaml.YAMLError as error:
        raise InputError(f"{path}: {' '.join(str(error).split())}") from error


def _merged(base: Any, changes: Any) -> Any:
    if not (isinstance(base, dict) and isinstance(changes, dict)):
        return changes
    return base | {key: _merged(base.get(key), value) for key, value in changes.items()}


def parse_config(given: Any, defaults: Path, name: str = "sweep") -> Replication | Sweep:
    """A config with a grid is a sweep, and inherits nothing; any other changes the `defaults`."""
    if not isinstance(given, dict):
        raise InputError("a config is a mapping of keys to values")
    if given.keys() & {"images", "sigmas", "methods"} and not given.keys() & {"shen", "chen"}:
        sweep = validate(Sweep, {"study": name} | given)
        if sweep.study in ("paper", "demo"):
            raise InputError(
                f"study: '{sweep.study}' is the replication's folder; name the sweep otherwise"
            )
        return sweep
    return validate(Replication, _merged(read_yaml(defaults), given))
