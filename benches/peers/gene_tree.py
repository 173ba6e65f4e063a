"""gene_tree.py upgma|centroid TABLE OUT: clusters rows by Pearson correlation, and saves the merges."""

import sys

import numpy as np
import pandas as pd
from numpy.typing import NDArray


def upgma(values: NDArray[np.float64]) -> list[tuple[int, int, int]]:
    import fastcluster

    genes = len(values)
    values = values - values.mean(axis=1, keepdims=True)
    units = (values / np.linalg.norm(values, axis=1, keepdims=True)).astype(np.float32)
    distances = np.empty(genes * (genes - 1) // 2)
    filled = 0
    for first in range(0, genes, 512):
        for offset, row in enumerate(units[first : first + 512] @ units[first:].T, start=1):
            np.subtract(1, row[offset:], out=distances[filled : filled + len(row) - offset])
            filled += len(row) - offset
    merges = fastcluster.linkage(distances, "average", preserve_input=False)
    return [(genes + index, int(merge[0]), int(merge[1])) for index, merge in enumerate(merges)]


def centroid(values: NDArray[np.float64]) -> list[tuple[int, int, int]]:
    from Bio.Cluster import treecluster

    mask = (~np.isnan(values)).astype(np.intc)
    tree = treecluster(np.nan_to_num(values), mask, method="c", dist="c")
    return [(~index, node.left, node.right) for index, node in enumerate(tree[:])]


if __name__ == "__main__":
    method, table, out = sys.argv[1:]
    rows = np.ascontiguousarray(pd.read_csv(table, sep="\t", index_col=0).to_numpy())
    np.save(out, {"upgma": upgma, "centroid": centroid}[method](rows))
