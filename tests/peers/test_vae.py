"""The VAE against popvae's figures, against PC1-2, and against a loss worked out in numpy."""

import itertools
import subprocess

import allel
import numpy as np
import pandas as pd
import pytest
import simulate
from latent import accuracy, agreement, drawn_from, fidelity, gappiness, plane, populations, stepping_stones
from safetensors.numpy import load_file
from scipy.special import expit
from sklearn.mixture import GaussianMixture


def read(path):
    return pd.read_csv(path, sep="\t", index_col=0)


def dosages(vcf):
    calls = allel.read_vcf(str(vcf), fields=["samples", "calldata/GT", "variants/CHROM", "variants/POS"])
    sites = pd.MultiIndex.from_arrays([calls["variants/CHROM"], calls["variants/POS"]])
    return pd.DataFrame(calls["calldata/GT"].sum(axis=2), index=sites, columns=calls["samples"])


def decode(model, points):
    """The logits, as variants x points. Only a compact model's last hidden layer is linear."""
    layers = sum(name.startswith("vae.decoder.") for name in model) // 2
    for layer in range(layers):
        points = points @ model[f"vae.decoder.{layer}.weights"] + model[f"vae.decoder.{layer}.bias"]
        if layer + 1 < layers or "vae.input.weights" in model:
            points = np.where(points > 0, points, np.expm1(np.minimum(points, 0)))
    return model["vae.output.weights"] @ points.T + model["vae.output.bias"][:, None]


def test_three_seeds_draw_the_26_populations_and_agree(popscape, reference_data, tmp_path):
    folder = reference_data / "genotypes/kg2504"
    pictures = []
    for seed in (1, 2, 3):
        popscape("vae", folder / "kg2504.vcf.gz", "-o", "out", "--seed", seed, "--no-figures")
        pictures.append(plane(tmp_path / "out/vae.tsv"))
    labels = populations(folder / "labels.tsv", tmp_path / "out/vae.tsv")
    assert np.mean([accuracy(picture, labels) for picture in pictures]) >= 0.77
    assert min(agreement(*pair) for pair in itertools.combinations(pictures, 2)) >= 0.95
    assert fidelity(pictures[-1], plane(tmp_path / "out/pca.tsv", "PC", 10)) >= 0.92


def test_the_held_out_loss_is_below_popvaes_on_its_variants_and_split(popscape, reference_data, tmp_path):
    folder = reference_data / "genotypes/kg2504"
    held_out = folder / "popvae_held_out.txt"
    common = ["bcftools", "view", "--min-ac", "3", "-Ob1", "-o", "in.bcf", folder / "kg2504.vcf.gz"]
    subprocess.run(common, cwd=tmp_path, check=True)
    popscape("vae", "in.bcf", "-o", "out", "--as-is", "--held-out", held_out, "--no-figures")
    subprocess.run(["bcftools", "view", "-S", held_out, "-o", "held.vcf", "in.bcf"], cwd=tmp_path, check=True)

    halves = dosages(tmp_path / "held.vcf") / 2
    assert len(halves) == 22_678
    posterior = read(tmp_path / "out/vae.tsv").loc[halves.columns]
    means, sds = posterior[["mean1", "mean2"]].values, posterior[["sd1", "sd2"]].values
    draws = means + sds * np.random.default_rng(1).standard_normal(means.shape)
    logits = decode(load_file(tmp_path / "out/model.safetensors"), draws)
    cross_entropy = (np.logaddexp(0, logits) - halves.values * logits).sum(axis=0)
    loss = np.mean(cross_entropy + 0.5 * (means**2 + sds**2 - 1 - 2 * np.log(sds)).sum(axis=1))
    assert loss < 5393
    assert loss == pytest.approx(read(tmp_path / "out/vae.fit.tsv").popvae_loss.item(), abs=0.5)


@pytest.mark.parametrize(
    "name",
    [
        "hapmap3/hapmap3.bed",
        "kg1092/kg1092.bed",
        "kg203/Khuman.vcf.gz",
        "maize/maize.vcf.gz",
        "mallard/mallard.vcf.gz",
        "robin/robin.vcf.gz",
        "pabu/pabu_test_genotypes.vcf",
        "anolis/punctatus_t70_s10_n46_filtered.recode.vcf.gz",
    ],
)
def test_real_data_are_drawn_no_worse_than_by_two_pcs(popscape, reference_data, tmp_path, name):
    path = reference_data / "genotypes" / name
    popscape("vae", path, "-o", ".", "--no-figures")
    labels = populations(path.parent / "labels.tsv", tmp_path / "vae.tsv")
    of_pcs = accuracy(plane(tmp_path / "pca.tsv", "PC"), labels)
    assert accuracy(plane(tmp_path / "vae.tsv"), labels) >= of_pcs - 0.01


def test_admixed_samples_lie_between_their_sources_in_proportion(popscape, tmp_path):
    rng, shares = np.random.default_rng(1), np.linspace(0.1, 0.9, 25)
    sources = rng.uniform(0.3, 0.7, (6000, 1)) + rng.uniform(-0.25, 0.25, (6000, 4))
    admixed = np.outer(sources[:, 0], 1 - shares) + np.outer(sources[:, 1], shares)
    blocks = drawn_from(np.hstack([np.repeat(sources, 70, axis=1), admixed]), rng)
    popscape("vae", simulate.write_bed(tmp_path / "in", blocks), "-o", "out", "--no-figures")
    picture = plane(tmp_path / "out/vae.tsv")
    start, end = picture[:70].mean(axis=0), picture[70:140].mean(axis=0)
    along = (picture[280:] - start) @ (end - start) / np.sum((end - start) ** 2)
    assert np.sqrt(np.mean((along - shares) ** 2)) < 0.05


def test_a_continuum_has_no_more_gaps_than_its_pcs(popscape, tmp_path):
    rng = np.random.default_rng(1)
    places = rng.random((300, 2))
    covariance = np.exp(-np.linalg.norm(places[:, None] - places, axis=2) / 0.3)
    logits = (
        rng.normal(size=(4000, 1)) + 0.6 * rng.normal(size=(4000, 300)) @ np.linalg.cholesky(covariance).T
    )
    popscape(
        "vae",
        simulate.write_bed(tmp_path / "in", drawn_from(expit(logits), rng)),
        "-o",
        "out",
        "--no-figures",
    )
    picture, pcs = plane(tmp_path / "out/vae.tsv"), plane(tmp_path / "out/pca.tsv", "PC")
    assert gappiness(picture) <= gappiness(pcs)
    assert agreement(picture, places) >= agreement(pcs, places)


@pytest.mark.parametrize("architecture", ["compact", "popvae", "autoencoder"])
def test_a_small_cohorts_genotypes_cannot_be_read_from_its_model(popscape, tmp_path, architecture):
    # Four populations, and one sample of a fifth.
    sizes = [6, 6, 6, 6, 1]
    blocks = list(simulate.unlinked(sizes, 1500, fst=0.15))
    bed = simulate.write_bed(tmp_path / "in", blocks)
    flags = ["--architecture", architecture, "--as-is", "--max-epochs", 150, "--no-figures"]
    popscape("vae", bed, "-o", "out", *flags)
    model, posterior = load_file(tmp_path / "out/model.safetensors"), read(tmp_path / "out/vae.tsv")
    calls = np.vstack([block.dosages for block in blocks])
    departures = calls - calls.mean(axis=1, keepdims=True)

    # Even with each sample's latent point, decoding gives little more than its population's frequencies.
    decoded = 2 * expit(decode(model, posterior[["mean1", "mean2"]].values))
    assert np.all(np.sum((decoded - calls) ** 2, axis=0) > 0.3 * np.sum(departures**2, axis=0))

    # Nor does any sum of the saved columns make a sample, or the pair that was held out.
    scales = model["pca.scales"][:, None]
    columns = [model[name] for name in ("vae.output.weights", "vae.input.weights") if name in model]
    columns = [weights / np.where(scales > 0, scales, np.inf) for weights in columns]
    means = [2 * expit(decode(model, model["vae.prior.means"])) @ model["vae.prior.shares"]]
    means += [model["vae.input.centres"]] if architecture != "compact" else []
    columns += [(mean - model["pca.centres"])[:, None] * scales for mean in means]
    pair = departures[:, posterior["set"].values == "held_out"].sum(axis=1)
    wanted = np.column_stack([departures, pair]) * scales
    left = wanted - np.hstack(columns) @ np.linalg.lstsq(np.hstack(columns), wanted, rcond=None)[0]
    assert np.all(np.sum(left**2, axis=0) > 0.25 * np.sum(wanted**2, axis=0))


@pytest.mark.parametrize("fst", [0.01, 0.05])
def test_a_stepping_stone_grid_stays_a_grid_and_beats_two_pcs(popscape, tmp_path, fst):
    popscape(
        "vae",
        simulate.write_bed(tmp_path / "in", stepping_stones(7, 10, 6000, fst)),
        "-o",
        "out",
        "--no-figures",
    )
    picture, demes = plane(tmp_path / "out/vae.tsv"), np.arange(490) // 10
    assert accuracy(picture, demes) >= accuracy(plane(tmp_path / "out/pca.tsv", "PC"), demes)
    assert agreement(picture, np.column_stack([demes // 7, demes % 7])) > 0.93


@pytest.mark.parametrize("flags", [[], ["--as-is"], ["--architecture", "popvae", "--patience", 10]])
def test_one_population_is_one_cloud(popscape, tmp_path, flags):
    bed = simulate.write_bed(tmp_path / "in", simulate.unlinked([500], 2000, fst=0.01))
    assert "no structure was found" in popscape("vae", bed, "-o", "out", "--no-figures", *flags)
    picture = plane(tmp_path / "out/vae.tsv")
    picture /= picture.std(axis=0)
    scores = [GaussianMixture(k, random_state=1).fit(picture).bic(picture) for k in (1, 2, 3, 4)]
    assert np.argmin(scores) == 0


def test_generated_genotypes_keep_the_frequencies_and_the_groups(popscape, test_data, tmp_path):
    source = test_data / "genotypes/kg500.vcf.gz"
    popscape("vae", source, "-o", "fit", "--no-figures")
    popscape("generate", "--model", "fit/model.safetensors", "-n", 500, "-o", "new")
    checked = subprocess.run(
        ["bcftools", "view", "-Ou", "new/generated.vcf"], cwd=tmp_path, capture_output=True, check=False
    )
    assert (checked.returncode, checked.stderr) == (0, b"")

    new = dosages(tmp_path / "new/generated.vcf")
    real = dosages(source).loc[new.index]
    assert np.sqrt(np.mean((new.mean(axis=1) - real.mean(axis=1)) ** 2)) / 2 < 0.02

    # Give each new sample the nearest real group, and compare the groups' Fst.
    groups = read(test_data / "genotypes/kg500.samples.tsv").group.values
    centres = real.T.groupby(groups).mean()
    nearest = np.argmax(centres.values @ new.values - 0.5 * (centres.values**2).sum(axis=1)[:, None], axis=0)
    assert np.bincount(nearest).min() > 60

    def fst(table, labels):
        p = table.T.groupby(labels).mean() / 2
        return p.var(ddof=0).sum() / (p.mean() * (1 - p.mean())).sum()

    assert fst(new, nearest) == pytest.approx(fst(real, groups), rel=0.15)
