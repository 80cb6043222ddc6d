"""A sweep's noisy images: its sets, and the draws of noise on each."""

from collections import Counter
from typing import Any, NamedTuple

from msdl.noise.models import REAL, noise_name
from msdl.study.catalogue import STANDARD_SETS, Entry
from msdl.study.config import Sweep
from msdl.study.sets import ImageSets

_PICTURED = 6  # rows of the comparison, at most


class _Group(NamedTuple):
    """What a table gives one mean for."""

    label: str
    real: bool
    images: list[str]
    parts: list[str]


class Benchmark:
    def __init__(self, config: Sweep, sets: ImageSets) -> None:
        pairs: list[Entry] = [
            (v, v) if isinstance(v, str) else (v["clean"], v["noisy"]) for v in config.pairs
        ]
        self.config, self.sets = config, sets
        drawn, real = sets.find(config.images, "images"), sets.find(pairs, "pairs")
        self.images = list(dict.fromkeys(image.name for image in (*drawn, *real)))
        levels = len(config.noise) * len(config.sigmas) * len(config.seeds)
        self.size = len(drawn) * levels + len(real)
        self._groups = [*self._grouped([*config.images], False), *self._grouped(pairs, True)]

    def _grouped(self, entries: list[Entry], real: bool) -> list[_Group]:
        """A folder or a named set is a group, and lone images make one together."""
        found = {entry: self.sets.find([entry], "images") for entry in entries}
        lone = Counter(map(len, found.values()))[1]
        groups: dict[str, _Group] = {}
        for entry, images in found.items():
            label = (entry if isinstance(entry, str) else entry[1]).removeprefix("./").rstrip("/")
            label = label.lower() if label.lower() in STANDARD_SETS else label
            if len(images) == 1:
                label = images[0].name if lone == 1 else f"{lone} images"
            group = groups.setdefault(label, _Group(label, real, [], []))
            group.images.extend(image.name for image in images)
            group.parts.extend(self.sets.parts(entry))
        return list(groups.values())

    def _draws(self, real: bool, sigmas: list[float], seeds: list[int]) -> list[str]:
        names = (noise_name(sigma, model) for model in self.config.noise for sigma in sigmas)
        return [f"{REAL}/seed0"] if real else [f"{n}/seed{seed}" for n in names for seed in seeds]

    def draws(self) -> list[str]:
        """Each `<set>/<noise>/seed<k>`."""
        return [
            f"{part}/{draw}"
            for group in self._groups
            for part in group.parts
            for draw in self._draws(group.real, self.config.sigmas, self.config.seeds)
        ]

    def pictured(self) -> list[str]:
        """One draw for each group and kind of noise, at the sigma nearest to 25."""
        middle = sorted(self.config.sigmas, key=lambda sigma: abs(sigma - 25))[:1]
        return [
            f"{group.parts[0]}/{draw}"
            for group in self._groups
            for draw in self._draws(group.real, middle, self.config.seeds[:1])
        ][:_PICTURED]

    def groups(self) -> list[dict[str, Any]]:
        return [{"set": g.label, "real": g.real, "images": g.images} for g in self._groups]
