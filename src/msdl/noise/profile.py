"""All that is known about an image's noise."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from msdl.images.colour import opponent_axes, varied_channels
from msdl.noise.response import Response
from msdl.runtime.arrays import Array


@dataclass(frozen=True, eq=False, repr=False)
class Noise:
    """What `estimate_noise` found.

    Attributes:
        channels: 1 for grey, 3 for colour.
        responses: the strength by brightness, for each channel that holds noise.
        spectra: once that is made even, the sigma by opponent plane and octave, finest first.
            White noise has one octave.
        margin: a factor on those, for the methods that gain by assuming more of a camera's noise.
    """

    channels: int
    responses: dict[int, Response] = field(default_factory=dict)
    spectra: Array = field(default_factory=lambda: np.zeros((0, 1)))
    margin: float = 1

    @classmethod
    def white(cls, sigma: float, colours: Array, missing: Array) -> Noise:
        """White Gaussian noise of a known sigma, in the channels that can hold any."""
        live = varied_channels(colours, missing) if sigma else []
        responses = dict.fromkeys(live, Response.even(sigma))
        return cls(colours.shape[2], responses, np.ones((len(live), 1)))

    @property
    def sigmas(self) -> tuple[float, ...]:
        """Each channel's root-mean-square noise, before any clipping, in the image's units."""
        return tuple(
            self.responses[c].rms if c in self.responses else 0.0 for c in range(self.channels)
        )

    @property
    def sigma(self) -> float:
        """Over the channels that hold noise."""
        return float(np.mean(np.square([s for s in self.sigmas if s] or 0)) ** 0.5)

    @property
    def correlated(self) -> bool:
        return bool(self.spectra.shape[1] > 1)

    @property
    def shot(self) -> bool:
        """Whether the strength changes with brightness."""
        return any(response.shot for response in self.responses.values())

    @property
    def clipped(self) -> bool:
        """Whether an end of the range cut the noise off, and so moved its mean."""
        return any(response.shifts.any() for response in self.responses.values())

    @property
    def traits(self) -> list[str]:
        if not self.responses:
            return ["no noise"]
        words = ["correlated" if self.correlated else "white"]
        return words + ["varies with brightness"] * self.shot + ["clipped"] * self.clipped

    def __repr__(self) -> str:
        return summary([self])


def summary(found: Sequence[Noise]) -> str:
    """One line for an image, or for all the planes of a stack."""
    if len(found) == 1 and max(found[0].sigmas) > 1.1 * min(found[0].sigmas):
        sigmas = "/".join(f"{sigma:.4g}" for sigma in found[0].sigmas)
    else:
        ends = (f"{end(noise.sigma for noise in found):.4g}" for end in (min, max))
        sigmas = " to ".join(dict.fromkeys(ends))
    traits = dict.fromkeys(trait for noise in found for trait in noise.traits)
    return f"sigma {sigmas} (estimated: {', '.join(traits)})"


def stable_axes(responses: dict[int, Response]) -> Array:
    """Orthonormal opponent axes for channels that were each divided by their sigma."""
    sigmas = [response.rms for response in responses.values()]
    axes, triangle = np.linalg.qr((opponent_axes(len(sigmas)) / sigmas).T)
    return np.asarray((axes * np.sign(np.diag(triangle))).T)
