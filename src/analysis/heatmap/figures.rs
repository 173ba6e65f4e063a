//! The clustered table with its two dendrograms.

use crate::{
    data::{Figure, Heatmap, pick, wording::count},
    report::{
        Study,
        branches::{Branches, Direction, STRIP},
        cells::{self, Cells, MAX_NAMED},
        coloring::Coloring,
        draw::{Area, Canvas, Path, Pen, Text, text},
        layout::tree::TreeLayout,
        palette::{MUTED, WHITE},
    },
};

/// The depths of the genes' and the samples' dendrograms.
const DENDROGRAMS: [f64; 2] = [64.0, 44.0];
/// The most modules that are named after their gene sets, and the distance between those names.
const MAX_MODULE_NAMES: usize = 30;
const NAME_PITCH: f64 = 9.5;

pub fn figure(study: &Study, stage: &str, heatmap: &Heatmap) -> Figure {
    let (genes, samples) = (TreeLayout::new(&heatmap.gene_tree), heatmap.shown_samples());
    let cells = Cells::new(heatmap.values.view(), &genes.leaves, &samples, study.red_green);
    let mut canvas = Canvas::default();
    let area = cells.draw(&mut canvas);

    let modules = modules(heatmap, &genes.leaves);
    let direction = Direction::Right { corner: [0.0, 0.0], pitch: area.height() / genes.leaves.len() as f64 };
    let tree = Branches { layout: &genes, direction, extent: [-3.0 - DENDROGRAMS[0], -3.0] };
    tree.draw(&mut canvas, None);
    let mut edge = area.right + 3.0;
    if modules.missing() > 0 {
        tree.strip(&mut canvas, &modules, edge, WHITE);
        edge += STRIP + 3.0;
    }
    let genes_named = genes.leaves.len() <= MAX_NAMED[0];
    if genes_named {
        cells.name_rows(&mut canvas, area, edge, &heatmap.gene_labels);
    } else {
        label_modules(&mut canvas, heatmap, &modules, Area::new(edge, 0.0, 0.0, area.height()));
    }
    let title = Text::new(&count(genes.leaves.len(), "gene")).size(text::LARGE).centered().turned(-90.0);
    canvas.text([tree.extent[0] - 11.0, area.height() / 2.0], title);

    let strips = sample_strips(study, heatmap, &samples);
    let top = cells::draw_strips_above(&mut canvas, area, &strips);
    if heatmap.sample_order.is_none() {
        let direction = Direction::Down { corner: [0.0, 0.0], pitch: area.width() / samples.len() as f64 };
        let layout = &TreeLayout::new(&heatmap.sample_tree);
        Branches { layout, direction, extent: [top - DENDROGRAMS[1], top] }.draw(&mut canvas, None);
    }
    cells.name_columns(&mut canvas, area, &heatmap.sample_tree.names);

    let modules =
        modules.with_codes(modules.codes.iter().copied().filter(|&code| code != modules.missing()).collect());
    let listed = strips.iter().chain((genes_named && !modules.codes.is_empty()).then_some(&modules));
    cells.draw_legends(&mut canvas, area, &heatmap.unit, &listed.collect::<Vec<_>>());
    Figure::new(stage.to_owned(), "Heatmap", "", canvas)
}

/// The genes of `rows` coloured by module. A module's label has its gene set's name.
pub fn modules(heatmap: &Heatmap, rows: &[usize]) -> Coloring {
    let modules = rows.iter().map(|&gene| heatmap.modules[gene]?.checked_sub(1));
    let mut coloring = Coloring::of_clusters("module", modules.collect());
    for (level, summary) in coloring.levels.iter_mut().zip(&heatmap.module_summaries) {
        summary.gene_set.iter().for_each(|(name, _)| level.label += &format!(": {name}"));
    }
    coloring
}

/// The strips beside `samples`, led by any columns that they are sorted by.
pub fn sample_strips(study: &Study, heatmap: &Heatmap, samples: &[usize]) -> Vec<Coloring> {
    let columns = heatmap.sample_order.iter().flat_map(|order| &order.columns);
    let rows = pick(&study.rows(&heatmap.sample_tree.names), samples);
    study.strips_after(columns.filter_map(|column| study.sheet_coloring(column)), &rows)
}

/// Labels the modules along `side`: the best named with their gene sets, and others by number where there is room.
fn label_modules(canvas: &mut Canvas, heatmap: &Heatmap, modules: &Coloring, side: Area) {
    let pitch = side.height() / modules.codes.len() as f64;
    let middle =
        |slots: &Vec<usize>| slots.get(slots.len() / 2).map_or(0.0, |&slot| (slot as f64 + 0.5) * pitch);
    let middles: Vec<f64> = modules.members().iter().map(middle).collect();
    let mut named = super::modules::best_named(&heatmap.module_summaries);
    named.truncate(MAX_MODULE_NAMES);
    named.sort_by(|&a, &b| middles[a].total_cmp(&middles[b]));

    let mut taken: Vec<Area> = Vec::new();
    for (&module, y) in named.iter().zip(spread_out(&pick(&middles, &named), side.bottom)) {
        let level = &modules.levels[module];
        canvas.stroke(
            &Path::through([[side.left - 3.0, middles[module]], [side.left + 12.0, y]]),
            Pen(level.color, 0.7),
        );
        let label = canvas.text([side.left + 14.0, y], Text::new(&level.label).size(text::SMALL));
        taken.push(label.union(Area::new(side.left, middles[module], 0.0, 0.0)));
    }
    for module in (0..modules.missing()).filter(|module| !named.contains(module)) {
        let (at, number) =
            ([side.left, middles[module]], Text::new(&(module + 1).to_string()).size(text::SMALL));
        if taken.iter().all(|other| !other.overlaps(number.area(at))) {
            taken.push(canvas.text(at, number));
        }
    }
    if !taken.is_empty() {
        let name = Text::new(&modules.name).size(text::SMALL).color(MUTED).ending().turned(-90.0);
        canvas.text([side.left - 3.0 - STRIP / 2.0, side.bottom + 4.0], name);
    }
}

/// Ascending heights from 0 to `bottom`, moved just enough to leave a line of text between them.
fn spread_out(wanted: &[f64], bottom: f64) -> Vec<f64> {
    // Pushing all down and pushing all up both keep them apart, and so does the mean of the two.
    let (mut down, mut up) = (wanted.to_vec(), wanted.to_vec());
    (1..down.len()).for_each(|at| down[at] = down[at].max(down[at - 1] + NAME_PITCH));
    (1..up.len()).rev().for_each(|at| up[at - 1] = up[at - 1].min(up[at] - NAME_PITCH));
    let place = |at: usize| {
        let (above, below) = (at as f64 * NAME_PITCH, (wanted.len() - 1 - at) as f64 * NAME_PITCH);
        down[at].midpoint(up[at]).max(above).min(bottom - below)
    };
    (0..wanted.len()).map(place).collect()
}
