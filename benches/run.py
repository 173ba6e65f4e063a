"""Times popscape beside its peers, checks that the answers agree, and prints a Markdown table."""

import argparse
import importlib
import tempfile
from pathlib import Path

from harness import Benchmark, Row, Timing, UnavailableError


def benchmarks() -> dict[str, Benchmark]:
    """Each module of rows/ lists its own in BENCHMARKS."""
    found: dict[str, Benchmark] = {}
    for module in sorted((Path(__file__).parent / "rows").glob("[a-z]*.py")):
        for benchmark in importlib.import_module(f"rows.{module.stem}").BENCHMARKS:
            found[benchmark.__name__] = benchmark
    return found


def cell(timing: Timing) -> str:
    return f"{timing.seconds:.2f} s, {timing.peak_mb:,.0f} MB"


def line(row: Row) -> str:
    def ratio(seconds: float | None) -> str:
        return f"{row.theirs.seconds / seconds:.1f}x" if row.theirs and seconds else ""

    peer = f"{row.peer}: {cell(row.theirs)}" if row.theirs else row.peer
    ratios = [ratio(row.ours.seconds), ratio(row.ours.avx2_seconds)]
    cells = [row.job, cell(row.ours), peer, *ratios, row.target, row.agreement]
    return f"| {' | '.join(cells)} |"


def main() -> None:
    known = benchmarks()
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help=f"any of: {', '.join(known)} (default: all)")
    names = parser.parse_args().names or list(known)
    if unknown := set(names) - set(known):
        parser.error(f"unknown: {', '.join(sorted(unknown))}")
    print("| Job | popscape | Peer | Ratio | AVX2 | Target | Agreement |\n|---|---|---|---|---|---|---|")
    for name in names:
        with tempfile.TemporaryDirectory() as scratch:
            try:
                for row in known[name](Path(scratch)):
                    print(line(row), flush=True)
            except UnavailableError as reason:
                print(f"| {name} | skipped: {reason} | | | | | |", flush=True)


if __name__ == "__main__":
    main()
