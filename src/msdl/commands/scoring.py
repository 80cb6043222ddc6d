"""`msdl denoise --reference`: one score for a file, gathered as its planes go by."""

from dataclasses import replace

import numpy as np

from msdl import api
from msdl.images.metrics import quality
from msdl.images.picture import Picture, Stack, as_seen
from msdl.images.scale import Scale, usual_white
from msdl.runtime.arrays import Array
from msdl.runtime.errors import InputError


class Reference:
    """The clean planes, in the noisy ones' units, and the errors so far."""

    def __init__(self, clean: Stack, noisy: Stack, data_range: float | None) -> None:
        if len(clean.headers) != len(noisy.headers):
            raise InputError("the reference and the image differ in their number of planes")
        for theirs, ours in zip(clean.headers, noisy.headers, strict=True):
            if theirs.pixels.shape[:2] != ours.pixels.shape[:2]:
                raise InputError("the reference and the image differ in size")
            if len(ours.layers) > 1 and theirs.samples.shape != ours.samples.shape:
                raise InputError("the reference and the image differ in their number of bands")
        self.clean, self.noisy = clean, noisy
        # A dark plane says little about units, so the brightest speaks for all.
        peaks = [
            (np.ma.compressed(layer).max(), number, index)
            for number in range(len(clean.headers))
            for index, layer in enumerate(self.layers(number))
            if np.ma.count(layer)
        ]
        if not peaks:
            raise InputError("the reference holds no data")
        _, number, index = max(peaks)
        brightest, plane = self.layers(number)[index], noisy.read(number)
        self.gain = _gain(brightest, plane.layer(plane.layers[index]))
        self.white = data_range or usual_white(np.ma.compressed(brightest) * self.gain)
        self.squared_error, self.count, self.similarity = 0.0, 0, 0.0

    def layers(self, number: int) -> list[Array]:
        """What each layer of a noisy plane is compared with."""
        ours = self.noisy.headers[number]
        theirs = _like(self.clean.read(number), ours)
        layers = ours.layers if len(ours.layers) > 1 else [theirs.colours]
        return [theirs.layer(channels) for channels in layers]

    def add(self, clean: Array, result: Array) -> None:
        valid = ~(np.ma.getmaskarray(clean) | np.ma.getmaskarray(result))
        clean, result = np.broadcast_arrays(
            np.ma.filled(clean, 0) * self.gain, np.ma.filled(result, 0)
        )
        result = result.clip(min(clean.min(), 0), max(clean.max(), self.white))
        self.squared_error += np.sum(np.subtract(clean, result, dtype=float) ** 2, where=valid)
        self.count += int(valid.sum())
        # SSIM's windows cannot step over missing pixels.
        ssim = quality(clean, result, self.white)["ssim"] if valid.all() else np.nan
        self.similarity += ssim * valid.size

    def summary(self) -> str:
        with np.errstate(divide="ignore", invalid="ignore"):
            psnr = 10 * np.log10(np.divide(self.white**2 * self.count, self.squared_error))
            ssim = np.divide(self.similarity, self.count)
        similarity = "" if np.isnan(ssim) else f", SSIM {ssim:.4f}"
        return f"PSNR {psnr:.2f} dB{similarity} (white {self.white:g})"


def _like(clean: Picture, noisy: Picture) -> Picture:
    """Make the reference's numbers rise with brightness, or fall, as the noisy ones do."""
    if clean.min_is_white == noisy.min_is_white:
        return clean
    return as_seen(replace(clean, min_is_white=True, table=None))


def _gain(clean: Array, noisy: Array) -> float:
    """From the reference's units to the image's."""
    if not np.ma.count(noisy):
        return 1.0
    theirs = Scale.infer(np.ma.compressed(clean), 0)
    ours = Scale.infer(np.ma.compressed(noisy), api.estimate_sigma(noisy))
    if max(theirs.span / ours.span, ours.span / theirs.span) < 12:
        return 1.0
    if theirs.black or ours.black:
        raise InputError("the reference and the image are in different units")
    return ours.span / theirs.span
