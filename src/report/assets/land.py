"""Turns world-atlas's land-50m.json into the outlines that maps are drawn on.

Each ring is a count, then that many longitude and latitude pairs in fiftieths of a degree, all as
little-endian 16-bit integers. A ring that crosses the antimeridian runs on past 180 degrees.
"""

import json
import sys
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

TOLERANCE = 0.04


def simplify(line: NDArray[np.float64]) -> NDArray[np.float64]:
    """Douglas-Peucker."""
    chord, offsets = line[-1] - line[0], line - line[0]
    along = np.clip(offsets @ chord / max(chord @ chord, 1e-12), 0, 1)
    distances = np.linalg.norm(offsets - along[:, None] * chord, axis=1)
    if distances.max() < TOLERANCE:
        return line[[0, -1]]
    farthest = distances.argmax()
    return np.vstack([simplify(line[: farthest + 1])[:-1], simplify(line[farthest:])])


def main() -> None:
    atlas = json.loads(Path(sys.argv[1]).read_text())
    scale, shift = atlas["transform"]["scale"], atlas["transform"]["translate"]
    arcs = [np.cumsum(arc, axis=0) * scale + shift for arc in atlas["arcs"]]
    words: list[int] = []
    for polygon in atlas["objects"]["land"]["geometries"][0]["arcs"]:
        for indexes in polygon:
            ring = np.vstack([arcs[i] if i >= 0 else arcs[~i][::-1] for i in indexes])
            ring[:, 0] = np.unwrap(ring[:, 0], period=360)
            if abs(ring[0, 0] - ring[-1, 0]) > 180:
                ring = np.vstack([ring, [ring[-1, 0], -90], [ring[0, 0], -90]])
            ring = simplify(ring)
            if len(ring) > 3:
                words += [len(ring), *np.round(ring * 50).astype(int).ravel()]
    np.array(words, dtype="<i2").tofile(sys.argv[2])


if __name__ == "__main__":
    main()
