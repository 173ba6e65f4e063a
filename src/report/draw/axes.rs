//! Scales, ticks and the frame of a plot.

use super::{Area, Canvas, Path, Pen, Point, Text, text};
use crate::{
    data::wording::thousands,
    report::palette::{INK, MUTED},
};

pub const AXIS: Pen = Pen(INK, 0.6);
const TICK: f64 = 3.0;

/// The least and greatest finite values, moved apart if they are equal; 0 and 1 if there is none.
pub fn extent(values: impl IntoIterator<Item = f64>) -> [f64; 2] {
    let finite = values.into_iter().filter(|value| value.is_finite());
    let [low, high] = finite.fold([f64::MAX, f64::MIN], |[low, high], x| [low.min(x), high.max(x)]);
    if low > high {
        [0.0, 1.0]
    } else if high - low <= 1e-9 * high.abs() {
        let half = if high == 0.0 { 0.5 } else { 0.05 * high.abs() };
        [low - half, high + half]
    } else {
        [low, high]
    }
}

/// The least of 1, 2 and 5 times a power of ten that reaches `rough`.
pub fn round_step(rough: f64) -> f64 {
    let power = 10f64.powf(rough.log10().floor());
    [1.0, 2.0, 5.0].into_iter().map(|m| m * power).find(|&step| step >= rough).unwrap_or(10.0 * power)
}

/// A multiple of `step`, with as many decimals as the step needs and a true minus sign.
pub fn label(value: f64, step: f64) -> String {
    let decimals = (-(step.log10() + 1e-9).floor()).max(0.0) as usize;
    let size = value.abs();
    let digits = if size < step / 2.0 {
        return "0".into();
    } else if decimals > 6 || size >= 1e10 {
        format!("{size:.0$e}", (size.log10().floor() - step.log10().floor()).clamp(0.0, 9.0) as usize)
    } else if decimals == 0 {
        thousands(size.round() as usize)
    } else {
        format!("{size:.decimals$}")
    };
    if value < 0.0 { format!("−{digits}") } else { digits }
}

/// One axis of a plot.
#[derive(Clone, Debug)]
pub struct Axis {
    pub title: String,
    pub range: [f64; 2],
    /// The least distance between ticks; infinite for none.
    least_step: f64,
}

impl Axis {
    pub fn new(title: &str, range: [f64; 2]) -> Self {
        Self { title: title.to_owned(), range, least_step: 0.0 }
    }

    /// An axis that holds `values` with a little room at each end.
    pub fn around(title: &str, values: impl IntoIterator<Item = f64>) -> Self {
        let [low, high] = extent(values);
        Self::new(title, [low - 0.05 * (high - low), high + 0.05 * (high - low)])
    }

    /// An axis from zero to a little over the greatest of `values`.
    pub fn from_zero(title: &str, values: impl IntoIterator<Item = f64>) -> Self {
        Self::new(title, [0.0, 1.06 * extent(values.into_iter().chain([0.0]))[1]])
    }

    /// Puts ticks at whole numbers only.
    pub fn whole(self) -> Self {
        Self { least_step: 1.0, ..self }
    }

    pub fn without_ticks(self) -> Self {
        Self { least_step: f64::INFINITY, ..self }
    }

    /// How far along it a value lies, from 0 to 1.
    pub fn share(&self, value: f64) -> f64 {
        (value - self.range[0]) / (self.range[1] - self.range[0])
    }

    /// Round values and their labels, at least `gap` apart on an axis of this `length`.
    pub fn ticks(&self, length: f64, gap: f64) -> Vec<(f64, String)> {
        let [low, high] = self.range;
        let step = round_step((high - low) * gap / length).max(self.least_step);
        if !step.is_normal() {
            return Vec::new();
        }
        let multiples = (low / step - 1e-9).ceil() as i64..=(high / step + 1e-9).floor() as i64;
        multiples.map(|n| n as f64 * step).map(|value| (value, label(value, step))).collect()
    }

    /// Ticks whose labels fit side by side.
    fn ticks_across(&self, length: f64) -> Vec<(f64, String)> {
        let gap = if self.least_step == 1.0 { 16.0 } else { 34.0 };
        let widest = text::widest(self.ticks(length, gap).iter().map(|(_, label)| label), text::NORMAL);
        self.ticks(length, gap.max(widest + 7.0))
    }

    /// Draws it under `area`.
    pub fn draw_below(&self, canvas: &mut Canvas, area: Area) {
        let y = area.bottom;
        let mut lines = Path::through([[area.left, y], [area.right, y]]);
        for (value, label) in self.ticks_across(area.width()) {
            let x = area.left + self.share(value) * area.width();
            lines.line([[x, y], [x, y + TICK]]);
            canvas.text([x, y + TICK + 7.5], Text::new(&label).centered().color(MUTED));
        }
        canvas.stroke(&lines, AXIS);
        if !self.title.is_empty() {
            canvas.text([area.center()[0], y + 26.0], Text::new(&self.title).size(text::LARGE).centered());
        }
    }

    /// Draws it to the left of `area`, with at least `room` for the labels of its ticks.
    pub fn draw_left(&self, canvas: &mut Canvas, area: Area, room: f64) {
        let x = area.left;
        let mut lines = Path::through([[x, area.top], [x, area.bottom]]);
        let mut edge = x - room;
        for (value, label) in self.ticks(area.height(), (area.height() / 5.0).clamp(9.5, 30.0)) {
            let y = area.bottom - self.share(value) * area.height();
            lines.line([[x, y], [x - TICK, y]]);
            edge = edge.min(canvas.text([x - TICK - 2.5, y], Text::new(&label).ending().color(MUTED)).left);
        }
        canvas.stroke(&lines, AXIS);
        let title = Text::new(&self.title).size(text::LARGE).centered().turned(-90.0);
        canvas.text([edge - 11.0, area.center()[1]], title);
    }
}

/// An area with two axes.
#[derive(Clone, Debug)]
pub struct Frame {
    pub area: Area,
    pub x: Axis,
    pub y: Axis,
}

impl Frame {
    /// Where a pair of values lies on the page.
    pub fn at(&self, [x, y]: Point) -> Point {
        let area = self.area;
        [area.left + self.x.share(x) * area.width(), area.bottom - self.y.share(y) * area.height()]
    }

    /// The area between two pairs of values.
    pub fn between(&self, a: Point, b: Point) -> Area {
        Area::around([self.at(a), self.at(b)])
    }

    /// A line through the pairs that have both values.
    pub fn curve(&self, pairs: impl IntoIterator<Item = Point>) -> Path {
        let known = pairs.into_iter().filter(|pair| pair.iter().all(|value| value.is_finite()));
        Path::through(known.map(|pair| self.at(pair)))
    }

    /// A line from the bottom to the top.
    pub fn upright(&self, x: f64) -> Path {
        self.curve(self.y.range.map(|y| [x, y]))
    }

    /// How far the left axis reaches from the area.
    pub fn left_margin(&self) -> f64 {
        self.area.left - Canvas::default().measure(|canvas| self.y.draw_left(canvas, self.area, 0.0)).left
    }

    /// Widens one axis until a unit is as long on both.
    pub fn on_one_scale(mut self) -> Self {
        let sides = [(&mut self.x.range, self.area.width()), (&mut self.y.range, self.area.height())];
        let unit = sides.iter().map(|([low, high], length)| (high - low) / length).fold(0.0, f64::max);
        for (range, length) in sides {
            *range = [-0.5, 0.5].map(|half| range[0].midpoint(range[1]) + half * unit * length);
        }
        self
    }

    /// Moves it so that its left axis begins at `x`.
    pub fn starting_at(mut self, x: f64) -> Self {
        self.area = Area::new(x + self.left_margin(), self.area.top, self.area.width(), self.area.height());
        self
    }

    pub fn draw(&self, canvas: &mut Canvas) {
        self.x.draw_below(canvas, self.area);
        self.y.draw_left(canvas, self.area, 0.0);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn labels(range: [f64; 2]) -> Vec<String> {
        Axis::new("", range).ticks(100.0, 25.0).into_iter().map(|(_, label)| label).collect()
    }

    #[test]
    fn ticks_are_round_at_any_magnitude() {
        assert_eq!(labels([-0.12, 0.21]), ["−0.1", "0", "0.1", "0.2"]);
        assert_eq!(labels([0.0, 30_000.0]), ["0", "10,000", "20,000", "30,000"]);
        assert_eq!(labels([0.0, 3.1e-9]), ["0", "1e-9", "2e-9", "3e-9"]);
    }

    #[test]
    fn an_extent_is_never_empty() {
        assert_eq!(extent([f64::NAN]), [0.0, 1.0]);
        assert_eq!(extent([0.0, 0.0]), [-0.5, 0.5]);
    }
}
