//! The stacked bars: one figure for the chosen K, and one for all.

use ndarray::{Array2, Axis as Dimension};

use super::{Ancestries, layout::Block};
use crate::{
    data::Figure,
    report::{
        Study,
        coloring::Level,
        draw::{
            Area, Canvas, Path, Pen, Text,
            axes::Axis,
            legend::{self, Key},
            text,
        },
        palette::{MUTED, WHITE},
    },
};

const WIDTH: f64 = 520.0;
/// The heights of the chosen K on its own, and of each K among the others.
const HEIGHTS: [f64; 2] = [110.0, 42.0];
const MAX_BAR: f64 = 18.0;
/// Narrower bars are averaged with their neighbours.
const MIN_BAR: f64 = 0.4;
/// Bars this wide are set apart and named.
const NAMED_BAR: f64 = 8.0;
/// A group is drawn at least this wide, however few its samples, while that takes little from the others.
const MIN_BLOCK: f64 = 4.0;
/// The most width that the gaps between groups take, and the same for the widening of small ones.
const SPARE: f64 = 50.0;

/// A block, and where it stands.
struct Placed<'a> {
    block: &'a Block,
    left: f64,
    width: f64,
}

pub fn figures(study: &Study, stage: &str, result: &Ancestries) -> Vec<Figure> {
    let blocks = result.blocks(study);
    let (placed, k) = (place(&blocks), result.chosen.k());
    let figure = |name: String, rows: Vec<&Array2<f32>>| {
        let (mut canvas, is_alone) = (Canvas::default(), rows.len() == 1);
        let (height, levels) = (HEIGHTS[usize::from(!is_alone)], result.levels(rows[rows.len() - 1].ncols()));
        for (row, fractions) in rows.iter().enumerate() {
            let area = Area::new(-4.0, row as f64 * (height + 4.0), 0.0, height);
            placed.iter().for_each(|placed| placed.draw(&mut canvas, area, fractions, &levels));
            if is_alone {
                Axis::new(&format!("Ancestry (K = {k})"), [0.0, 1.0]).draw_left(&mut canvas, area, 0.0);
            } else {
                let (label, is_chosen) =
                    (Text::new(&format!("K = {}", fractions.ncols())).ending(), fractions.ncols() == k);
                canvas.text(area.center(), label);
                let mark =
                    Text::new(if is_chosen { "chosen" } else { "" }).size(text::SMALL).ending().color(MUTED);
                canvas.text([area.left, area.center()[1] + 10.0], mark);
            }
        }
        let bars = Area { bottom: rows.len() as f64 * (height + 4.0) - 4.0, ..canvas.bounds() };
        draw_names(&mut canvas, bars.bottom, &placed, &result.chosen.samples);
        let levels: Vec<&Level> = levels.iter().collect();
        legend::list(&mut canvas, [bars.right + 10.0, -2.0], bars.bottom + 30.0, "", &levels, Key::Swatch);
        Figure::new(name, "Ancestry fractions", "", canvas)
    };
    let chosen =
        figure(stage.to_owned(), result.by_k.iter().filter(|fractions| fractions.ncols() == k).collect());
    let all = (result.by_k.len() > 1).then(|| figure(format!("{stage}.all"), result.by_k.iter().collect()));
    [chosen].into_iter().chain(all).collect()
}

fn place(blocks: &[Block]) -> Vec<Placed<'_>> {
    let samples: usize = blocks.iter().map(|block| block.samples.len()).sum();
    let spare = SPARE / blocks.len() as f64;
    let (gap, bar) = (spare.min(2.0), (WIDTH / samples as f64).min(MAX_BAR));
    let placed = blocks.iter().scan(0.0, |left, block| {
        let width = (bar * block.samples.len() as f64).max(MIN_BLOCK.min(spare));
        Some(Placed { block, left: std::mem::replace(left, *left + width + gap), width })
    });
    placed.collect()
}

impl Placed<'_> {
    fn bar(&self) -> f64 {
        self.width / self.block.samples.len() as f64
    }

    /// Each ancestry is drawn as one shape that reaches the floor, from the top one down, so no seam shows.
    fn draw(&self, canvas: &mut Canvas, row: Area, fractions: &Array2<f32>, levels: &[Level]) {
        let samples = &self.block.samples;
        let bars = ((self.width / MIN_BAR) as usize).clamp(1, samples.len());
        let mut tops = Array2::<f32>::zeros((bars, fractions.ncols()));
        for (bar, mut tops) in tops.rows_mut().into_iter().enumerate() {
            let merged = &samples[bar * samples.len() / bars..(bar + 1) * samples.len() / bars];
            merged
                .iter()
                .for_each(|&sample| tops.scaled_add(1.0 / merged.len() as f32, &fractions.row(sample)));
        }
        tops.accumulate_axis_inplace(Dimension(1), |&below, top| *top += below);
        let x = |bar: usize| self.left + self.width * bar as f64 / bars as f64;
        // A tenth of a point is too little to see, and leaves most steps out of the file.
        let heights = tops.mapv(|top| (f64::from(top) * row.height() * 10.0).round() / 10.0);
        for (ancestry, level) in levels[..fractions.ncols()].iter().enumerate().rev() {
            let mut corners = vec![[x(0), row.bottom]];
            for (bar, y) in heights
                .column(ancestry)
                .iter()
                .map(|height| row.bottom - height)
                .chain([row.bottom])
                .enumerate()
            {
                let [_, before] = corners[corners.len() - 1];
                corners.extend([[x(bar), before], [x(bar), y]].into_iter().filter(|_| y != before));
            }
            // An ancestry that is wholly hidden would still tint the edges.
            if ancestry == 0 || heights.column(ancestry) != heights.column(ancestry - 1) {
                canvas.fill(Path::default().polygon(corners), level.color);
            }
        }
        if self.bar() >= NAMED_BAR {
            let mut seams = Path::default();
            (1..bars).for_each(|bar| drop(seams.line([[x(bar), row.top], [x(bar), row.bottom]])));
            canvas.stroke(&seams, Pen(WHITE, 0.5));
        }
    }
}

/// Names the samples if their bars are wide, and under them the groups.
fn draw_names(canvas: &mut Canvas, mut top: f64, placed: &[Placed], samples: &[String]) {
    let on_end = |name: &str| Text::new(name).size(text::SMALL).ending().turned(-90.0);
    if placed.iter().all(|placed| placed.bar() >= NAMED_BAR) {
        for placed in placed {
            for (bar, &sample) in placed.block.samples.iter().enumerate() {
                canvas.text(
                    [placed.left + (bar as f64 + 0.5) * placed.bar(), top + 3.0],
                    on_end(&samples[sample]),
                );
            }
        }
        top = canvas.bounds().bottom;
    }
    let named: Vec<&Placed> = placed.iter().filter(|placed| !placed.block.label.is_empty()).collect();
    let middles: Vec<f64> = named.iter().map(|placed| placed.left + placed.width / 2.0).collect();
    let widths: Vec<f64> = named.iter().map(|placed| Text::new(&placed.block.label).width() + 4.0).collect();
    let is_level = (1..named.len()).all(|i| middles[i] - middles[i - 1] >= widths[i].midpoint(widths[i - 1]));
    let pitch = text::SMALL + 0.5;
    let places = if is_level { middles.clone() } else { spread(&middles, pitch) };
    // With more names than there is room for, they would lie far from their groups.
    if named.len() as f64 * pitch > WIDTH + SPARE {
        return;
    }
    for ((placed, middle), x) in named.iter().zip(middles).zip(places) {
        let (label, rule) = (&placed.block.label, top + 2.5);
        let mut lines = Path::through([[placed.left, rule], [placed.left + placed.width, rule]]);
        if is_level {
            canvas.text([x, rule + 7.5], Text::new(label).centered());
        } else {
            lines.line([[middle, rule], [x, rule + 5.0]]);
            canvas.text([x, rule + 7.0], on_end(label));
        }
        canvas.stroke(&lines, Pen(MUTED, 0.5));
    }
}

/// Places that are at least `pitch` apart, midway between pushing the `wanted` ones right and left.
fn spread(wanted: &[f64], pitch: f64) -> Vec<f64> {
    let (mut right, mut left) = (wanted.to_vec(), wanted.to_vec());
    for (forward, back) in (1..wanted.len()).zip((1..wanted.len()).rev()) {
        right[forward] = right[forward].max(right[forward - 1] + pitch);
        left[back - 1] = left[back - 1].min(left[back] - pitch);
    }
    right.iter().zip(left).map(|(right, left)| right.midpoint(left)).collect()
}
