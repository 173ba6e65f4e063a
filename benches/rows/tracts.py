"""Painting beside Beagle with FLARE, and runs of homozygosity beside plink 1.9."""

import gzip
import os
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import genomes
import numpy as np
import pandas as pd
import simulate
from harness import THREADS, Benchmark, Row, Timing, made, measure, popscape, require

from rows.genotypes import plink


def unphased_vcf(path: Path, block: simulate.Block) -> Path:
    """A VCF in which neither the separator nor the order of the alleles gives the phase away."""
    simulate.write_vcf(path, [replace(block, alleles=np.sort(block.alleles, axis=2))])
    path.write_bytes(gzip.compress(gzip.decompress(path.read_bytes()).replace(b"|", b"/"), compresslevel=1))
    return path


def beagle_and_flare(vcf: Path, mosaics: genomes.Mosaics, scratch: Path) -> tuple[Timing, float]:
    """Their joint time, and the share that they get right. FLARE names the command that starts FLARE."""
    names = simulate.sample_names(len(mosaics.groups))
    mixed = mosaics.truth.shape[1]
    (scratch / "panel").write_text("".join(map("{}\t{}\n".format, names[mixed:], mosaics.groups[mixed:])))
    (scratch / "mixed").write_text("\n".join(names[:mixed]))
    (scratch / "map").write_text("1\t.\t0\t0\n1\t.\t100\t100000000\n")
    both, phased = [f"map={scratch}/map", f"nthreads={THREADS}"], scratch / "phased.vcf.gz"
    samples = [f"ref-panel={scratch}/panel", f"gt-samples={scratch}/mixed", "min-mac=0"]
    flare = [*os.environ["FLARE"].split(), f"ref={phased}", f"gt={phased}", *samples, f"out={scratch}/flare"]
    steps = [
        measure([require("beagle"), f"gt={vcf}", f"out={scratch}/phased", *both]),
        measure([*flare, *both]),
    ]
    with gzip.open(scratch / "flare.anc.vcf.gz", "rt") as lines:
        records = [line.split() for line in lines if not line.startswith("#")]
    found = np.array([[call.split(":")[1:3] for call in record[9:]] for record in records], dtype=np.int8)
    truth = mosaics.truth[np.searchsorted(mosaics.block.positions, [int(record[1]) for record in records])]
    timing = Timing(sum(step.seconds for step in steps), max(step.peak_mb for step in steps))
    return timing, float((np.sort(found, axis=2) == truth).all(axis=2).mean())


def paint(scratch: Path) -> Iterator[Row]:
    rng = np.random.default_rng(1)
    mosaics = genomes.mosaics(rng, genomes.haplotypes(rng, 3, 0.1, 800, 50), (0.5, 0.3, 0.2), 10, 200, 100)
    vcf, sheet = unphased_vcf(scratch / "in.vcf.gz", mosaics.block), mosaics.write_sheet(scratch / "in.tsv")
    ours = popscape("paint", vcf, "--samples", sheet, "--sources", "A,B,C", "-o", scratch / "ours")
    right = mosaics.painted(scratch / "ours/tracts.tsv")[0].mean()
    assert right > 0.975, right
    peer, theirs, agreement = "Beagle and FLARE (FLARE is not set)", None, f"{right:.1%} of the calls right"
    if "FLARE" in os.environ:
        theirs, their_right = beagle_and_flare(vcf, mosaics, scratch)
        peer, agreement = "Beagle and FLARE", f"{agreement}; theirs {their_right:.1%}"
    yield Row("Paint 200 unphased samples at 10,000 SNPs", ours, peer, theirs, "100x", agreement)


def roh(scratch: Path) -> Iterator[Row]:
    def make(folder: Path) -> None:
        # One chromosome of four populations gives ten, by dealing its haplotypes afresh within each.
        rng = np.random.default_rng(1)
        positions, pool = genomes.haplotypes(rng, 4, 0.05, 500, 50)
        dealt = (pool[:, :, rng.permutation(500)].reshape(len(positions), -1, 2) for _ in range(10))
        blocks = (simulate.Block(str(contig), positions, alleles) for contig, alleles in enumerate(dealt, 1))
        planted, truth = zip(*(genomes.plant_runs(rng, block) for block in blocks), strict=True)
        simulate.write_bed(folder / "runs", planted)
        np.savez_compressed(folder / "truth.npz", inside=np.concatenate(truth))

    folder = made("runs", make)
    ours = popscape("roh", folder / "runs.bed", "-o", scratch / "ours")
    theirs = plink("plink1.9", "--bfile", folder / "runs", "--homozyg", "--out", scratch / "theirs")
    truth, sites = np.load(folder / "truth.npz")["inside"], genomes.bim_sites(folder / "runs.bim")
    tables = [pd.read_csv(scratch / "ours/roh.tsv", sep="\t"), genomes.plink_runs(scratch / "theirs.hom")]
    a, b = (genomes.in_runs(runs, sites, simulate.sample_names(1000)) for runs in tables)
    assert a[truth].mean() > 0.99 and a[b].mean() > 0.9, (a[truth].mean(), a[b].mean())
    agreement = (
        f"finds {a[truth].mean():.1%} of the planted runs' SNPs, plink {b[truth].mean():.1%}; "
        f"{a[b].mean():.1%} of plink's are in ours"
    )
    yield Row("Runs of homozygosity, 1,000 x 100,000", ours, "plink 1.9", theirs, "1x", agreement)


BENCHMARKS: list[Benchmark] = [paint, roh]
