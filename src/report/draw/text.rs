//! Text, measured in the font that draws it.

use std::sync::LazyLock;

use super::{Area, Point};
use crate::report::palette::{Color, INK};

/// It has the widths of Arial and Helvetica, so a viewer may use any of the three.
pub const FONT: &[u8] = include_bytes!("../assets/LiberationSans-Regular.ttf");
pub const FAMILIES: &str = "Arial, Helvetica, 'Liberation Sans', sans-serif";

/// The size of axis titles.
pub const LARGE: f64 = 10.5;
/// The size of tick labels and legends.
pub const NORMAL: f64 = 9.0;
/// The size of labels among the data.
pub const SMALL: f64 = 7.5;

/// A label longer than this many times its size is a description, and ends in an ellipsis.
const MAX_EMS: f64 = 48.0;

static FACE: LazyLock<ttf_parser::Face> =
    LazyLock::new(|| ttf_parser::Face::parse(FONT, 0).expect("the font is compiled in"));

/// A character that the font lacks gets a full square, as in Chinese or Japanese.
fn ems(character: char) -> f64 {
    let advance = FACE.glyph_index(character).and_then(|glyph| FACE.glyph_hor_advance(glyph));
    advance.map_or(1.0, |advance| f64::from(advance) / f64::from(FACE.units_per_em()))
}

/// One line of text and how it is set. Its point is at half the height of a capital.
#[derive(Clone, Debug)]
pub struct Text {
    pub(super) content: String,
    pub(super) size: f64,
    pub(super) color: Color,
    /// The share of its width that lies before its point.
    pub(super) anchor: f64,
    /// Clockwise, in degrees.
    pub(super) angle: f64,
}

impl Text {
    pub fn new(content: &str) -> Self {
        // XML has no way to write control characters, and viewers draw a run of spaces as one.
        let is_gap = |c: char| c.is_whitespace() || c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}');
        let mut content = content.split(is_gap).filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ");
        let mut width = 0.0;
        let overflow = content.char_indices().find(|&(_, character)| {
            width += ems(character);
            width > MAX_EMS
        });
        if let Some((end, _)) = overflow {
            content.replace_range(end.., "…");
        }
        Self { content, size: NORMAL, color: INK, anchor: 0.0, angle: 0.0 }
    }

    pub fn size(self, size: f64) -> Self {
        Self { size, ..self }
    }

    pub fn color(self, color: Color) -> Self {
        Self { color, ..self }
    }

    pub fn centered(self) -> Self {
        Self { anchor: 0.5, ..self }
    }

    /// Makes it end at its point.
    pub fn ending(self) -> Self {
        Self { anchor: 1.0, ..self }
    }

    pub fn turned(self, angle: f64) -> Self {
        Self { angle, ..self }
    }

    pub fn width(&self) -> f64 {
        self.content.chars().map(ems).sum::<f64>() * self.size
    }

    /// The upright box that holds it when it is set at `[x, y]`.
    pub fn area(&self, [x, y]: Point) -> Area {
        let (sin, cos) = self.angle.to_radians().sin_cos();
        let (width, half) = (self.width(), 0.58 * self.size);
        let ends = [-self.anchor * width, (1.0 - self.anchor) * width];
        let corners = ends.into_iter().flat_map(|along| [(along, -half), (along, half)]);
        Area::around(corners.map(|(along, up)| [x + along * cos - up * sin, y + along * sin + up * cos]))
    }
}

/// The width of the widest of `labels`.
pub fn widest(labels: impl IntoIterator<Item: AsRef<str>>, size: f64) -> f64 {
    labels.into_iter().map(|label| Text::new(label.as_ref()).size(size).width()).fold(0.0, f64::max)
}

/// Text as XML or HTML must have it.
pub fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}
