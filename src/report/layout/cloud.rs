//! Samples as points, with the ellipses that go with them.

use std::f64::consts::TAU;

use ndarray::Array2;
use serde::{Deserialize, Serialize};

use crate::{
    data::{Clustering, Embedding},
    report::{
        Headline,
        draw::Point,
        palette::{self, Color},
    },
};

/// The squared radius that holds 95% of a two-dimensional Gaussian: -2 ln 0.05.
const CHI_SQUARE_95: f64 = 5.991_464_547_107_98;

/// The points `center + u cos t + v sin t`.
#[derive(Clone, Debug, Serialize)]
pub struct Ellipse {
    pub label: String,
    pub color: Color,
    pub center: Point,
    pub u: Point,
    pub v: Point,
}

impl Ellipse {
    /// The 95% region of a Gaussian; `u` and `v` are the columns of the covariance's Cholesky factor.
    fn new(label: String, color: Color, center: Point, [xx, xy, yy]: [f64; 3]) -> Option<Self> {
        let lean = if xx > 0.0 { xy / xx.sqrt() } else { 0.0 };
        let [u, v] = [[xx.sqrt(), lean], [0.0, (yy - lean * lean).max(0.0).sqrt()]]
            .map(|column| column.map(|entry| entry * CHI_SQUARE_95.sqrt()));
        [center, u, v].as_flattened().iter().all(|x| x.is_finite()).then_some(Self {
            label,
            color,
            center,
            u,
            v,
        })
    }

    pub fn outline(&self) -> impl Iterator<Item = Point> {
        (0..64).map(|step| {
            let (sin, cos) = (TAU * f64::from(step) / 64.0).sin_cos();
            [0, 1].map(|axis| self.center[axis] + self.u[axis] * cos + self.v[axis] * sin)
        })
    }
}

/// The groups among which new samples were placed.
#[derive(Serialize, Deserialize)]
pub struct Reference {
    pub groups: Vec<Option<String>>,
    /// Groups × axes.
    pub centres: Array2<f64>,
    /// Their standard deviations, likewise.
    pub spreads: Array2<f64>,
}

/// An embedding, ready to plot on any two axes.
pub struct Cloud<'a> {
    pub stage: &'a str,
    pub title: &'a str,
    pub embedding: &'a Embedding,
    pub reference: Option<&'a Reference>,
}

impl<'a> Cloud<'a> {
    pub fn new(stage: &'a str, embedding: &'a Embedding) -> Self {
        Self { stage, title: &embedding.space.title, embedding, reference: None }
    }

    /// How many of its axes hold structure, if that was tested.
    pub fn headline(&self) -> Option<Headline> {
        Some(Headline::found(self.embedding.informative?, "PC", "with structure"))
    }

    /// A lone axis is plotted against the order of the samples, so there are always two.
    pub fn axes(&self) -> usize {
        self.embedding.shown.max(2)
    }

    pub fn axis_title(&self, axis: usize) -> String {
        let name = format!("{}{}", self.embedding.space.label, axis + 1);
        match self.embedding.variance_fractions.get(axis) {
            _ if axis >= self.embedding.shown => "Sample, in the input's order".into(),
            Some(&fraction) => format!("{name} ({})", percent(fraction)),
            None => name,
        }
    }

    pub fn values(&self, axis: usize) -> Vec<f64> {
        if axis < self.embedding.shown {
            self.embedding.coordinates.column(axis).to_vec()
        } else {
            (1..=self.embedding.samples.len()).map(|place| place as f64).collect()
        }
    }

    /// On how many leading axes a clustering's Gaussians can be drawn: none unless it was fitted here.
    pub fn mixture_axes(&self, clustering: &Clustering) -> usize {
        let Embedding { space, samples, coordinates, shown, .. } = self.embedding;
        let Some(largest) = clustering.gaussians.first() else { return 0 };
        if clustering.space.as_ref() != Some(space) || clustering.samples != *samples {
            return 0;
        }
        // Of two PCAs of the same samples, only the one that was clustered has the same centres.
        let weights = clustering.memberships.column(0);
        let agrees = |&axis: &usize| {
            let center = weights.dot(&coordinates.column(axis)) / weights.sum();
            (center - largest.mean[axis]).abs() <= 0.5 * largest.covariance[[axis, axis]].sqrt()
        };
        (0..largest.mean.len().min(*shown)).take_while(agrees).count()
    }

    /// Each cluster's Gaussian on two axes, which must be among the [`Cloud::mixture_axes`].
    pub fn mixture(clustering: &Clustering, [x, y]: [usize; 2]) -> Vec<Ellipse> {
        let ellipses = clustering.gaussians.iter().enumerate().filter_map(|(cluster, gaussian)| {
            let spread = [[x, x], [x, y], [y, y]].map(|entry| gaussian.covariance[entry]);
            let center = [gaussian.mean[x], gaussian.mean[y]];
            Ellipse::new((cluster + 1).to_string(), palette::cluster_color(cluster), center, spread)
        });
        ellipses.collect()
    }

    /// Where each group of the reference lies on two axes, in the colour of the samples assigned to it.
    pub fn reference_groups(&self, [x, y]: [usize; 2]) -> Option<Vec<Ellipse>> {
        let Reference { groups, centres, spreads } =
            self.reference.filter(|all| x.max(y) < all.centres.ncols())?;
        let levels = palette::levels(groups);
        let ellipses = groups.iter().enumerate().filter_map(|(row, group)| {
            let color =
                palette::group_color(levels.iter().position(|&level| Some(level) == group.as_deref())?);
            let spread = [spreads[[row, x]].powi(2), 0.0, spreads[[row, y]].powi(2)];
            Ellipse::new(group.clone()?, color, [centres[[row, x]], centres[[row, y]]], spread)
        });
        Some(ellipses.collect())
    }
}

/// A fraction as a percentage, to two significant digits at least.
pub fn percent(fraction: f64) -> String {
    format!("{:.1$}%", 100.0 * fraction, if fraction < 0.00995 { 2 } else { 1 })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_ellipse_lies_at_the_mahalanobis_distance_that_holds_95_percent() {
        let [xx, xy, yy] = [4.0, -1.5, 1.0];
        let ellipse = Ellipse::new(String::new(), palette::INK, [1.0, 2.0], [xx, xy, yy]).unwrap();
        for [x, y] in ellipse.outline().map(|[x, y]| [x - 1.0, y - 2.0]) {
            let squared = (yy * x * x - 2.0 * xy * x * y + xx * y * y) / (xx * yy - xy * xy);
            assert!(((-squared / 2.0).exp() - 0.05).abs() < 1e-12);
        }
    }
}
