"""The error that users see as one line, and help with misspelt names."""

import difflib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager


class InputError(ValueError):
    """An image, file or setting cannot be used; the message says why."""


@contextmanager
def about(subject: object) -> Iterator[None]:
    """Name the file or key in any error about it."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{subject}: {error}") from error


def unknown_name(kind: str, name: str, known: Iterable[str], prefix: str = "") -> InputError:
    """Build the error for a name that does not exist, offering the nearest that does."""
    nearest = difflib.get_close_matches(name.lower(), sorted(known), n=1, cutoff=0)
    hint = f"; did you mean '{prefix}{nearest[0]}'?" if nearest else ""
    return InputError(f"unknown {kind} '{prefix}{name}'{hint}")
