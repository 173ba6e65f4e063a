"""The VAE beside popvae, which is run only if `popvae.py` is on PATH."""

from collections.abc import Iterator
from pathlib import Path

import simulate
from harness import Row, installed, made, measure, popscape, reference_data
from latent import accuracy, plane, populations

PUBLISHED = "popvae (not side by side: it took 211 s and 5,400 MB on two such cores)"


def vae(scratch: Path) -> Iterator[Row]:
    folder = reference_data("genotypes/kg2504")
    vcf, theirs = folder / "kg2504.vcf.gz", None
    if installed("popvae.py"):
        theirs = measure(["popvae.py", "--infile", vcf, "--out", scratch / "popvae", "--seed", 1])
    for architecture, repeats, least, target in [
        ("compact", 3, 0.77, "100x, under 300 MB"),
        ("popvae", 1, 0.74, "10x"),
    ]:
        out = scratch / architecture
        ours = popscape("vae", vcf, "-o", out, "--architecture", architecture, repeats=repeats)
        score = accuracy(plane(out / "vae.tsv"), populations(folder / "labels.tsv", out / "vae.tsv"))
        assert score >= least, score
        job = f"VAE of kg2504 from the VCF, `--architecture {architecture}`"
        agreement = f"5-nearest-neighbour accuracy {score:.2f}; popvae's is 0.75"
        yield Row(job, ours, "popvae" if theirs else PUBLISHED, theirs, target, agreement)


def vae_memory(scratch: Path) -> Iterator[Row]:
    def make(folder: Path) -> None:
        simulate.write_bed(folder / "wide", simulate.unlinked([1000] * 10, 100_000, fst=0.01))

    ours = popscape("vae", made("vae-wide", make) / "wide.bed", "-o", scratch, repeats=1)
    score = accuracy(plane(scratch / "vae.tsv"), [sample // 1000 for sample in range(10_000)])
    assert score > 0.99, score
    yield Row(
        "VAE of a 10,000 x 100,000 `.bed`",
        ours,
        "none",
        None,
        "under 1 GB",
        f"accuracy {score:.2f} over 10 populations",
    )


BENCHMARKS = [vae, vae_memory]
