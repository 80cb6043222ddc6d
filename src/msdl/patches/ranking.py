"""The few smallest of many distances, in order, with hardly a branch that depends on them."""

import numpy as np

from msdl.runtime.arrays import Floats, Ints
from msdl.runtime.compiled import inlined, kernel
from msdl.runtime.simd import (
    LANES,
    bits,
    count,
    largest,
    load,
    lowest_bit,
    minimum,
    splat,
    store,
    where,
)

FAR = 1e15  # from here on, a distance marks what is no candidate
STRIDE = 128  # the distances' number is a multiple of this
_WORD = 64
_SLACK = 8  # candidates beyond the wanted number that are cheaper to rank than to exclude

Workspace = tuple[Floats, Ints, Ints, Ints]


@kernel
def workspace(length: int) -> Workspace:
    words, starts = np.zeros((2, length // _WORD + 1), np.int64)
    return np.empty(length + _WORD, np.float32), np.empty(length, np.int64), words, starts


@inlined
def _cutoff(values: Floats, length: int, wanted: int, high: np.float32) -> np.float32:
    """Lower `high` by bisection, while it admits the wanted number and more than a few others."""
    low, found = np.float32(0), length
    for _ in range(24):
        if found <= wanted + _SLACK:
            break
        middle, within = np.float32(0.5) * (low + high), 0
        for i in range(0, length, _WORD):
            within += count(load(values, i, _WORD) <= middle)
        enough = within >= wanted
        low, high = low if enough else middle, middle if enough else high
        found = within if enough else found
    return high


@inlined
def _shortlist(distances: Floats, wanted: int, room: Workspace) -> tuple[int, np.float32]:
    """Gather what is under a bound that admits enough. The least of each lane yield one."""
    values, places, words, starts = room
    least = splat(FAR, STRIDE)
    for i in range(0, len(distances), STRIDE):
        least = minimum(least, load(distances, i, STRIDE))
    store(values, 0, least)
    bound = np.float32(FAR / 4)
    if count(load(values, 0, _WORD) < bound) + count(load(values, _WORD, _WORD) < bound) >= wanted:
        bound = _cutoff(values, STRIDE, wanted, largest(where(least < bound, least, 0)))
    used = found = 0
    for i in range(0, len(distances), _WORD):
        within = load(distances, i, _WORD) <= bound
        words[np.uint64(used)], starts[np.uint64(used)] = bits(within), i
        used += bits(within) != 0
        found += count(within)
    at, word = np.uint64(0), words[0]
    for k in range(found):
        place = starts[at] + lowest_bit(word)
        values[k], places[k] = distances[np.uint64(place)], place
        word &= word - 1
        following = words[at + np.uint64(1)]
        at += np.uint64(word == 0)
        word |= following & -np.int64(word == 0)
    return found, bound


@inlined
def nearest_first(distances: Floats, ranked: Ints, room: Workspace) -> int:
    """Fill `ranked` with the places of the smallest distances, and return how many there are."""
    values, places, wanted = room[0], room[1], len(ranked)
    found, bound = _shortlist(distances, wanted, room)
    if found > wanted + 3 * _SLACK:
        store(values, found, splat(np.inf, _WORD))
        bound, listed, found = _cutoff(values, found, wanted, bound), found, 0
        for k in range(listed):
            value = values[k]
            values[np.uint64(found)], places[np.uint64(found)] = value, places[k]
            found += value <= bound
    store(values, found, splat(np.inf, LANES))
    ranked[:] = -1
    for candidate in range(found):
        rank = 0
        for i in range(0, found, LANES):
            rank += count(load(values, i, LANES) < values[candidate])
        while rank < wanted and ranked[np.uint64(rank)] >= 0:
            rank += 1
        if rank < wanted:
            ranked[np.uint64(rank)] = places[candidate]
    return min(found, wanted)
