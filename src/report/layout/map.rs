//! Where the samples were taken, over the outline of the land.

use std::collections::HashMap;

use crate::report::{
    Study,
    draw::{
        Area, Canvas, Path, Pen, Point,
        axes::{AXIS, Axis, Frame, extent},
    },
    palette::{Color, MUTED},
    study::numbers,
};

/// See `assets/land.py`.
const LAND: &[u8] = include_bytes!("../assets/land.bin");
const LAND_COLOR: Color = Color(0xeeece6);
/// The most width and height of a drawing.
const SIZE: [f64; 2] = [400.0, 280.0];
const STEPS_PER_DEGREE: f64 = 50.0;
/// The outline is too coarse for a map of fewer degrees than this.
const MIN_SPAN_WITH_LAND: f64 = 2.0;

const LONGITUDES: &[&str] = &["longitude", "lon", "long", "lng", "decimallongitude"];
const LATITUDES: &[&str] = &["latitude", "lat", "decimallatitude"];

/// The samples that have coordinates.
pub struct Map {
    /// The table's row for each.
    pub rows: Vec<usize>,
    /// Longitude and latitude. Longitudes run past 180 if that keeps the samples closer together.
    pub places: Vec<Point>,
    /// How far to move each marker, in radii, so that the samples of one site all show.
    pub offsets: Vec<Point>,
    /// The longitudes and latitudes to show, 4 wide to 3 high at the middle latitude where the globe allows.
    pub window: [[f64; 2]; 2],
}

impl Map {
    pub fn of(study: &Study) -> Option<Self> {
        let column = |names: &[&str]| {
            let plain = |name: &str| name.to_lowercase().replace(|c: char| !c.is_alphabetic(), "");
            let named = |wanted: &&str| study.table.columns.iter().find(|(name, _)| plain(name) == *wanted);
            numbers(&names.iter().find_map(named)?.1)
        };
        let pairs = column(LONGITUDES)?.into_iter().zip(column(LATITUDES)?).map(<[f64; 2]>::from);
        let (rows, mut places): (Vec<usize>, Vec<Point>) =
            pairs.enumerate().filter(|(_, [x, y])| x.abs() <= 360.0 && y.abs() <= 90.0).unzip();
        let span = |places: &[Point], axis: usize| extent(places.iter().map(|place| place[axis]));
        let eastward: Vec<Point> = places.iter().map(|&[x, y]| [x.rem_euclid(360.0), y]).collect();
        let width = |places: &[Point]| span(places, 0)[1] - span(places, 0)[0];
        if width(&places) > 180.0 && width(&eastward) < 180.0 {
            places = eastward;
        }
        let window = window([span(&places, 0), span(&places, 1)]);
        (!rows.is_empty()).then_some(Self { rows, offsets: fanned_out(&places), places, window })
    }

    /// The window's width over its height, on the ground.
    pub fn aspect(&self) -> f64 {
        let [[west, east], [south, north]] = self.window;
        (east - west) * stretch([south, north]) / (north - south)
    }

    /// Draws the land and the axes, and gives their frame.
    pub fn draw(&self, canvas: &mut Canvas) -> Frame {
        let height = SIZE[1].min(SIZE[0] / self.aspect());
        let frame = Frame {
            area: Area::new(0.0, 0.0, height * self.aspect(), height),
            x: Axis::new("Longitude (°E)", self.window[0]),
            y: Axis::new("Latitude (°N)", self.window[1]),
        };
        let mut land = Path::default();
        for ring in self.land() {
            land.polygon(ring.into_iter().map(|place| frame.at(place)));
        }
        canvas.fill(&land, LAND_COLOR);
        canvas.stroke(&land, Pen(LAND_COLOR.mix(MUTED, 0.45), 0.4));
        canvas.stroke(Path::default().rectangle(frame.area), AXIS);
        frame.draw(canvas);
        frame
    }

    /// The coasts within the window, as rings that are pressed flat against its edges.
    pub fn land(&self) -> Vec<Vec<Point>> {
        let [[west, east], [south, north]] = self.window;
        let mut words = LAND.as_chunks().0.iter().map(|&bytes| i16::from_le_bytes(bytes));
        let mut rings = Vec::new();
        while let Some(count) = words.next().filter(|_| east - west >= MIN_SPAN_WITH_LAND) {
            let degrees: Vec<f64> = words
                .by_ref()
                .take(2 * count as usize)
                .map(|word| f64::from(word) / STEPS_PER_DEGREE)
                .collect();
            for turn in [-360.0, 0.0, 360.0] {
                let corners = degrees.as_chunks().0.iter();
                let pressed = corners.map(|&[x, y]| [(x + turn).clamp(west, east), y.clamp(south, north)]);
                let mut ring: Vec<Point> = Vec::new();
                for point in pressed {
                    let in_line = |a: Point, b: Point| (0..2).any(|i| a[i] == b[i] && b[i] == point[i]);
                    if ring.last_chunk().is_some_and(|&[a, b]| in_line(a, b)) {
                        ring.pop();
                    }
                    ring.push(point);
                }
                rings.extend((ring.len() > 3).then_some(ring));
            }
        }
        rings
    }
}

/// Sets the samples of each site in a sunflower spiral about it.
fn fanned_out(places: &[Point]) -> Vec<Point> {
    const GOLDEN_ANGLE: f64 = 2.399_963_229_728_653;
    const MAX_FANNED: usize = 40;
    let mut counts: HashMap<[u64; 2], usize> = HashMap::new();
    let offset = |place: &Point| {
        let earlier = counts.entry(place.map(f64::to_bits)).or_default();
        let turn = (std::mem::replace(earlier, *earlier + 1) % MAX_FANNED) as f64;
        <[f64; 2]>::from((turn * GOLDEN_ANGLE).sin_cos()).map(|lean| 0.85 * turn.sqrt() * lean)
    };
    places.iter().map(offset).collect()
}

/// The length of a degree of longitude in the middle of some latitudes, as a share of one at the equator.
fn stretch([south, north]: [f64; 2]) -> f64 {
    south.midpoint(north).to_radians().cos().max(0.2)
}

fn window([[west, east], [south, north]]: [[f64; 2]; 2]) -> [[f64; 2]; 2] {
    let aspect = 4.0 / 3.0 / stretch([south, north]);
    let half_height = 0.6 * (north - south).max((east - west) / aspect);
    let half_width = (half_height * aspect).min(180.0);
    let [x, y] = [west.midpoint(east), south.midpoint(north)];
    [[x - half_width, x + half_width], [(y - half_height).max(-90.0), (y + half_height).min(90.0)]]
}
