//! Samples on two axes: a cloud of points, or the map.

use crate::{
    data::{Figure, stats::median},
    report::{
        Study,
        coloring::{Coloring, Level},
        draw::{
            Area, Canvas, Path, Pen, Point,
            axes::{Axis, Frame},
            labels::{self, Label},
            legend::{self, Key},
            points::{self, Marker},
        },
        layout::{
            cloud::{Cloud, Ellipse},
            map::Map,
        },
        palette::MUTED,
    },
};

const SIZE: [f64; 2] = [330.0, 280.0];
const PANEL: [f64; 2] = [165.0, 140.0];
const MAX_PANELS: usize = 6;
const MAX_NAMED_SAMPLES: usize = 24;
/// With fewer groups the legend is enough, and more would bury the plot.
const NAMED_GROUPS: std::ops::RangeInclusive<usize> = 7..=40;
/// A group whose typical sample is farther than this from its middle has no one place to name.
const MAX_NAMED_SPREAD: f64 = 45.0;

/// Some samples and how they look.
struct Scatter<'a> {
    study: &'a Study<'a>,
    rows: &'a [usize],
    colors: Coloring,
    shapes: Option<Coloring>,
}

/// The first two axes by colour and by each clustering, and the further axes in pairs.
pub fn figures(study: &Study, cloud: &Cloud) -> Vec<Figure> {
    let figure =
        |suffix: &str, canvas| Figure::new(format!("{}{suffix}", cloud.stage), cloud.title, "", canvas);
    let rows = study.rows(&cloud.embedding.samples);
    let scatter = |colors: &Coloring| Scatter::new(study, &rows, colors);
    let first = |(suffix, colors): (String, Coloring)| figure(&suffix, scatter(&colors).first_axes(cloud));
    let has_pairs = cloud.axes() > 2 || !cloud.embedding.variance_fractions.is_empty();
    let pairs = has_pairs.then(|| figure(".pairs", scatter(&study.colors).pairs(cloud)));
    colorings(study).into_iter().map(first).chain(pairs).collect()
}

/// Where the samples were taken, if the sheet says, by colour and by each clustering.
pub fn maps(study: &Study) -> Vec<Figure> {
    let Some(((stage, _), map)) = study.results.sheet.zip(Map::of(study)) else { return Vec::new() };
    let figure = |(suffix, colors): (String, Coloring)| {
        let canvas = draw_map(&map, &Scatter::new(study, &map.rows, &colors));
        Figure::new(format!("{stage}.map{suffix}"), "Sample locations", "", canvas)
    };
    colorings(study).into_iter().map(figure).collect()
}

/// The colourings that get a figure, each with what it adds to the file's name.
fn colorings(study: &Study) -> Vec<(String, Coloring)> {
    let clusterings = study.clusterings.iter().enumerate();
    let clusters = clusterings.map(|(index, (stage, _))| (format!(".{stage}"), study.clusters(index)));
    [(String::new(), study.colors.clone())].into_iter().chain(clusters).collect()
}

fn draw_map(map: &Map, scatter: &Scatter) -> Canvas {
    let mut canvas = Canvas::default();
    let frame = map.draw(&mut canvas);
    let [radius, _] = points::look(map.rows.len());
    let place = |(&place, offset): (&Point, &Point)| [0, 1].map(|i| frame.at(place)[i] + radius * offset[i]);
    scatter.markers(&mut canvas, &map.places.iter().zip(&map.offsets).map(place).collect::<Vec<_>>(), 1.0);
    scatter.legend(&mut canvas, frame.area.height());
    canvas
}

impl<'a> Scatter<'a> {
    fn new(study: &'a Study, rows: &'a [usize], colors: &Coloring) -> Self {
        let mut colors = colors.of(rows);
        let shapes = study.shapes.as_ref().map(|shapes| {
            colors.levels.iter_mut().for_each(|level| level.shape = 0);
            let mut shapes = Coloring { range: None, ..shapes.of(rows) };
            let count = shapes.missing();
            for (shape, level) in shapes.levels[..count].iter_mut().enumerate() {
                *level = Level { label: level.label.clone(), color: MUTED, shape };
            }
            shapes
        });
        Self { study, rows, colors, shapes }
    }

    fn first_axes(&self, cloud: &Cloud) -> Canvas {
        let mut canvas = Canvas::default();
        let area = Area::new(0.0, 0.0, SIZE[0], SIZE[1]);
        let (places, references) = self.panel(&mut canvas, cloud, [0, 1], area, 1.0);
        let named =
            references.iter().map(|group| Label { name: &group.label, at: group.center, color: group.color });
        let mut names: Vec<Label> = named.collect();
        if places.len() <= MAX_NAMED_SAMPLES {
            let name = |(&row, &at)| Label { name: self.study.name(row), at, color: MUTED };
            names.extend(self.rows.iter().zip(&places).map(name));
        } else if references.is_empty() {
            names = self.group_names(&places);
        }
        labels::draw(&mut canvas, area.padded(-2.0), &names, places.iter().copied());
        self.legend(&mut canvas, SIZE[1]);
        canvas
    }

    fn pairs(&self, cloud: &Cloud) -> Canvas {
        let last = cloud.axes() - 1;
        let pairs: Vec<[usize; 2]> =
            (0..=last).step_by(2).take(MAX_PANELS).map(|x| [x.min(last - 1), (x + 1).min(last)]).collect();
        let across = if pairs.len() == 4 { 2 } else { 3 };
        let mut canvas = Canvas::default();
        let room = |&axes: &[usize; 2]| {
            let area = Area::new(0.0, 0.0, PANEL[0], PANEL[1]);
            Frame { area, x: Axis::new("", [0.0, 1.0]), y: Axis::around("", cloud.values(axes[1])) }
                .left_margin()
        };
        let gap = pairs.iter().map(room).fold(0.0, f64::max) + 20.0;
        for (index, &axes) in pairs.iter().enumerate() {
            let [column, row] = [index % across, index / across].map(|place| place as f64);
            let area = Area::new(column * (PANEL[0] + gap), row * (PANEL[1] + 48.0), PANEL[0], PANEL[1]);
            self.panel(&mut canvas, cloud, axes, area, 0.65);
        }
        let height = canvas.bounds().height();
        self.legend(&mut canvas, height);
        canvas
    }

    /// Draws one plot, and returns where on the page its samples and the reference's groups lie.
    fn panel(
        &self,
        canvas: &mut Canvas,
        cloud: &Cloud,
        axes: [usize; 2],
        area: Area,
        zoom: f64,
    ) -> (Vec<Point>, Vec<Ellipse>) {
        let mut references = cloud.reference_groups(axes).unwrap_or_default();
        if self.colors.name != "group" {
            references.iter_mut().for_each(|group| group.color = MUTED);
        }
        let ellipses = [self.mixture(cloud, axes), references.clone()].concat();
        let values = axes.map(|axis| cloud.values(axis));
        let [x, y] = [0, 1].map(|side| {
            let outlines = ellipses.iter().flat_map(Ellipse::outline).map(|point| point[side]);
            Axis::around(&cloud.axis_title(axes[side]), values[side].iter().copied().chain(outlines))
        });
        let frame = Frame { area, x, y };
        // Where the axes mean nothing apart, only distances can be read.
        let frame = if cloud.embedding.space.axis.is_none() { frame.on_one_scale() } else { frame };
        frame.draw(canvas);
        for ellipse in &ellipses {
            let mut outline = Path::default();
            outline.polygon(ellipse.outline().map(|point| frame.at(point)));
            canvas.tint(&outline, ellipse.color, 0.09);
            canvas.stroke(&outline, Pen(ellipse.color, 0.6 * zoom));
        }
        let places: Vec<Point> = values[0].iter().zip(&values[1]).map(|(&x, &y)| frame.at([x, y])).collect();
        self.markers(canvas, &places, zoom);
        references.iter_mut().for_each(|group| group.center = frame.at(group.center));
        (places, references)
    }

    /// The Gaussians of the clustering that colours the samples, if it was fitted on these axes.
    fn mixture(&self, cloud: &Cloud, axes: [usize; 2]) -> Vec<Ellipse> {
        let clustering = self.study.clustering_behind(&self.colors);
        let fitted = clustering.filter(|clustering| axes[1] < cloud.mixture_axes(clustering));
        fitted.map(|clustering| Cloud::mixture(clustering, axes)).unwrap_or_default()
    }

    fn markers(&self, canvas: &mut Canvas, places: &[Point], zoom: f64) {
        let shapes = self.shapes.as_ref().unwrap_or(&self.colors);
        let known = places.iter().enumerate().filter(|(_, at)| at.iter().all(|length| length.is_finite()));
        let marker = |(item, &at)| Marker {
            at,
            color: self.colors.level(item).color,
            shape: shapes.level(item).shape,
        };
        let [radius, opacity] = points::look(places.len());
        points::draw(canvas, &known.map(marker).collect::<Vec<_>>(), [(radius * zoom).max(0.6), opacity]);
    }

    /// A label at the middle of each group that has one.
    fn group_names(&self, places: &[Point]) -> Vec<Label<'_>> {
        if !self.colors.is_discrete() || !NAMED_GROUPS.contains(&self.colors.present().len()) {
            return Vec::new();
        }
        let groups = self.colors.levels[..self.colors.missing()].iter().zip(self.colors.members());
        let labels = groups.filter(|(_, members)| !members.is_empty()).filter_map(|(level, members)| {
            let typical =
                |measure: &dyn Fn(Point) -> f64| median(members.iter().map(|&item| measure(places[item])));
            let middle = [typical(&|[x, _]| x), typical(&|[_, y]| y)];
            let distance = |[x, y]: Point| (x - middle[0]).hypot(y - middle[1]);
            let at = members
                .iter()
                .map(|&item| places[item])
                .min_by(|&a, &b| distance(a).total_cmp(&distance(b)))?;
            (typical(&distance) < MAX_NAMED_SPREAD).then_some(Label {
                name: &level.label,
                at,
                color: level.color,
            })
        });
        labels.collect()
    }

    fn legend(&self, canvas: &mut Canvas, height: f64) {
        let colorings: Vec<_> =
            [&self.colors].into_iter().chain(&self.shapes).map(|c| (c, Key::Marker)).collect();
        legend::stack(canvas, [canvas.bounds().right + 14.0, 0.0], height, &colorings);
    }
}
