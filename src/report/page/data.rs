//! The numbers that the page's script draws. `js/types.d.ts` describes them for that side.

use std::collections::BTreeMap;

use base64::prelude::*;
use rayon::prelude::*;
use serde::Serialize;

use crate::{
    data::{Cells, Heatmap, Leaves, pick},
    report::{
        Study,
        coloring::Coloring,
        draw::{Point, points},
        layout::{
            cells::{self, Scale},
            cloud::{Cloud, Ellipse},
            map::Map,
            tree::{Branch, TreeLayout},
        },
        palette::{Color, SHAPES},
    },
};

/// A column with more values than this names samples, rather than groups them.
const MAX_LEVELS: usize = 252;
/// Ellipses are kept for each pair among this many leading axes.
const MAX_ELLIPSE_AXES: usize = 12;
/// Beyond this many cells, a heatmap's neighbouring columns are averaged, and then its rows.
const MAX_CELLS: usize = 6_000_000;
const MIN_AVERAGED_COLUMNS: usize = 300;

#[derive(Serialize)]
pub struct Data<'a> {
    columns: Vec<Column<'a>>,
    /// The first is shown at the start.
    colorings: Vec<Coloring>,
    shapes: [&'static [Point]; SHAPES.len()],
    /// The radius and opacity of a marker.
    look: [f64; 2],
    clouds: Vec<CloudData<'a>>,
    map: Option<MapData>,
    trees: Vec<TreeData<'a>>,
    heatmaps: Vec<HeatmapData<'a>>,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Column<'a> {
    Text { name: &'a str, cells: &'a [Option<String>] },
    Numbers { name: &'a str, cells: Vec<f64> },
}

#[derive(Serialize)]
#[serde(untagged)]
enum Coordinates {
    /// The table has them already, in this column.
    Column(usize),
    Own(Vec<f64>),
}

/// Ellipses by pair of axes, such as `0,1`.
type Ellipses = BTreeMap<String, Vec<Ellipse>>;

#[derive(Serialize)]
struct CloudData<'a> {
    title: &'a str,
    stage: &'a str,
    rows: Vec<usize>,
    axes: Vec<(String, Coordinates)>,
    /// Each clustering's column and Gaussians.
    mixtures: Vec<(String, Ellipses)>,
    reference: Ellipses,
}

#[derive(Serialize)]
struct MapData {
    rows: Vec<usize>,
    places: Vec<Point>,
    offsets: Vec<Point>,
    window: [[f64; 2]; 2],
    aspect: f64,
    land: Vec<Vec<Point>>,
}

#[derive(Serialize)]
struct TreeData<'a> {
    stage: &'a str,
    rooted: bool,
    rows: Vec<usize>,
    branches: Branches,
}

/// A [`TreeLayout`] by column. Each number is given relative to another, which leaves most of them
/// small or alike, and a third of the size once compressed.
#[derive(Serialize)]
struct Branches {
    height: f64,
    size: Vec<usize>,
    /// How many places before it its parent is.
    back: Vec<usize>,
    /// In ten-thousandths of the height.
    depth: Vec<i64>,
    /// Its reach less its depth, likewise.
    beyond: Vec<i64>,
    /// Its position less its first leaf's place, in tenths.
    offset: Vec<i64>,
    support: Vec<Option<f64>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct HeatmapData<'a> {
    stage: &'a str,
    unit: &'a str,
    range: [f64; 2],
    colors: Vec<Color>,
    cells: String,
    steps: [usize; 2],
    rows: Vec<usize>,
    genes: Vec<String>,
    labels: Vec<String>,
    modules: Coloring,
    gene_tree: Branches,
    sample_tree: Branches,
}

impl<'a> Data<'a> {
    pub fn of(study: &'a Study) -> Self {
        let columns = study.table.columns.par_iter().map(|(name, cells)| match cells {
            Cells::Text(cells) => Column::Text { name, cells },
            Cells::Numbers(cells) => {
                Column::Numbers { name, cells: cells.iter().copied().map(rounded).collect() }
            }
        });
        let trees = study.results.trees.iter().filter(|(_, tree)| tree.leaves == Leaves::Samples);
        let trees = trees.map(|&(stage, tree)| {
            let layout = TreeLayout::new(tree);
            let rows = pick(&study.rows(&tree.names), &layout.leaves);
            TreeData { stage, rooted: tree.rooted, rows, branches: Branches::of(layout) }
        });
        let map = Map::of(study).map(|map| MapData {
            land: map
                .land()
                .into_iter()
                .map(|ring| ring.into_iter().map(|at| at.map(rounded)).collect())
                .collect(),
            aspect: map.aspect(),
            window: map.window,
            rows: map.rows,
            places: map.places,
            offsets: map.offsets.into_iter().map(|offset| offset.map(rounded)).collect(),
        });
        let heatmaps = study.results.heatmaps.iter();
        Self {
            columns: columns.collect(),
            colorings: colorings(study),
            shapes: SHAPES,
            look: points::look(study.table.rows()),
            clouds: Cloud::all(study).map(|cloud| CloudData::of(study, cloud)).collect(),
            map,
            trees: trees.collect(),
            heatmaps: heatmaps.map(|&(stage, heatmap)| HeatmapData::of(study, stage, heatmap)).collect(),
        }
    }
}

fn colorings(study: &Study) -> Vec<Coloring> {
    let others = study.table.columns.par_iter().skip(1).filter(|(name, _)| *name != study.colors.name);
    let mut colorings = vec![study.colors.clone()];
    colorings.par_extend(
        others
            .filter_map(|(name, _)| study.coloring(name))
            .filter(|coloring| coloring.missing() <= MAX_LEVELS),
    );
    colorings
}

/// A number to five significant digits, or whole if that is more, so that it is short as text.
pub fn rounded(value: f64) -> f64 {
    let scale = 10f64.powi((4.0 - value.abs().log10().floor()).clamp(0.0, 300.0) as i32);
    (value * scale).round() / scale
}

impl<'a> CloudData<'a> {
    fn of(study: &Study, cloud: Cloud<'a>) -> Self {
        let by_pair = |axes: usize, ellipses: &dyn Fn([usize; 2]) -> Option<Vec<Ellipse>>| -> Ellipses {
            let axes = 0..axes.min(MAX_ELLIPSE_AXES);
            let pairs = axes.clone().flat_map(|x| axes.clone().map(move |y| [x, y]));
            let short = |mut ellipse: Ellipse| {
                [ellipse.center, ellipse.u, ellipse.v] =
                    [ellipse.center, ellipse.u, ellipse.v].map(|p| p.map(rounded));
                ellipse
            };
            pairs
                .filter_map(|[x, y]| {
                    Some((format!("{x},{y}"), ellipses([x, y])?.into_iter().map(short).collect()))
                })
                .collect()
        };
        let mixtures = study.results.clusterings.iter().enumerate().map(|(index, (_, clustering))| {
            let ellipses =
                by_pair(cloud.mixture_axes(clustering), &|axes| Some(Cloud::mixture(clustering, axes)));
            (study.cluster_column(index), ellipses)
        });
        let axis = |axis| {
            let values = cloud.values(axis);
            let holds = |cells: &[f64]| cloud.rows.iter().map(|&row| &cells[row]).eq(&values);
            let column =
                study.table.columns.iter().position(|(_, cells)| cells.as_numbers().is_some_and(holds));
            let own = || Coordinates::Own(values.iter().copied().map(rounded).collect());
            (cloud.axis_title(axis), column.map_or_else(own, Coordinates::Column))
        };
        Self {
            title: cloud.title(),
            stage: cloud.stage,
            axes: (0..cloud.axes()).into_par_iter().map(axis).collect(),
            mixtures: mixtures.collect(),
            reference: by_pair(cloud.embedding.shown, &|axes| cloud.reference_groups(axes)),
            rows: cloud.rows,
        }
    }
}

impl Branches {
    fn of(TreeLayout { branches, height, .. }: TreeLayout) -> Self {
        let whole =
            |field: &dyn Fn(&Branch) -> f64| branches.iter().map(|b| field(b).round() as i64).collect();
        let level = |depth: f64| (1e4 * depth / height).round();
        Self {
            height,
            size: branches.iter().map(|branch| branch.size).collect(),
            back: branches.iter().enumerate().map(|(index, branch)| index - branch.parent).collect(),
            depth: whole(&|branch| level(branch.depth)),
            beyond: whole(&|branch| level(branch.reach) - level(branch.depth)),
            offset: whole(&|branch| 10.0 * (branch.position - branch.first as f64)),
            support: branches.iter().map(|branch| branch.support).collect(),
        }
    }
}

impl<'a> HeatmapData<'a> {
    fn of(study: &Study, stage: &'a str, heatmap: &'a Heatmap) -> Self {
        let [genes, samples] = [&heatmap.gene_tree, &heatmap.sample_tree].map(TreeLayout::new);
        let (height, width) = heatmap.values.dim();
        let across = width.div_ceil((MAX_CELLS / height).max(MIN_AVERAGED_COLUMNS));
        let steps = [(height * width.div_ceil(across)).div_ceil(MAX_CELLS), across];
        let scale = Scale::of(heatmap, study.red_green);
        Self {
            stage,
            unit: &heatmap.unit,
            range: scale.range,
            colors: scale.colors(),
            cells: BASE64_STANDARD.encode(scale.bytes(heatmap, &genes.leaves, &samples.leaves, steps)),
            steps,
            rows: pick(&study.rows(&heatmap.sample_tree.names), &samples.leaves),
            genes: pick(&heatmap.gene_tree.names, &genes.leaves),
            labels: pick(&heatmap.gene_labels, &genes.leaves),
            modules: cells::modules(heatmap, &genes.leaves),
            gene_tree: Branches::of(genes),
            sample_tree: Branches::of(samples),
        }
    }
}
