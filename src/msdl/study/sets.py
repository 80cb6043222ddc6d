"""Sets of images: what one job serves, and the `<set>` of a path."""

import math
from collections.abc import Callable, Iterator, Sequence
from itertools import chain
from pathlib import Path

from msdl.runtime.errors import InputError, about
from msdl.runtime.fingerprint import digest
from msdl.study.catalogue import SAMPLES, STANDARD_SETS, Entry, Source
from msdl.study.config import Shared
from msdl.study.names import path_name

# A part's limits. With a new file, a full part makes 16 images to compute.
_IMAGES, _PIXELS = 15, 8e6
LEARNT_FROM = ("corpus", "training_images", "classic_images")


class ImageSets:
    def __init__(
        self, config: Shared, find: Callable[[Entry], list[Source]], known: set[str]
    ) -> None:
        self.config, self._find = config, find
        self._taken = {*known, *SAMPLES, *LEARNT_FROM}
        self._sets: dict[str, list[Source]] = {}

    def find(self, entries: Sequence[Entry], key: str) -> list[Source]:
        """Two different files must not share a name."""
        sources: dict[str, Source] = {}
        with about(key):
            for new in (source for entry in entries for source in self._find(entry)):
                if (first := sources.setdefault(new.name.casefold(), new)) != new:
                    files = [Source(*(v.noisy or v)).file for v in (first, new)]
                    raise InputError(f"'{files[0]}' and '{files[1]}' are both named '{new.name}'")
        return list(sources.values())

    def __getitem__(self, name: str) -> list[Source]:
        """Also any one image of a set, and whatever the name would mean in a config."""
        if name not in self._sets:
            entries = getattr(self.config, name) if name in LEARNT_FROM else [name]
            members = [] if name.lower() in self._taken else chain(*self._sets.values())
            lone = [image for image in members if path_name(image.name) == name][:1]
            self._sets[name] = lone or self.find(entries, name)
        return self._sets[name]

    def twins(self, name: str) -> list[Source]:
        """The noisy images of a set of pairs, under the clean ones' names."""
        return [Source(*v.noisy)._replace(name=v.name) for v in self[name] if v.noisy]

    def files(self, name: str) -> list[Source]:
        return self[name] + self.twins(name)

    def shape(self, image: Source) -> tuple[int, ...]:
        return tuple(min(side, self.config.shrink_to or side) for side in image.shape)

    def named(self, name: str, images: list[Source]) -> str:
        """Equal sets are one. A lone image goes by its own name, and none by another's."""
        if twin := next((other for other, known in self._sets.items() if known == images), None):
            return twin
        name = path_name(images[0].name if len(images) == 1 else name)
        if name in self._sets or (name.lower() in self._taken and images[0].kind == "own"):
            name += f"-{digest(images[0].file)[:8]}"
        self._sets[name] = images
        return name

    def parts(self, entry: Entry) -> list[str]:
        """The sets of one entry in a sweep's list of images."""
        name = Path(entry if isinstance(entry, str) else entry[1]).expanduser().resolve().name
        name = name.lower() if name.lower() in STANDARD_SETS else path_name(name, 30)
        return list(self._halved(name, self._find(entry), ""))

    def _halved(self, name: str, images: list[Source], bits: str) -> Iterator[str]:
        """Split on the bits of each name's digest, so that a new file disturbs only its part."""
        pixels = sum(math.prod(self.shape(image)) for image in images)
        if len(images) > _IMAGES or (len(images) > 1 and pixels > _PIXELS):
            for bit in (0, 1):
                half = [v for v in images if int(digest(v.name), 16) >> len(bits) & 1 == bit]
                yield from self._halved(name, half, f"{bits}{bit}")
        elif images:
            yield self.named(f"{name}.{bits}" if bits else name, images)
