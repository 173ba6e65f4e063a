"""Inputs for tree building, and a comparison of Newick trees that copes with any size."""

import hashlib
import re
from pathlib import Path

import numpy as np
from numpy.typing import NDArray


def population_distances(samples: int, seed: int, variants: int = 2000) -> NDArray[np.float64]:
    """IBS distances of haploid samples from 20 populations that split one after another.

    Most pairs are about equally far apart and many tie, which is the hard case for the bounds that
    fast neighbour joining relies on.
    """
    rng = np.random.default_rng(seed)
    frequencies = [rng.uniform(0.1, 0.9, variants)]
    for _ in range(19):
        parent = frequencies[rng.integers(len(frequencies))]
        drift = rng.normal(0, np.sqrt(0.03 * parent * (1 - parent)))
        frequencies.append(np.clip(parent + drift, 0.01, 0.99))
    chances = np.array(frequencies)[rng.integers(20, size=samples)]
    signs = np.where(rng.random((samples, variants)) < chances, 1, -1).astype(np.float32)
    distances: NDArray[np.float64] = (variants - (signs @ signs.T).astype(np.float64)) / (2 * variants)
    return distances


def write_phylip(path: Path, distances: NDArray[np.float64]) -> None:
    """A square matrix of distances below 10, to six decimals, with names t0, t1, ..."""
    powers = 10 ** np.arange(6, -1, -1, dtype=np.int32)
    cells = np.tile(np.frombuffer(b"\t0.000000", np.uint8), (len(distances), 1))
    with path.open("wb") as out:
        out.write(b"%d\n" % len(distances))
        for index, row in enumerate(distances):
            cells[:, [1, 3, 4, 5, 6, 7, 8]] = np.rint(row * 1e6).astype(np.int32)[:, None] // powers % 10 + 48
            out.write(b"t%d%s\n" % (index, cells.tobytes()))


def evolved_sequences(count: int, length: int, seed: int, rate: float = 0.01) -> list[str]:
    """DNA at the tips of a random tree, with more transitions than transversions."""
    rng = np.random.default_rng(seed)
    tips = [rng.integers(4, size=length)]
    while len(tips) < count:
        parent = tips.pop(rng.integers(len(tips)))
        for _ in range(2):
            changes = rng.choice([2, 1, 3], size=length, p=[0.7, 0.15, 0.15])
            tips.append(parent ^ (changes * (rng.random(length) < rate * rng.uniform(0.2, 1.8))))
    return ["".join(np.array(list("ACGT"))[tip]) for tip in tips]


def write_fasta(path: Path, sequences: list[str]) -> None:
    path.write_text("".join(f">t{index}\n{letters}\n" for index, letters in enumerate(sequences)))


def splits(newick: str) -> dict[int, str]:
    """The label of each inner branch of an unrooted tree with plain names, under a hash of its split."""
    keys = [0]
    found = []
    leaves = set()
    for sign, label in re.findall(r"([(),])\s*'?([^(),:;']*)", newick):
        if sign == ")":
            found.append((key := keys.pop(), label))
            keys[-1] ^= key
            continue
        if sign == "(":
            keys.append(0)
        if label:
            leaves.add(key := int.from_bytes(hashlib.blake2b(label.encode(), digest_size=16).digest()))
            keys[-1] ^= key
    inner = [(key, label) for key, label in found if key != keys[0] and key ^ keys[0] not in leaves]
    return {min(key, key ^ keys[0]): label for key, label in inner}
