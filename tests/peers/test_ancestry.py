"""Ancestry fractions against simulated truth, a plain likelihood, published values and pong."""

import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest
import simulate
from admixed import admixed, error, fractions, log_likelihood
from browser import chromium, visit
from playwright.sync_api import expect


def write(path, alleles):
    """Writes variants x samples x 2 alleles, too far apart to be pruned."""
    places = np.arange(1, len(alleles) + 1) * 1_000_000
    return simulate.write_bed(path, [simulate.Block("1", places, alleles)])


def table(path):
    return pd.read_csv(path, sep="\t", index_col=0).filter(regex=r"^q\d")


def names(path, rows):
    path.write_text("".join(f"{simulate.sample_names(max(rows) + 1)[row]}\n" for row in rows))
    return path


@pytest.mark.parametrize(("pure", "limit"), [(0.5, 0.5), (0.0, 1.1)])
def test_centring_halves_the_error_with_unadmixed_samples_and_costs_little_without(
    popscape, tmp_path, pure, limit
):
    rng = np.random.default_rng(1)
    truth = fractions(rng, 1000, 5, pure)
    bed = write(tmp_path / "in", admixed(rng, truth, [0.01, 0.02, 0.05, 0.1, 0.1], 20_000))
    popscape("ancestry", bed, "-o", "default", "--no-figures", "--no-prune")
    popscape("ancestry", bed, "-o", "plain", "--no-figures", "--as-is", "-k", 5)
    ours, plain = (
        error(table(tmp_path / out / "ancestry.tsv").to_numpy(), truth) for out in ("default", "plain")
    )
    assert ours < limit * plain


@pytest.mark.parametrize(("populations", "fst"), [(1, 0.05), (4, 0.01)])
def test_k_is_right_without_structure_and_where_frequencies_are_mostly_noise(
    popscape, tmp_path, populations, fst
):
    simulate.write_bed(tmp_path / "in", simulate.unlinked([120 // populations] * populations, 20_000, fst))
    popscape("ancestry", "in.bed", "-o", "out", "--no-figures")
    assert table(tmp_path / "out/ancestry.tsv").shape[1] == populations


def test_samples_that_were_not_fitted_are_not_pulled_to_the_middle(popscape, tmp_path):
    rng = np.random.default_rng(2)
    truth = np.vstack([fractions(rng, 60, 3, 1), fractions(rng, 60, 3, 0.5)])
    bed = write(tmp_path / "in", admixed(rng, truth, [0.05] * 3, 10_000))
    fitted, new = names(tmp_path / "fitted.txt", range(60)), names(tmp_path / "new.txt", range(60, 120))
    labels = [f"P{source}" for source in truth[:60].argmax(1)] + ["NA"] * 60
    pd.DataFrame({"sample": simulate.sample_names(120), "pop": labels}).to_csv(
        tmp_path / "sheet.csv", index=False
    )
    popscape("ancestry", bed, "--fit-on", fitted, "-o", "placed")
    popscape("ancestry", bed, "--fit-on", fitted, "-o", "plain", "-k", 3, "--maximum-likelihood")
    popscape("ancestry", bed, "--supervised", "--samples", "sheet.csv", "-o", "supervised")
    popscape("project", bed, "--keep", new, "--model", "placed", "-o", "new")
    popscape("project", bed, "--keep", new, "--model", "supervised", "-o", "sourced")
    files = [
        "placed/ancestry.tsv",
        "supervised/ancestry.tsv",
        "new/projected.tsv",
        "sourced/projected.tsv",
        "plain/ancestry.tsv",
    ]
    *ours, plain = (error(table(tmp_path / file).to_numpy()[-60:], truth[60:]) for file in files)
    assert max(ours) < 0.03
    assert plain > 0.08


def test_tetraploids_among_diploids(popscape, tmp_path):
    rng = np.random.default_rng(3)
    truth = fractions(rng, 120, 3, 0.5)
    alleles = admixed(rng, np.repeat(truth, 2, axis=0), [0.1] * 3, 4000).reshape(4000, 120, 4)
    lines = [
        "##fileformat=VCFv4.2",
        "\t".join(
            ["#CHROM", "POS", "ID", "REF", "ALT", "QUAL", "FILTER", "INFO", "FORMAT"]
            + simulate.sample_names(120)
        ),
    ]
    for index, row in enumerate(alleles.astype(str)):
        calls = ("/".join(call[: 2 + 2 * (sample % 2)]) for sample, call in enumerate(row))
        lines.append("\t".join([f"tag{index}", "1", ".", "A", "G", ".", ".", ".", "GT", *calls]))
    (tmp_path / "in.vcf").write_text("\n".join(lines) + "\n")
    popscape("ancestry", "in.vcf", "-o", "out", "--no-figures")
    assert error(table(tmp_path / "out/ancestry.tsv").to_numpy(), truth) < 0.04


def test_the_log_likelihood_is_that_of_the_files(popscape, tmp_path):
    blocks = simulate.with_missing(simulate.unlinked([40, 50, 43], 2000, 0.05), 0.1)
    bed = simulate.write_bed(tmp_path / "in", blocks)
    popscape("ancestry", bed, "--as-is", "-k", "2..4", "-o", "out", "--no-figures")
    for row in pd.read_csv(tmp_path / "out/ancestry.selection.tsv", sep="\t").itertuples():
        q, p = (np.loadtxt(tmp_path / f"out/ancestry.{row.k}.{side}") for side in "QP")
        assert log_likelihood(bed, q, p) == pytest.approx(row.log_likelihood, abs=0.2)


def test_maize_has_its_published_ancestries(popscape, tmp_path, reference_data):
    folder = reference_data / "genotypes/maize"
    popscape("ancestry", folder / "maize.vcf.gz", "-k", 3, "-o", "out", "--no-figures")
    published = pd.read_csv(folder / "labels.tsv", sep="\t", index_col=0).filter(regex=r"^Q\d")
    correlations = table(tmp_path / "out/ancestry.tsv").join(published).corr().iloc[:3, 3:]
    assert (correlations.max() > 0.9).all()


def test_the_panel_changes_k_and_selects_a_group_whose_name_stays_text(popscape, tmp_path):
    simulate.write_bed(tmp_path / "in", simulate.unlinked([30, 20], 1000, 0.1))
    sheet = {"sample": simulate.sample_names(50), "pop": ["</script><b>a"] * 30 + ["b"] * 20}
    pd.DataFrame(sheet).to_csv(tmp_path / "sheet.csv", index=False)
    popscape("run", "in.bed", "--samples", "sheet.csv", "-o", "out", "--no-figures")
    with chromium() as browser:
        seen = visit(browser, tmp_path / "out/report.html")
        card, tooltip = seen.page.locator(".card[data-stage=ancestry]"), seen.page.locator("#tooltip")
        card.get_by_title("Number of ancestries").select_option("K = 3")
        card.get_by_title("Number of ancestries").select_option("K = 2 (chosen)")
        canvas = card.locator("canvas").first
        canvas.scroll_into_view_if_needed()
        seen.page.evaluate("new Promise((drawn) => setTimeout(() => requestAnimationFrame(drawn), 200))")
        canvas.click(position={"x": 100, "y": 260})
        expect(seen.page.locator("#selected")).to_contain_text("30")
        canvas.hover(position={"x": 110, "y": 100})
        expect(tooltip).to_contain_text("(</script><b>a)q1100%")
        assert not seen.faults


def test_pong_reads_the_filemap(popscape, tmp_path, test_data):
    if not shutil.which("pong"):
        pytest.skip("pong is not installed")
    vcf, sheet = (test_data / "genotypes" / name for name in ("kg500.vcf.gz", "kg500.samples.tsv"))
    popscape("ancestry", vcf, "--samples", sheet, "-o", "out", "--prefix", "kg", "--no-figures")
    command = "pong -m out/kg.ancestry.filemap -i out/kg.ancestry.ind2pop -o pong --disable_server"
    subprocess.run(command.split(), cwd=tmp_path, check=True)
    assert "K5" in (tmp_path / "pong/result_summary.txt").read_text()
