//! An SVG drawing that grows to hold whatever is drawn, so nothing is ever cut off.

use std::fmt::{self, Write};

use base64::prelude::*;

use super::text::{self, Text};
use crate::report::palette::Color;

const MARGIN: f64 = 8.0;

pub type Point = [f64; 2];

/// An upright rectangle.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Area {
    pub left: f64,
    pub top: f64,
    pub right: f64,
    pub bottom: f64,
}

impl Area {
    /// Holds no point.
    pub const EMPTY: Self = Self { left: f64::MAX, top: f64::MAX, right: f64::MIN, bottom: f64::MIN };

    pub fn new(left: f64, top: f64, width: f64, height: f64) -> Self {
        Self { left, top, right: left + width, bottom: top + height }
    }

    pub fn around(points: impl IntoIterator<Item = Point>) -> Self {
        points.into_iter().fold(Self::EMPTY, |area, [x, y]| area.union(Self::new(x, y, 0.0, 0.0)))
    }

    pub fn union(self, other: Self) -> Self {
        Self {
            left: self.left.min(other.left),
            top: self.top.min(other.top),
            right: self.right.max(other.right),
            bottom: self.bottom.max(other.bottom),
        }
    }

    pub fn padded(self, by: f64) -> Self {
        Self { left: self.left - by, top: self.top - by, right: self.right + by, bottom: self.bottom + by }
    }

    pub fn width(self) -> f64 {
        self.right - self.left
    }

    pub fn height(self) -> f64 {
        self.bottom - self.top
    }

    pub fn center(self) -> Point {
        [self.left.midpoint(self.right), self.top.midpoint(self.bottom)]
    }

    pub fn overlaps(self, other: Self) -> bool {
        self.left < other.right
            && other.left < self.right
            && self.top < other.bottom
            && other.top < self.bottom
    }

    /// Its point nearest to `[x, y]`.
    pub fn nearest(self, [x, y]: Point) -> Point {
        [x.clamp(self.left, self.right), y.clamp(self.top, self.bottom)]
    }
}

/// A length to a hundredth of a point, written faster than a float.
struct Length(f64);

impl fmt::Display for Length {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let hundredths = (self.0 * 100.0).round() as i64;
        let (whole, part) = (hundredths.unsigned_abs() / 100, hundredths.unsigned_abs() % 100);
        out.write_str(if hundredths < 0 { "-" } else { "" })?;
        out.write_str(itoa::Buffer::new().format(whole))?;
        match part {
            0 => Ok(()),
            1..10 => out.write_str(".0").and_then(|()| out.write_str(itoa::Buffer::new().format(part))),
            _ => out.write_str(".").and_then(|()| out.write_str(itoa::Buffer::new().format(part))),
        }
    }
}

/// `write!` to a string, which cannot fail.
macro_rules! put {
    ($($arguments:tt)+) => {{ let _ = write!($($arguments)+); }};
}

/// Lines, outlines and filled shapes of one colour.
#[derive(Clone, Debug)]
pub struct Path {
    commands: String,
    bounds: Area,
}

impl Default for Path {
    fn default() -> Self {
        Self { commands: String::new(), bounds: Area::EMPTY }
    }
}

impl Path {
    pub fn through(points: impl IntoIterator<Item = Point>) -> Self {
        let mut path = Self::default();
        path.line(points);
        path
    }

    /// Adds a line through `points`.
    pub fn line(&mut self, points: impl IntoIterator<Item = Point>) -> &mut Self {
        for (index, [x, y]) in points.into_iter().enumerate() {
            put!(self.commands, "{}{} {}", if index == 0 { 'M' } else { 'L' }, Length(x), Length(y));
            self.bounds = self.bounds.union(Area::new(x, y, 0.0, 0.0));
        }
        self
    }

    pub fn polygon(&mut self, corners: impl IntoIterator<Item = Point>) -> &mut Self {
        self.line(corners).commands.push('Z');
        self
    }

    pub fn rectangle(&mut self, Area { left, top, right, bottom }: Area) -> &mut Self {
        self.polygon([[left, top], [right, top], [right, bottom], [left, bottom]])
    }
}

/// A colour and a width.
#[derive(Clone, Copy, Debug)]
pub struct Pen(pub Color, pub f64);

/// A drawing in progress.
pub struct Canvas {
    body: String,
    bounds: Area,
}

impl Default for Canvas {
    fn default() -> Self {
        Self { body: String::new(), bounds: Area::EMPTY }
    }
}

impl Canvas {
    /// The area drawn on so far.
    pub fn bounds(&self) -> Area {
        self.bounds
    }

    /// Draws with `paint`, and returns the area that it drew on.
    pub fn measure(&mut self, paint: impl FnOnce(&mut Self)) -> Area {
        let before = std::mem::replace(&mut self.bounds, Area::EMPTY);
        paint(self);
        let drawn = self.bounds;
        self.bounds = before.union(drawn);
        drawn
    }

    /// Gives `attributes` to all that `paint` draws.
    pub fn group(&mut self, attributes: &str, paint: impl FnOnce(&mut Self)) {
        put!(self.body, "<g {attributes}>\n");
        paint(self);
        self.body.push_str("</g>\n");
    }

    fn path(&mut self, path: &Path, attributes: fmt::Arguments) {
        if !path.commands.is_empty() {
            put!(self.body, "<path d=\"{}\" {attributes}/>\n", path.commands);
            self.bounds = self.bounds.union(path.bounds);
        }
    }

    pub fn stroke(&mut self, path: &Path, Pen(color, width): Pen) {
        self.path(path, format_args!(r#"fill="none" stroke="{color}" stroke-width="{}""#, Length(width)));
    }

    pub fn dashed(&mut self, path: &Path, pen: Pen) {
        self.group(r#"stroke-dasharray="3 2.5""#, |canvas| canvas.stroke(path, pen));
    }

    pub fn fill(&mut self, path: &Path, color: Color) {
        self.path(path, format_args!(r#"fill="{color}""#));
    }

    pub fn tint(&mut self, path: &Path, color: Color, opacity: f64) {
        self.path(path, format_args!(r#"fill="{color}" fill-opacity="{opacity}""#));
    }

    pub fn rectangle(&mut self, area: Area, color: Color) {
        self.fill(Path::default().rectangle(area), color);
    }

    pub fn circle(&mut self, [x, y]: Point, radius: f64, color: Color) {
        let (cx, cy, r) = (Length(x), Length(y), Length(radius));
        put!(self.body, "<circle cx=\"{cx}\" cy=\"{cy}\" r=\"{r}\" fill=\"{color}\"/>\n");
        self.bounds = self.bounds.union(Area::new(x, y, 0.0, 0.0).padded(radius));
    }

    /// Stretches a PNG image over `area`, keeping the edges of its pixels sharp if they are `cells`.
    pub fn image(&mut self, area: Area, png: &[u8], cells: bool) {
        let [x, y, width, height] = [area.left, area.top, area.width(), area.height()].map(Length);
        put!(self.body, r#"<image x="{x}" y="{y}" width="{width}" height="{height}" "#);
        if cells {
            self.body.push_str(r#"image-rendering="optimizeSpeed" "#);
        }
        self.body.push_str(r#"preserveAspectRatio="none" xlink:href="data:image/png;base64,"#);
        BASE64_STANDARD.encode_string(png, &mut self.body);
        self.body.push_str("\"/>\n");
        self.bounds = self.bounds.union(area);
    }

    /// Sets `text` at a point, and returns the area that it takes.
    pub fn text(&mut self, at: Point, text: Text) -> Area {
        let area = text.area(at);
        if text.content.is_empty() {
            return area;
        }
        let [x, y, baseline, size, angle] =
            [at[0], at[1], at[1] + 0.35 * text.size, text.size, text.angle].map(Length);
        put!(self.body, r#"<text x="{x}" y="{baseline}" font-size="{size}" fill="{}""#, text.color);
        if text.anchor > 0.0 {
            put!(self.body, r#" text-anchor="{}""#, if text.anchor < 1.0 { "middle" } else { "end" });
        }
        if text.angle != 0.0 {
            put!(self.body, r#" transform="rotate({angle} {x} {y})""#);
        }
        put!(self.body, ">{}</text>\n", text::escape(&text.content));
        self.bounds = self.bounds.union(area);
        area
    }

    /// The finished document.
    pub fn into_svg(self, title: &str) -> String {
        let page = self.bounds.padded(MARGIN);
        let [x, y, width, height] =
            [page.left.floor(), page.top.floor(), page.width().ceil(), page.height().ceil()];
        format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" xmlns:xlink=\"http://www.w3.org/1999/xlink\" \
             width=\"{width}pt\" height=\"{height}pt\" viewBox=\"{x} {y} {width} {height}\" \
             font-family=\"{}\" stroke-linejoin=\"round\" role=\"img\">\n<title>{}</title>\n\
             <rect x=\"{x}\" y=\"{y}\" width=\"{width}\" height=\"{height}\" fill=\"#ffffff\"/>\n{}</svg>\n",
            text::FAMILIES,
            text::escape(&Text::new(title).content),
            self.body
        )
    }
}
