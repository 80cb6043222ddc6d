"""The committed snapshot of the paper study: writing it, and checking a run against it."""

import shutil
from pathlib import Path

from msdl.audit.drift import PSNR_TOLERANCE, SSIM_TOLERANCE, moved
from msdl.report.formats import read_csv
from msdl.runtime.errors import InputError

REFERENCE = Path("results/reference")


def freeze(root: str, files: list[str]) -> None:
    """The new snapshot is complete before the old one goes."""
    staged = Path(root, "work", "snapshot")
    shutil.rmtree(staged, ignore_errors=True)
    for file in files:
        target = staged / Path(file).relative_to(root)
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(file, target)
    shutil.rmtree(REFERENCE, ignore_errors=True)
    shutil.move(staged, REFERENCE)
    print(f"froze {len(files)} files into {REFERENCE}")


def verify(root: str, files: list[str]) -> None:
    print(f"Tolerances: {PSNR_TOLERANCE} dB and {SSIM_TOLERANCE} SSIM. Times are not compared.")
    count = 0
    for file in files:
        name = Path(file).relative_to(root)
        frozen = REFERENCE / name
        fresh = read_csv(file).drop(columns="note", errors="ignore")
        lines = moved(read_csv(frozen), fresh) if frozen.exists() else [f"{frozen} does not exist"]
        print(f"{name}: {f'{len(lines)} moved' if lines else 'agrees'}", *lines, sep="\n  ")
        count += len(lines)
    if count:
        raise InputError(f"{count} value(s) differ from {REFERENCE}")
