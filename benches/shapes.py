"""Times each command on shapes that nothing was tuned on, and on ten times their size."""

import argparse
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
from harness import made, popscape
from simulate import Block, sample_names, unlinked, with_missing, write_bed, write_vcf


def cohort(samples: int, variants: int) -> Iterator[Block]:
    return unlinked([samples // 2, samples // 3, samples - samples // 2 - samples // 3], variants, fst=0.03)


def contigs(folder: Path, scale: int) -> None:
    """One variant a contig, as in RAD data."""
    alleles = np.concatenate([block.alleles for block in cohort(100, 10_000 * scale)])
    blocks = (Block(f"scaffold_{n}", np.array([7]), row[None]) for n, row in enumerate(alleles))
    write_vcf(folder / "input", blocks)


def polyploid(folder: Path, scale: int) -> None:
    calls = np.array(["0/0/0/0", "0/0/0/1", "0/0/1/1", "0/1/1/1", "1/1/1/1"])
    with (folder / "input").open("w") as vcf:
        print("#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT", *sample_names(300), sep="\t", file=vcf)
        for block in cohort(600, 5_000 * scale):
            for at, row in zip(block.positions, block.dosages.reshape(-1, 300, 2).sum(axis=2), strict=True):
                print(
                    f"{block.contig}\t{at}\t.\tA\tG\t.\t.\t.\tGT", "\t".join(calls[row]), sep="\t", file=vcf
                )


def bcf(folder: Path, scale: int) -> None:
    vcf = write_vcf(folder / "vcf", cohort(500, 5_000 * scale))
    subprocess.run(["bcftools", "view", "-Ob", "-o", folder / "input", vcf], check=True)


def counts(folder: Path, samples: int, genes: int) -> None:
    rng = np.random.default_rng(1)
    means = rng.lognormal(3, 2, (genes, 1)) * rng.lognormal(0, 0.4, (genes, 3))[:, np.arange(samples) % 3]
    table = np.column_stack([np.arange(genes), rng.negative_binomial(10, 10 / (10 + means))])
    header = "\t".join(["gene", *sample_names(samples)])
    np.savetxt(folder / "input", table, "\t".join(["g%d", *["%d"] * samples]), header=header, comments="")


Shape = Callable[[Path, int], object]
GENOTYPES: dict[str, Shape] = {
    "tiny: 12 x 200": lambda folder, scale: write_vcf(folder / "input", cohort(12, 200 * scale)),
    "tall: 1,000 samples x 1,000": lambda folder, scale: write_bed(
        folder / "input", cohort(1_000 * scale, 1_000)
    ),
    "long: 50 x 100,000 variants": lambda folder, scale: write_bed(
        folder / "input", cohort(50, 100_000 * scale)
    ),
    "40% missing: 500 x 5,000": lambda folder, scale: write_bed(
        folder / "input", with_missing(cohort(500, 5_000 * scale), 0.4)
    ),
    "tetraploid: 300 x 5,000": polyploid,
    "contigs: 100 x 10,000": contigs,
    "wide FORMAT: 300 x 3,000": lambda folder, scale: write_vcf(
        folder / "input", cohort(300, 3_000 * scale), sequenced=True
    ),
    "BCF: 500 x 5,000": bcf,
}
TABLES: dict[str, Shape] = {
    "counts: 12 x 6,000 genes": lambda folder, scale: counts(folder, 12, 6_000 * scale),
    "counts: 200 samples x 3,000": lambda folder, scale: counts(folder, 200 * scale, 3_000),
}
COMMANDS = ["pca", "vae", "tsne", "cluster", "distance", "tree", "run", "project", "generate"]


def cell(name: str, command: str, scale: int, scratch: Path) -> str:
    def make(folder: Path) -> None:
        (GENOTYPES | TABLES)[name](folder, scale)

    args: list[object] = [made(f"shape-{''.join(filter(str.isalnum, name))}-{scale}", make) / "input"]
    if "missing" in name and command != "project":
        args += ["--max-variant-missing", 1]
    if command in ("project", "generate"):
        args = [
            *(args if command == "project" else ["-n", 100]),
            "--model",
            scratch / f"run{scale}/model.safetensors",
        ]
    timing = popscape(command, *args, "-o", scratch / f"{command}{scale}", repeats=1)
    return f"{timing.seconds:.2f} s {timing.peak_mb:.0f} MB"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*", help="only the shapes whose names hold one of these")
    words = parser.parse_args().words or [""]
    print(f"| Shape | Size | {' | '.join(COMMANDS)} |\n{'|---' * (len(COMMANDS) + 2)}|")
    for name in (name for name in GENOTYPES | TABLES if any(word in name for word in words)):
        for scale in (1, 10):
            with tempfile.TemporaryDirectory() as scratch:
                cells = [cell(name, command, scale, Path(scratch)) for command in COMMANDS]
            print(f"| {name} | x{scale} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
