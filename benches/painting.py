"""Prints the accuracy of `popscape paint` on simulated mosaics, as a Markdown table."""

import subprocess
import tempfile
from pathlib import Path

import genomes
import numpy as np
import pandas as pd
import simulate
from harness import POPSCAPE


def paint(mosaics: genomes.Mosaics, missing: float, folder: Path) -> list[str]:
    """The share that is right, the same within tracts of 0.9 or more, and the fitted generations."""
    bed = simulate.write_bed(folder / "in", simulate.with_missing([mosaics.block], missing))
    sources = ",".join(sorted(set(mosaics.groups) - {"mixed"}))
    flags = ["--samples", str(mosaics.write_sheet(folder / "sheet.tsv")), "--sources", sources]
    subprocess.run(
        [POPSCAPE, "paint", bed, *flags, "-o", folder / "out", "--quiet", "--no-cache"], check=True
    )
    right, probability = mosaics.painted(folder / "out/tracts.tsv")
    generations = pd.read_csv(folder / "out/tracts.groups.tsv", sep="\t").generations[0]
    return [f"{right.mean():.1%}", f"{right[probability >= 0.9].mean():.1%}", str(generations)]


def main() -> None:
    print("| Fst | References | Generations | Right | Right in sure tracts | Fitted generations |")
    print("|---|---|---|---|---|---|")
    for fst, shares in [(0.1, (0.5, 0.3, 0.2)), (0.02, (0.5, 0.5))]:
        rng = np.random.default_rng(1)
        pool = genomes.haplotypes(rng, len(shares), fst, 800, 50)
        for references, generations in [(100, 10), (100, 50), (25, 10)]:
            mosaics = genomes.mosaics(rng, pool, shares, generations, 200, references)
            with tempfile.TemporaryDirectory() as folder:
                whole, holed = (paint(mosaics, missing, Path(folder)) for missing in (0, 0.1))
            cells = [fst, references, generations, *map("{} ({})".format, whole, holed)]
            print(f"| {' | '.join(map(str, cells))} |", flush=True)


if __name__ == "__main__":
    main()
