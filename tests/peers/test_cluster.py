"""Clusters on coalescent simulations, and the mixtures and t-SNE beside scikit-learn."""

import msprime
import numpy as np
import pandas as pd
import pytest
from simulate import Block, coalescent, unlinked, write_bed
from sklearn.manifold import TSNE, trustworthiness
from sklearn.metrics import adjusted_rand_score, silhouette_score
from sklearn.mixture import GaussianMixture


def clusters(popscape, tmp_path, blocks, *flags):
    messages = popscape("cluster", write_bed(tmp_path / "sim", blocks), "-o", "out", *flags)
    return pd.read_csv(tmp_path / "out/clusters.tsv", sep="\t").cluster, messages


@pytest.mark.parametrize(
    "sizes",
    [[300], [40], [200, 20], [120, 40, 10], [100, 60, 40, 25, 12], [90, 70, 60, 50, 40, 30, 25, 20, 15, 10]],
    ids=str,
)
def test_linked_populations_give_the_true_k(popscape, tmp_path, sizes):
    blocks = coalescent(sizes, contigs=10, variants=1000, generations=1500, spacing=1000)
    found, _ = clusters(popscape, tmp_path, blocks)
    assert found.max() == len(sizes)
    assert adjusted_rand_score(np.repeat(range(len(sizes)), sizes), found) >= 0.99


def test_an_inversion_does_not_divide_a_population(popscape, tmp_path):
    sizes = [150, 100]
    rng = np.random.default_rng(1)
    inverted = rng.random((1, sum(sizes), 2)) < 0.3
    alleles = (inverted ^ (rng.random((400, sum(sizes), 2)) < 0.1)).astype(np.int8)
    blocks = list(unlinked(sizes, 6000, 0.05))
    blocks[3] = Block(blocks[3].contig, 1000 * np.arange(1, 401), alleles)
    found, _ = clusters(popscape, tmp_path, blocks, "--no-prune")
    assert adjusted_rand_score(np.repeat([0, 1], sizes), found) == 1


def test_a_cline_is_one_cluster(popscape, tmp_path):
    demes = msprime.Demography.stepping_stone_model([100] * 20, 0.05, boundaries=True)
    blocks = []
    for contig in range(1, 41):
        trees = msprime.sim_ancestry(
            dict.fromkeys(range(20), 12), demography=demes, sequence_length=1e6, random_seed=contig
        )
        trees = msprime.sim_mutations(trees, 2e-9, model=msprime.BinaryMutationModel(), random_seed=contig)
        alleles = trees.genotype_matrix().astype(np.int8).reshape(trees.num_sites, -1, 2)
        blocks.append(Block(f"c{contig}", trees.sites_position.astype(np.int64) + 1, alleles))
    found, messages = clusters(popscape, tmp_path, blocks)
    assert found.max() == 1 and "continuous" in messages


@pytest.mark.parametrize("covariance", ["spherical", "diagonal", "tied", "full"])
def test_the_selection_table_matches_scikit_learn(popscape, tmp_path, test_data, covariance):
    iris = test_data / "points/iris.tsv"
    points = pd.read_csv(iris, sep="\t").iloc[:, 2:].to_numpy()
    popscape("cluster", iris, "--on", "input", "--as-is", "-k", 2, "--covariance", covariance, "-o", "out")
    (row,) = pd.read_csv(tmp_path / "out/clusters.selection.tsv", sep="\t").itertuples()
    kind = covariance.replace("diagonal", "diag")
    peer = GaussianMixture(2, covariance_type=kind, tol=1e-9, n_init=5, random_state=1).fit(points)
    assert row.bic == pytest.approx(peer.bic(points), abs=0.01)
    assert row.icl == pytest.approx(row.bic - 2 * np.log(peer.predict_proba(points).max(1)).sum(), abs=0.05)
    assert row.silhouette == pytest.approx(silhouette_score(points, peer.predict(points)), abs=1e-5)


def test_tsne_keeps_neighbours_as_well_as_scikit_learn(popscape, tmp_path):
    rng = np.random.default_rng(1)
    points = rng.standard_normal((200, 8)) + 3 * rng.standard_normal((5, 8)).repeat(40, axis=0)
    table = pd.DataFrame(points).add_prefix("x").add_prefix("s", axis=0)
    table.to_csv(tmp_path / "points.tsv", sep="\t", index_label="sample")
    popscape("tsne", "points.tsv", "--on", "input", "--as-is", "-o", "out")
    ours = pd.read_csv(tmp_path / "out/tsne.tsv", sep="\t", index_col="sample")
    theirs = TSNE(method="exact", random_state=1).fit_transform(points)
    assert trustworthiness(points, ours) > trustworthiness(points, theirs) - 0.005
