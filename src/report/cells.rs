//! A table of genes × samples drawn as coloured cells, and what stands around it.

use ndarray::ArrayView2;
use rayon::prelude::*;

use super::{
    branches::{Direction, STRIP, STRIP_PITCH},
    coloring::{Coloring, Level},
    draw::{
        Area, Canvas, Point, Text,
        axes::extent,
        legend::{self, Key},
        raster, text,
    },
    palette::{Color, MISSING, MUTED, Ramp},
};
use crate::data::wording::count;

/// The most genes and samples that are named.
pub const MAX_NAMED: [usize; 2] = [120, 100];
/// Beyond this many rows and columns, neighbours are averaged: about 300 to the inch.
const MAX_PIXELS: [usize; 2] = [1900, 1400];
/// Some viewers blur an image's pixels, so each cell is repeated until the image has this many a side.
const MIN_PIXELS: usize = 400;
/// The byte of a missing cell. The others run along the ramp.
const NO_VALUE: u8 = 255;
/// The share of cells beyond each end of the colour scale, lest a few extremes wash out the rest.
const SATURATED: f64 = 0.01;

/// Genes × samples in the order of display, and what their colours mean.
#[derive(Clone, Copy, Debug)]
pub struct Cells<'a> {
    values: ArrayView2<'a, f32>,
    rows: &'a [usize],
    columns: &'a [usize],
    ramp: Ramp,
    pub range: [f64; 2],
}

impl<'a> Cells<'a> {
    /// Values on both sides of zero get a scale that is centred on it.
    pub fn new(
        values: ArrayView2<'a, f32>,
        rows: &'a [usize],
        columns: &'a [usize],
        red_green: bool,
    ) -> Self {
        let some_rows = values.rows().into_iter().step_by((values.len() / 40_000).max(1));
        let mut some: Vec<f32> = some_rows.flatten().copied().filter(|value| value.is_finite()).collect();
        let ends = [SATURATED, 1.0 - SATURATED].map(|share| match some.len() {
            0 => f64::NAN,
            n => f64::from(*some.select_nth_unstable_by((share * n as f64) as usize, f32::total_cmp).1),
        });
        let (ramp, range) = match extent(ends) {
            [low, high] if low < 0.0 && high > 0.0 => (Ramp::DIVERGING, [low.min(-high), high.max(-low)]),
            range => (Ramp::SEQUENTIAL, range),
        };
        Self { values, rows, columns, ramp: if red_green { Ramp::RED_GREEN } else { ramp }, range }
    }

    /// The colour of each byte.
    pub fn colors(self) -> Vec<Color> {
        self.ramp.steps(NO_VALUE.into()).chain([MISSING]).collect()
    }

    /// The means of blocks of `steps` rows and columns, line by line. A block is missing if its first
    /// cell is, so that gaps keep their share of the picture however much is averaged.
    pub fn blocks(self, steps: [usize; 2]) -> Vec<f32> {
        let line = |genes: &[usize]| {
            let mut sums = vec![[0f32; 2]; self.values.ncols()];
            for &gene in genes {
                self.values.row(gene).iter().zip(&mut sums).for_each(|(&value, [sum, count])| {
                    let known = value.is_finite();
                    *sum += if known { value } else { 0.0 };
                    *count += f32::from(u8::from(known));
                });
            }
            let first = genes[0];
            self.columns.chunks(steps[1]).map(move |samples| {
                let [sum, count] =
                    samples.iter().fold([0.0; 2], |[s, c], &j| [s + sums[j][0], c + sums[j][1]]);
                if self.values[[first, samples[0]]].is_finite() { sum / count } else { f32::NAN }
            })
        };
        self.rows.par_chunks(steps[0]).flat_map_iter(line).collect()
    }

    /// A value's place on the colour scale.
    pub fn byte(self, value: f32) -> u8 {
        let ([low, high], top) = (self.range.map(|end| end as f32), f32::from(NO_VALUE - 1));
        if value.is_nan() {
            NO_VALUE
        } else {
            ((value - low) / (high - low) * top + 0.5).clamp(0.0, top) as u8
        }
    }

    /// Draws the cells from the origin, as large as their names need, and gives their area.
    pub fn draw(self, canvas: &mut Canvas) -> Area {
        let counts = [self.rows.len(), self.columns.len()];
        let [height, width] =
            [(0, 460.0, 6.5, 13.0), (1, 340.0, 5.8, 26.0)].map(|(side, usual, least, most)| {
                let count = counts[side] as f64;
                if counts[side] <= MAX_NAMED[side] {
                    count * (usual / count).clamp(least, most)
                } else {
                    usual
                }
            });
        let area = Area::new(0.0, 0.0, width, height);
        canvas.image(area, &self.png([0, 1].map(|side| counts[side].div_ceil(MAX_PIXELS[side]))), true);
        area
    }

    fn png(self, steps: [usize; 2]) -> Vec<u8> {
        let [height, width] = [self.rows.len().div_ceil(steps[0]), self.columns.len().div_ceil(steps[1])];
        let [down, across] = [height, width].map(|cells| MIN_PIXELS.div_ceil(cells));
        let mut pixels = Vec::with_capacity(height * down * width * across);
        for line in self.blocks(steps).chunks(width) {
            line.iter().for_each(|&value| pixels.extend(std::iter::repeat_n(self.byte(value), across)));
            (1..down).for_each(|_| pixels.extend_from_within(pixels.len() - width * across..));
        }
        raster::png(&pixels, [width * across, height * down], Some(&self.colors()))
    }

    /// Writes each row's label, starting at `x`.
    pub fn name_rows(self, canvas: &mut Canvas, area: Area, x: f64, labels: &[String]) {
        let pitch = area.height() / self.rows.len() as f64;
        for (slot, &row) in self.rows.iter().enumerate() {
            let label = Text::new(&labels[row]).size((pitch / 1.25).min(text::NORMAL));
            canvas.text([x, (slot as f64 + 0.5) * pitch], label);
        }
    }

    /// Writes the samples' names under `area`, or their number if they are too many.
    pub fn name_columns(self, canvas: &mut Canvas, area: Area, samples: &[String]) {
        if self.columns.len() > MAX_NAMED[1] {
            let title = Text::new(&count(self.columns.len(), "sample")).size(text::LARGE).centered();
            canvas.text([area.center()[0], area.bottom + 12.0], title);
            return;
        }
        let pitch = area.width() / self.columns.len() as f64;
        for (slot, &sample) in self.columns.iter().enumerate() {
            let name =
                Text::new(&samples[sample]).size((pitch / 1.17).min(text::NORMAL)).ending().turned(-90.0);
            canvas.text([(slot as f64 + 0.5) * pitch, area.bottom + 4.0], name);
        }
    }

    /// Draws the colour bar and the legends of `colorings`, right of all that is drawn.
    pub fn draw_legends(self, canvas: &mut Canvas, area: Area, unit: &str, colorings: &[&Coloring]) {
        let x = canvas.bounds().right + 16.0;
        let mut top = legend::color_bar(canvas, [x, 0.0], unit, self.ramp, self.range).bottom + 14.0;
        if self.values.iter().any(|value| value.is_nan()) {
            legend::list(canvas, [x, top - 8.0], 0.0, "", &[&Level::new("missing", MISSING)], Key::Swatch);
            top += 14.0;
        }
        let listed: Vec<_> = colorings.iter().map(|&coloring| (coloring, Key::Swatch)).collect();
        legend::stack(canvas, [x, top], (area.height() - top).max(200.0), &listed);
    }
}

/// Draws named strips of the samples' colours, `width` wide, one under another from `corner`.
pub fn draw_strips(canvas: &mut Canvas, corner: Point, width: f64, strips: &[Coloring]) {
    for (index, strip) in strips.iter().enumerate() {
        let top = STRIP_PITCH * index as f64;
        Direction::Down { corner, pitch: width / strip.codes.len() as f64 }
            .strip(canvas, strip, top, MISSING);
        let name = Text::new(&strip.name).size(text::SMALL).color(MUTED).ending();
        canvas.text([corner[0] - 4.0, corner[1] + top + STRIP / 2.0], name);
    }
}

/// Draws strips just above `area`, and gives the height of their upper edge.
pub fn draw_strips_above(canvas: &mut Canvas, area: Area, strips: &[Coloring]) -> f64 {
    let top = area.top - 3.0 - STRIP_PITCH * strips.len() as f64;
    draw_strips(canvas, [area.left, top + 2.5], area.width(), strips);
    top
}
