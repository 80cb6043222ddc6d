"""Obtaining raw images: from data/raw, else the mirror, else their pinned URLs."""

import hashlib
import os
import zipfile
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPException
from pathlib import Path
from typing import Any
from urllib.request import urlopen

from msdl.runtime.atomic import atomic
from msdl.runtime.errors import InputError
from msdl.study.catalogue import Source, sample_path

_TIMEOUT = 4  # seconds of silence, not of transfer
_LISTED = 30


def _is_intact(content: bytes, source: Source) -> bool:
    return hashlib.sha256(content).hexdigest() == source.sha256


def _places(source: Source) -> Iterator[Path]:
    if source.kind == "sample":
        yield sample_path(source.file)
    yield Path("data/raw", source.file)
    yield Path("data/raw", Path(source.file).name)
    if mirror := os.environ.get("MSDL_MIRROR"):
        yield Path(mirror, source.file).expanduser()


def _at_hand(source: Source, problems: list[str]) -> bytes | None:
    for path in filter(Path.is_file, _places(source)):
        if _is_intact(content := path.read_bytes(), source):
            return content
        problems.append(f"{path} has the wrong SHA-256")
    return None


def _download(source: Source, problems: list[str]) -> bytes | None:
    for url in source.urls:
        try:
            with urlopen(url, timeout=_TIMEOUT) as response:
                content: bytes = response.read()
        except (OSError, HTTPException) as error:
            problems.append(f"{url}: {error}")
            continue
        if _is_intact(content, source):
            return content
        problems.append(f"{url} has the wrong SHA-256")
    return None


def _missing(sources: Sequence[Source], problems: list[str]) -> InputError:
    files = sorted(source.file for source in sources)
    more = f" and {len(files) - _LISTED} more" if len(files) > _LISTED else ""
    return InputError(
        f"cannot obtain {len(files)} raw image(s): {', '.join(files[:_LISTED])}{more}.\n"
        + "".join(f"  {problem}\n" for problem in problems[:6])
        + "Put them in data/raw/, or set MSDL_MIRROR to a folder that holds them "
        f"(now {os.environ.get('MSDL_MIRROR') or 'unset'}).\nThe demo needs no download: make "
        "demo, or snakemake --cores 2 --configfile config/demo.yaml"
    )


def check_reachable(sources: Sequence[Source]) -> None:
    """Fail before any computing, and name every missing file, if a trial download fails."""
    problems: list[str] = []
    absent = [source for source in sources if _at_hand(source, problems) is None]
    if absent and _download(absent[0], problems) is None:
        raise _missing(absent, problems)


def fetch(outputs: list[str], sources: list[dict[str, Any]]) -> None:
    """Files are held in memory until all are checked, so a failure leaves nothing behind."""
    wanted, problems = [Source(**source) for source in sources], list[str]()
    with ThreadPoolExecutor(8) as pool:
        contents = list(pool.map(lambda s: _at_hand(s, problems) or _download(s, problems), wanted))
    if absent := [
        source for source, content in zip(wanted, contents, strict=True) if content is None
    ]:
        raise _missing(absent, problems)
    print(*problems, sep="\n")
    with atomic(outputs[0]) as partial, zipfile.ZipFile(partial, "w") as archive:
        for source, content in zip(wanted, contents, strict=True):
            archive.writestr(source.file, content or b"")
