"""Which noise level and image size best explain each printed row of Chen et al.'s Table 1."""

import numpy as np
import pandas as pd

from msdl.audit.evidence import Evidence

WITNESSES = ("bm3d", "ksvd")  # methods that we reproduce elsewhere, so a misfit lies with the row
FITS_WITHIN = 0.5  # dB


def explain_rows(printed: pd.DataFrame, evidence: Evidence) -> pd.DataFrame:
    """One row for each printed row and size of its image, at the sigma of least RMS misfit."""
    audit, found = evidence.design["audit"], []
    table = printed.query("paper == 'chen' and table == 1")
    for (image, stated), row in table.groupby(["image", "sigma"], sort=False):
        values = row.set_index("method")["printed"][list(WITNESSES)].to_numpy()
        for name in [
            str(image),
            *(other for usual, other in audit["other_sizes"] if usual == image),
        ]:
            sigmas = audit["candidate_sigmas"]
            ours = np.array(
                [[evidence.mean(m, "default", s, [name]) for m in WITNESSES] for s in sigmas]
            )
            if np.isnan(ours).any():
                continue
            misfits = np.sqrt(np.mean((ours - values) ** 2, axis=1))
            best, pixels = (
                int(misfits.argmin()),
                evidence.mean("bm3d", "default", sigmas[0], [name], "pixels"),
            )
            found.append(
                {
                    "image": image,
                    "stated_sigma": stated,
                    "side": round(pixels**0.5),
                    "best_sigma": sigmas[best],
                }
                | {f"printed_{m}": values[n] for n, m in enumerate(WITNESSES)}
                | {f"our_{m}": ours[best, n] for n, m in enumerate(WITNESSES)}
                | {"misfit": misfits[best], "fits": bool(misfits[best] <= FITS_WITHIN)}
            )
    return pd.DataFrame(
        found,
        columns=None
        if found
        else ["image", "stated_sigma", "side", "best_sigma", "misfit", "fits"],
    )
