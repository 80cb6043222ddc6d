"""YAML as people mean it. An unquoted value stays text until its use says what it is.

YAML 1.1 would read the sigma `025` as 21, and the folder `2024_01` as a number.
"""

import json
import re
from pathlib import Path
from typing import Any

import yaml

from msdl.runtime.errors import InputError

_DIGITS = r"(\d{1,3}(_\d{3})+|\d+)"


class Unquoted(str):
    """A scalar whose type is still open."""


class _Loader(yaml.SafeLoader):
    def resolve(self, kind: Any, value: Any, implicit: Any) -> Any:
        tag = super().resolve(kind, value, implicit)
        is_open = kind is yaml.ScalarNode and implicit[0] and not tag.endswith(("null", "merge"))
        return "unquoted" if is_open else tag

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> Any:
        """Refuses a repeated key, of which YAML would silently keep the last."""
        seen = set()
        for key, _ in node.value:
            if str(key.value) in seen:
                raise yaml.YAMLError(f"line {key.start_mark.line + 1} repeats '{key.value}'")
            seen.add(str(key.value))
        return super().construct_mapping(node, deep)


_Loader.add_constructor("unquoted", lambda _, node: Unquoted(node.value))


def parse_yaml(text: str | bytes, origin: object) -> Any:
    try:
        return yaml.load(text, _Loader)
    except yaml.YAMLError as error:
        raise InputError(f"{origin}: {' '.join(str(error).split())}") from error


def read_yaml(path: Path) -> Any:
    text = path.read_bytes()
    return json.loads(text) if path.suffix == ".json" else parse_yaml(text, path)


def typed(value: Any) -> Any:
    """Give each unquoted value the type that it looks like: `1` is an int, and `1.0` a float."""
    match value:
        case dict():
            return {typed(key): typed(item) for key, item in value.items()}
        case list():
            return [typed(item) for item in value]
        case Unquoted() if re.fullmatch(rf"[-+]?{_DIGITS}", value):
            return int(value)
        case Unquoted() if re.fullmatch(rf"[-+]?({_DIGITS}\.?\d*|\.\d+)([eE][-+]?\d+)?", value):
            return float(value)
        case Unquoted() if re.fullmatch(r"(?i)true|false|yes|no|on|off", value):
            return value.lower() in ("true", "yes", "on")
        case Unquoted() if re.fullmatch(r"[-+]?(0x[\da-fA-F]+|0b[01]+|\.inf|\.nan)", value):
            return yaml.safe_load(str(value))
    return str(value) if isinstance(value, Unquoted) else value


def read_typed(path: Path) -> Any:
    return typed(read_yaml(path))
