//! The numbers that the page's script draws. `js/types.d.ts` describes them for that side.

use std::collections::BTreeMap;

use rayon::prelude::*;
use serde::Serialize;

use crate::{
    data::Cells,
    report::{
        Panel, Study,
        coloring::Coloring,
        draw::{Point, points},
        layout::{
            cloud::{Cloud, Ellipse},
            map::Map,
        },
        palette::SHAPES,
    },
};

/// A column with more values than this names samples, rather than groups them.
const MAX_LEVELS: usize = 252;
/// Ellipses are kept for each pair among this many leading axes.
const MAX_ELLIPSE_AXES: usize = 12;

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
    panels: &'a [Panel],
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

impl<'a> Data<'a> {
    pub fn of(study: &'a Study, panels: &'a [Panel]) -> Self {
        let columns = study.table.columns.par_iter().map(|(name, cells)| match cells {
            Cells::Text(cells) => Column::Text { name, cells },
            Cells::Numbers(cells) => {
                Column::Numbers { name, cells: cells.iter().copied().map(rounded).collect() }
            }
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
        Self {
            columns: columns.collect(),
            colorings: colorings(study),
            shapes: SHAPES,
            look: points::look(study.table.rows()),
            clouds: study.clouds().map(|cloud| CloudData::of(study, cloud)).collect(),
            map,
            panels,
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
        let mixtures = study.clusterings.iter().enumerate().map(|(index, (_, clustering))| {
            let ellipses =
                by_pair(cloud.mixture_axes(clustering), &|axes| Some(Cloud::mixture(clustering, axes)));
            (study.cluster_column(index), ellipses)
        });
        let rows = study.rows(&cloud.embedding.samples);
        let axis = |axis| {
            let values = cloud.values(axis);
            let holds = |cells: &[f64]| rows.iter().map(|&row| &cells[row]).eq(&values);
            let column =
                study.table.columns.iter().position(|(_, cells)| cells.as_numbers().is_some_and(holds));
            let own = || Coordinates::Own(values.iter().copied().map(rounded).collect());
            (cloud.axis_title(axis), column.map_or_else(own, Coordinates::Column))
        };
        Self {
            title: cloud.title,
            stage: cloud.stage,
            axes: (0..cloud.axes()).into_par_iter().map(axis).collect(),
            mixtures: mixtures.collect(),
            reference: by_pair(cloud.embedding.shown, &|axes| cloud.reference_groups(axes)),
            rows,
        }
    }
}
