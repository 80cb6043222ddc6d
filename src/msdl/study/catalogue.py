"""The images that a config can name: benchmarks, scikit-image's samples, and users' files."""

import csv
import importlib.util
import re
import unicodedata
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from msdl.images.files import read_shape
from msdl.images.folders import images_in
from msdl.runtime.errors import InputError, about, unknown_name
from msdl.runtime.fingerprint import file_digest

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
STANDARD_SETS = ("set12", "bsd68", "cbsd68", "kodak24", "mcmaster", "polyu")  # in data/sets.tsv
_BENCHMARK_SHAPE = (512, 512)  # of the largest; they are not at hand when a run is planned
_COLUMNS = {
    "name": r"[^/]+",
    "file": r"(?!/|.*\.\./).+",
    "sha256": r"[0-9a-fA-F]{64}",
    "url": r"(\w+://.+)?",
}

Entry = str | tuple[str, str]  # of `images`, or the clean and noisy ones of `pairs`


def sample_path(file: str) -> Path:
    spec = importlib.util.find_spec("skimage")
    return Path(str(spec and spec.origin)).parent / "data" / file


class Source(NamedTuple):
    name: str
    kind: str  # "benchmark", "sample" or "own"
    file: str
    sha256: str
    urls: Sequence[str] = ()
    shape: Sequence[int] = _BENCHMARK_SHAPE
    noisy: Sequence[Any] = ()  # in a pair, the fields of its noisy twin
    shrink_to: int | None = None


def _local(name: str, kind: str, file: str, path: Path) -> Source:
    with about(path):
        shape = read_shape(path)
    return Source(name, kind, file, file_digest(path), (), shape)


def read_sources(table: Path) -> dict[str, Source]:
    """By name in lower case."""
    try:
        lines = table.read_text(encoding="utf-8-sig").splitlines(keepends=True)
    except (OSError, UnicodeError) as error:
        raise InputError(f"{table}: cannot be read as UTF-8 text: {error}") from error
    rows, sources = csv.DictReader(lines, delimiter="\t", restval="", restkey=""), {}
    for row in rows:
        cells = {"_".join(key.lower().split()): value.strip() for key, value in row.items() if key}
        if not any(cells.values()):
            continue
        with about(f"{table}, line {rows.line_num}"):
            for column, pattern in _COLUMNS.items():
                if column not in cells:
                    raise InputError(f"expected tab-separated columns {', '.join(_COLUMNS)}")
                if not re.fullmatch(pattern, cells[column]):
                    raise InputError(f"'{cells[column]}' is not a valid {column}")
            name, urls = cells["name"], [*filter(None, (cells["url"], cells.get("second_url")))]
            if name.lower() in sources:
                raise InputError(f"'{name}' is listed twice")
        sources[name.lower()] = Source(
            name, "benchmark", cells["file"], cells["sha256"].lower(), urls
        )
    return sources


def find_images(entry: str, benchmarks: dict[str, Source]) -> list[Source]:
    """Resolve one entry of a config's list of images."""
    name, path = entry.lower(), Path(entry).expanduser()
    group = [s for s in benchmarks.values() if s.file.startswith(f"{name}/")]
    if path.exists() and (group or name in benchmarks or name in SAMPLES):
        raise InputError(
            f"'{entry}' is both a known name and a path; write './{entry}' for the path"
        )
    if name in benchmarks or (group and "/" not in entry):
        return group or [benchmarks[name]]
    if name in SAMPLES:
        return [_local(name, "sample", SAMPLES[name], sample_path(SAMPLES[name]))]
    if path.exists():
        files = images_in(path)
        return [_local(unicodedata.normalize("NFC", f.stem), "own", str(f), f) for f in files]
    if (sized := re.fullmatch(r"(.+)@([1-9]\d*)", name)) and sized[1] in benchmarks:
        if (side := int(sized[2])) < 32:
            raise InputError(f"'{entry}': the side must be at least 32")
        whole = benchmarks[sized[1]]
        shape = [min(side, length) for length in whole.shape]
        return [whole._replace(name=f"{whole.name}@{side}", shape=shape, shrink_to=side)]
    if "/" in entry or path.suffix:
        raise InputError(f"no file or folder '{entry}' (paths start at the study's folder)")
    raise unknown_name("image or folder", entry, [*benchmarks, *SAMPLES, *STANDARD_SETS])


def _paired(clean: list[Source], noisy: list[Source]) -> list[Source]:
    """By name, unless there is one of each."""
    twins = {image.name.casefold(): image for image in noisy}
    if len(twins) < len(noisy):
        raise InputError(f"two files beside '{noisy[0].file}' have one name")
    if len(clean) == len(noisy) == 1:
        twins = {clean[0].name.casefold(): noisy[0]}
    names = {image.name.casefold() for image in clean}
    lone = [v for v in clean if v.name.casefold() not in twins]
    if lone := lone + [twins[name] for name in twins if name not in names]:
        raise InputError(f"'{lone[0].file}' has no file of its name on the other side")
    pairs = [(image, twins[image.name.casefold()]) for image in clean]
    for image, twin in pairs:
        if image.shape != twin.shape:
            raise InputError(f"'{image.file}' and '{twin.file}' differ in size")
    return [image._replace(noisy=twin) for image, twin in pairs]


def _standard(name: str, ending: str, table: Path) -> list[Source]:
    """PolyU's names end in _mean for a clean image, and in _real for a noisy one."""
    members = [v for v in read_sources(table).values() if v.file.startswith(f"{name}/")]
    if name != "polyu":
        return members
    return [
        v._replace(name=v.name.removesuffix(ending)) for v in members if v.name.endswith(ending)
    ]


def find_entry(entry: Entry, benchmarks: dict[str, Source], standard: Path) -> list[Source]:
    """A path, or a name from the table of sources, comes before a standard set of that name."""
    if entry == ("polyu", "polyu"):
        return _paired(*(_standard("polyu", ending, standard) for ending in ("_mean", "_real")))
    if not isinstance(entry, str):
        return _paired(*(find_entry(side, benchmarks, standard) for side in entry))
    name = entry.lower()
    listed = name in benchmarks or any(v.file.startswith(f"{name}/") for v in benchmarks.values())
    if name in STANDARD_SETS and not (listed or Path(entry).exists()):
        return _standard(name, "_mean", standard)
    return find_images(entry, benchmarks)
