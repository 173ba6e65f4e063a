//! A small table of shares, drawn as shaded cells.

use ndarray::Array2;

use crate::report::{
    draw::{Area, Canvas, Text, legend, text},
    palette::{FAINT, INK, Ramp, WHITE},
};

const ROW: f64 = 13.0;
/// A larger table could not be read.
const MAX_CELLS_A_SIDE: usize = 120;

pub struct Grid<'a> {
    pub rows: &'a [&'a str],
    pub columns: &'a [&'a str],
    /// Each cell's share, from 0 to 1, and what is written on it.
    pub cells: Array2<(f64, String)>,
    /// What the columns and the rows are.
    pub titles: [&'a str; 2],
    /// What the shares are.
    pub unit: &'a str,
}

impl Grid<'_> {
    pub fn draw(&self) -> Option<Canvas> {
        if self.rows.len().max(self.columns.len()) > MAX_CELLS_A_SIDE {
            return None;
        }
        let labels = self.cells.iter().map(|(_, label)| label.as_str());
        let needed = text::widest(labels, text::SMALL).max(text::widest(self.columns, text::NORMAL)) + 5.0;
        let width = needed.max((200.0 / self.columns.len() as f64).min(44.0));
        let height = (130.0 / self.rows.len() as f64).clamp(ROW, 24.0);
        let cell =
            |row: usize, column: usize| Area::new(column as f64 * width, row as f64 * height, width, height);
        let mut canvas = Canvas::default();
        for ((row, column), (share, label)) in self.cells.indexed_iter() {
            let area = cell(row, column);
            canvas.rectangle(area.padded(-0.4), if share.is_nan() { FAINT } else { Ramp::SHARE.at(*share) });
            let ink = if *share > 0.5 { WHITE } else { INK };
            canvas.text(area.center(), Text::new(label).size(text::SMALL).centered().color(ink));
        }
        let area = canvas.bounds();
        for (row, name) in self.rows.iter().enumerate() {
            canvas.text([-5.0, cell(row, 0).center()[1]], Text::new(name).ending());
        }
        for (column, name) in self.columns.iter().enumerate() {
            canvas.text([cell(0, column).center()[0], area.bottom + 9.0], Text::new(name).centered());
        }
        let [below, beside] = self.titles.map(|title| Text::new(title).size(text::LARGE).centered());
        canvas.text([area.center()[0], area.bottom + 24.0], below);
        canvas.text([canvas.bounds().left - 11.0, area.center()[1]], beside.turned(-90.0));
        legend::color_bar(&mut canvas, [area.right + 14.0, 0.0], self.unit, Ramp::SHARE, [0.0, 1.0]);
        Some(canvas)
    }
}
