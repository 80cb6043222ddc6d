"""Retrains the shipped noise network: python scripts/train_noise_network.py TRAINING_FOLDER.

The folder is `training/` of data/sources.tsv. It needs the `train` extra.
"""

import sys
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
from skimage import io

from msdl.noise.learnt.examples import examples
from msdl.noise.learnt.network import SHIPPED
from msdl.noise.learnt.training import train
from msdl.runtime.archives import write_arrays
from msdl.runtime.arrays import floats

PHOTOS, PICTURES, STEPS = 384, 70_000, 22_000

if __name__ == "__main__":
    photos = [floats(io.imread(path)) for path in sorted(Path(sys.argv[1]).glob("*.png"))[:PHOTOS]]
    with ProcessPoolExecutor() as pool:
        made = pool.map(partial(examples, photos), range(PICTURES), chunksize=2000)
        drawn = [example for some in made for example in some]
    write_arrays(SHIPPED, train(drawn, STEPS, np.random.default_rng(0)))
