"""Distances and trees against ape, R's cluster package, scipy, scikit-allel and DendroPy."""

import subprocess

import allel
import dendropy
import numpy as np
import pytest
from scipy.cluster import hierarchy
from scipy.spatial.distance import pdist, squareform
from trees import splits

AWKWARD = ["a b", "c(1),d:;", '<b>&"q"', "[z]", "x_y", "é", "007", "O'Hara"]


def rscript(folder, code):
    done = subprocess.run(
        ["Rscript", "-e", f"library(ape); {code}"], cwd=folder, capture_output=True, text=True, check=False
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def read_phylip(path):
    rows = [line.split() for line in path.read_text().splitlines()[1:]]
    return [row[0] for row in rows], np.array([row[1:] for row in rows], dtype=float)


def write_matrix(path, names, distances):
    rows = ["\t".join([name, *map(str, row)]) for name, row in zip(names, squareform(distances), strict=True)]
    path.write_text("\n".join(["\t".join(["", *names]), *rows, ""]))


def paths(newick, names):
    tree = dendropy.Tree.get(path=newick, schema="newick")
    between, taxa = (
        tree.phylogenetic_distance_matrix(),
        [tree.taxon_namespace.get_taxon(name) for name in names],
    )
    return np.array([between(a, b) for index, a in enumerate(taxa) for b in taxa[index + 1 :]])


@pytest.fixture
def points(tmp_path):
    """The names and Euclidean distances of 90 points, which are also in in.tsv."""
    names, distances = (
        [f"t{index}" for index in range(90)],
        pdist(np.random.default_rng(1).normal(size=(90, 5))),
    )
    write_matrix(tmp_path / "in.tsv", names, distances)
    return names, distances


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ("upgma", "average"),
        ("wpgma", "weighted"),
        *((name, name) for name in ["single", "complete", "ward", "centroid"]),
    ],
)
def test_linkages_match_scipy(popscape, tmp_path, points, ours, theirs):
    names, distances = points
    popscape("tree", "in.tsv", "--method", ours, "--keep-negative", "--cut-k", 6, "-o", "out")
    merges = hierarchy.linkage(distances, theirs)
    np.testing.assert_allclose(
        paths(tmp_path / f"out/{ours}.nwk", names), hierarchy.cophenet(merges), rtol=1e-5
    )
    clusters = np.loadtxt(tmp_path / f"out/{ours}.clusters.tsv", skiprows=1, usecols=1)
    if hierarchy.is_monotonic(merges):
        assert len(set(zip(clusters, hierarchy.fcluster(merges, 6, "maxclust"), strict=True))) == 6


@pytest.mark.parametrize(
    ("method", "call", "tolerance"),
    [
        ("nj", "nj(d)", 1e-5),
        ("bionj", "bionj(d)", 0.05),
        ("diana", "as.phylo(as.hclust(cluster::diana(d)))", 1e-5),
    ],
)
def test_trees_match_r(popscape, tmp_path, points, method, call, tolerance):
    """BIONJ's last join is a tie between two pairs, and the choice moves the branches around it."""
    names, _ = points
    popscape("tree", "in.tsv", "--method", method, "--keep-negative", "-o", "out")
    rscript(tmp_path, f"d <- as.dist(read.delim('in.tsv', row.names = 1)); write.tree({call}, 'r.nwk')")
    ours, theirs = tmp_path / f"out/{method}.nwk", tmp_path / "r.nwk"
    # R keeps only DIANA's heights, and so loses the order of two splits at one diameter.
    assert method == "diana" or splits(ours.read_text()).keys() == splits(theirs.read_text()).keys()
    np.testing.assert_allclose(paths(ours, names), paths(theirs, names), rtol=tolerance)


def test_nj_of_real_genotypes_matches_ape(popscape, tmp_path, test_data):
    vcf = test_data / "genotypes/kg500.vcf.gz"
    popscape("distance", vcf, "-o", "matrix")
    popscape("tree", vcf, "-o", "out")
    code = """d <- as.matrix(read.table('matrix/distance.phy', skip = 1, row.names = 1))
        cat(dist.topo(nj(as.dist(d)), read.tree('out/nj.nwk')))"""
    assert rscript(tmp_path, code) == "0"


def test_sequence_distances_match_ape(popscape, tmp_path, test_data):
    fasta = test_data / "trees/simulated.fasta"
    cases = [(model, deletion) for model in ["p", "jc69", "k80"] for deletion in ["complete", "pairwise"]]
    code = f"""x <- read.FASTA('{fasta}')
        for (model in c('raw', 'JC69', 'K80')) for (pairwise in c(FALSE, TRUE))
            cat(dist.dna(x, model, pairwise.deletion = pairwise), fill = 10000)"""
    for (model, deletion), line in zip(cases, rscript(tmp_path, code).splitlines(), strict=True):
        popscape("distance", fasta, "--distance", model, "--deletion", deletion, "-o", "out")
        ours = squareform(read_phylip(tmp_path / "out/distance.phy")[1])
        np.testing.assert_allclose(ours, np.array(line.split(), dtype=float), atol=2e-7)


def test_group_distances_match_scikit_allel_and_neis_formula(popscape, tmp_path):
    import simulate

    sizes = [150, 130, 3, 12]
    blocks = list(simulate.with_missing(simulate.unlinked(sizes, 1500, 0.1), 0.3))
    simulate.write_bed(tmp_path / "in", blocks)
    labels = np.repeat(list("ABCD"), sizes)
    rows = (
        f"{name}\t{label}\n" for name, label in zip(simulate.sample_names(len(labels)), labels, strict=True)
    )
    (tmp_path / "sheet.tsv").write_text("sample\tpopulation\n" + "".join(rows))
    calls = allel.GenotypeArray(np.concatenate([block.alleles for block in blocks]))
    counts = [calls.count_alleles(1, np.flatnonzero(labels == label)) for label in "ABCD"]

    def fst(a, b):
        """Hudson's, with scikit-allel's differences within each group less those within a sample."""
        called = (counts[a].sum(axis=1) > 2) & (counts[b].sum(axis=1) > 2)
        within = 0
        for group in (a, b):
            alleles = counts[group][called].sum(axis=1)
            pairs = alleles * (alleles - 1) / 2
            own = calls.subset(called, labels == "ABCD"[group]).count_het(axis=1)
            differing = allel.mean_pairwise_difference(counts[group][called]) * pairs
            within += ((differing - own) / (pairs - alleles / 2)).sum() / 2
        return 1 - within / allel.mean_pairwise_difference_between(counts[a][called], counts[b][called]).sum()

    def nei(a, b):
        called = (counts[a].sum(axis=1) > 0) & (counts[b].sum(axis=1) > 0)
        x, y = (np.asarray(counts[side][called].to_frequencies()) for side in (a, b))
        return -np.log((x * y).sum() / np.sqrt((x * x).sum() * (y * y).sum()))

    for measure in (fst, nei):
        flags = ["--samples", "sheet.tsv", "--of", "groups", "--distance", measure.__name__]
        flags += ["--max-variant-missing", 1]
        popscape("distance", "in.bed", *flags, "-o", "out")
        ours = read_phylip(tmp_path / "out/distance.phy")[1]
        for a, b in zip(*np.triu_indices(4, 1), strict=True):
            assert ours[a, b] == pytest.approx(measure(a, b), abs=1e-7)


def tree_with_names(popscape, tmp_path, names):
    write_matrix(tmp_path / "in.tsv", names, pdist(np.random.default_rng(1).normal(size=(len(names), 3))))
    rows = (f"{name}\t{['x [1]', 'y, z; (2)'][index % 2]}\n" for index, name in enumerate(names))
    (tmp_path / "sheet.tsv").write_text("sample\tgroup\n" + "".join(rows))
    popscape("tree", "in.tsv", "--samples", "sheet.tsv", "-o", "out")


def test_awkward_names_load_unchanged_in_dendropy(popscape, tmp_path):
    tree_with_names(popscape, tmp_path, AWKWARD)
    newick = dendropy.Tree.get(path=tmp_path / "out/nj.nwk", schema="newick", preserve_underscores=True)
    nexus = dendropy.Tree.get(path=tmp_path / "out/nj.nex", schema="nexus")
    for tree in (newick, nexus):
        assert sorted(leaf.taxon.label for leaf in tree.leaf_nodes()) == sorted(AWKWARD)
    assert nexus.find_node_with_taxon_label("a b").annotations.get_value("!color").startswith("#")


def test_awkward_names_load_unchanged_in_ape(popscape, tmp_path):
    """ape 5.7 keeps the quotes of a quoted name, and can read no apostrophe in one."""
    names = AWKWARD[:-1]
    tree_with_names(popscape, tmp_path, names)
    labels = rscript(tmp_path, "writeLines(read.tree('out/nj.nwk')$tip.label)").splitlines()
    assert sorted(label.strip("'") for label in labels) == sorted(names)
    assert "x_y" in labels
