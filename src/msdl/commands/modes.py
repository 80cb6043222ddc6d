"""`msdl decompose`."""

from pathlib import Path
from typing import Any

import numpy as np

from msdl import api
from msdl.commands.terminal import check_target, working
from msdl.images.files import Picture, read_picture, write_picture
from msdl.images.limits import DECOMPOSE_MEGAPIXELS
from msdl.images.sheets import contact_sheet
from msdl.runtime.errors import about


def decompose(
    image: Path,
    output: Path,
    force: bool,
    method: str,
    sigma: float,
    data_range: float | None,
    settings: dict[str, Any],
) -> None:
    sheet_file, residue_file = output / "contact-sheet.png", output / "residue.tif"
    earlier = [*output.glob("imf[0-9].tif"), *output.glob("imf[0-9][0-9].tif")]
    for target in (sheet_file, residue_file, *earlier):
        check_target(target, [image], force)
    with about(image), working(image.name):
        pixels = read_picture(image, DECOMPOSE_MEGAPIXELS, data_range).pixels
        modes, siftings = api.decompose(
            pixels, sigma, method, data_range=data_range, full_output=True, **settings
        )
    modes = modes.astype(np.float32)
    targets = [output / f"imf{number}.tif" for number in range(1, len(modes))] + [residue_file]
    for target, mode in zip(targets, modes, strict=True):
        write_picture(target, mode, Picture(mode))
    for stale in set(earlier) - set(targets):  # it would spoil the sum of the folder's modes
        stale.unlink()
    step = -(-max(modes.shape[1:]) // 768)
    sheet = contact_sheet([mode[::step, ::step] for mode in (modes.sum(axis=0), *modes)], 4, gap=4)
    write_picture(sheet_file, sheet, Picture(sheet))
    print(f"{image} -> {output}: {len(modes) - 1} IMFs, the residue and {sheet_file.name}")
    for number, (sifts, masked, capped) in enumerate(siftings, 1):
        more = f", and {masked} more with masks" * bool(masked)
        cap = "; stopped by the cap, so it may not meet the tolerance" * capped
        print(f"  IMF {number}: {sifts} sift{'s' * (sifts != 1)}{more}{cap}")
