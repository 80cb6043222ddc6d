"""Typed settings that refuse unknown keys, and one-line reports of what is wrong with them."""

from typing import Annotated, Any, get_args

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from msdl.runtime.errors import InputError, unknown_name


def _number(value: Any) -> Any:
    """Read `1e3`, which YAML leaves as text; refuse `yes`, which Python would count as 1."""
    if isinstance(value, bool):
        raise ValueError("expected a number")  # pydantic reports only ValueError
    if isinstance(value, str) and not value.strip().isdigit():
        try:
            return float(value)
        except ValueError:
            return value
    return value


Natural = Annotated[int, Field(ge=0), BeforeValidator(_number)]
Count = Annotated[int, Field(ge=1), BeforeValidator(_number)]
NonNegative = Annotated[float, Field(ge=0, allow_inf_nan=False), BeforeValidator(_number)]
Positive = Annotated[float, Field(gt=0, allow_inf_nan=False), BeforeValidator(_number)]


class Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, validate_default=True, defer_build=True)


def _keys_at(model: Any, path: list[str]) -> list[str]:
    for key in path:
        kind = model.model_fields[key].annotation
        model = next(
            option for option in (kind, *get_args(kind)) if hasattr(option, "model_fields")
        )
    return list(model.model_fields)


def validate[Model: Strict](model: type[Model], values: Any, prefix: str = "") -> Model:
    """Build `model`, or raise an InputError that gives the first bad key's full name."""
    try:
        return model.model_validate(values)
    except ValidationError as error:
        # A misspelt key also shows as a missing one; the misspelling is the cause.
        problem = min(error.errors(), key=lambda found: found["type"] != "extra_forbidden")
        path = [str(key) for key in problem["loc"]]
        if problem["type"] == "extra_forbidden":
            parents = prefix + "".join(f"{key}." for key in path[:-1])
            raise unknown_name("key", path[-1], _keys_at(model, path[:-1]), parents) from None
        message = problem["msg"].removeprefix("Value error, ")
        if not path:  # about several keys together
            raise InputError(f"{prefix[:-1]}: {message}" if prefix else message) from None
        given = "" if problem["type"] == "missing" else f" (got {problem['input']!r})"
        raise InputError(f"{prefix}{'.'.join(path)}: {message}{given}") from None
