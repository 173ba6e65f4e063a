"""Batches against limma, enrichment and markers against scipy, and the defaults on tables whose truth is known."""

import base64
import io
import subprocess

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from scipy import stats

LIMMA = """
x <- as.matrix(read.delim("table.tsv", row.names = 1)); s <- read.delim("sheet.tsv", colClasses = "factor")
x <- suppressWarnings(limma::removeBatchEffect(x, s$batch, s$donor, design = model.matrix(~ s$group)))
write.table(x, "limma.tsv", sep = "\\t", quote = FALSE)
"""


def read(path, **options):
    return pd.read_csv(path, sep="\t", **{"index_col": 0, **options})


def write(path, values):
    table = pd.DataFrame(values).rename(index="g{}".format, columns="s{}".format)
    table.to_csv(path, sep="\t", index_label="gene")
    return table


def write_sheet(path, **columns):
    pd.DataFrame(columns).rename(index="s{}".format).to_csv(path, sep="\t", index_label="sample")


def test_batch_removal_matches_limma_on_an_uneven_design_with_gaps(popscape, tmp_path):
    rng = np.random.default_rng(1)
    group, batch, donor = rng.integers(3, size=30), np.repeat([0, 1, 2, 3], [12, 9, 6, 3]), np.arange(30) % 5
    values = rng.normal(8, 1, (300, 30)) + sum(
        rng.normal(size=(300, 5))[:, of] for of in (group, batch, donor)
    )
    values[100:][rng.random((200, 30)) < 0.15] = np.nan
    values[290:, batch == 1] = np.nan
    write(tmp_path / "table.tsv", values)
    write_sheet(tmp_path / "sheet.tsv", group=group, batch=batch, donor=donor)
    popscape("pca", "table.tsv", "--samples", "sheet.tsv", "--batch", "batch,donor", "-o", "out")
    subprocess.run(["Rscript", "-e", LIMMA], cwd=tmp_path, check=True)
    ours, theirs = read(tmp_path / "out/normalised.tsv"), read(tmp_path / "limma.tsv")
    print((ours - theirs).abs().max(axis=None))
    assert np.allclose(ours, theirs, atol=1e-5, rtol=0, equal_nan=True)


def test_removing_donors_from_paired_noise_leaves_no_structure(popscape, tmp_path):
    rng, donor = np.random.default_rng(1), np.arange(12) // 2
    write(tmp_path / "table.tsv", rng.normal(8, 0.3, (2000, 12)) + rng.normal(size=(2000, 6))[:, donor])
    write_sheet(tmp_path / "sheet.tsv", donor=donor, arm=np.arange(12) % 2)
    said = popscape(
        "run", "table.tsv", "--samples", "sheet.tsv", "--batch", "donor", "--no-figures", "-o", "out"
    )
    assert "grouped by `arm`" in said and "No PC stands out" in said and "No module" in said


def test_enrichment_matches_scipy_against_the_genes_that_were_tested(popscape, tmp_path, test_data):
    counts, rng = test_data / "expression/counts.tsv", np.random.default_rng(1)
    ids = read(counts).index
    sets = {f"set{n}": {*rng.choice(ids[:190], n), *rng.choice(ids, 40), "stranger"} for n in range(0, 60, 2)}
    lines = ("\t".join([name, "", *sorted(genes)]) + "\n" for name, genes in sets.items())
    (tmp_path / "sets.gmt").write_text("".join(lines))
    popscape("heatmap", counts, "--genes", 800, "--gene-sets", "sets.gmt", "-o", "out")
    modules = read(tmp_path / "out/genes.tsv").module
    rows = []
    for module, genes in modules.groupby(modules):
        for name, members in sets.items():
            size, overlap = modules.index.isin(members).sum(), genes.index.isin(members).sum()
            test = stats.hypergeom(len(modules), size, len(genes))
            rows.append((int(module), name, overlap, test.mean(), test.sf(overlap - 1)))
    theirs = pd.DataFrame(rows, columns=["module", "set", "overlap", "expected", "p_value"])
    theirs = theirs.assign(fdr=stats.false_discovery_control(theirs.p_value)).set_index(["module", "set"])
    ours = read(tmp_path / "out/enrichment.tsv", index_col=[0, 1])
    assert set(ours.index) == set(theirs.query("p_value <= 0.05").index) and len(ours) > 20
    print((ours[theirs.columns] / theirs.loc[ours.index] - 1).abs().max(axis=None))
    assert np.allclose(ours[theirs.columns], theirs.loc[ours.index], rtol=1e-6, atol=0)


def test_markers_are_the_best_by_scipys_rank_sums(popscape, tmp_path):
    rng = np.random.default_rng(1)
    group = np.repeat([0, 1, 2], [9, 7, 5])
    values = rng.normal(8, 1, (400, 21)) + rng.normal(0, 0.7, (400, 3))[:, group]
    values[rng.random(values.shape) < 0.02] = np.nan
    table = write(tmp_path / "table.tsv", values.round(1))
    write_sheet(tmp_path / "sheet.tsv", group=group)
    popscape("run", "table.tsv", "--samples", "sheet.tsv", "--markers", 25, "--no-figures", "-o", "out")
    found = read(tmp_path / "out/group-markers.tsv", index_col=1)
    for label in range(3):
        ours, inside, rest = (
            found[found.group == label],
            table.loc[:, group == label],
            table.loc[:, group != label],
        )
        u = stats.mannwhitneyu(inside, rest, axis=1, nan_policy="omit", method="asymptotic").statistic
        auc, change = u / (inside.count(axis=1) * rest.count(axis=1)), inside.mean(axis=1) - rest.mean(axis=1)
        best = (change * (2 * auc - 1))[change > 0].nlargest(25).index
        assert list(ours.index) == list(best)
        assert np.allclose(ours.auc, auc[best]) and np.allclose(ours.log2_fold_change, change[best])


def test_eisens_modules_are_named_in_the_figure(popscape, tmp_path, reference_data):
    folder = reference_data / "expression/eisen1998"
    popscape("heatmap", folder / "demo.txt", "--gene-sets", folder / "go_process.gmt", "-o", "out")
    figure = (tmp_path / "out/figures/heatmap.svg").read_text()
    for name in ["protein biosynthesis", "ubiquitin-dependent protein", "glycolysis", "chromatin assembly"]:
        assert f": {name}" in figure


def test_proteins_absent_from_one_group_are_signal_and_stray_zeros_are_not(popscape, tmp_path):
    rng, group = np.random.default_rng(1), np.repeat([0, 1], 4)
    logs = rng.normal(25, 2, (1500, 1)) + rng.normal(0, 0.3, (1500, 8))
    logs[:40] -= 12 * group
    seen = (logs + rng.normal(size=logs.shape) > 22) & (rng.random(logs.shape) > 0.05)
    write(tmp_path / "table.tsv", np.round(2**logs) * seen)
    assert "linear intensities" in popscape("pca", "table.tsv", "-o", "out")
    scores = read(tmp_path / "out/pca.tsv").PC1
    assert abs(np.corrcoef(scores, group)[0, 1]) > 0.95
    popscape("project", "table.tsv", "--model", "out", "--no-shrinkage-correction", "-o", "again")
    assert np.allclose(read(tmp_path / "again/projected.tsv").PC1, scores, atol=1e-3)
    popscape("pca", "table.tsv", "--zeros", "values", "-o", "zeros")
    assert read(tmp_path / "zeros/normalised.tsv").min(axis=None) == 0


def test_uneven_depth_gives_no_pc_and_is_named_where_it_does(popscape, tmp_path):
    rng = np.random.default_rng(1)
    means = np.exp(rng.normal(0, 1.5, (1000, 1)) + rng.normal(0, 0.6, 150))
    write(tmp_path / "table.tsv", rng.poisson(means * rng.gamma(10, 0.1, means.shape)))
    assert "No PC stands out" in popscape("pca", "table.tsv", "-o", "out")
    popscape("project", "table.tsv", "--model", "out", "--no-shrinkage-correction", "-o", "again")
    assert np.allclose(
        read(tmp_path / "again/projected.tsv").PC1, read(tmp_path / "out/pca.tsv").PC1, atol=1e-3
    )
    assert "PC1 follows sequencing depth" in popscape("pca", "table.tsv", "--normalise", "vst", "-o", "vst")


def test_heavy_tailed_noise_has_no_modules(popscape, tmp_path):
    write(tmp_path / "table.tsv", np.random.default_rng(1).standard_t(2.5, (2000, 24)))
    for flags, has_modules in [([], False), (["--unreplicated-modules"], True)]:
        popscape("heatmap", "table.tsv", *flags, "--no-figures", "-o", "out")
        assert read(tmp_path / "out/genes.tsv").module.notna().any() == has_modules


def test_sparse_genes_hide_no_module_and_the_figure_shows_gaps(popscape, tmp_path):
    rng = np.random.default_rng(1)
    values = rng.normal(0, 0.4, (3000, 12))
    values[:200] += 1.5 * rng.normal(size=12)
    values[rng.random(values.shape) < np.where(np.arange(3000) < 2200, 0.1, 0.75)[:, None]] = np.nan
    write(tmp_path / "table.tsv", values)
    popscape("heatmap", "table.tsv", "-o", "out")
    assert (read(tmp_path / "out/genes.tsv").module.iloc[:200] == 1).mean() > 0.9
    image = (tmp_path / "out/figures/heatmap.svg").read_text().split("base64,")[1].split('"')[0]
    assert (np.asarray(Image.open(io.BytesIO(base64.b64decode(image)))) == 255).mean() == pytest.approx(
        0.11, abs=0.02
    )
