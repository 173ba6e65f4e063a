"""Times whole processes and records one row of the comparison."""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

THREADS = 2
ROOT = Path(__file__).resolve().parent.parent
POPSCAPE = os.environ.get("POPSCAPE", str(ROOT / "target/release/popscape"))
INPUTS = Path(os.environ.get("POPSCAPE_BENCH_INPUTS", ROOT / "target/bench-inputs"))

Command = Sequence[object]


class UnavailableError(Exception):
    """A peer or a data set that a row needs is not here."""


@dataclass(frozen=True)
class Timing:
    seconds: float
    peak_mb: float
    avx2_seconds: float | None = None


@dataclass(frozen=True)
class Row:
    """One job. `theirs` is None where the peer is not installed."""

    job: str
    ours: Timing
    peer: str
    theirs: Timing | None
    target: str
    agreement: str
    """What was compared with the peer's answer, and how close it came."""


Benchmark = Callable[[Path], Iterable[Row]]
"""Takes an empty scratch folder, and raises AssertionError if the answers disagree."""


def measure(command: Command, repeats: int = 1, env: Mapping[str, str] | None = None) -> Timing:
    """The best wall time of `repeats` runs, with that run's peak resident memory."""
    inherited = {k: v for k, v in os.environ.items() if k not in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE")}
    threads = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "NUMBA_NUM_THREADS"), str(THREADS))
    timings = []
    for _ in range(repeats):
        # GNU time, since a child of this process would inherit its peak memory.
        with tempfile.NamedTemporaryFile("r") as peak:
            start = time.perf_counter()
            done = subprocess.run(
                ["time", "-f", "%M", "-o", peak.name, *map(str, command)],
                env={**inherited, **threads, **(env or {})},
                capture_output=True,
                text=True,
                check=False,
            )
            seconds = time.perf_counter() - start
            if done.returncode:
                raise RuntimeError(f"{command} failed:\n{done.stdout[-2000:]}{done.stderr[-2000:]}")
            timings.append(Timing(seconds, int(peak.read()) * 1024 / 1e6))
    return min(timings, key=lambda timing: timing.seconds)


def popscape(*args: object, repeats: int = 3) -> Timing:
    """Times a popscape command. One that is short enough to repeat is also timed with AVX2 alone."""
    command = [POPSCAPE, *args, "--threads", THREADS, "--quiet", "--no-cache"]
    narrow = measure(command, env={"POPSCAPE_SIMD": "avx2"}).seconds if repeats > 1 else None
    return replace(measure(command, repeats), avx2_seconds=narrow)


def python(script: str, *args: object) -> Timing:
    """Times a script of benches/peers."""
    return measure([sys.executable, ROOT / "benches/peers" / script, *args])


def installed(program: str) -> bool:
    return shutil.which(program) is not None


def require(program: str) -> str:
    if not installed(program):
        raise UnavailableError(f"{program} is not on PATH")
    return program


def reference_data(name: str) -> Path:
    if "POPSCAPE_DATA" not in os.environ:
        raise UnavailableError("POPSCAPE_DATA is not set")
    return Path(os.environ["POPSCAPE_DATA"]).resolve() / name


def made(name: str, make: Callable[[Path], None]) -> Path:
    """A folder of inputs, which `make` fills on first use."""
    folder = INPUTS / name
    if not folder.exists():
        INPUTS.mkdir(parents=True, exist_ok=True)
        partial = Path(tempfile.mkdtemp(dir=INPUTS))
        make(partial)
        partial.rename(folder)
    return folder
