"""`msdl methods`."""

from typing import Any, Literal, get_args, get_origin

from msdl.denoisers.recipe import setting_classes
from msdl.denoisers.registry import DEFAULT_METHOD, METHODS, find_method


def methods(names: list[str]) -> None:
    for method in map(find_method, names or METHODS):
        default = " [default]" * (method.name == DEFAULT_METHOD)
        print(
            f"{method.name}{default}: {method.summary}; up to {method.max_megapixels:g} megapixels"
        )
        fields: dict[str, Any] = {}
        for kind in setting_classes(method).values():
            fields |= kind.model_fields
        for name, field in fields.items():
            choices = get_args(field.annotation) if get_origin(field.annotation) is Literal else ()
            options = f" ({' | '.join(choices)})" if choices else ""
            value = "auto" if field.default is None else field.default
            print(f"  {f'{name}={value}':26} {field.description}{options}")
        print()
