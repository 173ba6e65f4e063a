"""The statistics of groups against scikit-allel and scikit-bio, and D's errors on a known tree."""

from dataclasses import replace
from math import comb

import allel
import msprime
import numpy as np
import pandas as pd
import pytest
import simulate
from sklearn.metrics.pairwise import haversine_distances


def write_sheet(folder, labels):
    sheet = pd.DataFrame({"sample": simulate.sample_names(len(labels)), "population": labels})
    sheet.to_csv(folder / "sheet.tsv", sep="\t", index=False)


def table(path, keys=1):
    return pd.read_csv(path, sep="\t", index_col=list(range(keys)))


def test_the_textbook_statistics_agree_with_scikit_allel(popscape, tmp_path):
    sizes = [12, 7, 5, 9]
    blocks = list(simulate.with_missing(simulate.unlinked(sizes, 2200, 0.1), 0.2))
    simulate.write_bed(tmp_path / "in", blocks)
    labels = np.repeat(list("ABCD"), sizes)
    write_sheet(tmp_path, labels)
    flags = ["--as-is", "--outgroup", "D", "--block-size", "100snps", "--rarefy", 4]
    popscape("stats", "in.bed", "--samples", "sheet.tsv", *flags, "-o", "out")
    calls = allel.GenotypeArray(np.concatenate([block.alleles for block in blocks]))
    members = [np.flatnonzero(labels == label) for label in "ABCD"]
    a, b, c, d = (calls.count_alleles(1, samples) for samples in members)

    fst = table(tmp_path / "out/fst.tsv", 2).loc["A", "B"]
    assert [fst.fst, fst.se] == pytest.approx(allel.average_hudson_fst(a, b, 100)[:2], rel=1e-5)
    components = [np.nansum(part) for part in allel.weir_cockerham_fst(calls, members[:2], max_allele=1)]
    assert fst.weir_cockerham == pytest.approx(components[0] / sum(components), rel=1e-5)
    f3 = table(tmp_path / "out/f3.tsv", 3).loc["A", "B", "C"]
    assert f3.f3 == pytest.approx(np.nanmean(allel.patterson_f3(a, b, c)[0]), rel=1e-5)
    flow = table(tmp_path / "out/d.tsv", 3).loc["A", "B", "C"]
    assert [flow.d, flow.se] == pytest.approx(allel.average_patterson_d(b, a, c, d, 100)[:2], rel=1e-4)

    own = table(tmp_path / "out/diversity.tsv").loc["A"]
    assert own.he == pytest.approx(allel.mean_pairwise_difference(a).mean(), rel=1e-5)
    assert own.ho == pytest.approx(allel.heterozygosity_observed(calls[:, members[0]]).mean(), rel=1e-5)
    found = [2 - (comb(ref, 4) + comb(alt, 4)) / comb(ref + alt, 4) for ref, alt in np.asarray(a)]
    assert own.allelic_richness == pytest.approx(np.mean(found), rel=1e-5)


def test_mantel_on_wolves_agrees_with_scikit_bio(popscape, tmp_path, reference_data):
    skbio = pytest.importorskip("skbio.stats.distance")
    wolves, sheet = (reference_data / "genotypes/wolves" / name for name in ("wolves.bed", "labels.tsv"))
    popscape("stats", wolves, "--samples", sheet, "-o", "stats")
    popscape("distance", wolves, "-o", "distance")
    genetic = pd.read_csv(
        tmp_path / "distance/distance.phy", sep=r"\s+", skiprows=1, header=None, index_col=0
    )
    angles = haversine_distances(np.radians(table(sheet).loc[genetic.index, ["lat", "lon"]]))
    r, p_value, _ = skbio.mantel(genetic.to_numpy().copy(), (angles + angles.T) / 2, alternative="greater")
    ours = table(tmp_path / "stats/isolation.tsv").loc["samples"]
    assert [ours.mantel_r, ours.p_value] == pytest.approx([r, p_value], abs=1e-5)


def tree_without_gene_flow(contigs, seed):
    """Linked variants of two samples from each group. A0 to A7 are sisters, as are B0 to B7 and so on.
    O0 to O7 are the outgroups."""
    demography = msprime.Demography()
    clades = {clade: [f"{clade}{member}" for member in range(8)] for clade in "ABCO"}
    groups = [group for members in clades.values() for group in members]
    for name in [*groups, *clades, "ingroup", "root"]:
        demography.add_population(name=name, initial_size=1000)
    for clade, members in clades.items():
        demography.add_population_split(400, derived=members, ancestral=clade)
    demography.add_population_split(500, derived=list("ABC"), ancestral="ingroup")
    demography.add_population_split(600, derived=["ingroup", "O"], ancestral="root")
    samples, blocks = dict.fromkeys(groups, 2), []
    ancestries = msprime.sim_ancestry(
        samples,
        demography=demography,
        sequence_length=1e6,
        recombination_rate=2e-9,
        num_replicates=contigs,
        random_seed=seed,
    )
    for contig, trees in enumerate(ancestries, 1):
        mutated = msprime.sim_mutations(trees, rate=4e-9, model="binary", random_seed=1000 * seed + contig)
        alleles = mutated.genotype_matrix().astype(np.int8).reshape(mutated.num_sites, -1, 2)
        blocks.append(simulate.Block(f"c{contig}", mutated.sites_position.astype(np.int64) + 1, alleles))
    return np.repeat(groups, 2), blocks


def null_z(popscape, folder, blocks, *flags):
    """The z of every D whose first two groups are sisters."""
    simulate.write_bed(folder / "in", blocks)
    outgroups = ",".join(f"O{member}" for member in range(8))
    popscape(
        "stats",
        "in.bed",
        "--samples",
        "sheet.tsv",
        "--outgroup",
        outgroups,
        "--no-figures",
        *flags,
        "-o",
        "out",
    )
    tests = pd.read_csv(folder / "out/d.tsv", sep="\t")
    return tests.z[tests.p1.str[0] == tests.p2.str[0]].to_numpy()


def unplaced(blocks):
    return [replace(block, contig="0", positions=0 * block.positions) for block in blocks]


def test_without_gene_flow_one_d_in_twenty_is_significant(popscape, tmp_path):
    labels, blocks = tree_without_gene_flow(contigs=100, seed=1)
    write_sheet(tmp_path, labels)
    for variants in (blocks, unplaced(blocks)):
        assert 0.02 < np.mean(np.abs(null_z(popscape, tmp_path, variants)) > 1.96) < 0.09
    # The linkage is strong enough to mislead blocks that ignore it.
    assert np.mean(np.abs(null_z(popscape, tmp_path, blocks, "--block-size", "5snps")) > 1.96) > 0.15
