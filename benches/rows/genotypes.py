"""Reading, pruning and comparing genotypes, beside plink2 and plink 1.9."""

import filecmp
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import simulate
from harness import THREADS, Benchmark, Row, Timing, made, measure, popscape, require

from rows.pca import blas_core


def plink(program: str, *args: object) -> Timing:
    command = [require(program), *args, "--threads", THREADS, "--memory", 8000, "--silent"]
    return measure(command, env={"OPENBLAS_CORETYPE": blas_core()})


def to_bed(job: str, vcf: Path, target: str, scratch: Path) -> Row:
    ours = popscape("import", vcf, "-o", scratch / "ours")
    theirs = plink("plink2", "--vcf", vcf, "--make-bed", "--out", scratch / "theirs")
    assert filecmp.cmp(scratch / "ours/genotypes.bed", scratch / "theirs.bed", shallow=False)
    return Row(job, ours, "plink2", theirs, target, "same `.bed`, byte for byte")


def cohort_to_bed(scratch: Path) -> Iterator[Row]:
    yield to_bed("Cohort VCF to `.bed`", simulate.cohort() / "cohort.vcf.gz", "4x", scratch)


def sequenced_to_bed(scratch: Path) -> Iterator[Row]:
    def make(folder: Path) -> None:
        blocks = simulate.with_missing(simulate.unlinked([500, 500], 30_000, 0.05), 0.03)
        simulate.write_vcf(folder / "calls.vcf.gz", blocks, sequenced=True)

    vcf = made("sequenced", make) / "calls.vcf.gz"
    yield to_bed("`GT:AD:DP:GQ:PL` VCF of 1,000 x 30,000 to `.bed`", vcf, "", scratch)


def cohort_to_pcs(scratch: Path) -> Iterator[Row]:
    vcf, out = simulate.cohort() / "cohort.vcf.gz", scratch / "theirs"
    ours = popscape("pca", vcf, "-o", scratch / "ours")
    filters = ["--mind", 0.5, "--geno", 0.2, "--maf", 0.01, "--mac", 3]
    steps = [
        plink("plink2", "--vcf", vcf, "--out", out),
        plink("plink2", "--pfile", out, *filters, "--indep-pairwise", "500kb", 0.2, "--out", out),
        plink("plink2", "--pfile", out, "--extract", f"{out}.prune.in", "--pca", 10, "--out", out),
    ]
    theirs = Timing(sum(step.seconds for step in steps), max(step.peak_mb for step in steps))
    # The two keep different variants of each linked set, so the axes agree as a space.
    axes = range(1, len(simulate.COHORT_SIZES))
    files = [scratch / "ours/pca.eigenvec", scratch / "theirs.eigenvec"]
    a, b = (np.linalg.qr(np.loadtxt(file, usecols=axes))[0] for file in files)
    worst = np.linalg.svd(a.T @ b, compute_uv=False).min()
    assert worst > 0.99, worst
    agreement = f"canonical correlations of the {len(axes)} real PCs at least {worst:.4f}"
    yield Row("Cohort VCF, filter, prune, 10 PCs", ours, "plink2", theirs, "4x, under 500 MB", agreement)


def cohort_kinship(scratch: Path) -> Iterator[Row]:
    bed, cutoff = simulate.cohort() / "cohort", 0.008
    flags = ["--as-is", "--exact-kinship", "--min-kinship", cutoff]
    ours = popscape("kinship", bed, *flags, "-o", scratch / "ours")
    table = ["--make-king-table", "cols=id,kinship", "--king-table-filter", cutoff]
    theirs = plink("plink2", "--bfile", bed, *table, "--out", scratch / "theirs")

    def pairs(path: Path) -> dict[frozenset[str], float]:
        rows = (line.split("\t") for line in path.read_text().splitlines()[1:])
        return {frozenset(row[:2]): float(row[2]) for row in rows}

    a, b = pairs(scratch / "ours/relatives.tsv"), pairs(scratch / "theirs.kin0")
    gap = max(abs(a.get(pair, cutoff) - b.get(pair, cutoff)) for pair in a.keys() | b.keys())
    assert gap < 1e-6, gap
    agreement = f"the {len(a):,} pairs above {cutoff} within {gap:.0e}"
    yield Row("All pairs of the cohort: kinship", ours, "plink2", theirs, "8x", agreement)


def cohort_ibs(scratch: Path) -> Iterator[Row]:
    bed = simulate.cohort() / "cohort"
    ours = popscape("distance", bed, "--as-is", "-o", scratch / "ours")
    distance = ["--distance", "square", "1-ibs", "flat-missing"]
    theirs = plink("plink1.9", "--bfile", bed, *distance, "--out", scratch / "theirs")
    expected = np.loadtxt(scratch / "theirs.mdist")
    found = np.loadtxt(scratch / "ours/distance.phy", skiprows=1, usecols=range(1, len(expected) + 1))
    gap = np.abs(found - expected).max()
    assert gap <= 1.001e-6, gap
    yield Row("All pairs of the cohort: IBS", ours, "plink 1.9", theirs, "8x", f"within {gap:.0e}")


BENCHMARKS: list[Benchmark] = [cohort_to_bed, sequenced_to_bed, cohort_to_pcs, cohort_kinship, cohort_ibs]
