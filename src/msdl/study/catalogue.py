"""The images that a config can name: benchmarks, scikit-image's samples, and users' files."""

import csv
import hashlib
import importlib.util
import unicodedata
from functools import cache
from pathlib import Path
from typing import NamedTuple

from msdl.images.files import read_shape
from msdl.images.folders import images_in
from msdl.runtime.errors import InputError, about, unknown_name

# Photographs in the scikit-image wheel that are CC0 or in the public domain.
SAMPLES = {
    "astronaut": "astronaut.png",
    "brick": "brick.png",
    "camera": "camera.png",
    "chelsea": "chelsea.png",
    "coffee": "coffee.png",
    "coins": "coins.png",
    "grass": "grass.png",
    "gravel": "gravel.png",
    "rocket": "rocket.jpg",
}
_BENCHMARK_SHAPE = (512, 512)  # of the largest; they are not at hand when a run is planned


def sample_path(file: str) -> Path:
    spec = importlib.util.find_spec("skimage")
    return Path(str(spec and spec.origin)).parent / "data" / file


class Source(NamedTuple):
    name: str
    kind: str  # "benchmark", "sample" or "own"
    file: str
    sha256: str
    urls: tuple[str, ...] = ()
    shape: tuple[int, ...] = _BENCHMARK_SHAPE


def _local(name: str, kind: str, file: str, path: Path) -> Source:
    with about(path):
        shape = read_shape(path)
    with path.open("rb") as content:
        return Source(
            name, kind, file, hashlib.file_digest(content, "sha256").hexdigest(), (), shape
        )


class Catalogue:
    def __init__(self, table: Path) -> None:
        with table.open(encoding="utf-8-sig", newline="") as file:
            rows = list(csv.DictReader(file, delimiter="\t"))
        self._benchmarks = {
            row["name"]: Source(
                row["name"],
                "benchmark",
                row["file"],
                row["sha256"],
                tuple(filter(None, (row["url"], row["second_url"]))),
            )
            for row in rows
        }
        self._found: dict[str, list[Source]] = {}
        self.checksums = cache(lambda entries: {s.sha256 for s in self.find(entries, "training")})

    def find(self, entries: list[str], key: str) -> tuple[Source, ...]:
        """Resolve a config's entries; two different files must not share a name."""
        sources: dict[str, Source] = {}
        with about(key):
            for entry in entries:
                if entry not in self._found:
                    self._found[entry] = self._resolve(entry)
                for source in self._found[entry]:
                    first = sources.setdefault(source.name.casefold(), source)
                    if first != source:
                        raise InputError(
                            f"'{first.file}' and '{source.file}' are both named '{source.name}'"
                        )
        return tuple(sources.values())

    def _resolve(self, entry: str) -> list[Source]:
        name, path = entry.lower(), Path(entry).expanduser()
        group = [s for s in self._benchmarks.values() if s.file.startswith(f"{name}/")]
        if path.exists() and (group or name in self._benchmarks or name in SAMPLES):
            raise InputError(
                f"'{entry}' is both a known name and a path; write './{entry}' for the path"
            )
        if name in self._benchmarks or (group and "/" not in entry):
            return group or [self._benchmarks[name]]
        if name in SAMPLES:
            return [_local(name, "sample", SAMPLES[name], sample_path(SAMPLES[name]))]
        if path.exists():
            files = images_in(path)
            return [_local(unicodedata.normalize("NFC", f.stem), "own", str(f), f) for f in files]
        if "/" in entry or path.suffix:
            raise InputError(f"no file or folder '{entry}' (paths start at the study's folder)")
        raise unknown_name("image or folder", entry, [*self._benchmarks, *SAMPLES])
