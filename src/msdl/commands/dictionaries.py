"""`msdl learn` and `msdl atoms`."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from msdl import api
from msdl.commands.terminal import check_target, working
from msdl.denoisers.registry import find_method
from msdl.denoisers.stored import checked_model
from msdl.dictionaries.mixture import symmetric
from msdl.dictionaries.model_file import Model
from msdl.images.files import Picture, read_picture, write_picture
from msdl.images.folders import images_in
from msdl.images.sheets import contact_sheet, squares
from msdl.network.unet import layers_of, residual_filters
from msdl.runtime.arrays import Array
from msdl.runtime.errors import about


def learn(
    inputs: list[Path],
    output: Path,
    force: bool,
    method: str,
    data_range: float | None,
    settings: dict[str, Any],
) -> None:
    files, known = [file for path in inputs for file in images_in(path)], find_method(method)
    check_target(output, files, force)

    def pictures() -> Iterator[Array]:
        for file in files:
            with about(file):
                pixels = read_picture(file, known.max_megapixels, data_range).pixels
                api.checked(pixels, None, known.min_side, known.max_megapixels)
            yield pixels

    with working(f"learning {known.name}"):
        api.learn(pictures(), method, data_range=data_range, **settings).save(output)
    print(f"{output}: {known.name} dictionary from {len(files)} image(s)")


def atoms(dictionary: Path, output: Path, force: bool) -> None:
    """Transforms are drawn row by row, a mixture by each component's leading direction, and a
    network by its first filters.
    """
    check_target(output, [dictionary], force)
    tiles, arrays = [], checked_model(Model.load(dictionary)).arrays
    for name, array in arrays.items():
        if name.endswith("_down0"):
            tiles += squares(residual_filters(layers_of(arrays, name.removesuffix("_down0"))))
        elif name == "covariances":
            tiles += squares(np.linalg.eigh(symmetric(array))[1][..., -1])
        elif name.startswith(("atoms", "transforms")):
            tiles += squares(array.reshape(-1, array.shape[-1]))
    sheet = contact_sheet([tile.repeat(3, axis=0).repeat(3, axis=1) for tile in tiles], gap=2)
    write_picture(output, sheet, Picture(sheet))
    print(f"{output}: {len(tiles)} atoms")
