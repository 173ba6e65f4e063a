"""The report's heatmap in a real browser."""

import subprocess

import numpy as np
import pandas as pd
import pytest
from browser import chromium, visit
from playwright.sync_api import expect

SMALL_MODULE = [f"g{gene}" for gene in range(12)]
PEAK = 41.5


@pytest.fixture(scope="module")
def report(binary, tmp_path_factory):
    """A module of 12 genes and one of 40 among noise, and one value far beyond the colour scale."""
    folder, rng = tmp_path_factory.mktemp("heatmap"), np.random.default_rng(1)
    values = rng.normal(0, 0.3, (90, 16))
    values[:12] += 2 * np.resize([1, -1], 16)
    values[12:52] += 2 * np.repeat([1, -1], 8)
    values[80, 3] = PEAK
    pd.DataFrame(values).rename(index="g{}".format, columns="s{}".format).to_csv(folder / "table.csv")
    command = [binary, "run", "table.csv", "--as-is", "--no-figures", "--no-cache", "-o", "out"]
    subprocess.run(command, cwd=folder, capture_output=True, check=True)
    return folder / "out/report.html"


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def page(browser, report):
    opened = visit(browser, report)
    yield opened.page
    opened.page.close()
    assert opened.faults == []


def drawn(page):
    """The heatmap's canvas, once any drawing that is due has been done."""
    canvas = page.locator('.card[data-stage="heatmap"] canvas').first
    canvas.scroll_into_view_if_needed()
    canvas.evaluate("async () => { for (let i = 0; i < 3; i++) await new Promise(requestAnimationFrame) }")
    return canvas


def hover_until(page, points, wanted):
    """Moves over the heatmap until the tooltip has all that is wanted, and gives that point and its details."""
    corner = drawn(page).bounding_box()
    for x, y in points:
        page.mouse.move(corner["x"] + x, corner["y"] + y)
        details = page.locator("#tooltip:visible dd").all_inner_texts()
        if wanted <= set(details):
            return {"x": x, "y": y}, details
    raise AssertionError(f"no point shows {wanted}")


def test_a_narrow_window_still_has_cells(page):
    page.set_viewport_size({"width": 360, "height": 900})
    canvas = drawn(page)
    canvas.hover(position={"x": canvas.bounding_box()["width"] / 3, "y": 200})
    expect(page.locator("#tooltip dt")).to_contain_text(["gene", "module", "sample"])


def test_a_small_module_is_saved_without_its_neighbours(page):
    point, _ = hover_until(page, ((20, y) for y in range(80, 700, 25)), {"2"})
    drawn(page).click(position=point)
    with page.expect_download() as download:
        page.get_by_label("Save the genes in view").click()
    assert sorted(download.value.path().read_text().split()) == sorted(SMALL_MODULE)


def test_the_tooltip_gives_a_value_beyond_the_colour_scale(page):
    page.get_by_label("Find a gene").fill("g80")
    row, _ = hover_until(page, ((20, y) for y in range(80, 700, 10)), {"g80"})
    _, details = hover_until(page, ((x, row["y"]) for x in range(100, 1300, 40)), {"s3"})
    assert details[-1] == f"≈ {PEAK}"
