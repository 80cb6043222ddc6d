"""Obtaining raw images: from data/raw, the mirror or the shared cache, else from their hosts."""

import os
import re
import tempfile
import zipfile
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import IO, Any
from urllib.parse import unquote, urlsplit

import requests
from platformdirs import user_cache_path
from requests.adapters import HTTPAdapter
from urllib3 import Retry

from msdl.runtime.atomic import atomic
from msdl.runtime.errors import InputError
from msdl.runtime.fingerprint import digest, file_digest
from msdl.study.catalogue import Source, sample_path

_TIMEOUT = 10  # seconds of silence, not of transfer
_LONGEST_WAIT = 120  # seconds; a host that asks for more is left alone
_PINNED = re.compile(r"(.+?)(?:/raw)?/([0-9a-f]{40})/(.+)")
_LISTED = 30


class _Retry(Retry):
    def sleep_for_retry(self, response: Any) -> bool:
        if (wait := self.get_retry_after(response) or 0) > _LONGEST_WAIT:
            raise requests.ConnectionError(f"HTTP {response.status}, for {wait:.0f} seconds")
        return super().sleep_for_retry(response)


RETRY = _Retry(total=4, connect=1, backoff_factor=0.5, status_forcelist=(429, 500, 502, 503, 504))


def _cached(source: Source) -> Path:
    return user_cache_path("msdl") / "images" / source.sha256


def _places(source: Source) -> Iterator[Path]:
    if source.kind == "sample":
        yield sample_path(source.file)
    yield Path("data/raw", source.file)
    yield Path("data/raw", Path(source.file).name)
    if mirror := os.environ.get("MSDL_MIRROR"):
        yield Path(mirror, source.file).expanduser()
    yield from (Path(unquote(urlsplit(url).path)) for url in source.urls if url[:5] == "file:")
    yield _cached(source)


def in_archive(url: str) -> tuple[str, str] | None:
    """For a URL pinned to a commit: the repository's archive, and the file's path in it."""
    found = _PINNED.fullmatch(url.replace("//raw.githubusercontent.com/", "//github.com/"))
    return found and (f"{found[1]}/archive/{found[2]}.zip", unquote(found[3]))


class _Search:
    def __init__(self) -> None:
        self.found: dict[str, Path] = {}
        self.problems: list[str] = []
        self.given_up: set[str] = set()  # hosts, so that 400 files do not each wait for one

    def look(self, source: Source) -> None:
        for path in filter(Path.is_file, _places(source)):
            if file_digest(path) == source.sha256:
                self.found[source.sha256] = path
                return
            self.problems.append(f"{path} has the wrong SHA-256")

    def keep(self, source: Source, content: bytes, origin: str) -> None:
        if digest(content) != source.sha256:
            return self.problems.append(f"{origin} has the wrong SHA-256")
        try:
            with atomic(_cached(source)) as partial:
                partial.write_bytes(content)
        except OSError as error:
            raise InputError(f"cannot keep downloads; set XDG_CACHE_HOME: {error}") from error
        self.found[source.sha256] = _cached(source)

    def get(self, url: str, file: IO[bytes]) -> bool:
        if urlsplit(url).netloc in self.given_up:
            return False
        try:
            with requests.Session() as session:
                for scheme in ("http://", "https://"):
                    session.mount(scheme, HTTPAdapter(max_retries=RETRY))
                response = session.get(url, timeout=_TIMEOUT, stream=True)
                response.raise_for_status()
                file.writelines(response.iter_content(2**20))
        except requests.RequestException as error:
            self.problems.append(f"{url}: {error}")
            if isinstance(error, requests.ConnectionError) or "many 429" in str(error):
                self.given_up.add(urlsplit(url).netloc)
            return False
        file.seek(0)
        return True

    def download(self, source: Source) -> None:
        for url in source.urls:
            if source.sha256 not in self.found:
                with tempfile.TemporaryFile() as file:
                    if self.get(url, file):
                        self.keep(source, file.read(), url)

    def unpack(self, url: str, members: dict[str, Source]) -> None:
        with tempfile.TemporaryFile() as file:
            if self.get(url, file) and zipfile.is_zipfile(file):
                archive = zipfile.ZipFile(file)
                for name in archive.namelist():
                    if source := members.get(name.partition("/")[2]):
                        self.keep(source, archive.read(name), f"{name} in {url}")

    def absent(self, sources: Sequence[Source]) -> list[Source]:
        return list({s.sha256: s for s in sources if s.sha256 not in self.found}.values())


def obtain(sources: Sequence[Source]) -> list[Path]:
    """Return a checked copy of each file. Whatever arrives stays cached, even if the rest fails."""
    search, archives = _Search(), dict[str, dict[str, Source]]()
    for source in sources:
        search.look(source)
    if absent := search.absent(sources):
        print(f"Downloading {len(absent)} image(s) into {_cached(absent[0]).parent}", flush=True)
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(search.download, absent))
    for source in search.absent(sources):
        for url, member in filter(None, map(in_archive, source.urls)):
            archives.setdefault(url, {})[member] = source
    search.given_up.clear()  # archives have limits of their own
    for url, members in archives.items():
        if search.absent(list(members.values())):
            search.unpack(url, members)
    if files := sorted(source.file for source in search.absent(sources)):
        more = f" and {len(files) - _LISTED} more" if len(files) > _LISTED else ""
        raise InputError(
            f"cannot obtain {len(files)} raw image(s): {', '.join(files[:_LISTED])}{more}.\n"
            + "".join(f"  {problem}\n" for problem in search.problems[:6])
            + "Put them in data/raw/, or set MSDL_MIRROR to a folder that holds them "
            f"(now {os.environ.get('MSDL_MIRROR') or 'unset'}).\nThe demo needs no download: make "
            "demo, or snakemake --cores 2 --configfile config/demo.yaml"
        )
    return [search.found[source.sha256] for source in sources]
