"""Genotypes against plink2, plink 1.9, bcftools and simulations."""

import subprocess
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import simulate


@pytest.fixture
def shell(tmp_path):
    return lambda command: subprocess.run(command, shell=True, cwd=tmp_path, check=True, capture_output=True)


@pytest.fixture(scope="module")
def blocks():
    """Linked variants; the first contig is complete and the others lack 5% of their calls."""
    first, *others = simulate.coalescent([61, 40], contigs=3, variants=3000)
    return [first, *simulate.with_missing(others, 0.05)]


@pytest.fixture(scope="module")
def vcf(blocks, tmp_path_factory):
    return simulate.write_vcf(tmp_path_factory.mktemp("vcf") / "in.vcf.gz", blocks)


def table(path):
    return pd.read_csv(path, sep="\t")


def fileset(prefix):
    return [prefix.with_suffix(suffix).read_bytes() for suffix in (".bed", ".bim", ".fam")]


@pytest.mark.parametrize("sequenced", [False, True])
def test_import_writes_what_plink2_does(popscape, shell, tmp_path, blocks, sequenced):
    simulate.write_vcf(tmp_path / "in.vcf.gz", blocks, sequenced)
    shell("bcftools view -Ob -o in.bcf in.vcf.gz && bcftools view -Ou -o raw.bcf in.vcf.gz")
    limits = [("", []), ("--vcf-min-dp 12 --vcf-min-gq 40", ["--min-depth", 12, "--min-quality", 40])]
    for theirs, ours in limits[: 1 + sequenced]:
        shell(f"plink2 --vcf in.vcf.gz {theirs} --make-bed --memory 1000 --out theirs")
        for file in ["in.vcf.gz", "in.bcf", "raw.bcf"]:
            popscape("import", file, *ours, "-o", "ours")
            assert fileset(tmp_path / "ours/genotypes") == fileset(tmp_path / "theirs")


def test_a_bcf_of_odd_records_reads_like_its_vcf(popscape, shell, tmp_path, binary):
    records = [
        "G . PASS . GT:DP 0/0/0/1:9 1:300 ./1:2 0/0:0",
        "G . . . DS 0.5 . 1.25 2",
        "G . . . GT:DS:DP 0/0:0:0 0|1:1:. .:.:. 1/1:2:70000",
        "G . low . GT 0/1 0/1 0/1 0/0",
        "G,T . . . GT 0/2 0/1 0/1 0/0",
        ". . . . GT 0/0 0/0 0/0 0/0",
        "GATTACAGATTACAGATTACA . . . GT 0/1 1/1 0/0 0/0",
    ]
    keys = [("GT", "String"), ("DP", "Integer"), ("DS", "Float")]
    lines = [
        "##fileformat=VCFv4.2\n##contig=<ID=unused>\n##contig=<ID=s_1>\n##FILTER=<ID=low,Description=low>",
        *(f"##FORMAT=<ID={key},Number=1,Type={kind},Description={key}>" for key, kind in keys),
        "#CHROM POS ID REF ALT QUAL FILTER INFO FORMAT a b c d",
        *(f"s_1 {at} . A {record}" for at, record in enumerate(records, 1)),
    ]
    (tmp_path / "in.vcf").write_text("\n".join([*lines, ""]).replace(" ", "\t"))
    shell("bcftools view -Ob -o in.bcf in.vcf && bcftools view -Ou in.vcf | head -c -3 > cut.bcf")
    for kind in ["vcf", "bcf"]:
        popscape("distance", f"in.{kind}", "--max-variant-missing", 1, "-o", kind)
    for name in ["distance.phy", "filter.filters.tsv"]:
        assert (tmp_path / "vcf" / name).read_text() == (tmp_path / "bcf" / name).read_text()
    cut = subprocess.run(
        [binary, "import", "cut.bcf", "-o", "cut"], cwd=tmp_path, capture_output=True, check=False
    )
    assert cut.returncode == 1
    assert b"cut short" in cut.stderr


@pytest.mark.parametrize(("kind", "index"), [("z", "--tbi"), ("z", "--csi"), ("b", "--csi")])
def test_an_index_gives_the_same_regions_without_reading_the_rest(
    popscape, shell, tmp_path, vcf, kind, index
):
    regions = ["--region", "1:20000-21000,1:20500-300000,2"]
    shell(f"bcftools view -O{kind} -o in {vcf}")
    popscape("import", "in", *regions, "-o", "scanned")
    shell(f"bcftools index {index} in && truncate -s -3000 in && touch in.{index[2:]}")
    popscape("import", "in", *regions, "-o", "indexed")
    assert fileset(tmp_path / "indexed/genotypes") == fileset(tmp_path / "scanned/genotypes")


def test_ibs_and_sample_counts_are_plinks(popscape, shell, tmp_path, vcf):
    popscape("distance", vcf, "--as-is", "-o", "ours")
    shell(f"plink1.9 --vcf {vcf} --distance square 1-ibs flat-missing --missing --memory 1000 --out theirs")
    ours = np.loadtxt(tmp_path / "ours/distance.phy", skiprows=1, usecols=range(1, 102))
    assert np.abs(ours - np.loadtxt(tmp_path / "theirs.mdist")).max() <= 1.001e-6
    shell(f"plink2 --vcf {vcf} --sample-counts cols=het,missing --memory 1000 --out theirs")
    popscape("kinship", vcf, "--as-is", "-o", "ours")
    samples, (_, heterozygous, missing) = (
        table(tmp_path / "ours/samples.tsv"),
        table(tmp_path / "theirs.scount").T.values,
    )
    assert np.allclose(samples.missing_rate, missing.astype(float) / 9000)
    assert np.allclose(samples.heterozygosity, (heterozygous / (9000 - missing)).astype(float))


@pytest.mark.parametrize("flags", [[], ["--exact-kinship"]])
def test_kinship_is_plink2s(popscape, shell, tmp_path, vcf, flags):
    popscape("kinship", vcf, "--as-is", "--min-kinship", -9, *flags, "-o", "ours")
    shell(f"plink2 --vcf {vcf} --make-king-table --memory 1000 --out theirs")
    ours, theirs = table(tmp_path / "ours/relatives.tsv"), table(tmp_path / "theirs.kin0")
    both = ours.merge(theirs, left_on=["sample2", "sample1"], right_on=["#IID1", "IID2"])
    assert len(both) == 101 * 100 // 2
    assert np.allclose(both[["kinship", "ibs0", "variants"]], both[["KINSHIP", "IBS0", "NSNP"]], atol=1e-6)


def test_the_screen_finds_the_relatives_in_a_large_cohort(popscape, tmp_path):
    rng = np.random.default_rng(1)

    def with_relatives(block):
        """Samples 0 to 199 get one allele from the sample 200 later: the first 100 at half the variants."""
        alleles = block.alleles.copy()
        shared = rng.random((len(alleles), 200)) < np.repeat([0.5, 1], 100)
        alleles[:, :200, 0] = np.where(shared, alleles[:, 200:400, 0], alleles[:, :200, 0])
        return replace(block, alleles=alleles)

    blocks = map(with_relatives, simulate.unlinked([3000, 2000], 8000, 0.1))
    simulate.write_bed(tmp_path / "in", simulate.with_missing(blocks, rng.uniform(0, 0.1, 5000)))
    popscape("kinship", "in", "-o", "screened")
    popscape("kinship", "in", "--exact-kinship", "-o", "exact")
    screened, exact = (table(tmp_path / name / "relatives.tsv") for name in ["screened", "exact"])
    assert len(exact) == 200
    assert len(screened.merge(exact)) == len(screened) >= 198


def test_no_kept_pair_exceeds_the_limit(popscape, shell, tmp_path):
    # One contig that is long enough to be pruned in several segments.
    blocks = simulate.with_missing(simulate.coalescent([100], contigs=1, variants=20_000), 0.02)
    simulate.write_bed(tmp_path / "in", blocks)
    popscape("kinship", "in", "--ld-r2", 0.3, "--ld-window", "200kb", "-o", "ours")
    shell("cut -f2 ours/prune.bim > kept")
    window = "--ld-window 99999 --ld-window-kb 200 --ld-window-r2 0.29"
    shell(f"plink1.9 --bfile in --extract kept --r2 {window} --memory 1000 --out theirs")
    assert 0.29 < np.loadtxt(tmp_path / "theirs.ld", skiprows=1, usecols=6).max() <= 0.3
    shell("plink2 --bfile in --maf 0.01 --indep-pairwise 200kb 0.3 --memory 1000 --out theirs")
    ours, theirs = (len((tmp_path / name).read_text().split()) for name in ["kept", "theirs.prune.in"])
    assert 0.85 < ours / theirs < 1.15


def test_pruning_keeps_the_structure_of_diverged_groups(popscape, tmp_path):
    simulate.write_bed(tmp_path / "in", simulate.unlinked([50, 50], 6000, 0.5))

    def first_axis(*flags):
        popscape("pca", "in", *flags, "-o", "out")
        return table(tmp_path / "out/pca.variance.tsv").variance_fraction[0]

    unpruned = first_axis("--no-prune")
    assert first_axis() > 0.9 * unpruned
    assert first_axis("--ld-r2", 0.2) < 0.6 * unpruned
