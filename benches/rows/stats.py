"""The statistics of groups, and three shapes of input that are easily slow: many groups, dense SNPs, clones."""

import importlib.util
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
import simulate
from harness import Benchmark, Row, made, popscape, python, reference_data

from rows.genotypes import plink


def group_statistics(scratch: Path) -> Iterator[Row]:
    vcf, sheet = (reference_data(f"genotypes/kg2504/{name}") for name in ("kg2504.vcf.gz", "labels.tsv"))
    ours = popscape("stats", vcf, "--samples", sheet, "--as-is", "--outgroup", "YRI", "-o", scratch / "ours")
    job = "All Fst, f3 and D of 1000 Genomes' 26 groups, with errors, from the VCF"
    groups = pd.read_csv(sheet, sep="\t", index_col=0)["pop"]
    groups.to_csv(scratch / "groups.tsv", sep="\t", index_label="#IID")

    theirs = plink(
        "plink2", "--vcf", vcf, "--pheno", scratch / "groups.tsv", "--fst", "pop", "--out", scratch / "p"
    )
    found = pd.read_csv(scratch / "ours/fst.tsv", sep="\t", index_col=[0, 1]).fst
    expected = pd.read_csv(scratch / "p.fst.summary", sep="\t", index_col=[0, 1]).HUDSON_FST
    gap = np.abs(found.loc[list(expected.index)].to_numpy() - expected.to_numpy()).max()
    assert gap < 1e-6, gap
    yield Row(job, ours, "plink2, Fst without errors", theirs, "1x", f"Fst within {gap:.0e}")

    if importlib.util.find_spec("admixpy") is None:
        yield Row("The same", ours, "admixpy is not installed", None, "15x", "")
        return
    plink("plink2", "--vcf", vcf, "--make-bed", "--out", scratch / "in")
    names = pd.read_csv(scratch / "in.fam", sep="\t", header=None)[1]
    (scratch / "in.fam").write_text("".join(f"{groups[name]} {name} 0 0 0 -9\n" for name in names))
    theirs = python("admixpy_f3.py", scratch / "in", scratch / "f3.tsv")
    found = pd.read_csv(scratch / "ours/f3.tsv", sep="\t", index_col=[0, 1, 2]).f3
    expected = pd.read_csv(scratch / "f3.tsv", sep="\t").set_index(["pop1", "pop2", "pop3"]).est
    gap = np.abs(found.loc[list(expected.index)].to_numpy() - expected.to_numpy()).max()
    assert gap < 1e-6, gap
    yield Row("The same", ours, "admixpy, f3 alone, from `.bed`", theirs, "15x", f"f3 within {gap:.0e}")


def many_groups(scratch: Path) -> Iterator[Row]:
    def make(folder: Path) -> None:
        simulate.write_bed(folder / "in", simulate.unlinked([2] * 1000, 2000, fst=0.05))
        rows = (f"{name}\tG{index // 2}\n" for index, name in enumerate(simulate.sample_names(2000)))
        (folder / "sheet.tsv").write_text("sample\tpopulation\n" + "".join(rows))

    folder = made("many-groups", make)
    ours = popscape("run", folder / "in.bed", "--samples", folder / "sheet.tsv", "-o", scratch, repeats=1)
    fst = pd.read_csv(scratch / "fst.tsv", sep="\t").fst
    assert len(fst) == 499_500 and abs(fst.mean() - 0.05) < 0.005, fst.mean()
    agreement = f"mean Fst {fst.mean():.4f}, simulated at 0.05"
    yield Row("`run` on 1,000 groups of two at 2,000 SNPs", ours, "", None, "under 400 MB", agreement)


def dense_pruning(scratch: Path) -> Iterator[Row]:
    def make(folder: Path) -> None:
        alleles = np.concatenate([block.alleles for block in simulate.unlinked([100], 80_000, fst=0.01)])
        positions = 1 + np.sort(np.random.default_rng(1).choice(3_000_000, len(alleles), replace=False))
        simulate.write_bed(folder / "in", [simulate.Block("1", positions, alleles)])

    prefix = made("dense", make) / "in"
    ours = popscape("pca", f"{prefix}.bed", "--ld-r2", 0.2, "-o", scratch / "ours")
    flags = ["--maf", 0.01, "--mac", 3, "--indep-pairwise", "500kb", 0.2]
    theirs = plink("plink2", "--bfile", prefix, *flags, "--out", scratch / "p")
    kept, expected = (
        len((scratch / name).read_text().splitlines()) for name in ("ours/prune.bim", "p.prune.in")
    )
    assert abs(kept / expected - 1) < 0.02, (kept, expected)
    job = "`pca` of 100 samples at 80,000 unlinked SNPs in 3 Mb"
    yield Row(
        job, ours, "plink2, pruning alone", theirs, "3x", f"keeps {kept:,} SNPs, and plink2 {expected:,}"
    )


def clones(scratch: Path) -> Iterator[Row]:
    samples, copies, variants = 20_000, 50, 10_000

    def make(folder: Path) -> None:
        simulate.write_bed(folder / "unrelated", simulate.unlinked([samples // 2] * 2, variants, fst=0.03))
        founders = simulate.unlinked([samples // copies // 2] * 2, variants, fst=0.03)
        founder_of = np.random.default_rng(1).permutation(samples) // copies
        blocks = (simulate.Block(b.contig, b.positions, b.alleles[:, founder_of]) for b in founders)
        simulate.write_bed(folder / "clones", blocks)

    folder = made("clones", make)
    # The trees of samples take as long for both, and would hide a difference.
    ours, unrelated = (
        popscape("run", folder / f"{name}.bed", "--max-leaves", 100, "-o", scratch / name, repeats=1)
        for name in ("clones", "unrelated")
    )
    families = pd.read_csv(scratch / "clones/samples.tsv", sep="\t").family.value_counts()
    assert len(families) == samples // copies and (families == copies).all(), families
    job = "`run` on 20,000 samples in clones of 50, at 10,000 SNPs, without their trees"
    yield Row(job, ours, "as many unrelated samples", unrelated, "0.5x", f"finds the {len(families)} clones")


BENCHMARKS: list[Benchmark] = [group_statistics, many_groups, dense_pruning, clones]
