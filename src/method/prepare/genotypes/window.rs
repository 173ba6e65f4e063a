//! How far apart two variants may be and still count as linked.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};

/// The reach of pruning or the size of a block, written like `500kb` or `50snps`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub enum Window {
    /// Variants at most this many bases apart.
    Bases(u64),
    /// Variants within a run of this many.
    Variants(u64),
}

impl FromStr for Window {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let lower = text.to_ascii_lowercase();
        let size = |unit: &str, scale: f64| {
            let size = (lower.strip_suffix(unit)?.trim().parse::<f64>().ok()? * scale).round();
            (1.0..1e15).contains(&size).then_some(size as u64)
        };
        let bases = size("bp", 1.0).or(size("kb", 1e3)).or(size("mb", 1e6)).map(Self::Bases);
        bases
            .or(size("snps", 1.0).map(Self::Variants))
            .ok_or_else(|| format!("`{text}` is not a size with its unit, such as 500kb or 50snps"))
    }
}

impl fmt::Display for Window {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Self::Bases(bases) if bases % 1_000_000 == 0 => write!(formatter, "{}Mb", bases / 1_000_000),
            Self::Bases(bases) if bases % 1000 == 0 => write!(formatter, "{}kb", bases / 1000),
            Self::Bases(bases) => write!(formatter, "{bases}bp"),
            Self::Variants(variants) => write!(formatter, "{variants}snps"),
        }
    }
}

impl TryFrom<String> for Window {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl From<Window> for String {
    fn from(window: Window) -> Self {
        window.to_string()
    }
}
