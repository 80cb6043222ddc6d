"""Scores of denoised images."""

import json
from importlib.metadata import version

from msdl import __version__
from msdl.images.metrics import quality
from msdl.runtime.arrays import Arrays
from msdl.runtime.atomic import write_text


def score(outputs: list[str], clean: list[Arrays], denoised: list[Arrays]) -> None:
    records = []
    for n, entry in enumerate(denoised):
        original = clean[n * len(clean) // len(denoised)]["image"]
        seconds = {
            k.removeprefix("seconds."): float(v)
            for k, v in entry.items()
            if k.startswith("seconds.")
        }
        versions = json.loads(str(entry["versions"])) | {
            "scikit-image": version("scikit-image"),
            "msdl": __version__,
        }
        facts = {"pixels": original.size, "seconds": seconds, "versions": versions}
        records.append(quality(original, entry["image"].clip(0, 255)) | facts)
    write_text(outputs[0], json.dumps(records))
