//! The colours and shapes that stand for groups, clusters and values, in every output.
//!
//! Groups start with the colours of Okabe and Ito, and clusters with Paul Tol's "muted" scheme, so
//! that a cluster is not mistaken for a group. Each later colour is the one farthest in Oklab from
//! those before it, under normal vision, protanopia and deuteranopia (Machado et al. 2009).

use std::{collections::BTreeMap, fmt};

use serde::{Serialize, Serializer};

use crate::data::Sheet;

/// A colour as `0xRRGGBB`. It displays as `#rrggbb`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Color(pub u32);

impl Color {
    pub fn channels(self) -> [u8; 3] {
        let [_, red, green, blue] = self.0.to_be_bytes();
        [red, green, blue]
    }

    /// The colour `share` of the way to `other`.
    pub fn mix(self, other: Self, share: f64) -> Self {
        let pairs = self.channels().into_iter().zip(other.channels());
        let mixed = pairs.map(|(a, b)| (f64::from(a) * (1.0 - share) + f64::from(b) * share).round() as u32);
        Self(mixed.fold(0, |color, channel| color << 8 | channel))
    }
}

impl fmt::Display for Color {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "#{:06x}", self.0)
    }
}

impl Serialize for Color {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

/// The colour of a sample that has no value.
pub const MISSING: Color = Color(0xc2c5ca);

pub const INK: Color = Color(0x1f2430);
pub const MUTED: Color = Color(0x667080);
pub const FAINT: Color = Color(0xe4e7eb);
pub const WHITE: Color = Color(0xffffff);
pub const ACCENT: Color = Color(GROUPS[0]);
pub const CONTRAST: Color = Color(GROUPS[5]);

/// After this many groups or clusters, the colours come round again.
pub const COLORS: usize = 36;

const GROUPS: [u32; COLORS] = [
    0x0072b2, 0xe69f00, 0x009e73, 0xcc79a7, 0x56b4e9, 0xd55e00, 0x4a2c7f, 0x004e00, 0x9b3764, 0x85e985,
    0x857ae9, 0x855921, 0x640b2c, 0x2bd9e4, 0x9ba67a, 0x004359, 0xff9ba6, 0x00c8a6, 0x644ebc, 0x901600,
    0x856f9b, 0x7a8500, 0x216459, 0xe990f4, 0xded321, 0xff7a4e, 0x0043a6, 0x7a0064, 0x4e90c8, 0xa67a59,
    0xa64eb1, 0x595985, 0xa69bc8, 0xbcc885, 0xb14e43, 0xb19000,
];

const CLUSTERS: [u32; COLORS] = [
    0x332288, 0xcc6677, 0x44aa99, 0xddb945, 0x117733, 0x88ccee, 0x882255, 0xaa4499, 0x4e7ae9, 0x433700,
    0xbc90ff, 0xa68500, 0x4ee99b, 0x00596f, 0xb13700, 0xff8559, 0x6443b1, 0x6fb12c, 0xf485bc, 0x9085b1,
    0x590b59, 0x855964, 0x7a370b, 0x648564, 0x4ea6de, 0x2c6fa6, 0xbc9b7a, 0x9b64d3, 0x9bc890, 0xbcde4e,
    0xf4b1ff, 0x592c37, 0x169b43, 0x59377a, 0x005937, 0xb1a6d3,
];

/// The colour of a cluster or a gene module, counted from 0.
pub fn cluster_color(cluster: usize) -> Color {
    Color(CLUSTERS[cluster % CLUSTERS.len()])
}

/// The colour of a group, from its place in the legend.
pub fn group_color(index: usize) -> Color {
    Color(GROUPS[index % GROUPS.len()])
}

/// The colour of each of a sheet's groups. It depends on the whole sheet, and not on which samples
/// a result holds, so every figure and tree agrees.
pub fn group_colors(sheet: &Sheet) -> BTreeMap<String, Color> {
    let cells = sheet.group_by.as_ref().and_then(|column| sheet.columns.column(column)?.as_text());
    let names = levels(cells.unwrap_or_default());
    names.into_iter().enumerate().map(|(index, name)| (name.to_owned(), group_color(index))).collect()
}

/// The distinct values of a column in the order of a legend: `day2` comes before `day10`.
pub fn levels(cells: &[Option<String>]) -> Vec<&str> {
    let mut names: Vec<&str> = cells.iter().flatten().map(String::as_str).collect();
    names.sort_unstable();
    names.dedup();
    names.sort_by_cached_key(|name| {
        let runs = name.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
        runs.map(|run| {
            (if run[0].is_ascii_digit() { run.len() } else { usize::MAX }, run.to_ascii_lowercase())
        })
        .collect::<Vec<_>>()
    });
    names
}

/// A continuous scale, as evenly spaced colours.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Ramp(pub &'static [Color]);

macro_rules! ramp {
    ($($color:literal),+) => { Ramp(&[$(Color($color)),+]) };
}

impl Ramp {
    /// Viridis (van der Walt and Smith).
    pub const SEQUENTIAL: Self =
        ramp![0x440154, 0x472d7b, 0x3b528b, 0x2c728e, 0x21918c, 0x28ae80, 0x5ec962, 0xaddc30, 0xfde725];
    /// ColorBrewer's RdBu (Brewer and Harrower).
    pub const DIVERGING: Self =
        ramp![0x053061, 0x2166ac, 0x4393c3, 0xa7d0e4, 0xf7f7f7, 0xf7b799, 0xd6604d, 0xb2182b, 0x67001f];
    /// Green for repressed, red for induced (Eisen et al. 1998).
    pub const RED_GREEN: Self = ramp![0x00ff00, 0x000000, 0xff0000];
    /// From nothing to all.
    pub const SHARE: Self = ramp![0xf7f9fc, 0x8fc0de, 0x0072b2, 0x08306b];

    /// The colour at `share`, from 0 to 1.
    pub fn at(self, share: f64) -> Color {
        let place = share.clamp(0.0, 1.0) * (self.0.len() - 1) as f64;
        let stop = (place as usize).min(self.0.len() - 2);
        self.0[stop].mix(self.0[stop + 1], place - stop as f64)
    }

    /// `count` colours from one end to the other.
    pub fn steps(self, count: usize) -> impl Iterator<Item = Color> {
        (0..count).map(move |step| self.at(step as f64 / (count - 1) as f64))
    }
}

/// The corners of each marker, for a radius of 1; the circle has none. The areas are about equal.
/// Their number shares no factor with the number of colours, so 252 groups all differ.
#[rustfmt::skip]
pub const SHAPES: [&[[f64; 2]]; 7] = [
    &[],
    &[[0.0, -1.4], [1.3, 0.9], [-1.3, 0.9]],
    &[[-0.88, -0.88], [0.88, -0.88], [0.88, 0.88], [-0.88, 0.88]],
    &[[0.0, -1.35], [1.15, 0.0], [0.0, 1.35], [-1.15, 0.0]],
    &[[0.0, 1.4], [-1.3, -0.9], [1.3, -0.9]],
    &[[-0.4, -1.2], [0.4, -1.2], [0.4, -0.4], [1.2, -0.4], [1.2, 0.4], [0.4, 0.4],
      [0.4, 1.2], [-0.4, 1.2], [-0.4, 0.4], [-1.2, 0.4], [-1.2, -0.4], [-0.4, -0.4]],
    &[[0.0, -0.56], [0.56, -1.12], [1.12, -0.56], [0.56, 0.0], [1.12, 0.56], [0.56, 1.12],
      [0.0, 0.56], [-0.56, 1.12], [-1.12, 0.56], [-0.56, 0.0], [-1.12, -0.56], [-0.56, -1.12]],
];

/// The marker of one of `count` groups: colour alone tells a dozen apart.
pub fn shape(index: usize, count: usize) -> usize {
    if count > 12 { index % SHAPES.len() } else { 0 }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn numbers_within_names_sort_by_size() {
        let cells = ["day10", "day2", "b", "day2", "10", "9"].map(|cell| Some(cell.to_owned()));
        assert_eq!(levels(&cells), ["9", "10", "b", "day2", "day10"]);
    }

    #[test]
    fn no_two_of_252_groups_look_alike() {
        let looks: HashSet<_> = (0..252).map(|group| (group_color(group).0, shape(group, 252))).collect();
        assert_eq!(looks.len(), 252);
    }
}
