"""The report in a real browser, the figures as a browser and poppler draw them, and MultiQC."""

import io
import json
import subprocess

import numpy as np
import pandas as pd
import pytest
from browser import chromium, visit
from PIL import Image
from playwright.sync_api import expect

HOSTILE = '</script><b>x&"'
BLUE, ORANGE = (0x00, 0x72, 0xB2), (0xE6, 0x9F, 0x00)


def run(binary, folder, *args):
    command = [binary, *map(str, args), "--no-cache"]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr


def write_table(folder, samples, genes):
    """Two groups of samples that differ in two sets of genes. One sample and one gene have the hostile name."""
    rng = np.random.default_rng(1)
    treated = np.arange(samples) % 2
    effect = np.repeat([2.0, -2.0, 0.0], [genes // 4, genes // 4, genes - genes // 4 * 2])
    values = rng.normal(size=(genes, samples)) + np.outer(effect, treated - 0.5) * 2
    names = [HOSTILE, *(f"sample{n}" for n in range(1, samples))]
    rows = [HOSTILE, *(f"gene{n}" for n in range(1, genes))]
    pd.DataFrame(values.round(3), pd.Index(rows, name="gene"), names).to_csv(folder / "table.csv")
    sheet = {
        "sample": names,
        "group": np.where(treated, "treated", HOSTILE),
        "latitude": rng.uniform(35, 55, samples).round(2),
        "longitude": rng.uniform(-5, 25, samples).round(2),
    }
    pd.DataFrame(sheet).to_csv(folder / "sheet.csv", index=False)


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture(scope="module")
def genotypes(binary, test_data, tmp_path_factory):
    folder = tmp_path_factory.mktemp("genotypes")
    data = test_data / "genotypes"
    run(binary, folder, "run", data / "kg500.vcf.gz", "--samples", data / "kg500.samples.tsv", "-o", "out")
    return folder / "out"


@pytest.fixture(scope="module")
def table(binary, tmp_path_factory):
    folder = tmp_path_factory.mktemp("table")
    write_table(folder, samples=16, genes=100)
    run(binary, folder, "run", "table.csv", "--samples", "sheet.csv", "--group-by", "group", "-o", "out")
    return folder / "out"


@pytest.fixture
def open_report(browser):
    """Opens a report, and fails the test if the page ever erred or made a request."""
    visits = []

    def open_(results):
        visits.append(visit(browser, results / "report.html"))
        return visits[-1].page

    yield open_
    for each in visits:
        each.page.close()
        assert each.faults == []


def samples_of(results):
    return pd.read_csv(results / "samples.tsv", sep="\t", index_col="sample")


def plot(page, stage):
    canvas = page.locator(f'.card[data-stage="{stage}"] canvas').first
    canvas.evaluate("canvas => canvas.scrollIntoView({block: 'center'})")
    return canvas


def pixels(canvas):
    """The canvas as it is once any drawing that is due has been done."""
    canvas.evaluate("async () => { for (let i = 0; i < 3; i++) await new Promise(requestAnimationFrame) }")
    return np.asarray(Image.open(io.BytesIO(canvas.screenshot())).convert("RGB")).astype(int)


def where(image, color):
    """The rows and columns of the pixels of about this colour."""
    return np.nonzero(np.abs(image - color).max(axis=2) < 40)


def test_the_page_opens_with_what_run_json_records(open_report, genotypes):
    page = open_report(genotypes)
    expect(page.locator(".headlines")).to_contain_text(f"{len(samples_of(genotypes))} samples")
    stages = json.loads((genotypes / "run.json").read_text())["stages"]
    assert any(stage["findings"] for stage in stages)
    for stage in stages:
        for text in stage["findings"] + stage["warnings"]:
            expect(page.locator("#findings")).to_contain_text(text.replace("`", ""))
        for decision in stage["decisions"]:
            expect(page.locator(".decisions")).to_contain_text(decision["text"].replace("`", ""))
    expect(page.locator("#paragraph")).to_contain_text("variational autoencoder")
    expect(page.locator(".citation").first).to_be_visible()


def test_hovering_names_the_sample_under_the_pointer(open_report, genotypes):
    page = open_report(genotypes)
    canvas = plot(page, "pca")
    rows, columns = where(pixels(canvas), BLUE)
    canvas.hover(position={"x": int(columns[len(rows) // 2]), "y": int(rows[len(rows) // 2])})
    name = page.locator("#tooltip strong").inner_text()
    assert samples_of(genotypes).group[name] == "AFR"
    expect(page.locator("#tooltip dl")).to_contain_text("AFR")


def test_search_selects_by_name(open_report, genotypes):
    page = open_report(genotypes)
    names = [name for name in samples_of(genotypes).index if "EAS01" in name]
    page.fill("#search", "eas01")
    expect(page.locator("#selected")).to_have_text(f"{len(names)} selected")
    expect(page.locator('tr[aria-selected="true"] td').first).to_have_text(names[0])
    page.fill("#search", "nobody")
    expect(page.locator("#selected")).to_have_text("No such sample")


def test_colours_axes_and_zoom_change_the_plot(open_report, genotypes):
    page = open_report(genotypes)
    canvas = plot(page, "pca")
    card = page.locator('.card[data-stage="pca"]').first
    first = pixels(canvas)
    page.select_option("#color", "cluster")
    expect(page.locator("#legend button")).to_have_count(samples_of(genotypes).cluster.nunique())
    assert len(where(pixels(canvas), BLUE)[0]) < len(where(first, BLUE)[0]) / 10
    page.select_option("#color", "PC1")
    expect(page.locator("#legend .ramp")).to_be_visible()
    page.select_option("#color", "group")
    card.get_by_label("Zoom in").click()
    assert (pixels(canvas) != first).any()
    card.get_by_label("Show all").click()
    assert (pixels(canvas) == first).all()
    card.get_by_label("Vertical axis").select_option("PC3")
    assert (pixels(canvas) != first).any()


def test_a_lasso_lights_up_every_view_and_is_saved(open_report, genotypes):
    page = open_report(genotypes)
    others = ["vae", "nj", "upgma"]
    assert all(len(where(pixels(plot(page, stage)), ORANGE)[0]) for stage in others)
    canvas = plot(page, "pca")
    rows, columns = where(pixels(canvas), BLUE)
    box = canvas.bounding_box()
    x, y = box["x"] + np.median(columns), box["y"] + np.median(rows)
    page.mouse.move(x - 25, y - 25)
    page.mouse.down()
    for right, down in [(25, -25), (25, 25), (-25, 25)]:
        page.mouse.move(x + right, y + down)
    page.mouse.up()
    with page.expect_download() as download:
        page.click("#save")
    names = download.value.path().read_text().splitlines()
    assert len(names) > 20 and set(samples_of(genotypes).group[names]) == {"AFR"}
    expect(page.locator("#selected")).to_have_text(f"{len(names)} selected")
    expect(page.locator('tr[aria-selected="true"] td').first).to_have_text(names[0])
    for stage in others:
        image = pixels(plot(page, stage))
        assert len(where(image, BLUE)[0]) and not len(where(image, ORANGE)[0]), stage


def test_the_heatmap_zooms_to_a_gene_and_shows_its_values(open_report, table):
    page = open_report(table)
    page.get_by_label("Find a gene").fill("gene7")
    with page.expect_download() as download:
        page.get_by_label("Save the genes in view").click()
    genes = download.value.path().read_text().splitlines()
    assert "gene7" in genes and len(genes) < 50
    canvas = plot(page, "heatmap")
    pixels(canvas)
    canvas.hover(position={"x": 300, "y": 300})
    gene, _, sample, value = page.locator("#tooltip dd").all_inner_texts()
    clustered = pd.read_csv(table / "heatmap.cdt", sep="\t", index_col=1)
    assert gene in genes
    assert float(value.split()[1]) == pytest.approx(float(clustered[sample][gene]), abs=0.08)


def test_a_hostile_name_stays_text_in_the_page(open_report, table):
    page = open_report(table)
    page.fill("#search", HOSTILE)
    expect(page.locator('tr[aria-selected="true"] td').first).to_have_text(HOSTILE)
    expect(page.locator("#legend button span").first).to_have_text(HOSTILE)
    canvas = plot(page, "pca")
    rows, columns = where(pixels(canvas), BLUE)
    canvas.hover(position={"x": int(columns[0]), "y": int(rows[0])})
    expect(page.locator("#tooltip strong")).to_have_text(HOSTILE)
    assert page.locator("b").count() == 0 and page.locator("script").count() == 2


# Each label's text and corners on the screen, less the empty space above and below its letters.
LABELS = """() => [...document.querySelectorAll("text")].map((text) => {
    const { x, y, width, height } = text.getBBox();
    const [top, bottom] = [y + 0.17 * height, y + 0.9 * height];
    const corners = [[x, top], [x + width, top], [x + width, bottom], [x, bottom]];
    const onScreen = corners.map((at) => new DOMPoint(...at).matrixTransform(text.getScreenCTM()));
    return [text.textContent, onScreen.map(({ x, y }) => [x, y])];
})"""


def apart(a, b):
    """Whether a side of rectangle `a` separates it from `b`."""
    return any((a @ side).max() <= (b @ side).min() for side in np.roll(a, 1, axis=0) - a)


def check_figures(page, results):
    """Requires that no label is cut off or overlaps another, and returns each figure's labels."""
    texts = {}
    for figure in sorted((results / "figures").glob("*.svg")):
        page.goto(figure.as_uri())
        assert page.locator("parsererror").count() == 0, figure.name
        labels = page.evaluate(LABELS)
        size = page.evaluate(
            "({ right, bottom } = document.rootElement.getBoundingClientRect(), [right, bottom])"
        )
        boxes = np.array([corners for _, corners in labels])
        assert (boxes >= 0).all() and (boxes <= size).all(), figure.name
        before = (boxes.min(axis=1)[:, None] < boxes.max(axis=1)[None]).all(axis=2)
        for i, j in np.argwhere(np.triu(before & before.T, 1)):
            assert apart(boxes[i], boxes[j]) or apart(boxes[j], boxes[i]), (figure.name, labels[i], labels[j])
        texts[figure.stem] = [text for text, _ in labels]
    return texts


def test_a_hostile_name_stays_text_in_the_figures(browser, table):
    texts = check_figures(browser.new_page(), table)
    for figure in ["pca", "pca.pairs", "sheet.map", "nj", "nj.circular", "heatmap", "clusters.groups"]:
        assert HOSTILE in texts[figure], figure


def test_no_label_is_cut_off_or_overlaps_another(browser, genotypes):
    texts = check_figures(browser.new_page(), genotypes)
    assert {"pca.scree", "pca.loadings", "vae.history", "clusters.membership"} <= set(texts)


def test_a_pdf_keeps_its_text_and_matches_the_png(popscape, tmp_path):
    write_table(tmp_path, samples=8, genes=30)
    popscape("heatmap", "table.csv", "--figure-formats", "png,pdf", "-o", "out")
    pdf = tmp_path / "out/figures/heatmap.pdf"
    assert HOSTILE in subprocess.check_output(["pdftotext", pdf, "-"], text=True)
    drawn = Image.open(io.BytesIO(subprocess.check_output(["pdftoppm", "-png", "-r", "300", pdf])))
    png = Image.open(pdf.with_suffix(".png"))
    assert png.info["dpi"][0] == pytest.approx(300, abs=0.1) and np.allclose(png.size, drawn.size, atol=2)
    ours, poppler = (np.asarray(image.convert("RGB").resize((60, 60))).astype(int) for image in (png, drawn))
    assert np.abs(ours - poppler).mean() < 4
    assert (np.ptp(ours, axis=2) > 30).mean() > 0.15, "the cells are drawn"


def test_multiqc_accepts_the_section(popscape, table, tmp_path):
    command = [
        "multiqc",
        "--strict",
        "--no-version-check",
        "--no-ai",
        "--quiet",
        "-m",
        "custom_content",
        table,
    ]
    subprocess.run(command, cwd=tmp_path, check=True)
    plots = json.loads((tmp_path / "multiqc_data/multiqc_data.json").read_text())["report_plot_data"]
    assert len(plots["popscape_report_plot"]["datasets"][0]["points"]) == 16
    assert HOSTILE not in (tmp_path / "multiqc_report.html").read_text()
