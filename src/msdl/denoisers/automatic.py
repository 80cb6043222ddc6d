"""Settings left at `auto`, and the values that they take."""

from contextvars import ContextVar
from typing import Any

# A study sets this, to report the values.
taken: ContextVar[dict[str, Any]] = ContextVar("taken")


def auto[Value](settings: object, name: str, otherwise: Value) -> Value:
    chosen: Value | None = getattr(settings, name)
    if chosen is None:
        taken.get({})[name] = chosen = otherwise
    return chosen
