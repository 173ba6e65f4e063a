"""Genomes whose tracts are known: mosaics of several sources, and planted runs of homozygosity."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import msprime
import numpy as np
import pandas as pd
from numpy.typing import NDArray
from simulate import Alleles, Block, sample_names

PIECE = 5_000_000
PIECE_VARIANTS = 1000
SOURCES = "ABCDEF"
Positions = NDArray[np.int64]


def haplotypes(
    rng: np.random.Generator, sources: int, fst: float, each: int, megabases: int
) -> tuple[Positions, Alleles]:
    """Positions, and variants x sources x haplotypes: a common SNP every 5 kb, in unlinked pieces."""
    names, demography = list(SOURCES[:sources]), msprime.Demography()
    for name in [*names, "ancestor"]:
        demography.add_population(name=name, initial_size=10_000)
    demography.add_population_split(20_000 * fst / (1 - fst), derived=names, ancestral="ancestor")
    positions, pieces = [], []
    for start in range(0, megabases * 1_000_000, PIECE):
        seed = rng.integers(1, 2**31)
        trees = msprime.sim_ancestry(
            dict.fromkeys(names, each // 2),
            demography=demography,
            sequence_length=PIECE,
            recombination_rate=1e-8,
            random_seed=seed,
        )
        trees = msprime.sim_mutations(trees, rate=5e-9, model="binary", random_seed=seed)
        alleles = trees.genotype_matrix().astype(np.int8)
        common = np.flatnonzero(np.abs(alleles.mean(axis=1) - 0.5) <= 0.45)
        kept = np.sort(rng.choice(common, PIECE_VARIANTS, replace=False))
        positions.append(trees.sites_position[kept].astype(np.int64) + start + 1)
        pieces.append(alleles[kept])
    return np.concatenate(positions), np.concatenate(pieces).reshape(-1, sources, each)


@dataclass(frozen=True)
class Mosaics:
    block: Block
    """The mosaics, then the references of each source."""
    groups: list[str]
    truth: Alleles
    """Variants x mosaics x 2: the sources, the lower first."""

    def write_sheet(self, path: Path) -> Path:
        pd.DataFrame({"sample": sample_names(len(self.groups)), "population": self.groups}).to_csv(
            path, sep="\t", index=False
        )
        return path

    def painted(self, tracts: Path) -> tuple[NDArray[np.bool_], NDArray[np.float64]]:
        """Variants x mosaics: whether `tracts.tsv` is right, and the probability that it gives."""
        right, probability = np.zeros(self.truth.shape[:2], dtype=bool), np.zeros(self.truth.shape[:2])
        for tract in pd.read_csv(tracts, sep="\t").itertuples():
            if (sample := int(tract.sample[1:])) < self.truth.shape[1]:
                span = slice(*np.searchsorted(self.block.positions, [tract.start, tract.end + 1]))
                sources = sorted(map(SOURCES.index, (tract.source1, tract.source2)))
                right[span, sample] = (self.truth[span, sample] == sources).all(axis=1)
                probability[span, sample] = tract.probability
        return right, probability


def mosaics(
    rng: np.random.Generator,
    pool: tuple[Positions, Alleles],
    shares: Sequence[float],
    generations: float,
    samples: int,
    references: int,
) -> Mosaics:
    """Mosaics at 1 cM a megabase, of haplotypes that no reference has. One allele in 1,000 is wrong."""
    positions, sources = pool
    copied, truth = np.empty((2, len(positions), 2 * samples), dtype=np.int8)
    for haplotype in range(2 * samples):
        breaks = rng.uniform(0, positions[-1], rng.poisson(generations * positions[-1] / 1e8))
        tract = np.searchsorted(np.sort(breaks), positions)
        truth[:, haplotype] = rng.choice(len(shares), tract[-1] + 1, p=shares)[tract]
        donors = rng.integers(2 * references, sources.shape[2], tract[-1] + 1)[tract]
        copied[:, haplotype] = sources[np.arange(len(positions)), truth[:, haplotype], donors]
    alleles = np.hstack([copied, sources[:, :, : 2 * references].reshape(len(positions), -1)])
    alleles ^= rng.random(alleles.shape, dtype=np.float32) < 0.001
    groups = ["mixed"] * samples + [name for name in SOURCES[: len(shares)] for _ in range(references)]
    block = Block("1", positions, alleles.reshape(len(positions), -1, 2))
    return Mosaics(block, groups, np.sort(truth.reshape(len(positions), -1, 2), axis=2))


def plant_runs(rng: np.random.Generator, block: Block) -> tuple[Block, NDArray[np.bool_]]:
    """Gives half of the samples a run of 1.5 to 16 Mb. The second result is variants x samples."""
    samples = block.alleles.shape[1]
    lengths = np.exp(rng.uniform(np.log(1.5e6), np.log(16e6), samples)) * (rng.random(samples) < 0.5)
    starts = rng.uniform(0, block.positions[-1] - lengths)
    inside = (block.positions[:, None] > starts) & (block.positions[:, None] < starts + lengths)
    alleles = np.where(inside[..., None], block.alleles[..., :1], block.alleles)
    alleles ^= rng.random(alleles.shape, dtype=np.float32) < 0.001
    return Block(block.contig, block.positions, alleles), inside


def in_runs(runs: pd.DataFrame, sites: pd.DataFrame, samples: Sequence[str]) -> NDArray[np.bool_]:
    """Sites x samples: whether one of `runs`, laid out as `roh.tsv`, holds the site."""
    inside = np.zeros((len(sites), len(samples)), dtype=bool)
    column = {sample: index for index, sample in enumerate(samples)}
    for contig, own in sites.reset_index(drop=True).groupby("contig"):
        positions = own.position.to_numpy()
        for run in runs[runs.contig == contig].itertuples():
            first, last = own.index[0] + np.searchsorted(positions, [run.start, run.end + 1])
            inside[first:last, column[run.sample]] = True
    return inside


def plink_runs(path: Path) -> pd.DataFrame:
    """A `.hom` of plink 1.9, laid out as `roh.tsv`."""
    names = {"IID": "sample", "CHR": "contig", "POS1": "start", "POS2": "end"}
    return pd.read_csv(path, sep=r"\s+").rename(columns=names)


def bim_sites(path: Path) -> pd.DataFrame:
    return pd.read_csv(path, sep="\t", usecols=[0, 3], names=["contig", "position"])
