//! A self-organising map on a rectangular grid (Tamayo et al. 1999), trained by Kohonen's batch
//! rule, which needs no learning rate and does not depend on the order of the rows.

use std::{fmt, str::FromStr};

use ndarray::Array2;
use rand::SeedableRng;
use rand_xoshiro::Xoshiro256PlusPlus;
use serde::{Deserialize, Serialize};

use super::{Metric, Profiles, kmeans::nearest};
use crate::{
    Progress,
    data::{labels::group_sums, stats::mean},
    kernel::linalg::product,
};

const EPOCHS: usize = 40;
/// The neighbourhood's last radius, at which a node's neighbours weigh under 1%.
const LAST_RADIUS: f64 = 0.3;

/// The shape of a map, written `4x3`. Its nodes are numbered along each row in turn.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct MapShape {
    width: usize,
    height: usize,
}

impl MapShape {
    /// The number of nodes.
    pub fn nodes(self) -> usize {
        self.width * self.height
    }

    /// A node's column and row, from 0.
    pub fn place(self, node: usize) -> [usize; 2] {
        [node % self.width, node / self.width]
    }
}

impl FromStr for MapShape {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let side = |side: &str| side.parse().ok().filter(|side| (1..=50).contains(side));
        let shape = text
            .split_once('x')
            .and_then(|(width, height)| Some(Self { width: side(width)?, height: side(height)? }));
        shape.ok_or("give a shape such as 4x3, with sides from 1 to 50")
    }
}

impl TryFrom<String> for MapShape {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse()
    }
}

impl fmt::Display for MapShape {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}x{}", self.width, self.height)
    }
}

impl From<MapShape> for String {
    fn from(shape: MapShape) -> Self {
        shape.to_string()
    }
}

/// A trained map.
#[derive(Clone, Debug, PartialEq)]
pub struct Map {
    /// Its shape.
    pub shape: MapShape,
    /// Each profile's node.
    pub labels: Vec<usize>,
    /// Nodes × positions.
    pub nodes: Array2<f64>,
}

impl Profiles {
    /// Trains a map on the profiles, each scaled to a mean square of 1 as Cluster 3.0 does.
    pub fn self_organising_map(
        &self,
        shape: MapShape,
        metric: Metric,
        seed: u64,
        progress: &dyn Progress,
    ) -> Map {
        let mut scaled = self.clone();
        scale_rows(&mut scaled.values);
        let prepared = scaled.prepare(metric);
        let mut nodes =
            scaled.plus_plus(&prepared, shape.nodes(), &mut Xoshiro256PlusPlus::seed_from_u64(seed));
        let first_radius = shape.width.max(shape.height) as f64 / 2.0;
        progress.start(EPOCHS as u64);
        for epoch in 0..EPOCHS {
            let radius = first_radius * (LAST_RADIUS / first_radius).powf(epoch as f64 / (EPOCHS - 1) as f64);
            let pull = Array2::from_shape_fn((shape.nodes(), shape.nodes()), |(a, b)| {
                let ([ax, ay], [bx, by]) = (shape.place(a), shape.place(b));
                let gap = (ax.abs_diff(bx).pow(2) + ay.abs_diff(by).pow(2)) as f64;
                (-gap / (2.0 * radius * radius)).max(-500.0).exp()
            });
            let [sums, counts] =
                group_sums(scaled.values(), &nearest(&prepared, nodes.view()).0, shape.nodes());
            nodes = product(pull.view(), sums.view()) / product(pull.view(), counts.view());
            scale_rows(&mut nodes);
            progress.advance(1);
        }
        Map { shape, labels: nearest(&prepared, nodes.view()).0, nodes }
    }
}

fn scale_rows(values: &mut Array2<f64>) {
    for mut row in values.rows_mut() {
        let size = mean(row.iter().map(|x| x * x)).sqrt();
        if size > 0.0 {
            row /= size;
        }
    }
}
