"""Which files of a folder are images."""

from pathlib import Path

from msdl.runtime.errors import InputError

SUFFIXES = (".png", ".tif", ".tiff", ".bmp", ".pgm", ".ppm", ".pnm", ".jpg", ".jpeg", ".npy")


def images_in(path: Path) -> list[Path]:
    """A folder's visible image files, in name order; any other path stands for itself."""
    if not path.is_dir():
        return [path]
    visible = (file for file in path.iterdir() if file.is_file() and not file.name.startswith("."))
    files = sorted(file for file in visible if file.suffix.lower() in SUFFIXES)
    if not files:
        raise InputError(f"{path}: no image files in this folder")
    return files
