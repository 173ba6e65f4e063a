"""The whole run against the programs that it replaces, and the report at its largest."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from browser import chromium, visit
from harness import ROOT, Row, Timing, installed, made, measure, popscape, reference_data, require
from sklearn.metrics import adjusted_rand_score

POPVAE_SECONDS = 211
"""popvae on kg2504 with 2 threads, as measured once on another machine."""


def run_kg2504(scratch: Path) -> Iterator[Row]:
    data = reference_data("genotypes/kg2504")
    vcf, labels = data / "kg2504.vcf.gz", data / "labels.tsv"
    ours = popscape("run", vcf, "--samples", labels, "-o", scratch / "ours")
    plink = scratch / "plink"
    steps = [
        measure(
            [require("plink2"), "--vcf", vcf, "--maf", 0.01, "--pca", 10, "--threads", 2, "--out", plink]
        ),
        measure(
            [require("Rscript"), ROOT / "benches/peers/mclust.R", f"{plink}.eigenvec", scratch / "mclust"]
        ),
    ]
    peer = f"plink2 + mclust, without popvae (which took {POPVAE_SECONDS} s on another machine)"
    if installed("popvae.py"):
        steps.append(measure(["popvae.py", "--infile", vcf, "--out", scratch / "popvae", "--seed", 1]))
        peer = "plink2 + popvae + mclust"
    theirs = Timing(sum(step.seconds for step in steps), max(step.peak_mb for step in steps))

    samples = pd.read_csv(scratch / "ours/samples.tsv", sep="\t")
    scores = pd.read_csv(f"{plink}.eigenvec", sep="\t")
    least = min(abs(samples[pc].corr(scores[pc])) for pc in ("PC1", "PC2", "PC3", "PC4"))
    assert least > 0.95, least
    rand = [
        adjusted_rand_score(samples["pop"], found)
        for found in (samples.cluster, np.loadtxt(scratch / "mclust"))
    ]
    agreement = f"PC1-4 r >= {least:.3f}; Rand index with populations {rand[0]:.2f}, mclust {rand[1]:.2f}"
    yield Row("`run` on `kg2504`, report included", ours, peer, theirs, "25x with popvae", agreement)


def write_groups(folder: Path, samples: int, genes: int) -> None:
    """Twenty groups of samples, and twelve sets of genes that vary together."""
    rng = np.random.default_rng(1)
    groups = rng.integers(20, size=samples)
    patterns = rng.normal(size=(12, 20))[:, groups] + 0.3 * rng.normal(size=(12, samples))
    values = patterns[rng.integers(12, size=genes)] + 0.7 * rng.normal(size=(genes, samples))
    names = [f"sample{n:05}" for n in range(samples)]
    table = pd.DataFrame(values, pd.Index([f"gene{n:05}" for n in range(genes)], name="gene"), names)
    table.to_csv(folder / "table.tsv", sep="\t", float_format="%.3f")
    sheet = {"sample": names, "group": [f"group{n}" for n in groups], "age": rng.integers(20, 80, samples)}
    pd.DataFrame(sheet).to_csv(folder / "sheet.tsv", sep="\t", index=False)


def large_page(scratch: Path, samples: int, genes: int, *flags: object) -> Row:
    inputs = made(f"report-{samples}x{genes}", lambda folder: write_groups(folder, samples, genes))
    out = scratch / f"{samples}x{genes}"
    ours = popscape(
        "run", inputs / "table.tsv", "--samples", inputs / "sheet.tsv", *flags, "-o", out, repeats=1
    )
    with chromium() as browser:
        opened = visit(browser, out / "report.html")
        seconds = opened.page.evaluate("performance.now()") / 1000
    assert opened.faults == [], opened.faults
    megabytes = (out / "report.html").stat().st_size / 1e6
    return Row(
        f"`run` on {genes:,} genes x {samples:,} samples",
        ours,
        "none",
        None,
        "page under 15 MB, drawn within 2 s",
        f"page of {megabytes:.1f} MB, drawn in {seconds:.2f} s",
    )


def large_pages(scratch: Path) -> Iterator[Row]:
    yield large_page(scratch, 50_000, 40)
    yield large_page(scratch, 200, 20_000, "--heatmap-genes", "all")


BENCHMARKS = [run_kg2504, large_pages]
