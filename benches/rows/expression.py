"""Clustering the genes of expression tables."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TypeVar

import numpy as np
import pandas as pd
from harness import Row, made, popscape, python

Clade = frozenset[int]
T = TypeVar("T")


def simulated(genes: int, samples: int, missing: float = 0) -> Path:
    """Log ratios in which each gene follows one of 50 patterns, from not at all to strongly."""

    def make(folder: Path) -> None:
        rng = np.random.default_rng(1)
        patterns = rng.normal(size=(50, samples))[rng.integers(50, size=genes)]
        values = patterns * rng.uniform(0, 1.5, (genes, 1)) + rng.normal(size=(genes, samples))
        values[rng.random(values.shape) < missing] = np.nan
        table = pd.DataFrame(values.round(4)).rename(index="g{}".format, columns="s{}".format)
        table.to_csv(folder / "table.tsv", sep="\t", index_label="gene")

    return made(f"expression-{genes}x{samples}-{missing}", make) / "table.tsv"


def clades(merges: Iterable[tuple[int, int, int]]) -> set[Clade]:
    """The leaves under each of (node, left, right). A child that is no earlier node is a leaf."""
    tops: dict[int, Clade] = {}
    found = set()
    for node, *children in merges:
        left, right = (tops.pop(child, frozenset([child])) for child in children)
        tops[node] = left | right
        found.add(tops[node])
    return found


def gtr_clades(path: Path) -> set[Clade]:
    def number(name: str) -> int:
        return -int(name[4:-1]) if name.startswith("NODE") else int(name[4:-1])

    rows = (line.split("\t") for line in path.read_text().splitlines() if not line.startswith("NODEID"))
    return clades((number(row[0]), number(row[1]), number(row[2])) for row in rows)


def newick_clades(path: Path) -> set[Clade]:
    """The clades of a tree whose leaves are named g0, g1, ..."""
    leaves: list[int] = []
    starts, found = [], set()
    for token in re.findall(r"[()]|g\d+", path.read_text()):
        if token == "(":
            starts.append(len(leaves))
        elif token == ")":
            found.add(frozenset(leaves[starts.pop() :]))
        else:
            leaves.append(int(token[1:]))
    return found


def shared_share(ours: set[T], theirs: set[T]) -> float:
    return len(ours & theirs) / len(theirs)


def compare(scratch: Path, table: Path, method: str, job: str, peer: str, target: str) -> Row:
    ours = popscape("tree", table, "--of", "genes", "--method", method, "-o", scratch)
    theirs = python("gene_tree.py", method, table, scratch / "merges.npy")
    merges = np.load(scratch / "merges.npy").tolist()
    share = shared_share(newick_clades(scratch / f"{method}.nwk"), clades(merges))
    assert share >= 0.995, f"only {share:.2%} of the clades agree"
    return Row(job, ours, peer, theirs, target, f"{share:.2%} of clades")


def gene_upgma(scratch: Path) -> Iterator[Row]:
    job = "UPGMA of 20,000 genes x 200, Pearson, from the table"
    yield compare(scratch, simulated(20_000, 200), "upgma", job, "numpy + fastcluster", "3x, under 1 GB")


def gene_centroid(scratch: Path) -> Iterator[Row]:
    job = "Centroid linkage, 8,000 x 80, 2% missing"
    yield compare(scratch, simulated(8000, 80, 0.02), "centroid", job, "Bio.Cluster (Cluster 3.0)", "50x")


def gene_ranks(scratch: Path) -> Iterator[Row]:
    table = simulated(8000, 80, 0.02)
    command = ("tree", table, "--of", "genes", "--method", "upgma", "-o", scratch, "--distance")
    pearson = popscape(*command, "pearson")
    for name, most in [("spearman", 3), ("kendall", 5)]:
        job = f"UPGMA by {name.title()}'s correlation, 8,000 x 80, 2% missing"
        target = f"at most {most} times its time"
        yield Row(job, popscape(*command, name), "ours by Pearson's", pearson, target, "in the tests")


def gene_upgma_large(scratch: Path) -> Iterator[Row]:
    """No peer can hold this matrix, so each merge height is computed from its definition."""
    table = simulated(100_000, 100)
    ours = popscape("heatmap", table, "--genes", "all", "-o", scratch, repeats=1)
    values = pd.read_csv(table, sep="\t", index_col=0).to_numpy()
    values = values - values.mean(axis=1, keepdims=True)
    units = values / np.linalg.norm(values, axis=1, keepdims=True)
    sums = {f"GENE{gene}X": (unit, 1) for gene, unit in enumerate(units)}
    error = 0.0
    for line in (scratch / "heatmap.gtr").read_text().splitlines():
        node, left, right, similarity = line.split("\t")
        (a, size_a), (b, size_b) = sums.pop(left), sums.pop(right)
        sums[node] = (a + b, size_a + size_b)
        error = max(error, abs(a @ b / (size_a * size_b) - float(similarity)))
    assert error < 1e-5, f"a merge height is off by {error}"
    job = "Heatmap of 100,000 genes x 100, average linkage"
    yield Row(job, ours, "none fits in memory", None, "under 2 GB", f"every height within {error:.0e}")


BENCHMARKS = [gene_upgma, gene_centroid, gene_ranks, gene_upgma_large]
