"""Ten PCs of a .bed, beside plink2 and PCAone."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from harness import THREADS, Row, installed, made, measure, popscape, require
from numpy.typing import NDArray

POPULATIONS = 8
"""So seven PCs are real and three are noise, which is the slower case for an iterative solver."""
CONTIGS = 22


def simulate(folder: Path, samples: int, variants: int) -> None:
    """Unlinked variants of populations that have drifted by Fst 0.005 to 0.05 (Balding and Nichols)."""
    rng = np.random.default_rng(1)
    drift = 1 / np.linspace(0.005, 0.05, POPULATIONS) - 1
    row_bytes = samples // 4
    population = np.arange(row_bytes) * POPULATIONS // row_bytes
    with (folder / "data.bed").open("wb") as bed:
        bed.write(b"\x6c\x1b\x01")
        for _ in range(variants // 1000):
            ancestral = rng.uniform(0.05, 0.5, (1000, 1))
            frequency = rng.beta(ancestral * drift, (1 - ancestral) * drift)
            level = (frequency * 255).astype(np.uint8)[:, population]
            # Each bit of a byte is one allele, set with the frequency of REF.
            alleles = np.zeros((1000, row_bytes), np.uint8)
            for bit in range(8):
                draws = np.frombuffer(rng.bytes(level.size), np.uint8).reshape(level.shape)
                alleles |= (draws >= level).view(np.uint8) * np.uint8(1 << bit)
            first, second = alleles & 0x55, alleles >> 1 & 0x55
            bed.write(((first | second) << 1 | first & second).tobytes())
    lines = (f"{1 + i * CONTIGS // variants}\tv{i}\t0\t{1000 * i + 1}\tG\tA\n" for i in range(variants))
    (folder / "data.bim").write_text("".join(lines))
    (folder / "data.fam").write_text("".join(f"0\ts{i}\t0\t0\t0\t-9\n" for i in range(samples)))


def vectors(path: Path, header: bool = True) -> NDArray[np.float64]:
    return np.loadtxt(path, skiprows=int(header), usecols=range(-10, 0), comments=None)


def agreement(ours: Path, theirs: NDArray[np.float64], least: float) -> str:
    real = POPULATIONS - 1
    worst = np.abs(np.corrcoef(vectors(ours), theirs, rowvar=False).diagonal(10)[:real]).min()
    assert worst > least, f"a real PC has r = {worst}"
    return f"the {real} real PCs: r >= {worst:.6f}"


def compare(scratch: Path, samples: int, variants: int, target: str) -> Iterator[Row]:
    data = made(f"unlinked-{samples}x{variants}", lambda folder: simulate(folder, samples, variants)) / "data"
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
