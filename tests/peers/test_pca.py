"""PCA and projection against plink2, scikit-learn and simulations whose truth is known."""

import subprocess

import numpy as np
import pandas as pd
import pytest
from safetensors.numpy import load_file
from simulate import MISSING, Block, coalescent, sample_names, unlinked, with_missing, write_bed
from sklearn.decomposition import PCA


def table(path):
    return pd.read_csv(path, sep="\t", index_col=0)


def verdicts(folder):
    return table(folder / "pca.variance.tsv")["reflects"].tolist()


def write_list(path, names):
    path.write_text("".join(f"{name}\n" for name in names))
    return path


def write_sheet(path, labels):
    pd.DataFrame({"sample": sample_names(len(labels)), "group": [f"g{g}" for g in labels]}).to_csv(
        path, index=False
    )
    return path


def relative_position(scores, centre):
    """1 at `centre`, 0 at the origin."""
    return scores @ centre / (centre @ centre)


def test_pcs_agree_with_plink2(popscape, tmp_path, test_data):
    vcf = test_data / "genotypes/kg500.vcf.gz"
    popscape("pca", vcf, "--as-is", "-o", "out")
    subprocess.run(
        ["plink2", "--vcf", vcf, "--pca", "10", "--out", tmp_path / "plink"], check=True, capture_output=True
    )
    ours, theirs = table(tmp_path / "out/pca.eigenvec"), table(tmp_path / "plink.eigenvec")
    assert ours.index.name == theirs.index.name
    assert ours.corrwith(theirs).abs().min() > 0.9999


@pytest.mark.parametrize("shape", [(12, 300), (400, 40), (300, 700)])
def test_tables_agree_with_scikit_learn(popscape, tmp_path, shape):
    rng = np.random.default_rng(1)
    values = rng.normal(size=(shape[0], 3)) @ rng.normal(size=(3, shape[1])) + rng.normal(size=shape)
    pd.DataFrame(values, index=sample_names(shape[0])).add_prefix("g").to_csv(
        tmp_path / "in.csv", index_label="sample"
    )
    popscape("pca", "in.csv", "--as-is", "-o", "out")
    peer = PCA(10, svd_solver="full").fit(values)
    assert np.allclose(
        table(tmp_path / "out/pca.variance.tsv")["eigenvalue"], peer.explained_variance_, rtol=1e-5
    )
    assert np.allclose(table(tmp_path / "out/pca.tsv").abs(), np.abs(peer.transform(values)), atol=0.02)


def test_a_poorly_covered_sample_stays_with_its_population(popscape, tmp_path):
    rates = np.where(np.arange(180) % 12 == 0, 0.45, 0.0)
    bed = write_bed(tmp_path / "in", with_missing(unlinked([60] * 3, 20_000, 0.02), rates))
    popscape("pca", bed, "-o", "out")
    scores = table(tmp_path / "out/pca.tsv").to_numpy()[:, :2]
    populations = zip(np.split(scores, 3), np.split(rates > 0, 3), strict=True)
    positions = np.array([relative_position(own[poor], own[~poor].mean(axis=0)) for own, poor in populations])
    assert np.abs(positions - 1).max() < 0.15
    assert abs(positions.mean() - 1) < 0.05


def test_a_batch_that_lacks_the_same_loci_stays_too(popscape, tmp_path):
    batch = np.arange(180) % 3 == 0
    blocks = list(unlinked([60] * 3, 10_000, 0.1))
    for block in blocks:
        block.alleles[: len(block.alleles) * 45 // 100, batch] = MISSING
    popscape("pca", write_bed(tmp_path / "in", blocks), "--max-variant-missing", 1, "-o", "out")
    scores = table(tmp_path / "out/pca.tsv").to_numpy()[:, :2]
    for members, poor in zip(np.split(scores, 3), np.split(batch, 3), strict=True):
        assert abs(relative_position(members[poor].mean(axis=0), members[~poor].mean(axis=0)) - 1) < 0.05


def test_a_pc_that_tracks_missingness_is_called_out(popscape, tmp_path):
    rates = np.repeat([0.0, 0.15], 40)
    bed = write_bed(tmp_path / "in", with_missing(unlinked([40, 40], 3_000, 0.05), rates))
    assert "PC1 follows how much of each sample is missing" in popscape("pca", bed, "-o", "out")


def test_a_family_takes_no_pc_and_stays_with_its_population(popscape, tmp_path):
    rng, blocks = np.random.default_rng(1), []
    for block in unlinked([50, 50], 30_000, 0.01):
        passed = [
            np.take_along_axis(block.alleles[:, parent], rng.integers(2, size=(len(block.alleles), 12)), 1)
            for parent in (0, 1)
        ]
        alleles = np.concatenate([block.alleles, np.stack(passed, axis=2), block.alleles[:, 60:61]], axis=1)
        blocks.append(Block(block.contig, block.positions, alleles))
    popscape("pca", write_bed(tmp_path / "in", blocks), "-o", "out")
    assert verdicts(tmp_path / "out") == ["structure"] + ["noise"] * 9
    pc1 = table(tmp_path / "out/pca.tsv")["PC1"].to_numpy()
    assert abs(pc1[100:112].mean() / pc1[2:50].mean() - 1) < 0.15
    assert pc1[112] == pytest.approx(pc1[60], rel=0.01)


@pytest.mark.parametrize(("sizes", "contigs", "real"), [([200], 12, 0), ([150], 1, 0), ([50] * 5, 12, 4)])
@pytest.mark.parametrize("flags", [[], ["--no-prune"]])
def test_linkage_is_not_taken_for_structure(popscape, tmp_path, sizes, contigs, real, flags):
    blocks = coalescent(sizes, contigs, min(6_000, 12_000 // contigs), generations=1500, spacing=500)
    popscape("pca", write_bed(tmp_path / "in", blocks), *flags, "-o", "out")
    assert [verdict == "structure" for verdict in verdicts(tmp_path / "out")] == [True] * real + [False] * (
        10 - real
    )


def test_an_inversion_is_located(popscape, tmp_path):
    blocks = list(unlinked([100, 100], 11_000, 0.05))
    inverted = np.random.default_rng(1).random((200, 2)) < 0.4
    blocks[6].alleles[100:250] = inverted
    messages = popscape("pca", write_bed(tmp_path / "in", blocks), "--no-prune", "-o", "out")
    assert verdicts(tmp_path / "out")[:3] == ["structure", "one_region", "noise"]
    assert "PC2 (7:10" in messages


@pytest.mark.parametrize(("samples", "groups"), [(8, 1), (8, 2), (60, 1), (60, 4)])
def test_real_axes_of_a_table_are_counted(popscape, tmp_path, samples, groups):
    rng = np.random.default_rng(samples + groups)
    values = rng.normal(size=(3000, samples)) * rng.lognormal(-1, 0.5, (3000, 1)) + 8
    values[:200] += rng.normal(size=(200, groups))[:, np.arange(samples) % groups]
    pd.DataFrame(values, columns=sample_names(samples)).rename("g{}".format).to_csv(
        tmp_path / "in.csv", index_label="gene"
    )
    popscape("pca", "in.csv", "-o", "out")
    assert verdicts(tmp_path / "out").count("structure") == groups - 1


def test_a_bed_larger_than_the_memory_limit_gives_the_same_pcs(popscape, tmp_path):
    bed = write_bed(tmp_path / "in", unlinked([3000, 3000], 40_000, 0.05))
    flags = ["--as-is", "--components", 1, "--threads", 2]
    popscape("pca", bed, *flags, "-o", "whole")
    popscape("pca", bed, *flags, "--memory", "55MB", "-o", "streamed")
    assert (tmp_path / "whole/pca.tsv").read_bytes() == (tmp_path / "streamed/pca.tsv").read_bytes()


def test_projected_centres_match_fitted_ones_and_a_stranger_is_unassigned(popscape, tmp_path):
    labels, names = np.repeat(range(4), 80), np.array(sample_names(320))
    fitted = (np.arange(320) % 2 == 0) & (labels < 3)
    bed = write_bed(tmp_path / "in", unlinked([80] * 4, 60_000, 0.01))
    keep = write_list(tmp_path / "keep", names[fitted])
    popscape(
        "pca", bed, "--keep", keep, "--samples", write_sheet(tmp_path / "sheet.csv", labels), "-o", "fit"
    )
    centres = table(tmp_path / "fit/pca.tsv").iloc[:, :2].groupby(labels[fitted]).mean().to_numpy()

    def errors(*flags):
        popscape("project", bed, "--remove", keep, "--model", "fit", *flags, "-o", "new")
        found = table(tmp_path / "new/projected.tsv").iloc[:, :2].groupby(labels[~fitted]).mean().to_numpy()
        return np.linalg.norm(found[:3] - centres, axis=1) / np.linalg.norm(centres, axis=1)

    assert errors("--no-shrinkage-correction").min() > 0.4
    assert errors().max() < 0.1
    expected = np.array(["g0", "g1", "g2", "unassigned"])[labels[~fitted]]
    assert (table(tmp_path / "new/projected.tsv")["group"] == expected).mean() >= 0.98


def test_a_model_gives_no_genotype_back(popscape, tmp_path):
    """Even to one who knows the scores; the last sample is an outgroup, and so has a PC of its own."""
    blocks = list(unlinked([23, 1], 8_000, 0.3))
    popscape("pca", write_bed(tmp_path / "in", blocks), "--as-is", "--components", 23, "-o", "out")
    model = load_file(tmp_path / "out/model.safetensors")
    assert not any(24 in tensor.shape for tensor in model.values())
    truth = (np.vstack([block.dosages for block in blocks]) - model["pca.centres"][:, None]) * model[
        "pca.scales"
    ][:, None]
    loadings = (model["pca.loadings"] - 128.0) * model["pca.steps"]
    unexplained = truth - loadings @ np.linalg.lstsq(loadings, truth)[0]
    assert (unexplained.var(axis=0) / truth.var(axis=0)).min() > 0.25


def test_held_out_kg2504_samples_get_their_continent(popscape, tmp_path, reference_data):
    vcf, sheet = (
        reference_data / "genotypes/kg2504/kg2504.vcf.gz",
        reference_data / "genotypes/kg2504/labels.tsv",
    )
    truth = table(sheet)["super_pop"]
    held_out = write_list(tmp_path / "held_out", truth.index[::5])
    popscape("pca", vcf, "--remove", held_out, "--samples", sheet, "--group-by", "super_pop", "-o", "fit")
    popscape("import", vcf, "--keep", held_out, "-o", "new")

    def accuracy():
        popscape("project", "new/genotypes.bed", "--model", "fit", "-o", "out")
        return (table(tmp_path / "out/projected.tsv")["group"] == truth[::5]).mean()

    assert accuracy() >= 0.98
    calls = np.memmap(tmp_path / "new/genotypes.bed", offset=3)
    lost = np.random.default_rng(1).integers(256, size=calls.size, dtype=np.uint8) & 0x55
    calls[:] = calls & ~(lost * 3) | lost
    calls.flush()
    assert accuracy() >= 0.98


def test_kg1092_on_hapmap3_is_refused_by_position_and_works_by_id(popscape, binary, tmp_path, reference_data):
    hapmap, new = reference_data / "genotypes/hapmap3", reference_data / "genotypes/kg1092"
    popscape("pca", hapmap / "hapmap3.bed", "--samples", hapmap / "labels.tsv", "-o", "fit")
    command = ["project", new / "kg1092.bed", "--model", tmp_path / "fit", "-o", tmp_path / "out"]
    refusal = subprocess.run([binary, *command], capture_output=True, text=True, check=False)
    assert refusal.returncode == 1
    assert "another genome build" in refusal.stderr
    popscape(*command, "--match-by", "id")
    fitted, placed = table(tmp_path / "fit/pca.tsv"), table(tmp_path / "out/projected.tsv")
    assert fitted.iloc[:, :4].corrwith(placed.iloc[:, :4]).min() > 0.99
