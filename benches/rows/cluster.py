"""Mixtures, k-means and t-SNE beside scikit-learn."""

import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from harness import Row, Timing, made, popscape, python
from numpy.typing import NDArray


def blobs(samples: int, axes: int) -> Path:
    """A table of eight Gaussian clusters that differ in size and shape, some of them overlapping."""

    def make(folder: Path) -> None:
        rng = np.random.default_rng(1)
        labels = rng.choice(8, samples, p=np.arange(3, 11) / 52)
        points = rng.standard_normal((samples, axes))
        for cluster in range(8):
            shape = np.eye(axes) + rng.standard_normal((axes, axes)) / np.sqrt(axes) / 2
            points[labels == cluster] = points[labels == cluster] @ shape + 2 * rng.standard_normal(axes)
        header = "\t".join(["sample", *(f"x{axis}" for axis in range(axes))])
        table = np.column_stack([np.arange(samples), points])
        np.savetxt(
            folder / "points.tsv", table, "\t".join(["S%d", *["%.5f"] * axes]), header=header, comments=""
        )

    return made(f"blobs-{samples}x{axes}", make) / "points.tsv"


def sklearn(method: str, table: Path, scratch: Path) -> tuple[Timing, NDArray[np.float64]]:
    timing = python("sklearn_cluster.py", method, table, scratch / "scores.txt")
    return timing, np.loadtxt(scratch / "scores.txt", ndmin=1)


def selection(scratch: Path, column: str) -> NDArray[np.float64]:
    return np.array(np.genfromtxt(scratch / "clusters.selection.tsv", names=True, delimiter="\t")[column])


def mixtures(scratch: Path) -> Iterator[Row]:
    table = blobs(100_000, 10)
    flags = ["-k", "1..12", "--covariance", "full", "--restarts", 1]
    ours = popscape("cluster", table, "--on", "input", "--as-is", *flags, "-o", scratch)
    theirs, expected = sklearn("gmm", table, scratch)
    gains = selection(scratch, "log_likelihood") - expected
    # Below the true eight components there are many optima, and either program may find the better.
    assert gains[7:].min() > -0.01, gains
    higher, lower = np.sum(gains > 1), np.sum(gains < -1)
    agreement = f"log-likelihood higher at {higher} K and lower at {lower}, by {gains.min():+,.0f} at worst"
    yield Row(
        "Full mixtures, K = 1..12, 100,000 x 10, one start", ours, "scikit-learn", theirs, "5x", agreement
    )


def kmeans(scratch: Path) -> Iterator[Row]:
    table = blobs(100_000, 10)
    flags = ["-k", "1..12", "--method", "kmeans", "--restarts", 10]
    ours = popscape("cluster", table, "--on", "input", "--as-is", *flags, "-o", scratch)
    theirs, expected = sklearn("kmeans", table, scratch)
    excess = selection(scratch, "wcss") / expected - 1
    assert excess.max() < 1e-6, excess
    agreement = f"WCSS {excess.min():+.3%} to {excess.max():+.3%} against theirs"
    yield Row("k-means, K = 1..12, 100,000 x 10, ten starts", ours, "scikit-learn", theirs, "5x", agreement)


def tsne(scratch: Path) -> Iterator[Row]:
    table = blobs(2_500, 20)
    ours = popscape("tsne", table, "--on", "input", "--as-is", "-o", scratch)
    theirs, (expected,) = sklearn("tsne", table, scratch)
    record = (scratch / "run.json").read_text()
    divergence = float(re.findall(r"KL divergence of (\d+\.\d+)", record)[0])
    assert divergence < 1.02 * expected, (divergence, expected)
    agreement = f"KL divergence {divergence:.3f} against {expected:.3f}"
    yield Row("t-SNE, 2,500 x 20", ours, "scikit-learn", theirs, "2x", agreement)


BENCHMARKS = [mixtures, kmeans, tsne]
