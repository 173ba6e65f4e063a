"""Measures of a latent space, and populations to try them on."""

import csv
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.sparse.csgraph import minimum_spanning_tree
from scipy.spatial import KDTree, procrustes
from scipy.spatial.distance import pdist, squareform
from simulate import Block

Points = NDArray[np.float64]


def column(path: Path, name: str) -> list[str]:
    with path.open() as lines:
        return [row[name] for row in csv.DictReader(lines, delimiter="\t")]


def plane(path: Path, stem: str = "mean", axes: int = 2) -> Points:
    """The first axes of vae.tsv, or with the stem PC of pca.tsv."""
    return np.array([column(path, f"{stem}{axis + 1}") for axis in range(axes)], dtype=float).T


def populations(labels: Path, table: Path) -> list[str]:
    """The label of each sample of a table, from the second column of `labels`."""
    known = dict(line.split("\t")[:2] for line in labels.read_text().splitlines())
    return [known[sample] for sample in column(table, "sample")]


def accuracy(points: Points, labels: Sequence[object]) -> float:
    """Leave-one-out accuracy of a vote among the five nearest; a tie goes to the label that sorts first."""
    names, codes = np.unique(np.array(labels), return_inverse=True)
    votes = np.eye(len(names))[codes[KDTree(points).query(points, 6)[1][:, 1:]]].sum(axis=1)
    return float(np.mean(votes.argmax(axis=1) == codes))


def agreement(first: Points, second: Points) -> float:
    """The Procrustes correlation."""
    return float(np.sqrt(1 - procrustes(first, second)[2]))


def fidelity(first: Points, second: Points) -> float:
    """The correlation between two sets of pairwise distances."""
    return float(np.corrcoef(pdist(first), pdist(second))[0, 1])


def gappiness(points: Points) -> float:
    """How uneven the steps of the minimum spanning tree are, as their coefficient of variation."""
    steps = minimum_spanning_tree(squareform(pdist(points))).data
    return float(steps.std() / steps.mean())


def drawn_from(frequencies: Points, rng: np.random.Generator) -> Iterator[Block]:
    """Unlinked variants on 20 contigs, from each sample's own allele frequencies, as variants x samples."""
    for contig, part in enumerate(np.array_split(frequencies, 20), 1):
        alleles = rng.random((*part.shape, 2)) < part[..., None]
        yield Block(str(contig), 10_000 * np.arange(1, len(part) + 1, dtype=np.int64), alleles.view(np.int8))


def stepping_stones(side: int, per_deme: int, variants: int, fst: float, seed: int = 1) -> Iterator[Block]:
    """Unlinked variants on a square grid of demes (Kimura and Weiss 1964), sampled deme by deme.

    At equilibrium the frequencies covary as the pseudoinverse of the grid's Laplacian.
    """
    rng = np.random.default_rng(seed)
    edges = np.eye(side, k=1) + np.eye(side, k=-1)
    row = np.diag(edges.sum(axis=1)) - edges
    values, vectors = np.linalg.eigh(np.kron(row, np.eye(side)) + np.kron(np.eye(side), row))
    root = vectors[:, 1:] / np.sqrt(values[1:])
    root *= np.sqrt(fst / (root**2).sum(axis=1).mean())
    count = variants // 20
    for contig in range(1, 21):
        mean = rng.uniform(0.05, 0.5, (count, 1))
        demes = mean + np.sqrt(mean * (1 - mean)) * (rng.standard_normal((count, side**2 - 1)) @ root.T)
        alleles = rng.random((count, side**2 * per_deme, 2)) < np.repeat(demes, per_deme, axis=1)[..., None]
        yield Block(str(contig), 10_000 * np.arange(1, count + 1, dtype=np.int64), alleles.view(np.int8))
