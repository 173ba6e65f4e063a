"""Admixed samples whose fractions are known, and how well a fit recovers them."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import linear_sum_assignment

Matrix = NDArray[np.float64]


def fractions(rng: np.random.Generator, samples: int, k: int, pure: float) -> Matrix:
    """Samples x ancestries. The first share `pure` of the samples are unadmixed."""
    shares, count = rng.dirichlet([0.4] * k, samples), int(pure * samples)
    shares[:count] = np.eye(k)[np.arange(count) % k]
    return shares


def admixed(
    rng: np.random.Generator, shares: Matrix, fst: Sequence[float], variants: int
) -> NDArray[np.int8]:
    """Variants x samples x 2 alleles, from ancestries that have each drifted by their `fst`."""
    ancestral, scale = rng.uniform(0.05, 0.95, (variants, 1)), 1 / np.array(fst) - 1
    chances = rng.beta(ancestral * scale, (1 - ancestral) * scale) @ shares.T
    return np.asarray(rng.random((*chances.shape, 2), dtype=np.float32) < chances[..., None], dtype=np.int8)


def error(found: Matrix, truth: Matrix) -> float:
    """The root mean squared error, with the columns best matched."""
    assert found.shape == truth.shape, f"K is {found.shape[1]}, not {truth.shape[1]}"
    errors = ((truth[:, :, None] - found[:, None, :]) ** 2).mean(0)
    return float(np.sqrt(errors[linear_sum_assignment(errors)].mean()))


def log_likelihood(bed: Path, q: Matrix, p: Matrix) -> float:
    """That of a `.Q` and a `.P`, which has the frequency of the `.bim`'s second allele."""
    packed, total = np.fromfile(bed, np.uint8, offset=3).reshape(len(p), -1), 0.0
    for start in range(0, len(p), 1000):
        rows = packed[start : start + 1000]
        codes = np.stack([rows >> shift & 3 for shift in (0, 2, 4, 6)], 2).reshape(len(rows), -1)[:, : len(q)]
        second = np.clip(p[start : start + 1000], 1e-5, 1 - 1e-5) @ (q / q.sum(1, keepdims=True)).T
        total += np.sum(
            np.array([0, 0, 1, 2])[codes] * np.log(second) + np.array([2, 0, 1, 0])[codes] * np.log1p(-second)
        )
    return total
