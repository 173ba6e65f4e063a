//! The lines of a tree and the strips beside it, straight or bent into a circle.

use std::collections::BTreeMap;

use crate::report::{
    coloring::Coloring,
    draw::{Canvas, Path, Pen, Point},
    layout::tree::TreeLayout,
    palette::{Color, INK, WHITE},
};

/// A clade narrower than this is one line, which is all that could be seen of it.
const MIN_CLADE_WIDTH: f64 = 0.4;
/// The same without colours, where lines so close would be a blot.
const MIN_PLAIN_CLADE_WIDTH: f64 = 2.0;
const MIN_STRIP_CELL: f64 = 0.2;
pub const STRIP: f64 = 8.0;
pub const STRIP_PITCH: f64 = 10.5;

/// Takes a place across a tree, in leaves, and a distance out from its root, in points, to the page.
#[derive(Clone, Copy, Debug)]
pub enum Direction {
    /// The leaves run down from `corner`, `pitch` apart.
    Right { corner: Point, pitch: f64 },
    /// The leaves run right from `corner`, `pitch` apart.
    Down { corner: Point, pitch: f64 },
    /// The leaves run clockwise about the origin, `pitch` radians apart.
    Outward { start: f64, pitch: f64 },
}

impl Direction {
    pub fn at(self, across: f64, out: f64) -> Point {
        match self {
            Self::Right { corner: [x, y], pitch } => [x + out, y + across * pitch],
            Self::Down { corner: [x, y], pitch } => [x + across * pitch, y + out],
            Self::Outward { start, pitch } => {
                let (sin, cos) = (start + across * pitch).sin_cos();
                [out * cos, out * sin]
            }
        }
    }

    /// The distance between neighbouring leaves at `out`.
    pub fn pitch(self, out: f64) -> f64 {
        match self {
            Self::Right { pitch, .. } | Self::Down { pitch, .. } => pitch,
            Self::Outward { pitch, .. } => pitch * out,
        }
    }

    /// Draws a strip of the leaves' colours, starting at `out`. A missing value is drawn in `blank`.
    pub fn strip(self, canvas: &mut Canvas, leaves: &Coloring, out: f64, blank: Color) {
        let count = leaves.codes.len();
        let step = (MIN_STRIP_CELL / self.pitch(out)).ceil() as usize;
        let cells: Vec<usize> = (0..count).step_by(step).collect();
        let mut paths: BTreeMap<usize, Path> = BTreeMap::new();
        for run in cells.chunk_by(|&a, &b| leaves.codes[a] == leaves.codes[b]) {
            let [from, to] = [run[0], count.min(run[run.len() - 1] + step)].map(|slot| slot as f64);
            let outline = self.line_across([from, to], out).chain(self.line_across([to, from], out + STRIP));
            paths.entry(leaves.codes[run[0]]).or_default().polygon(outline);
        }
        for (level, path) in paths {
            canvas.fill(&path, if level == leaves.missing() { blank } else { leaves.levels[level].color });
        }
    }

    /// The points of a line across the tree, which on a circle is an arc.
    fn line_across(self, [from, to]: [f64; 2], out: f64) -> impl Iterator<Item = Point> {
        let pieces = match self {
            Self::Outward { pitch, .. } => ((to - from).abs() * pitch / 0.03).ceil().max(1.0),
            _ => 1.0,
        };
        (0..=pieces as usize).map(move |piece| self.at(from + (to - from) * piece as f64 / pieces, out))
    }
}

/// A tree on the page.
pub struct Branches<'a> {
    pub layout: &'a TreeLayout,
    pub direction: Direction,
    /// How far out its root and its farthest leaf lie.
    pub extent: [f64; 2],
}

impl Branches<'_> {
    pub fn out(&self, depth: f64) -> f64 {
        self.extent[0] + (self.extent[1] - self.extent[0]) * depth / self.layout.height
    }

    pub fn pitch(&self) -> f64 {
        self.direction.pitch(self.extent[1])
    }

    /// Draws it, with each clade in the colour of its `leaves` if they agree.
    pub fn draw(&self, canvas: &mut Canvas, leaves: Option<&Coloring>) {
        let branches = &self.layout.branches;
        let levels = leaves.map(|leaves| self.layout.shared_levels(leaves));
        let least = if leaves.is_some() { MIN_CLADE_WIDTH } else { MIN_PLAIN_CLADE_WIDTH };
        let is_narrow = |index: usize| branches[index].size as f64 * self.pitch() < least;
        let mut paths: BTreeMap<Option<usize>, Path> = BTreeMap::new();
        for (index, branch) in
            branches.iter().enumerate().skip(1).filter(|(_, branch)| !is_narrow(branch.parent))
        {
            let parent = &branches[branch.parent];
            let end = self.out(if is_narrow(index) { branch.reach } else { branch.depth });
            let elbow =
                self.direction.line_across([parent.position, branch.position], self.out(parent.depth));
            let level = levels.as_ref().and_then(|levels| levels[index]);
            paths.entry(level).or_default().line(elbow.chain([self.direction.at(branch.position, end)]));
        }
        let width = (0.3 * self.pitch()).clamp(0.3, 1.0);
        canvas.group(r#"stroke-linecap="round""#, |canvas| {
            for (level, path) in paths.iter().rev() {
                let color = level
                    .zip(leaves)
                    .map_or(INK.mix(WHITE, 0.15), |(level, leaves)| leaves.levels[level].color);
                canvas.stroke(path, Pen(color, width));
            }
        });
    }

    /// Draws a strip of the leaves' colours, starting at `out`. A missing value is drawn in `blank`.
    pub fn strip(&self, canvas: &mut Canvas, leaves: &Coloring, out: f64, blank: Color) {
        self.direction.strip(canvas, leaves, out, blank);
    }
}
