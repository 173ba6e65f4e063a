"""Ten PCs of a .bed, beside plink2 and PCAone."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from harness import THREADS, Row, installed, made, measure, popscape, require
from numpy.typing import NDArray
from simulate import unlinked, write_bed

POPULATIONS = 8
"""So seven PCs are real and three are noise, which is the slower case for an iterative solver."""


def dataset(samples: int, variants: int) -> Path:
    """The prefix of a .bed of unlinked variants, of populations that have drifted by Fst 0.005 to 0.05."""
    sizes = [len(members) for members in np.array_split(np.arange(samples), POPULATIONS)]

    def make(folder: Path) -> None:
        write_bed(folder / "data", unlinked(sizes, variants, fst=np.linspace(0.005, 0.05, POPULATIONS)))

    return made(f"drifted-{samples}x{variants}", make) / "data"


def vectors(path: Path, header: bool = True) -> NDArray[np.float64]:
    return np.loadtxt(path, skiprows=int(header), usecols=range(-10, 0), comments=None)


def agreement(ours: Path, theirs: NDArray[np.float64], least: float) -> str:
    real = POPULATIONS - 1
    worst = np.abs(np.corrcoef(vectors(ours), theirs, rowvar=False).diagonal(10)[:real]).min()
    assert worst > least, f"a real PC has r = {worst}"
    return f"the {real} real PCs: r >= {worst:.6f}"


def compare(scratch: Path, samples: int, variants: int, target: str) -> Iterator[Row]:
    data = dataset(samples, variants)
    job, large = f"10 PCs of a {samples:,} x {variants:,} `.bed`", samples > 5000
    ours = popscape("pca", data, "--as-is", "-o", scratch / "ours", repeats=2 if large else 3)
    found = scratch / "ours/pca.eigenvec"

    if installed("PCAone"):
        timing = measure(
            ["PCAone", "--bfile", data, "-k", 10, "-n", THREADS, "-o", scratch / "one", *(["-m", 2] * large)]
        )
        agrees = agreement(found, vectors(scratch / "one.eigvecs", header=False), 0.999)
        yield Row(job, ours, "PCAone", timing, target, agrees)
    else:
        yield Row(job, ours, "PCAone is not on PATH", None, target, "")

    how = ["--pca", 10, *(["approx"] * large), "--threads", THREADS, "--out", scratch / "plink"]
    timing = measure([require("plink2"), "--bfile", data, *how], env={"OPENBLAS_CORETYPE": blas_core()})
    agrees = agreement(found, vectors(scratch / "plink.eigenvec"), 0.9999)
    yield Row(job, ours, "plink2 approx" if large else "plink2", timing, target, agrees)


def blas_core() -> str:
    """The fastest kernels that Debian's OpenBLAS has for this machine."""
    return "SkylakeX" if "avx512f" in Path("/proc/cpuinfo").read_text() else "Haswell"


def pca_wide(scratch: Path) -> Iterator[Row]:
    return compare(scratch, 2_500, 69_000, "4x")


def pca_large(scratch: Path) -> Iterator[Row]:
    return compare(scratch, 50_000, 50_000, "5x, under 925 MB")


BENCHMARKS = [pca_wide, pca_large]
