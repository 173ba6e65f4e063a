"""Neighbour joining and the bootstrap."""

import json
import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from harness import THREADS, Row, Timing, installed, made, measure, popscape, python, require
from trees import evolved_sequences, population_distances, splits, write_fasta, write_phylip

TAXA = 10_000


def matrix_inputs() -> Path:
    def make(folder: Path) -> None:
        distances = population_distances(TAXA, seed=1)
        write_phylip(folder / "square.phy", distances)
        np.save(folder / "square.npy", distances.astype(np.float32))

    return made("nj", make)


def agreement(ours: Path, theirs: Path, least: float) -> str:
    """Programs part ways at ties, and those that work in single precision at near ties too."""
    own, other = splits(ours.read_text()), splits(theirs.read_text())
    shared = own.keys() & other.keys()
    assert len(shared) >= least * len(own), f"only {len(shared)} of {len(own)} splits are shared"
    return f"{len(shared):,} of {len(own):,} splits shared"


def stage_seconds(results: Path, name: str) -> float:
    stages = json.loads((results / "run.json").read_text())["stages"]
    return next(float(stage["seconds"]) for stage in stages if stage["name"] == name)


def nj(scratch: Path) -> Iterator[Row]:
    inputs = matrix_inputs()
    matrix, ours_tree, theirs_tree = inputs / "square.phy", scratch / "ours/nj.nwk", scratch / "theirs.nwk"
    ours = popscape("tree", matrix, "-o", scratch / "ours", "--keep-negative")
    peers: dict[str, list[object]] = {
        "CCPhylo": ["ccphylo", "tree", "-i", matrix, "-o", theirs_tree, "-t", THREADS],
        "RapidNJ": ["rapidnj", matrix, "-i", "pd", "-x", theirs_tree, "-c", THREADS],
        "DecentTree": ["decenttree", "-in", matrix, "-t", "NJ-R", "-out", theirs_tree, "-nt", THREADS],
    }
    for peer, command in peers.items():
        theirs = measure(command) if installed(str(command[0])) else None
        agreed = agreement(ours_tree, theirs_tree, 0.98) if theirs else ""
        named = peer if theirs else f"{peer} is not on PATH"
        yield Row(f"NJ from a {TAXA:,}-taxon PHYLIP file", ours, named, theirs, "3x, under 400 MB", agreed)

    whole = python("anjl_nj.py", inputs / "square.npy", theirs_tree, scratch / "seconds")
    theirs = Timing(float((scratch / "seconds").read_text()), whole.peak_mb)
    joining = Timing(stage_seconds(scratch / "ours", "nj"), ours.peak_mb)
    yield Row(
        "The same, joining alone", joining, "anjl", theirs, "2x", agreement(ours_tree, theirs_tree, 0.9)
    )


def bootstrap(scratch: Path) -> Iterator[Row]:
    require("Rscript")
    folder = made(
        "alignment", lambda to: write_fasta(to / "aligned.fasta", evolved_sequences(300, 3000, seed=1))
    )
    alignment, replicates = folder / "aligned.fasta", 100
    ours = popscape("tree", alignment, "--bootstrap", replicates, "-o", scratch / "ours")
    script = Path(__file__).parent.parent / "peers/ape_bootstrap.R"
    theirs = measure(["Rscript", script, alignment, replicates, THREADS, scratch / "ape.nwk"])

    own, other = (splits((scratch / tree).read_text()) for tree in ("ours/nj.nwk", "ape.nwk"))
    labelled = [key for key in own.keys() & other.keys() if re.fullmatch(r"[\d.]+", other[key])]
    gap = np.mean([abs(float(own[key]) - float(other[key])) for key in labelled])
    assert gap < 5, f"support differs by {gap} points on average"
    agreed = f"{len(labelled)} of {len(own)} splits shared; support differs by {gap:.1f} points on average"
    yield Row(
        f"NJ of 300 x 3,000 bases, {replicates} bootstrap replicates", ours, "ape", theirs, "none", agreed
    )


BENCHMARKS = [nj, bootstrap]
