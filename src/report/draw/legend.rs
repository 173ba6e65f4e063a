//! Legends and colour bars.

use super::{Area, Canvas, Path, Pen, Point, Text, axes::Axis, points::Marker, raster, text};
use crate::{
    data::wording::thousands,
    report::{
        coloring::{Coloring, Level},
        palette::{Color, MISSING, MUTED, Ramp},
    },
};

const ROW: f64 = 12.0;
const MAX_ENTRIES: usize = 100;

/// How a legend shows a level.
#[derive(Clone, Copy, PartialEq)]
pub enum Key {
    Marker,
    Swatch,
    Line,
}

/// Draws the legend of a colouring, if it needs one, about `height` tall at most.
pub fn draw(canvas: &mut Canvas, corner: Point, height: f64, coloring: &Coloring, key: Key) -> Area {
    let present = coloring.present();
    canvas.measure(|canvas| match coloring.range {
        Some(range) => {
            let [x, y] =
                [corner[0], color_bar(canvas, corner, &coloring.name, Ramp::SEQUENTIAL, range).bottom];
            if present.last().is_some_and(|level| level.color == MISSING) {
                entry(canvas, [x, y + ROW], &coloring.levels[coloring.missing()], key);
            }
        }
        None if coloring.is_discrete() => list(canvas, corner, height, &coloring.name, &present, key),
        None => {}
    })
}

/// Draws the legends of several colourings one under another, in as many columns as `height` needs.
pub fn stack(canvas: &mut Canvas, [left, top]: Point, height: f64, colorings: &[(&Coloring, Key)]) {
    let [mut x, mut y] = [left, top];
    let mut right = left;
    for &(coloring, key) in colorings.iter().filter(|(coloring, _)| !coloring.name.is_empty()) {
        let needed = draw(&mut Canvas::default(), [0.0, 0.0], height, coloring, key).height();
        if y > top && y + needed > top + height + ROW {
            [x, y] = [right + ROW, top];
        }
        let drawn = draw(canvas, [x, y], height, coloring, key);
        (y, right) = (drawn.bottom + ROW, right.max(drawn.right));
    }
}

/// Draws a titled list of levels, in columns.
pub fn list(canvas: &mut Canvas, [mut x, top]: Point, height: f64, title: &str, levels: &[&Level], key: Key) {
    let first = if title.is_empty() {
        top
    } else {
        canvas.text([x, top + 5.0], Text::new(title).color(MUTED)).bottom + 3.0
    };
    let shown = &levels[..levels.len().min(MAX_ENTRIES)];
    let columns = shown.len().div_ceil(((height - ROW) / ROW).max(1.0) as usize).max(1);
    let rows = shown.len().div_ceil(columns).max(1);
    if levels.len() > shown.len() {
        let more = format!("and {} more", thousands(levels.len() - shown.len()));
        canvas.text([x, first + (rows as f64 + 0.5) * ROW], Text::new(&more).color(MUTED));
    }
    for column in shown.chunks(rows) {
        for (row, level) in column.iter().enumerate() {
            entry(canvas, [x, first + (row as f64 + 0.5) * ROW], level, key);
        }
        x += 22.0 + text::widest(column.iter().map(|level| &level.label), text::NORMAL);
    }
}

fn entry(canvas: &mut Canvas, [x, y]: Point, level: &Level, key: Key) {
    match key {
        Key::Marker => Marker { at: [x + 4.0, y], color: level.color, shape: level.shape }.draw(canvas, 3.2),
        Key::Swatch => canvas.rectangle(Area::new(x, y - 4.0, 8.0, 8.0), level.color),
        Key::Line => canvas.stroke(&Path::through([[x - 1.0, y], [x + 9.0, y]]), Pen(level.color, 1.6)),
    }
    canvas.text([x + 12.0, y], Text::new(&level.label));
}

/// Draws an upright bar of a ramp's colours over `range`.
pub fn color_bar(canvas: &mut Canvas, [x, top]: Point, title: &str, ramp: Ramp, range: [f64; 2]) -> Area {
    const STEPS: usize = 128;
    canvas.measure(|canvas| {
        let bar =
            Area::new(x, canvas.text([x, top + 5.0], Text::new(title).color(MUTED)).bottom + 8.0, 9.0, 72.0);
        let colors: Vec<Color> = ramp.steps(STEPS).collect();
        let pixels: Vec<u8> = (0..STEPS as u8).rev().collect();
        canvas.image(bar, &raster::png(&pixels, [1, STEPS], Some(&colors)), true);
        let axis = Axis::new("", range);
        for (value, label) in axis.ticks(bar.height(), 11.5) {
            let y = bar.bottom - axis.share(value) * bar.height();
            canvas.stroke(&Path::through([[bar.right, y], [bar.right + 2.5, y]]), Pen(MUTED, 0.5));
            canvas.text([bar.right + 5.0, y], Text::new(&label));
        }
    })
}
