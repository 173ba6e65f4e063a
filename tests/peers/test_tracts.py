"""Painting on linked variants and real people, and runs of homozygosity beside plink 1.9 and bcftools."""

import subprocess

import genomes
import numpy as np
import pandas as pd
import simulate


def test_painting_is_right_calibrated_and_dated_with_missing_calls(popscape, tmp_path):
    rng = np.random.default_rng(1)
    mosaics = genomes.mosaics(rng, genomes.haplotypes(rng, 3, 0.1, 400, 20), (0.5, 0.3, 0.2), 20, 150, 100)
    sheet, accuracies = mosaics.write_sheet(tmp_path / "sheet.tsv"), []
    for missing in (0, 0.1):
        bed = simulate.write_bed(tmp_path / "in", simulate.with_missing([mosaics.block], missing))
        popscape("paint", bed, "--samples", sheet, "--sources", "A,B,C", "-o", "out")
        right, probability = mosaics.painted(tmp_path / "out/tracts.tsv")
        assert right[probability >= 0.9].mean() > 0.9
        assert abs(right.mean() - probability.mean()) < 0.02
        assert 15 < pd.read_csv(tmp_path / "out/tracts.groups.tsv", sep="\t").generations[0] < 25
        accuracies.append(right.mean())
    assert accuracies[0] > 0.955 and accuracies[1] > accuracies[0] - 0.015


def test_shares_of_african_americans_follow_their_ancestry_fractions(popscape, tmp_path, reference_data):
    folder = reference_data / "genotypes/kg2504"
    labels = pd.read_csv(folder / "labels.tsv", sep="\t", index_col=0)["pop"]
    (tmp_path / "keep").write_text("\n".join(labels.index[labels.isin(["ASW", "CEU", "YRI"])]))
    chosen = [folder / "kg2504.vcf.gz", "--keep", "keep", "--samples", folder / "labels.tsv"]
    popscape("paint", *chosen, "--sources", "CEU,YRI", "-o", "painted")
    popscape("ancestry", *chosen, "-k", 2, "-o", "fractions")
    painted = pd.read_csv(tmp_path / "painted/samples.tsv", sep="\t", index_col=0).share_YRI.dropna()
    fractions = pd.read_csv(tmp_path / "fractions/ancestry.tsv", sep="\t", index_col=0)
    african = fractions[fractions[labels[fractions.index] == "YRI"].mean().idxmax()][painted.index]
    assert len(painted) == 61 and painted.corr(african) > 0.95
    assert (painted - african).abs().mean() < 0.02


def test_runs_of_sheep_agree_with_plink_and_bcftools(popscape, tmp_path, reference_data):
    def shell(command):
        return subprocess.run(command, shell=True, cwd=tmp_path, check=True, capture_output=True, text=True)

    sheep = reference_data / "genotypes/sheep/sheep"
    flock = pd.read_csv(f"{sheep}.fam", sep=" ", usecols=[0, 1], names=["breed", "name"])
    # plink's defaults ask for a SNP every 50 kb, which this array does not have.
    sparse = "--homozyg-density 150 --homozyg-snp 50"
    shell(f"plink1.9 --bfile '{sheep}' --sheep --homozyg {sparse} --recode vcf-iid --out plink")
    rows = []
    for _, breed in flock.groupby("breed"):
        found = shell(
            f"bcftools view -s {','.join(breed.name)} plink.vcf | bcftools roh -G30 -e - -M 1e-8 -Or -"
        )
        rows += [line.split("\t")[1:5] for line in found.stdout.splitlines() if line.startswith("RG")]
    by_bcftools = pd.DataFrame(rows, columns=["sample", "contig", "start", "end"])
    by_bcftools = by_bcftools.astype(dict.fromkeys(["contig", "start", "end"], int))
    peers = {"plink": genomes.plink_runs(tmp_path / "plink.hom"), "bcftools": by_bcftools}

    sites = genomes.bim_sites(sheep.with_suffix(".bim"))
    for frequencies in ("structure", "groups"):
        popscape("roh", sheep, "--frequencies", frequencies, "-o", "out")
        ours = genomes.in_runs(pd.read_csv(tmp_path / "out/roh.tsv", sep="\t"), sites, flock.name)
        for peer, runs in peers.items():
            theirs = genomes.in_runs(runs, sites, flock.name)
            agreement = (
                theirs[ours].mean(),
                ours[theirs].mean(),
                np.corrcoef(ours.mean(0), theirs.mean(0))[0, 1],
            )
            print(frequencies, peer, np.round([ours.mean(), theirs.mean(), *agreement], 3))
            assert agreement[0] > 0.9 and agreement[1] > 0.7 and agreement[2] > 0.95
