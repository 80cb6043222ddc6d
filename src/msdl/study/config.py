"""The two kinds of config: a replication of the papers, and a sweep."""

from collections.abc import Iterable, Mapping
from functools import reduce
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from msdl.denoisers.registry import find_method
from msdl.noise.models import MODELS
from msdl.runtime.errors import InputError
from msdl.runtime.validation import Count, Natural, Positive, Strict, validate
from msdl.study.as_typed import parse_yaml, read_yaml, typed
from msdl.study.columns import OWN_COLUMNS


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


def _typed_settings(given: dict[str, Any]) -> dict[str, Any]:
    return {key: value if key == "inputs" else typed(value) for key, value in given.items()}


def _noise_model(name: str) -> str:
    if name.lower() not in MODELS:
        raise ValueError(f"expected one of {', '.join(MODELS)}")
    return name.lower()


def _pair(entry: Any) -> Any:
    if isinstance(entry, str) and entry.lower() == "polyu":
        return "polyu"
    if not (isinstance(entry, dict) and entry.keys() == {"noisy", "clean"} and all(entry.values())):
        raise ValueError("expected polyu, or {noisy: PATH, clean: PATH}")
    return {key: str(path) for key, path in entry.items()}


def metric_name(function: str) -> str:
    return function.rpartition(":")[2]


def _distinct_metrics(functions: list[str]) -> list[str]:
    """PSNR and SSIM are always there."""
    functions = [function for function in functions if function.lower() not in ("psnr", "ssim")]
    names = [metric_name(function).lower() for function in functions]
    if taken := [name for name in names if name in OWN_COLUMNS or names.count(name) > 1]:
        raise ValueError(f"the tables have a column '{taken[0]}' already; rename that function")
    return functions


def _all_own(methods: dict[str, Any]) -> dict[str, Any]:
    if not all("function" in given for given in methods.values()):
        raise ValueError("each needs a `function: FILE.py:NAME`")
    return methods


def _not_reserved(study: str) -> str:
    if study.lower() == "reference":
        raise ValueError("results/reference is the committed snapshot; choose another name")
    return study


type Several[Item] = Annotated[
    list[Item], BeforeValidator(as_list), AfterValidator(lambda items: list(dict.fromkeys(items)))
]
type Some[Item] = Annotated[Several[Item], Field(min_length=1)]
Name = Annotated[str, Field(coerce_numbers_to_str=True, min_length=1)]
MethodName = Annotated[str, AfterValidator(lambda name: find_method(name).name)]
Settings = Annotated[dict[str, Any], AfterValidator(_typed_settings)]
Methods = Annotated[dict[str, Settings], BeforeValidator(_by_name)]
Sigma = Annotated[Positive, Field(ge=0.01, le=1000)]
StudyName = Annotated[Name, Field(pattern=r"^\w[\w.-]*$"), AfterValidator(_not_reserved)]
_EIGHT = ["barbara", "boat", "cameraman", "couple", "hill", "house", "lena", "peppers"]


class Shared(Strict):
    study: StudyName = "paper"
    seeds: Some[Natural] = [0]
    shrink_to: Annotated[Count, Field(ge=32)] | None = None
    data_range: Positive | None = None
    sources: str | None = None
    corpus: Some[Name] = ["training"]
    training_images: Some[Name] = ["boat", "couple", "hill", "man", "peppers"]
    classic_images: Some[Name] = ["barbara", "boat", "house", "lena", "peppers"]
    relearn: Several[MethodName] = []
    keep_images: bool = False


class Sweep(Shared):
    images: Several[Name] = []
    sigmas: Several[Sigma] = []
    methods: Annotated[Methods, Field(min_length=1)]
    noise: Some[Annotated[str, AfterValidator(_noise_model)]] = ["gaussian"]
    colour: bool = False
    blind: bool = False
    pairs: Annotated[list[Annotated[Any, AfterValidator(_pair)]], BeforeValidator(as_list)] = []
    metrics: Annotated[Several[Name], AfterValidator(_distinct_metrics)] = []
    published: Name | None = None

    @model_validator(mode="after")
    def _has_noisy_images(self) -> Self:
        if not (self.images or self.pairs):
            raise ValueError("images: list the clean images to add noise to, or give `pairs`")
        if self.images and not self.sigmas:
            raise ValueError("sigmas: list the noise levels for `images`")
        return self


class Shen(Strict):
    images: Some[Name] = sorted([*_EIGHT, "bridge", "fingerprint", "flinstones", "man"])
    sigmas: Some[Sigma] = [5, 10, 15, 20, 25, 50, 100]
    table3_images: Some[Name] = _EIGHT
    figure_images: Some[Name] = ["barbara", "hill"]
    figure_sigma: Sigma = 10


class Chen(Strict):
    images: Some[Name] = ["barbara", "lena", "cameraman", "airplane"]
    sigmas: Some[Sigma] = [20, 60]
    clean_image: Name = "barbara"
    noisy_image: Name = "lena"
    noisy_sigma: Sigma = 20
    noise_levels: Some[Sigma] = [10, 20, 40, 60]
    figure7: tuple[Name, Sigma] = ("cameraman", 20)
    figure8: tuple[Name, Sigma] = ("airplane", 60)
    atom_size: Annotated[Count, Field(ge=8, le=32)] = 32
    patches: Annotated[Count, Field(ge=100)] = 4000


class Audit(Strict):
    spread_images: Some[Name] = ["cameraman", "house"]
    spread_sigmas: Some[Sigma] = [5, 20, 100]
    spread_seeds: Annotated[Several[Natural], Field(min_length=2)] = [1, 2, 3, 4, 5]
    shen_images: Some[Name] = _EIGHT
    chen_images: Some[Name] = [  # none is among the training images
        *("barbara", "lena@256", "cameraman", "airplane256"),
        *("house", "bridge@256", "fingerprint@256", "flinstones@256"),
    ]
    sigma: Sigma = 20
    variants: Several[Name] | None = None
    candidate_sigmas: Some[Sigma] = [5, 10, 15, 20, 25, 30, 40, 50, 60, 70, 80, 90]
    other_sizes: Several[tuple[Name, Name]] = [
        ("barbara", "barbara@256"),
        ("lena", "lena@256"),
        ("cameraman", "cameraman512"),
        ("airplane", "airplane256"),
    ]


class Replication(Shared):
    """Its defaults are the paper study, so that an edit of config/config.yaml shows as a change."""

    shen: Shen = Shen()
    chen: Chen = Chen()
    audit: Audit = Audit()
    settings: dict[MethodName, Settings] = {}
    extra_methods: Annotated[Methods, AfterValidator(_all_own)] = {}
    only: str | None = None
    relearn: Several[MethodName] = ["hierarchical", "multiscale-ksvd"]
    keep_images: bool = True

    def changed_keys(self) -> list[str]:
        """Those, beside `settings`, that can move a result away from the paper study's."""
        paper, keys = Replication().model_dump(), []
        for key, value in self.model_dump(
            exclude={"study", "settings", "only", "keep_images"}
        ).items():
            if isinstance(value, dict):
                keys += [f"{key}.{field}" for field in value if value[field] != paper[key][field]]
            elif value != paper[key]:
                keys.append(key)
        return keys


def _merged(base: Any, changes: Any) -> Any:
    if not (isinstance(base, dict) and isinstance(changes, dict)):
        return changes
    return base | {key: _merged(base.get(key), value) for key, value in changes.items()}


def _is_sweep(given: dict[str, Any]) -> bool:
    return bool(given.keys() & {"images", "pairs", "sigmas", "methods"}) and not given.keys() & {
        "shen",
        "chen",
    }


def read_config(defaults: Path, files: list[Path], assignments: Iterable[str] = ()) -> Any:
    """Merge `--configfile` and `--config`. A sweep inherits nothing from the `defaults`."""
    pairs = (assignment.partition("=") for assignment in assignments)
    layers = [*map(read_yaml, files), *({k: parse_yaml(v, f"--config {k}")} for k, _, v in pairs)]
    if not all(isinstance(layer, dict) for layer in layers):
        raise InputError("a config is a mapping of keys to values")
    given: dict[str, Any] = reduce(_merged, layers, {})
    name = files[-1].stem if files else "sweep"
    return _merged({"study": name} if _is_sweep(given) else read_yaml(defaults), given)


def parse_config(given: dict[str, Any]) -> Replication | Sweep:
    if not _is_sweep(given):
        return validate(Replication, given)
    if given["study"] in ("paper", "demo"):
        raise InputError(
            f"study: '{given['study']}' is the replication's folder; name the sweep otherwise"
        )
    return validate(Sweep, given)
