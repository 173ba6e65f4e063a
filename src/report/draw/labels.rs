//! Names set among the points of a plot, clear of each other and, where possible, of the points.

use ndarray::{Array2, s};

use super::{Area, Canvas, Path, Pen, Point, Text, text};
use crate::report::palette::{Color, INK, WHITE};

/// The side of the squares in which points are looked for.
const CELL: f64 = 3.0;
const DISTANCES: [f64; 7] = [6.0, 10.0, 15.0, 21.0, 28.0, 37.0, 48.0];
const DIRECTIONS: usize = 16;

/// A name and the place that it names.
pub struct Label<'a> {
    pub name: &'a str,
    pub at: Point,
    pub color: Color,
}

/// The squares of an area that hold a point.
struct Occupancy {
    area: Area,
    taken: Array2<bool>,
}

impl Occupancy {
    fn new(area: Area, points: impl Iterator<Item = Point>) -> Self {
        let shape = [area.width(), area.height()].map(|length| (length / CELL) as usize + 1);
        let mut grid = Self { area, taken: Array2::default(shape) };
        for point in points {
            let cell = grid.cell(point);
            grid.taken[cell] = true;
        }
        grid
    }

    fn cell(&self, point: Point) -> [usize; 2] {
        let [x, y] = self.area.nearest(point);
        [((x - self.area.left) / CELL) as usize, ((y - self.area.top) / CELL) as usize]
    }

    fn within(&self, area: Area) -> usize {
        let ([left, top], [right, bottom]) =
            (self.cell([area.left, area.top]), self.cell([area.right, area.bottom]));
        self.taken.slice(s![left..=right, top..=bottom]).iter().filter(|&&taken| taken).count()
    }
}

/// Sets each label near its place within `area`. One for which there is no room is left out.
pub fn draw(canvas: &mut Canvas, area: Area, labels: &[Label], points: impl Iterator<Item = Point>) {
    let occupancy = Occupancy::new(area, points);
    let mut placed: Vec<(Area, Text, &Label)> = Vec::new();
    for label in labels {
        let text = Text::new(label.name).size(text::SMALL).centered().color(label.color.mix(INK, 0.35));
        let is_free = |spot: &Area| {
            area.union(*spot) == area
                && placed.iter().all(|(other, _, named)| {
                    !other.padded(1.5).overlaps(*spot) && !crosses(named.at, *other, *spot)
                })
        };
        let cost = |spot: &Area| {
            let crossed = placed.iter().filter(|(other, ..)| crosses(label.at, *spot, *other)).count();
            gap(label.at, *spot) + (7 * occupancy.within(spot.padded(2.0)) + 60 * crossed) as f64
        };
        let costed = spots(label.at, text.area([0.0, 0.0])).filter(is_free).map(|spot| (cost(&spot), spot));
        if let Some((_, spot)) = costed.min_by(|a, b| a.0.total_cmp(&b.0)) {
            placed.push((spot, text, label));
        }
    }
    for (spot, text, label) in placed.iter().filter(|(spot, _, label)| gap(label.at, *spot) > 8.0) {
        canvas.stroke(&Path::through([label.at, spot.padded(0.5).nearest(label.at)]), Pen(text.color, 0.4));
    }
    for (spot, text, _) in placed {
        if occupancy.within(spot) > 0 {
            canvas.tint(Path::default().rectangle(spot.padded(0.5)), WHITE, 0.9);
        }
        canvas.text(spot.center(), text);
    }
}

/// Places for a box, in rings about a point.
fn spots([x, y]: Point, size: Area) -> impl Iterator<Item = Area> {
    let (width, height) = (size.width(), size.height());
    (0..DIRECTIONS).flat_map(move |direction| {
        let (sin, cos) = (std::f64::consts::TAU * direction as f64 / DIRECTIONS as f64).sin_cos();
        let beside = |lean: f64, length: f64| ((1.5 * lean).clamp(-1.0, 1.0) - 1.0) * length / 2.0;
        DISTANCES.map(|far| {
            Area::new(x + far * cos + beside(cos, width), y - far * sin + beside(-sin, height), width, height)
        })
    })
}

fn gap(point: Point, spot: Area) -> f64 {
    let [x, y] = spot.nearest(point);
    (x - point[0]).hypot(y - point[1])
}

/// Whether the line from `point` to `spot` runs through `other`.
fn crosses(point: Point, spot: Area, other: Area) -> bool {
    let end = spot.nearest(point);
    let along =
        |step: u8| [0, 1].map(|axis| point[axis] + (end[axis] - point[axis]) * f64::from(step) / 10.0);
    Area::around([point, end]).padded(0.1).overlaps(other)
        && (0..=10).map(along).any(|at| other.nearest(at) == at)
}
