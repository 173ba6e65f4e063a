"""Ancestry fractions beside ADAMIXTURE."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import simulate
from admixed import error, log_likelihood
from harness import POPSCAPE, THREADS, Row, made, measure, popscape, reference_data, require


def ancestry(scratch: Path) -> Iterator[Row]:
    def make(folder: Path) -> None:
        vcf = reference_data("genotypes/kg2504/kg2504.vcf.gz")
        measure([POPSCAPE, "import", vcf, "--as-is", "-o", folder])

    peer, hapmap3 = require("adamixture"), reference_data("genotypes/hapmap3/hapmap3.bed")
    kg2504 = made("ancestry-kg2504", make) / "genotypes.bed"
    for name, bed, k in [("hapmap3", hapmap3, 7), ("kg2504", kg2504, 5), ("kg2504", kg2504, 8)]:
        out = scratch / f"{name}-{k}"
        ours = popscape("ancestry", bed, "--as-is", "-k", k, "--no-figures", "-o", out)
        theirs = measure(
            [
                peer,
                "--data_path",
                bed,
                "-k",
                k,
                "-t",
                THREADS,
                "--save_dir",
                out,
                "--name",
                "peer",
                "--chrom_mode",
                "all",
            ]
        )
        (q, p), (peer_q, peer_p) = (
            [np.loadtxt(out / f"{stem}.{k}.{side}") for side in "QP"] for stem in ("ancestry", "peer")
        )
        # The peer may count the other allele.
        lead = log_likelihood(bed, q, p) - max(log_likelihood(bed, peer_q, p) for p in (peer_p, 1 - peer_p))
        assert lead > -1, lead
        job = f"Ancestry of `{name}`'s `.bed`, `--as-is`, K = {k}"
        yield Row(job, ours, "ADAMIXTURE", theirs, "25x", f"log-likelihood {lead:+.1f} beside the peer's")


def ancestry_large(scratch: Path) -> Iterator[Row]:
    def make(folder: Path) -> None:
        simulate.write_bed(folder / "large", simulate.unlinked([5000] * 10, 50_000, fst=0.02))

    bed = made("ancestry-large", make) / "large.bed"
    ours = popscape("ancestry", bed, "--as-is", "-k", 10, "-o", scratch, repeats=1)
    found = np.loadtxt(scratch / "ancestry.10.Q")
    off = error(found, np.repeat(np.eye(10), 5000, axis=0))
    assert off < 0.1, off
    job = "Ancestry of a 50,000 x 50,000 `.bed`, `--as-is`, K = 10"
    yield Row(job, ours, "none", None, "", f"fractions off by {off:.3f}")


BENCHMARKS = [ancestry, ancestry_large]
