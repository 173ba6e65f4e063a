//! The clustered table with its two dendrograms, and the profile of each gene module.

use ndarray::s;

use super::cells::{self, Scale};
use crate::{
    data::{Figure, Heatmap, pick, stats::mean, wording::count},
    method::profiles::Modules,
    report::{
        Study,
        branches::{Branches, Direction, STRIP, STRIP_PITCH},
        coloring::Coloring,
        draw::{
            Area, Canvas, Path, Pen, Text,
            axes::{Axis, Frame},
            legend::{self, Key},
            raster, text,
        },
        layout::tree::TreeLayout,
        palette::{self, FAINT, MISSING, MUTED, WHITE},
    },
};

/// The most genes and samples that are named.
const MAX_NAMED: [usize; 2] = [120, 100];
/// Beyond this many rows and columns, neighbours are averaged: about 300 to the inch.
const MAX_PIXELS: [usize; 2] = [1900, 1400];
/// Some viewers blur an image's pixels, so each cell is repeated until the image has this many a side.
const MIN_PIXELS: usize = 400;
/// The depths of the genes' and the samples' dendrograms.
const DENDROGRAMS: [f64; 2] = [64.0, 44.0];
const MAX_PROFILES: usize = 12;
/// Beyond this many samples, a profile averages neighbours.
const MAX_PROFILE_POINTS: usize = 720;

pub fn figure(study: &Study, stage: &str, heatmap: &Heatmap) -> Figure {
    let [genes, samples] = [&heatmap.gene_tree, &heatmap.sample_tree].map(TreeLayout::new);
    let counts = [genes.leaves.len(), samples.leaves.len()];
    let [height, width] = [(0, 460.0, 6.5, 13.0), (1, 340.0, 5.8, 26.0)].map(|(side, usual, least, most)| {
        let count = counts[side] as f64;
        if counts[side] <= MAX_NAMED[side] { count * (usual / count).clamp(least, most) } else { usual }
    });
    let area = Area::new(0.0, 0.0, width, height);
    let scale = Scale::of(heatmap, study.red_green);
    let mut canvas = Canvas::default();
    canvas.image(area, &image(heatmap, scale, &genes.leaves, &samples.leaves), true);

    let modules = cells::modules(heatmap, &genes.leaves);
    let direction = Direction::Right { corner: [0.0, 0.0], pitch: height / counts[0] as f64 };
    let tree = Branches { layout: &genes, direction, extent: [-3.0 - DENDROGRAMS[0], -3.0] };
    tree.draw(&mut canvas, None);
    let mut edge = width + 3.0;
    if modules.missing() > 0 {
        tree.strip(&mut canvas, &modules, edge, WHITE);
        edge += STRIP + 3.0;
    }
    let genes_named = counts[0] <= MAX_NAMED[0];
    if genes_named {
        let size = (tree.pitch() / 1.25).min(text::NORMAL);
        for (slot, &gene) in genes.leaves.iter().enumerate() {
            canvas.text(
                direction.at(slot as f64 + 0.5, edge),
                Text::new(&heatmap.gene_labels[gene]).size(size),
            );
        }
    } else {
        number_modules(&mut canvas, &tree, &modules, edge);
    }
    let title = Text::new(&count(counts[0], "gene")).size(text::LARGE).centered().turned(-90.0);
    canvas.text([tree.extent[0] - 11.0, height / 2.0], title);

    let strips = study.strips(&pick(&study.rows(&heatmap.sample_tree.names), &samples.leaves));
    draw_samples(&mut canvas, area, heatmap, &samples, &strips);
    let x = canvas.bounds().right + 16.0;
    let top = legend::color_bar(&mut canvas, [x, 0.0], &heatmap.unit, scale.ramp, scale.range).bottom + 14.0;
    let modules = modules
        .of(&(0..counts[0]).filter(|&slot| modules.codes[slot] != modules.missing()).collect::<Vec<_>>());
    let listed = strips.iter().chain((genes_named && !modules.codes.is_empty()).then_some(&modules));
    let listed: Vec<_> = listed.map(|strip| (strip, Key::Swatch)).collect();
    legend::stack(&mut canvas, [x, top], (height - top).max(200.0), &listed);
    Figure::new(stage.to_owned(), "Heatmap", "", canvas)
}

fn image(heatmap: &Heatmap, scale: Scale, rows: &[usize], columns: &[usize]) -> Vec<u8> {
    let steps = [rows.len().div_ceil(MAX_PIXELS[0]), columns.len().div_ceil(MAX_PIXELS[1])];
    let [height, width] = [rows.len().div_ceil(steps[0]), columns.len().div_ceil(steps[1])];
    let [down, across] = [height, width].map(|cells| MIN_PIXELS.div_ceil(cells));
    let mut pixels = Vec::with_capacity(height * down * width * across);
    for line in scale.bytes(heatmap, rows, columns, steps).chunks(width) {
        line.iter().for_each(|&byte| pixels.extend(std::iter::repeat_n(byte, across)));
        (1..down).for_each(|_| pixels.extend_from_within(pixels.len() - width * across..));
    }
    raster::png(&pixels, [width * across, height * down], Some(&scale.colors()))
}

/// Writes each module's number beside its longest stretch, where there is room.
fn number_modules(canvas: &mut Canvas, tree: &Branches, modules: &Coloring, edge: f64) {
    let mut taken: Vec<Area> = Vec::new();
    for (level, slots) in modules.levels[..modules.missing()].iter().zip(modules.members()) {
        let Some(run) = slots.chunk_by(|a, b| a + 1 == *b).max_by_key(|run| run.len()) else { continue };
        let at = tree.direction.at(run[0] as f64 + run.len() as f64 / 2.0, edge);
        let number = Text::new(&level.label).size(text::SMALL);
        if taken.iter().all(|other| !other.overlaps(number.area(at))) {
            taken.push(canvas.text(at, number));
        }
    }
    if !taken.is_empty() {
        let bottom = tree.direction.at(modules.codes.len() as f64, edge - 3.0 - STRIP / 2.0);
        let name = Text::new(&modules.name).size(text::SMALL).color(MUTED).ending().turned(-90.0);
        canvas.text([bottom[0], bottom[1] + 4.0], name);
    }
}

/// Draws the samples' dendrogram and strips above `area`, and their names below it.
fn draw_samples(
    canvas: &mut Canvas,
    area: Area,
    heatmap: &Heatmap,
    layout: &TreeLayout,
    strips: &[Coloring],
) {
    let direction = Direction::Down { corner: [0.0, 0.0], pitch: area.width() / layout.leaves.len() as f64 };
    let base = -3.0 - STRIP_PITCH * strips.len() as f64;
    let tree = Branches { layout, direction, extent: [base - DENDROGRAMS[1], base] };
    tree.draw(canvas, None);
    for (index, strip) in strips.iter().enumerate() {
        let top = base + 2.5 + STRIP_PITCH * index as f64;
        tree.strip(canvas, strip, top, MISSING);
        canvas
            .text([-4.0, top + STRIP / 2.0], Text::new(&strip.name).size(text::SMALL).color(MUTED).ending());
    }
    if layout.leaves.len() > MAX_NAMED[1] {
        let title = Text::new(&count(layout.leaves.len(), "sample")).size(text::LARGE).centered();
        canvas.text([area.center()[0], area.bottom + 12.0], title);
        return;
    }
    let size = (tree.pitch() / 1.17).min(text::NORMAL);
    for (slot, &sample) in layout.leaves.iter().enumerate() {
        let name = Text::new(&heatmap.sample_tree.names[sample]).size(size).ending().turned(-90.0);
        canvas.text(direction.at(slot as f64 + 0.5, area.bottom + 4.0), name);
    }
}

/// The mean of each of the largest modules across the samples, in the table's own order.
pub fn profiles(stage: &str, modules: &Modules, samples: &[String]) -> Option<Figure> {
    const PANEL: [f64; 2] = [360.0, 36.0];
    if modules.sizes.is_empty() {
        return None;
    }
    let means = modules.profiles.slice(s![..modules.sizes.len().min(MAX_PROFILES), ..]);
    let step = samples.len().div_ceil(MAX_PROFILE_POINTS).max(1);
    let x = Axis::new("", [-0.5, samples.len() as f64 - 0.5]);
    let y = Axis::around("", means.iter().copied());
    let mut canvas = Canvas::default();
    let mut area = Area::EMPTY;
    for (row, means) in means.rows().into_iter().enumerate() {
        let points = means
            .axis_chunks_iter(ndarray::Axis(0), step)
            .enumerate()
            .map(|(place, merged)| [(place * step) as f64, mean(merged.iter().copied())]);
        area = Area::new(0.0, row as f64 * (PANEL[1] + 10.0), PANEL[0], PANEL[1]);
        let frame = Frame { area, x: x.clone(), y: y.clone() };
        let color = palette::cluster_color(row);
        if (0.0..1.0).contains(&frame.y.share(0.0)) {
            canvas.stroke(&frame.curve(x.range.map(|end| [end, 0.0])), Pen(FAINT, 0.8));
        }
        canvas.stroke(&frame.curve(points), Pen(color, 1.1));
        frame.y.draw_left(&mut canvas, area, 0.0);
        let [x, y] = [area.right + 8.0, area.center()[1]];
        canvas.text([x, y - 5.5], Text::new(&format!("Module {}", row + 1)));
        canvas
            .text([x, y + 5.5], Text::new(&count(modules.sizes[row], "gene")).size(text::SMALL).color(MUTED));
    }
    let title = Text::new("Mean z-score").size(text::LARGE).centered().turned(-90.0);
    canvas.text([canvas.bounds().left - 10.0, area.bottom / 2.0], title);
    let mut ticks = Path::default();
    for (slot, name) in samples.iter().enumerate().step_by(samples.len().div_ceil(42).max(1)) {
        let x = PANEL[0] * x.share(slot as f64);
        ticks.line([[x, area.bottom + 3.0], [x, area.bottom + 6.0]]);
        canvas.text([x, area.bottom + 8.0], Text::new(name).size(text::SMALL).ending().turned(-90.0));
    }
    canvas.stroke(&ticks, Pen(MUTED, 0.5));
    let caption = "The mean profile of each of the largest modules, with the samples in the table's order.";
    Some(Figure::new(format!("{stage}.modules"), "Gene modules", caption, canvas))
}
