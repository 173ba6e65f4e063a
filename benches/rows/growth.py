"""How `run` grows with the number of samples, and what the cache saves."""

import json
from collections.abc import Iterator
from pathlib import Path

from harness import POPSCAPE, THREADS, Row, measure, popscape, reference_data

from rows.pca import dataset


def growth(scratch: Path) -> Iterator[Row]:
    for samples in (10_000, 40_000, 160_000):
        data = dataset(samples, 10_000)
        ours = popscape("run", data, "--max-leaves", 100, "-o", scratch, repeats=1)
        stages = json.loads((scratch / "run.json").read_text())["stages"]
        slow = [
            f"{stage['name']} {stage['seconds']:.1f} s"
            for stage in stages
            if stage["seconds"] > 0.05 * ours.seconds
        ]
        yield Row(f"`run` on {samples:,} x 10,000, group tree only", ours, "none", None, "", ", ".join(slow))


def cached_rerun(scratch: Path) -> Iterator[Row]:
    data = reference_data("genotypes/kg2504")
    command = [
        POPSCAPE,
        "run",
        data / "kg2504.vcf.gz",
        "--samples",
        data / "labels.tsv",
        "--threads",
        THREADS,
    ]
    first, again = (
        measure([*command, "--cache-dir", scratch / "cache", "-o", scratch / out]) for out in "ab"
    )
    assert (scratch / "a/report.html").read_bytes() == (scratch / "b/report.html").read_bytes()
    yield Row("`run` on `kg2504` again, from the cache", again, "the first run", first, "10x", "same bytes")


BENCHMARKS = [growth, cached_rerun]
