"""How values are spelt in labels, and labels in paths."""

import json
import re
from typing import Any

from msdl.runtime.fingerprint import digest
from msdl.study.as_typed import Unquoted, typed


def path_name(text: str, longest: int = 40) -> str:
    """Safe as a folder's name and as a wildcard; a digest stands for whatever had to go."""
    safe = re.sub(r"[^\w.+=-]|^\.", "_", text)[:longest]
    return text if safe == text else f"{safe}-{digest(text)[:8]}"


def shortened(variant: str) -> str:
    """A variant of very many settings would be too long for a folder's name."""
    return variant if len(variant) < 150 else path_name(variant, 100)


def read_value(text: str) -> Any:
    """The inverse of `spell_value` for a number, a truth value, a word or a list of numbers."""
    parts = [typed(Unquoted(part)) for part in text.split("x")]
    listed = len(parts) > 1 and all(type(part) in (int, float) for part in parts)
    return parts if listed else None if text == "null" else typed(Unquoted(text))


def spell_value(value: Any) -> str:
    """Plainly where that reads back as the same value, else as JSON: no two values look alike."""
    text = "x".join(map(str, value)) if isinstance(value, list) else str(value)
    plain = repr(read_value(text)) == repr(value) and not re.search(r'[,=]|^["\[{]', text)
    return text if plain else json.dumps(value, ensure_ascii=False, separators=(",", ":"))
