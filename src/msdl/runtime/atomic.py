"""Writes that leave either the whole file or nothing."""

import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path


@contextmanager
def atomic(path: str | Path) -> Iterator[Path]:
    """Yield a temporary path with the same suffix, and rename it to `path` on success.

    A file that is replaced passes on its permissions.
    """
    target = Path(path)
    target.parent.mkdir(parents=True, exist_ok=True)
    partial = target.with_name(f".{uuid.uuid4().hex[:12]}.partial{target.suffix}")
    replaced = None
    with suppress(FileNotFoundError):
        replaced = target.stat()
    try:
        if replaced:
            partial.touch(0o600)  # the old file may be private, and writing may take long
        yield partial
        if replaced:
            _inherit_permissions(partial, replaced)
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)


def _inherit_permissions(path: Path, replaced: os.stat_result) -> None:
    # We may not be in the group, and some file systems have no permissions.
    with suppress(OSError):
        if path.stat().st_gid != replaced.st_gid:
            os.chown(path, -1, replaced.st_gid)
    with suppress(OSError):
        path.chmod(replaced.st_mode & 0o777)


def write_text(path: str | Path, text: str) -> None:
    with atomic(path) as partial:
        partial.write_text(text, encoding="utf-8")
