"""Simulated genotypes for benchmarks and tests.

A `Block` is some variants of one contig. Simulators yield blocks, and writers take them.
"""

import subprocess
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import msprime
import numpy as np
from harness import made
from numpy.typing import NDArray

MISSING = -1
Alleles = NDArray[np.int8]


@dataclass(frozen=True)
class Block:
    contig: str
    positions: NDArray[np.int64]
    alleles: Alleles
    """Variants x samples x 2: 0, 1 or MISSING."""

    @property
    def dosages(self) -> Alleles:
        """Variants x samples: 0 to 2, or MISSING."""
        first, second = self.alleles[..., 0], self.alleles[..., 1]
        return np.where((first | second) < 0, np.int8(MISSING), first + second)


def sample_names(samples: int) -> list[str]:
    return [f"S{sample:05}" for sample in range(samples)]


def coalescent(
    sizes: Sequence[int],
    contigs: int,
    variants: int,
    seed: int = 1,
    generations: float = 400,
    spacing: int = 250,
) -> Iterator[Block]:
    """Linked variants of populations of these sample sizes, in order.

    The populations split from one ancestor, the first `generations` ago and each next one later by
    a tenth. Each contig has `variants` variants, about `spacing` bases apart, with 5 copies or more.
    """
    demography = msprime.Demography()
    demography.add_population(name="ancestor", initial_size=10_000)
    for population in range(len(sizes)):
        demography.add_population(name=f"P{population}", initial_size=10_000)
        demography.add_mass_migration(
            generations * 0.9**population, source=f"P{population}", dest="ancestor", proportion=1
        )
    demography.sort_events()
    samples = {f"P{population}": size for population, size in enumerate(sizes)}
    for contig in range(1, contigs + 1):
        trees = msprime.sim_ancestry(
            samples,
            demography=demography,
            sequence_length=spacing * variants,
            model="smc_prime",
            recombination_rate=1e-8,
            random_seed=1000 * seed + contig,
        )
        spectrum = trees.allele_frequency_spectrum(mode="branch", span_normalise=False, polarised=True)
        trees = msprime.sim_mutations(
            trees,
            rate=1.2 * variants / spectrum[5:].sum(),
            model=msprime.BinaryMutationModel(),
            random_seed=1000 * seed + contig,
        )
        sites = ((site.site.position, site.genotypes.astype(np.int8)) for site in trees.variants(copy=False))
        kept = list(islice((site for site in sites if np.count_nonzero(site[1]) >= 5), variants))
        positions = np.array([position + 1 for position, _ in kept], dtype=np.int64)
        alleles = np.stack([calls for _, calls in kept])
        yield Block(str(contig), positions, alleles.reshape(len(alleles), -1, 2))


def unlinked(
    sizes: Sequence[int], variants: int, fst: float | NDArray[np.float64], seed: int = 1
) -> Iterator[Block]:
    """Independent variants (Balding and Nichols 1995), 10 kb apart on 22 contigs.

    `fst` is the drift of all the populations, or of each.
    """
    rng = np.random.default_rng(seed)
    step = max(1, 10_000_000 // sum(sizes))
    for contig, members in enumerate(np.array_split(np.arange(variants), 22), 1):
        for start in range(0, len(members), step):
            count = min(step, len(members) - start)
            ancestral = rng.uniform(0.05, 0.95, (count, 1))
            scale = (1 - fst) / fst
            frequencies = rng.beta(ancestral * scale, (1 - ancestral) * scale, (count, len(sizes)))
            limits = np.repeat((frequencies * 255.999).astype(np.uint8), 2 * np.array(sizes), axis=1)
            draws = np.frombuffer(rng.bytes(limits.size), dtype=np.uint8).reshape(limits.shape)
            positions = 10_000 * (start + 1 + np.arange(count, dtype=np.int64))
            yield Block(str(contig), positions, (draws < limits).view(np.int8).reshape(count, -1, 2))


def with_missing(
    blocks: Iterable[Block], rates: float | NDArray[np.float64], seed: int = 1
) -> Iterator[Block]:
    """Loses calls at one rate, or at a rate for each sample."""
    rng = np.random.default_rng(seed)
    for block in blocks:
        lost = rng.random(block.alleles.shape[:2], dtype=np.float32) < rates
        yield Block(block.contig, block.positions, np.where(lost[..., None], np.int8(MISSING), block.alleles))


def write_bed(prefix: Path, blocks: Iterable[Block]) -> Path:
    """Writes a PLINK fileset and returns its .bed."""
    codes = np.array([3, 2, 0, 1], dtype=np.uint8)
    samples = 0
    with Path(f"{prefix}.bed").open("wb") as bed, Path(f"{prefix}.bim").open("w") as bim:
        bed.write(b"\x6c\x1b\x01")
        for block in blocks:
            samples = block.alleles.shape[1]
            calls = np.pad(codes[block.dosages], ((0, 0), (0, -samples % 4)))
            bed.write(
                (calls[:, ::4] | calls[:, 1::4] << 2 | calls[:, 2::4] << 4 | calls[:, 3::4] << 6).tobytes()
            )
            bim.writelines(f"{block.contig}\t{block.contig}:{at}\t0\t{at}\tG\tA\n" for at in block.positions)
    Path(f"{prefix}.fam").write_text("".join(f"0\t{name}\t0\t0\t0\t-9\n" for name in sample_names(samples)))
    return Path(f"{prefix}.bed")


def _plain_calls(alleles: Alleles) -> bytes:
    text = np.empty((len(alleles), 4), dtype=np.uint8)
    text[:] = np.frombuffer(b"0|0\t", dtype=np.uint8)
    text[:, ::2] = np.where(alleles < 0, ord("."), alleles + ord("0"))
    return text.tobytes()[:-1]


def _sequenced_fields(rng: np.random.Generator, variety: int = 4096) -> NDArray[np.object_]:
    """For each dosage, and then for no call, a stock of fields such as a caller writes at 20x depth."""
    fields = np.full((4, variety), b"./.:0,0:0:.:.", dtype=object)
    for dosage, call in enumerate(["0/0", "0/1", "1/1"]):
        for index, depth in enumerate(1 + rng.negative_binomial(8, 0.3, variety)):
            alternate = rng.binomial(depth, [0.002, 0.5, 0.998][dosage])
            costs = np.array([35 * alternate, 3 * depth, 35 * (depth - alternate)]) * rng.uniform(0.8, 1.2, 3)
            likelihoods = np.abs(costs - costs[dosage]).astype(int)
            quality = min(99, np.sort(likelihoods)[1])
            text = (
                f"{call}:{depth - alternate},{alternate}:{depth}:{quality}:{','.join(map(str, likelihoods))}"
            )
            fields[dosage, index] = text.encode()
    return fields


def _header(samples: int, contigs: int) -> bytes:
    keys = [("GT", 1, "String"), ("AD", "R", "Integer"), ("DP", 1, "Integer"), ("GQ", 1, "Integer")]
    lines = ["##fileformat=VCFv4.2", *(f"##contig=<ID={contig}>" for contig in range(1, contigs + 1))]
    for key, number, kind in [*keys, ("PL", "G", "Integer")]:
        lines.append(f'##FORMAT=<ID={key},Number={number},Type={kind},Description="{key}">')
    lines.append("\t".join(["#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT", *sample_names(samples)]))
    return "\n".join([*lines, ""]).encode()


def write_vcf(path: Path, blocks: Iterable[Block], sequenced: bool = False) -> Path:
    """Writes a bgzipped VCF: phased GT alone, or if `sequenced` GT:AD:DP:GQ:PL."""
    rng = np.random.default_rng(1)
    fields = _sequenced_fields(rng) if sequenced else None
    with path.open("wb") as out, subprocess.Popen(["bgzip"], stdin=subprocess.PIPE, stdout=out) as bgzip:
        assert bgzip.stdin is not None
        for index, block in enumerate(blocks):
            samples = block.alleles.shape[1]
            if index == 0:
                bgzip.stdin.write(_header(samples, 22))
            for at, alleles, dosages in zip(block.positions, block.alleles, block.dosages, strict=True):
                if fields is None:
                    calls = b"GT\t" + _plain_calls(alleles)
                else:
                    drawn = fields[dosages, rng.integers(fields.shape[1], size=samples)]
                    calls = b"\t".join([b"GT:AD:DP:GQ:PL", *drawn])
                site = f"{block.contig}\t{at}\t{block.contig}:{at}\tA\tG\t.\tPASS\t.\t"
                bgzip.stdin.write(site.encode() + calls + b"\n")
    assert bgzip.returncode == 0
    return path


COHORT_SIZES = [500, 400, 350, 300, 300, 250, 200, 200]


def cohort() -> Path:
    """A folder with cohort.vcf.gz, the same as cohort.bed, and populations.tsv.

    It has 2,500 samples of 8 populations at 362,010 variants on 22 chromosomes. To save time two
    are simulated, and each gives eleven by dealing its haplotypes afresh within each population.
    """

    def make(folder: Path) -> None:
        labels = np.repeat(np.arange(len(COHORT_SIZES)), COHORT_SIZES)
        rng = np.random.default_rng(1)
        blocks: list[Block] = []
        for block in coalescent(COHORT_SIZES, contigs=2, variants=16_455, spacing=1500):
            for _ in range(11):
                shuffled = np.argsort(np.repeat(labels, 2) + rng.random(2 * len(labels)))
                alleles = block.alleles.reshape(len(block.alleles), -1).take(shuffled, axis=1)
                blocks.append(
                    Block(str(len(blocks) + 1), block.positions, alleles.reshape(block.alleles.shape))
                )
        write_vcf(folder / "cohort.vcf.gz", blocks)
        write_bed(folder / "cohort", blocks)
        rows = (f"{name}\tP{label}\n" for name, label in zip(sample_names(len(labels)), labels, strict=True))
        (folder / "populations.tsv").write_text("sample\tpopulation\n" + "".join(rows))

    return made("cohort", make)
