"""anjl's dynamic neighbour joining: MATRIX.npy TREE.nwk SECONDS. The seconds leave out compilation."""

import sys
import time
from pathlib import Path

import anjl
import numpy as np


def main() -> None:
    matrix, tree, seconds = map(Path, sys.argv[1:])
    distances = np.load(matrix)
    anjl.dynamic_nj(distances[:20, :20].copy(), copy=False)
    start = time.perf_counter()
    joins = anjl.dynamic_nj(distances, copy=False)
    seconds.write_text(str(time.perf_counter() - start))

    clades = {leaf: f"t{leaf}" for leaf in range(len(distances))}
    for node, (left, right) in enumerate(joins[:, :2].astype(int), len(distances)):
        clades[node] = f"({clades.pop(left)},{clades.pop(right)})"
    tree.write_text(f"{clades.popitem()[1]};\n")


if __name__ == "__main__":
    main()
