"""Simulates the expression tables in this folder. Needs numpy."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np

HERE = Path(__file__).parent


def write(name: str, rows: Iterable[Iterable[object]]) -> None:
    (HERE / name).write_text("".join("\t".join(map(str, row)) + "\n" for row in rows))


def counts(rng: np.random.Generator) -> None:
    """Negative binomial counts with a strong treatment effect and a weaker batch effect."""
    genes, samples = 1500, 24
    treated, batch = np.arange(samples) % 2, np.arange(samples) // 8
    effects = {"up": 2.0 * treated, "down": -2.0 * treated, "batch": 1.6 * (batch == 1)}
    planted = ["up"] * 80 + ["down"] * 60 + ["batch"] * 50
    log2_mean = np.repeat(rng.normal(6, 2.5, (genes, 1)), samples, axis=1)
    for gene, effect in enumerate(planted):
        log2_mean[gene] = rng.normal(8, 1) + rng.uniform(0.6, 1.4) * effects[effect]
    mean = 2**log2_mean * rng.uniform(0.5, 2, samples)
    size = 1 / (0.04 + 2 / mean)
    table = rng.negative_binomial(size, size / (size + mean))
    table[-20:] = 0
    names = [f"s{sample + 1:02}" for sample in range(samples)]
    ids = [
        f"{effect}{gene + 1:04}" for gene, effect in enumerate(planted + ["gene"] * (genes - len(planted)))
    ]
    write("counts.tsv", [["gene", *names], *([gene, *row] for gene, row in zip(ids, table, strict=True))])
    sheet = ([names[i], ("control", "treated")[treated[i]], "ABC"[batch[i]]] for i in range(samples))
    write("samples.tsv", [["sample", "treatment", "batch"], *sheet])
    annotations(ids)


def annotations(ids: list[str]) -> None:
    """Symbols for the genes that answer the treatment, and sets of those and of unchanged genes."""
    induced, repressed = [f"IND{n + 1}" for n in range(80)], [f"REP{n + 1}" for n in range(60)]
    write("symbols.tsv", [["gene", "symbol"], *zip(ids, induced + repressed, strict=False)])
    sets = {"induced": induced[:40], "repressed": repressed[:30], "unchanged": ids[200:240]}
    write("sets.gmt", ([name, "simulated", *genes] for name, genes in sets.items()))


def ratios(rng: np.random.Generator) -> None:
    """Log ratios of a time course in Cluster 3.0's format, with weights and 4% of the cells missing."""
    time = np.linspace(0, 1, 16)
    shapes = {"early": 3 * np.exp(-5 * time), "late": 3 * time**3, "cycle": 1.5 * np.sin(4 * np.pi * time)}
    rows: list[list[object]] = [
        ["ID", "NAME", "GWEIGHT", *(f"t{10 * step}" for step in range(time.size))],
        ["EWEIGHT", "", "", *rng.choice([0.5, 1, 2], time.size)],
    ]
    for gene, shape in enumerate(["early"] * 50 + ["late"] * 40 + ["cycle"] * 30 + ["noise"] * 60):
        profile = rng.uniform(0.7, 1.5) * shapes.get(shape, 0 * time) + rng.normal(0, 0.3, time.size)
        cells = ["" if rng.random() < 0.04 else f"{value:.2f}" for value in profile]
        rows.append([f"g{gene + 1:03}", f"{shape} {gene + 1}", rng.choice([0.5, 1, 2]), *cells])
    write("ratios.pcl", rows)


if __name__ == "__main__":
    counts(np.random.default_rng(1))
    ratios(np.random.default_rng(2))
