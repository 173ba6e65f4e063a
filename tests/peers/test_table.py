"""Tables against Cluster 3.0's library and outputs, DESeq2, edgeR, scipy and Java TreeView."""

import json
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from Bio import Cluster
from rows.expression import clades, gtr_clades, shared_share
from scipy import stats
from scipy.cluster.hierarchy import linkage
from sklearn.metrics import adjusted_rand_score

TREEVIEW = Path("/usr/share/treeview/TreeView.jar")
CODES = {
    "pearson": "c",
    "uncentred": "u",
    "abs-pearson": "a",
    "abs-uncentred": "x",
    "spearman": "s",
    "kendall": "k",
    "mean-squared": "e",
    "city-block": "b",
}


def read(path):
    return pd.read_csv(path, sep="\t", index_col=0)


def write(path, values):
    table = pd.DataFrame(values).rename(index="g{}".format, columns="s{}".format)
    table.to_csv(path, sep="\t", index_label="gene")


@pytest.fixture(scope="module")
def ratios(test_data):
    path = test_data / "expression/ratios.pcl"
    with path.open() as handle:
        return path, Cluster.read(handle)


def spearman_without_gaps(record, of):
    """Bio.Cluster's Spearman closes up the gaps in the values but not in the weights, so we close both."""
    rows, present, weights = record.data, record.mask > 0, record.eweight
    if of == "samples":
        rows, present, weights = rows.T, present.T, np.array(record.gweight)

    def distance(a, b):
        both = present[a] & present[b]
        pair = np.array([rows[a, both], rows[b, both]])
        return Cluster.distancematrix(pair, weight=np.array(weights)[both], dist="s")[1][0]

    return [[distance(a, b) for b in range(a)] for a in range(len(rows))]


@pytest.mark.parametrize("of", ["genes", "samples"])
@pytest.mark.parametrize("name", CODES)
def test_distances_with_weights_and_gaps_match_cluster3(popscape, tmp_path, ratios, name, of):
    path, record = ratios
    popscape("distance", path, "--as-is", "--of", of, "--distance", name, "-o", "out")
    ours = np.loadtxt(tmp_path / "out/distance.phy", skiprows=1, dtype=str)[:, 1:].astype(float)
    theirs = record.distancematrix(transpose=of == "samples", dist=CODES[name])
    if name == "spearman":
        theirs = spearman_without_gaps(record, of)
    assert np.allclose(ours[np.tril_indices(len(ours), -1)], np.concatenate(theirs), rtol=1e-6, atol=2e-6)


@pytest.mark.parametrize("name", ["pearson", "abs-uncentred", "city-block"])
@pytest.mark.parametrize(
    ("method", "code"), [("average", "a"), ("centroid", "c"), ("single", "s"), ("complete", "m")]
)
def test_linkages_match_cluster3(popscape, tmp_path, ratios, name, method, code):
    path, record = ratios
    popscape("heatmap", path, "--distance", name, "--linkage", method, "-o", "out")
    for transpose, extension in enumerate(["gtr", "atr"]):
        tree = record.treecluster(transpose=transpose, method=code, dist=CODES[name])
        theirs = clades((~index, node.left, node.right) for index, node in enumerate(tree[:]))
        # Differences of rounded values can tie, and a tie can be broken either way.
        least = 0.99 if name == "city-block" else 1
        assert shared_share(gtr_clades(tmp_path / f"out/heatmap.{extension}"), theirs) >= least


def test_average_linkage_without_a_matrix_matches_scipy(popscape, tmp_path):
    rng = np.random.default_rng(1)
    values = rng.normal(size=(8, 12))[rng.integers(8, size=2600)] + rng.normal(size=(2600, 12))
    values[:200] = values[200:400]
    write(tmp_path / "table.tsv", values)
    popscape("heatmap", "table.tsv", "-o", "out")
    heights = 1 - pd.read_csv(tmp_path / "out/heatmap.gtr", sep="\t", header=None)[3]
    theirs = linkage(values, "average", "correlation")
    assert np.allclose(heights, theirs[:, 2], atol=2e-6)


@pytest.mark.parametrize(
    ("reference", "flags"),
    [
        ("eisen1998/pearson_average", []),
        ("eisen1998/uncentered_centroid", ["--distance", "uncentred", "--linkage", "centroid"]),
        ("treeview/threshold", ["--linkage", "centroid"]),
    ],
)
def test_eisen_trees_match_the_published_ones(popscape, tmp_path, reference_data, reference, flags):
    folder = reference_data / "expression"
    source = "treeview/threshold.cdt" if "threshold" in reference else "eisen1998/demo.txt"
    popscape("heatmap", folder / source, *flags, "-o", "out")

    def named(stem):
        table = pd.read_csv(f"{stem}.cdt", sep="\t", index_col=0, usecols=[0, 1]).iloc[:, 0]
        numbers = {int(gid[4:-1]): orf for gid, orf in table.items() if gid.startswith("GENE")}
        return {frozenset(map(numbers.get, clade)) for clade in gtr_clades(Path(f"{stem}.gtr"))}

    ours = named(tmp_path / "out/heatmap")
    share = shared_share(ours, named(folder / reference))
    print(reference, share)
    assert share >= 0.995
    if "uncentered" in reference:
        classes = read(folder / "eisen1998/brown2000_classes.tsv")["class"]
        for name, size, members in [("Ribo", 118, 106), ("Proteas", 30, 27)]:
            genes = set(classes.index[classes == name])
            assert any(len(clade) == size and len(clade & genes) == members for clade in ours)


def test_airway_matches_deseq2(popscape, tmp_path, reference_data):
    folder = reference_data / "expression/airway"
    said = popscape(
        "pca", folder / "airway_rawcounts.csv", "--samples", folder / "airway_metadata.csv", "-o", "out"
    )
    factors = read(tmp_path / "out/samples.tsv").size_factor - read(folder / "ref_factors.tsv").deseq2_sf
    ours = read(tmp_path / "out/normalised.tsv")
    error = (ours / read(folder / "ref_vst.tsv.gz").loc[ours.index] - 1).abs().max(axis=None)
    share = read(tmp_path / "out/pca.variance.tsv").variance_fraction.iloc[0]
    print(factors.abs().max(), error, share)
    assert factors.abs().max() < 1e-6
    assert error < 0.01
    assert share == pytest.approx(0.408, abs=0.005)
    assert "PC1 follows `dex`" in " ".join(said.split())


def test_airway_matches_edger(popscape, tmp_path, reference_data):
    folder = reference_data / "expression/airway"
    popscape("pca", folder / "airway_rawcounts.csv", "--normalise", "tmm", "-o", "out")
    factors = read(tmp_path / "out/samples.tsv").tmm_factor - read(folder / "ref_factors.tsv").tmm
    ours = read(tmp_path / "out/normalised.tsv")
    error = (ours - read(folder / "ref_logcpm.tsv.gz").loc[ours.index]).abs().max(axis=None)
    print(factors.abs().max(), error)
    assert factors.abs().max() < 1e-6
    assert error < 1e-5


def test_associations_match_scipy(popscape, tmp_path, test_data):
    sheet = read(test_data / "expression/samples.tsv").assign(age=np.random.default_rng(1).normal(size=24))
    sheet.to_csv(tmp_path / "sheet.csv")
    popscape("pca", test_data / "expression/counts.tsv", "--samples", "sheet.csv", "-o", "out")
    ours = read(tmp_path / "out/association.tsv").loc["PC2"].set_index("column")
    scores = read(tmp_path / "out/pca.tsv").PC2
    line = stats.linregress(sheet.age, scores)
    groups = stats.f_oneway(*(group for _, group in scores.groupby(sheet.batch)))
    assert [ours.r2.age, ours.p_value.age] == pytest.approx([line.rvalue**2, line.pvalue], rel=1e-4)
    assert ours.p_value.batch == pytest.approx(groups.pvalue, rel=1e-3, abs=0)


@pytest.mark.parametrize(("samples", "noise", "least"), [(8, 0.4, 0.7), (24, 0.5, 0.9), (200, 1.5, 0.9)])
def test_planted_modules_are_found_and_noise_has_none(popscape, tmp_path, samples, noise, least):
    rng = np.random.default_rng(samples)
    truth = np.repeat(np.arange(6), [700, 400, 200, 100, 50, 30])
    patterns = stats.zscore(rng.normal(size=(6, samples)), axis=1) * (np.arange(6) > 0)[:, None]
    background = noise * rng.normal(size=(len(truth), samples))
    write(tmp_path / "noise.tsv", background)
    write(tmp_path / "table.tsv", background + patterns[truth] * rng.uniform(0.6, 1.4, (len(truth), 1)))
    popscape("heatmap", "noise.tsv", "-o", "noise")
    popscape("heatmap", "table.tsv", "-o", "out")
    agreement = adjusted_rand_score(truth, read(tmp_path / "out/genes.tsv").module.fillna(0))
    print(samples, agreement)
    assert agreement > least
    assert read(tmp_path / "noise/genes.tsv").module.isna().all()


def test_k_means_is_as_good_as_cluster3s(popscape, tmp_path, ratios):
    path, record = ratios
    popscape("heatmap", path, "--kmeans-genes", 5, "-o", "out")
    labels = read(tmp_path / "out/genes.tsv").kmeans.to_numpy() - 1
    _, ours, _ = record.kcluster(5, dist="c", initialid=labels)
    _, theirs, _ = record.kcluster(5, dist="c", npass=20)
    assert ours < 1.05 * theirs


def test_a_workbook_reads_like_its_text(popscape, tmp_path, test_data):
    counts = test_data / "expression/counts.tsv"
    read(counts).to_excel(tmp_path / "counts.xlsx", startrow=2, startcol=1)
    read(test_data / "expression/samples.tsv").to_excel(tmp_path / "samples.xlsx")
    popscape("pca", counts, "--samples", test_data / "expression/samples.tsv", "-o", "text")
    popscape("pca", "counts.xlsx", "--samples", "samples.xlsx", "-o", "book")
    assert (tmp_path / "book/samples.tsv").read_bytes() == (tmp_path / "text/samples.tsv").read_bytes()


@pytest.mark.skipif(not (TREEVIEW.exists() and shutil.which("javac")), reason="needs treeview and a JDK")
def test_java_treeview_opens_our_files(popscape, tmp_path, test_data):
    counts = test_data / "expression/counts.tsv"
    popscape("heatmap", counts, "--genes", 300, "--kmeans-genes", 4, "--kmeans-samples", 3, "-o", "out")
    java = ["xvfb-run", "-a", "java", "-cp", TREEVIEW, Path(__file__).with_name("OpenInTreeView.java")]
    for name, parts in [("heatmap", [299, 23]), ("heatmap_K_G4_A3", [4, 3])]:
        path = tmp_path / f"out/{name}.cdt"
        printed = subprocess.run([*java, path], capture_output=True, text=True, check=True, timeout=120)
        value = float(pd.read_csv(path, sep="\t").iloc[-300, -23])
        assert json.loads(printed.stdout.splitlines()[-1]) == pytest.approx([300, 24, *parts, value])
