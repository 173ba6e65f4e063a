//! The figure of each module's mean profile across the samples.

use super::{figures::sample_strips, modules::best_named};
use crate::{
    data::{
        Figure, Heatmap, ModuleSummary, pick,
        stats::{distinct, mean},
        wording::count,
    },
    report::{
        Study,
        branches::STRIP_PITCH,
        cells::draw_strips,
        draw::{
            Area, Canvas, Path, Pen, Text,
            axes::{Axis, Frame},
            legend::{self, Key},
            text,
        },
        palette::{self, FAINT, MUTED, WHITE},
    },
};

const PANEL: [f64; 2] = [360.0, 36.0];
const MAX_PROFILES: usize = 12;
/// Beyond this many samples, a profile averages neighbours.
const MAX_POINTS: usize = 720;
const MAX_LABELS: usize = 42;
/// Up to this many samples, each is a dot beside the line through the means.
const MAX_DOTS: usize = 200;

/// Neighbouring samples whose mean is one point of a line.
struct Run<'a> {
    slots: std::ops::Range<usize>,
    label: &'a str,
    /// Runs are joined by a line while this stays the same.
    series: Vec<Option<&'a str>>,
}

impl Run<'_> {
    fn middle(&self) -> f64 {
        (self.slots.start + self.slots.end - 1) as f64 / 2.0
    }
}

/// The profiles of the best named modules, and then of the largest.
pub fn figure(study: &Study, stage: &str, heatmap: &Heatmap) -> Option<Figure> {
    let summaries = &heatmap.module_summaries;
    let mut shown = distinct(best_named(summaries).into_iter().chain(0..summaries.len())).0;
    shown.truncate(MAX_PROFILES);
    shown.sort_unstable();
    let samples = heatmap
        .sample_order
        .as_ref()
        .map_or_else(|| (0..heatmap.values.ncols()).collect(), |order| order.samples.clone());
    let runs = runs(study, heatmap, &samples);
    let x = Axis::new("", [-0.5, samples.len() as f64 - 0.5]);
    let y = Axis::around("", shown.iter().flat_map(|&module| summaries[module].profile.iter().copied()));

    let mut canvas = Canvas::default();
    let mut bottom = None;
    for (row, &module) in shown.iter().enumerate() {
        let area = Area::new(0.0, row as f64 * (PANEL[1] + 10.0), PANEL[0], PANEL[1]);
        let frame = Frame { area, x: x.clone(), y: y.clone() };
        draw_profile(&mut canvas, &frame, module, &pick(&summaries[module].profile, &samples), &runs);
        describe(&mut canvas, area, module, &summaries[module]);
        bottom = Some(area.bottom);
    }
    let bottom = bottom?;
    let title = Text::new("Mean z-score").size(text::LARGE).centered().turned(-90.0);
    canvas.text([canvas.bounds().left - 10.0, bottom / 2.0], title);

    let strips = sample_strips(study, heatmap, &samples);
    let legends: Vec<_> = strips.iter().map(|strip| (strip, Key::Swatch)).collect();
    let corner = [canvas.bounds().right + 16.0, 0.0];
    legend::stack(&mut canvas, corner, bottom.max(200.0), &legends);
    draw_strips(&mut canvas, [0.0, bottom + 8.0], PANEL[0], &strips);
    label_runs(&mut canvas, &x, &runs, bottom + 7.0 + STRIP_PITCH * strips.len() as f64);
    let caption = match &heatmap.sample_order {
        Some(order) => format!(
            "Each module's mean profile, with the samples in order of {}.",
            order.columns.join(", then ")
        ),
        None => "Each module's mean profile, with the samples in the table's order.".to_owned(),
    };
    Some(Figure::new(format!("{stage}.modules"), "Gene modules", &caption, canvas))
}

/// The replicates of each time, if the samples are in order; else each sample, or a few neighbours.
fn runs<'a>(study: &'a Study, heatmap: &'a Heatmap, samples: &[usize]) -> Vec<Run<'a>> {
    let names = &heatmap.sample_tree.names;
    let columns = heatmap.sample_order.iter().flat_map(|order| &order.columns);
    let cells: Vec<_> = columns.filter_map(|column| study.results.sheet?.1.cells(column, names)).collect();
    let Some((last, earlier)) = cells.split_last() else {
        let step = samples.len().div_ceil(MAX_POINTS);
        let run = |start: usize| Run {
            slots: start..samples.len().min(start + step),
            label: &names[samples[start]],
            series: Vec::new(),
        };
        return (0..samples.len()).step_by(step).map(run).collect();
    };
    let mut end = 0;
    let run = |alike: &[usize]| {
        end += alike.len();
        let series = earlier.iter().map(|cells| cells[alike[0]]).collect();
        Run { slots: end - alike.len()..end, label: last[alike[0]].unwrap_or("NA"), series }
    };
    samples.chunk_by(|&a, &b| cells.iter().all(|cells| cells[a] == cells[b])).map(run).collect()
}

fn draw_profile(canvas: &mut Canvas, frame: &Frame, module: usize, profile: &[f64], runs: &[Run]) {
    let color = palette::cluster_color(module);
    if (0.0..1.0).contains(&frame.y.share(0.0)) {
        canvas.stroke(&frame.curve(frame.x.range.map(|end| [end, 0.0])), Pen(FAINT, 0.8));
    }
    if profile.len() <= MAX_DOTS && runs.len() < profile.len() {
        for (slot, &value) in profile.iter().enumerate() {
            canvas.circle(frame.at([slot as f64, value]), 1.2, color.mix(WHITE, 0.35));
        }
    }
    let point = |run: &Run| [run.middle(), mean(profile[run.slots.clone()].iter().copied())];
    for series in runs.chunk_by(|a, b| a.series == b.series) {
        canvas.stroke(&frame.curve(series.iter().map(point)), Pen(color, 1.1));
    }
    frame.y.draw_left(canvas, frame.area, 0.0);
}

fn describe(canvas: &mut Canvas, area: Area, module: usize, summary: &ModuleSummary) {
    let name = summary.gene_set.as_ref().map(|(name, _)| format!(": {name}")).unwrap_or_default();
    let follows = summary.follows.as_ref().map(|(column, r2)| format!("; follows {column} (r² = {r2:.2})"));
    let leading: Vec<&str> = summary.leading_genes.iter().take(4).map(String::as_str).collect();
    let [x, y] = [area.right + 8.0, area.center()[1]];
    canvas.text([x, y - 11.0], Text::new(&format!("Module {}{name}", module + 1)));
    for (line, down) in
        [(count(summary.genes, "gene") + &follows.unwrap_or_default(), 0.0), (leading.join(", "), 10.0)]
    {
        canvas.text([x, y + down], Text::new(&line).size(text::SMALL).color(MUTED));
    }
}

fn label_runs(canvas: &mut Canvas, x: &Axis, runs: &[Run], top: f64) {
    let (mut ticks, mut free_from) = (Path::default(), f64::MIN);
    let is_short =
        text::widest(runs.iter().map(|run| run.label), text::SMALL) < 0.7 * PANEL[0] / runs.len() as f64;
    for run in runs {
        let x = PANEL[0] * x.share(run.middle());
        let label = Text::new(run.label).size(text::SMALL);
        let (label, y, room) = match is_short {
            true => (label.clone().centered(), top + 9.0, label.width() + 2.0),
            false => (label.ending().turned(-90.0), top + 5.0, PANEL[0] / MAX_LABELS as f64),
        };
        if x - room / 2.0 >= free_from {
            free_from = x + room / 2.0;
            ticks.line([[x, top], [x, top + 3.0]]);
            canvas.text([x, y], label);
        }
    }
    canvas.stroke(&ticks, Pen(MUTED, 0.5));
}
