//! Rectangular and circular trees, with names, support and colour strips.

use std::f64::consts::{FRAC_PI_2, TAU};

use crate::{
    data::{Figure, Leaves, Tree, wording::count},
    report::{
        Study,
        branches::{Branches, Direction, STRIP, STRIP_PITCH},
        coloring::Coloring,
        draw::{
            Area, Canvas, Path, Pen, Point, Text,
            axes::{self, AXIS},
            legend::{self, Key},
            points::Marker,
            text,
        },
        layout::tree::TreeLayout,
        palette::{FAINT, INK, MISSING, MUTED, WHITE},
    },
};

const WIDTH: f64 = 270.0;
const UNNAMED_HEIGHT: f64 = 520.0;
/// The most leaves that are named, on the straight tree and on the circle.
const MAX_NAMED: [usize; 2] = [150, 200];
/// The room that a name needs, as a multiple of its size.
const LEADING: f64 = 1.25;
/// The part of the circle that is left open for the strips' names, in radians.
const MIN_OPENING: f64 = 0.1;
/// Where there is no room for numbers, a dot marks at least this much support.
const STRONG_SUPPORT: f64 = 0.7;

struct Drawing<'a> {
    layout: TreeLayout,
    /// In the order of display, as are the colourings.
    names: Vec<&'a str>,
    strips: Vec<Coloring>,
    colors: Option<Coloring>,
}

pub fn figures(study: &Study, stage: &str, tree: &Tree) -> Vec<Figure> {
    let layout = TreeLayout::new(tree);
    let names: Vec<&str> = layout.leaves.iter().map(|&leaf| tree.names[leaf].as_str()).collect();
    let (noun, strips, colors) = match tree.leaves {
        Leaves::Samples => {
            let strips = study.strips(&crate::data::pick(&study.rows(&tree.names), &layout.leaves));
            let colors = strips.first().filter(|strip| strip.is_discrete()).cloned();
            ("sample", strips, colors)
        }
        Leaves::Groups => ("group", Vec::new(), group_colors(study, &names)),
        Leaves::Genes => ("gene", Vec::new(), None),
    };
    let drawing = Drawing { layout, names, strips, colors };
    let title = format!("Tree of {}", count(tree.names.len(), noun));
    let caption =
        if tree.rooted { "" } else { "The tree has no root, and is drawn from the fork nearest its middle." };
    let mut figures = vec![Figure::new(stage.to_owned(), &title, caption, drawing.rectangular())];
    if tree.leaves != Leaves::Groups {
        figures.push(Figure::new(format!("{stage}.circular"), &title, caption, drawing.circular()));
    }
    figures
}

/// The colours of leaves that are named after the sheet's groups, or else after clusters.
fn group_colors(study: &Study, names: &[&str]) -> Option<Coloring> {
    let clusters = (!study.clusterings.is_empty()).then(|| study.clusters(0));
    study.groups().into_iter().chain(clusters).find_map(|coloring| {
        let code = |name: &&str| {
            let number = name.trim_start_matches("cluster").trim_start_matches([' ', '_']);
            coloring.levels.iter().position(|level| level.label == *name || level.label == number)
        };
        Some(coloring.with_codes(names.iter().map(code).collect::<Option<_>>()?))
    })
}

impl Drawing<'_> {
    fn rectangular(&self) -> Canvas {
        let count = self.names.len() as f64;
        let named = self.names.len() <= MAX_NAMED[0];
        let pitch = if named { (520.0 / count).clamp(7.0, 15.0) } else { UNNAMED_HEIGHT / count };
        let direction = Direction::Right { corner: [0.0, 0.0], pitch };
        let tree = Branches { layout: &self.layout, direction, extent: [0.0, WIDTH] };
        let mut canvas = Canvas::default();
        let edge = self.draw(&mut canvas, &tree, named);
        for (index, strip) in self.strips.iter().enumerate() {
            let name = Text::new(&strip.name).size(text::SMALL).color(MUTED).turned(-90.0);
            canvas.text([strip_start(&tree, index) + STRIP / 2.0, -4.0], name);
        }
        let size = (pitch / LEADING).min(text::NORMAL);
        for (slot, name) in self.names.iter().enumerate().filter(|_| named) {
            canvas.text(direction.at(slot as f64 + 0.5, edge), Text::new(name).size(size));
        }
        self.finish(canvas, &tree, [0.0, count * pitch + 12.0], named)
    }

    fn circular(&self) -> Canvas {
        let count = self.names.len() as f64;
        let named = self.names.len() <= MAX_NAMED[1];
        let radius = if named { (1.5 * count).clamp(100.0, 200.0) } else { 190.0 };
        // The opening is just left of the top, so that the strips' names can lie level in it.
        let widest = text::widest(self.strips.iter().map(|strip| &strip.name), text::SMALL);
        let opening = if self.strips.is_empty() {
            0.0
        } else {
            ((widest + 8.0) / radius).min(1.0).asin().max(MIN_OPENING)
        };
        let (start, pitch) = (-FRAC_PI_2, (TAU - opening) / count);
        let direction = Direction::Outward { start, pitch };
        let tree = Branches { layout: &self.layout, direction, extent: [0.04 * radius, radius] };
        let mut canvas = Canvas::default();
        let edge = self.draw(&mut canvas, &tree, named);
        for (index, strip) in self.strips.iter().enumerate() {
            let name = Text::new(&strip.name).size(text::SMALL).color(MUTED).ending();
            canvas.text([-3.0, -strip_start(&tree, index) - STRIP / 2.0], name);
        }
        let size = (direction.pitch(edge) / LEADING).min(text::NORMAL);
        for (slot, name) in self.names.iter().enumerate().filter(|_| named) {
            let across = slot as f64 + 0.5;
            let (name, angle) = (Text::new(name).size(size), (start + across * pitch).to_degrees());
            let upright = if angle > 90.0 { name.ending().turned(angle - 180.0) } else { name.turned(angle) };
            canvas.text(direction.at(across, edge), upright);
        }
        let Area { left, bottom, .. } = canvas.bounds();
        self.finish(canvas, &tree, [left, bottom + 6.0], false)
    }

    /// Draws the branches and strips, and returns how far out the names start.
    fn draw(&self, canvas: &mut Canvas, tree: &Branches, named: bool) -> f64 {
        let mut guides = Path::default();
        for tip in self.layout.tips.iter().map(|&tip| &self.layout.branches[tip]).filter(|_| named) {
            let ends = [tree.out(tip.depth) + 2.0, tree.extent[1] + 2.0];
            guides.line(ends.map(|out| tree.direction.at(tip.position, out)));
        }
        canvas.stroke(&guides, Pen(FAINT, 0.5));
        match &self.colors {
            // The branches to groups are often too short to show a colour.
            Some(colors) if self.strips.is_empty() => {
                tree.draw(canvas, None);
                for (slot, tip) in self.layout.tips.iter().map(|&tip| &self.layout.branches[tip]).enumerate()
                {
                    let (at, level) =
                        (tree.direction.at(tip.position, tree.out(tip.depth)), colors.level(slot));
                    Marker { at, color: level.color, shape: level.shape }
                        .draw(canvas, (0.4 * tree.pitch()).min(2.8));
                }
            }
            colors => tree.draw(canvas, colors.as_ref()),
        }
        for (index, strip) in self.strips.iter().enumerate() {
            tree.strip(canvas, strip, strip_start(tree, index), MISSING);
        }
        strip_start(tree, self.strips.len()) + 1.0
    }

    /// Adds the support, a scale bar at `corner`, and the legends.
    fn finish(&self, mut canvas: Canvas, tree: &Branches, [x, y]: Point, with_numbers: bool) -> Canvas {
        let area = canvas.bounds();
        let note = self.support(&mut canvas, tree, with_numbers);
        let length = axes::round_step(self.layout.height / 10.0);
        let end = x + tree.out(length) - tree.out(0.0);
        canvas.stroke(&Path::through([[x, y - 2.0], [x, y], [end, y], [end, y - 2.0]]), AXIS);
        let label = canvas.text([end + 5.0, y - 1.0], Text::new(&axes::label(length, length)).color(MUTED));
        canvas.text([label.right + 16.0, y - 1.0], Text::new(&note).size(text::SMALL).color(MUTED));
        let strips: Vec<_> = self.strips.iter().map(|strip| (strip, Key::Swatch)).collect();
        legend::stack(&mut canvas, [area.right + 16.0, area.top], area.height().max(200.0), &strips);
        canvas
    }

    /// Marks the support of branches, and says what the marks mean.
    fn support(&self, canvas: &mut Canvas, tree: &Branches, with_numbers: bool) -> String {
        let inner = self.layout.branches.iter().skip(1).filter(|branch| branch.size > 1);
        let mut supported: Vec<_> = inner.filter_map(|branch| Some((branch, branch.support?))).collect();
        supported.sort_by_key(|(branch, _)| std::cmp::Reverse(branch.size));
        let mut taken: Vec<Area> = Vec::new();
        for &(branch, support) in &supported {
            let [x, y] = tree.direction.at(branch.position, tree.out(branch.depth));
            let size = (0.7 * tree.pitch()).min(6.5);
            let number = Text::new(&format!("{:.0}", 100.0 * support)).size(size).ending().color(MUTED);
            let at = [x - 1.5, y - 0.6 * size - 0.6];
            if with_numbers && taken.iter().all(|other| !other.overlaps(number.area(at))) {
                canvas.tint(Path::default().rectangle(number.area(at).padded(-0.2)), WHITE, 0.85);
                taken.push(canvas.text(at, number));
            } else if !with_numbers && support >= STRONG_SUPPORT && branch.size as f64 * tree.pitch() > 4.0 {
                canvas.circle([x, y], 1.5, INK);
            }
        }
        match (supported.is_empty(), with_numbers) {
            (true, _) => String::new(),
            (_, true) => "Numbers: bootstrap support (%)".into(),
            (_, false) => format!("Dots: bootstrap support ≥ {:.0}%", 100.0 * STRONG_SUPPORT),
        }
    }
}

fn strip_start(tree: &Branches, index: usize) -> f64 {
    tree.extent[1] + 4.0 + STRIP_PITCH * index as f64
}
