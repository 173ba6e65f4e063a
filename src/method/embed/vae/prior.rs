//! The distribution that new latent points are drawn from.
//!
//! Training uses a standard normal prior, but real groups fill only islands of it, and a draw from
//! the sea between them decodes to a sample like none that was seen. So after training the prior is
//! refitted to the samples' posteriors, as a mixture of small Gaussians (Ghosh et al. 2020).

use ndarray::{Array1, Array2, ArrayView2, Axis};
use rand::{Rng, distributions::WeightedIndex};
use rand_distr::StandardNormal;

use super::network::Random;
use crate::{Result, data::Archive, method::kmeans::best_split};

const MAX_COMPONENTS: usize = 128;
/// No component stands for fewer samples, so none gives one sample's place away.
const MIN_MEMBERS: usize = 3;

pub(super) struct Prior {
    pub shares: Array1<f64>,
    /// Components × axes.
    pub means: Array2<f64>,
    sds: Array2<f64>,
}

impl Prior {
    /// Cuts the samples again and again where a cut removes the most variance. NaN `sds` count as 0.
    pub fn fit(means: ArrayView2<f64>, sds: ArrayView2<f64>) -> Self {
        let mut parts = vec![Part::new(means, (0..means.nrows()).collect())];
        while parts.len() < MAX_COMPONENTS {
            parts.sort_by(|a, b| a.gain.total_cmp(&b.gain));
            let Some(mut part) = parts.pop_if(|part| part.gain > 0.0) else { break };
            let upper = part.members.split_off(part.cut);
            parts.extend([Part::new(means, part.members), Part::new(means, upper)]);
        }
        let variances = sds.mapv(|sd| if sd.is_nan() { 0.0 } else { sd * sd });
        let zeros = Array2::zeros((parts.len(), means.ncols()));
        let shares = parts.iter().map(|part| part.members.len() as f64 / means.nrows() as f64).collect();
        let mut prior = Self { shares, means: zeros.clone(), sds: zeros };
        for (index, Part { members, .. }) in parts.iter().enumerate() {
            let (points, count) = (means.select(Axis(0), members), members.len() as f64);
            let within = variances.select(Axis(0), members).sum_axis(Axis(0)) / count;
            prior.means.row_mut(index).assign(&(points.sum_axis(Axis(0)) / count));
            prior.sds.row_mut(index).assign(&(points.var_axis(Axis(0), 0.0) + within).sqrt());
        }
        prior
    }

    /// Points × axes.
    pub fn draw(&self, count: usize, random: &mut Random) -> Result<Array2<f64>> {
        let shares = WeightedIndex::new(&self.shares).map_err(|_| Archive::damaged("vae.prior.shares"))?;
        let chosen: Vec<usize> = (0..count).map(|_| random.sample(&shares)).collect();
        let noise = self.sds.select(Axis(0), &chosen).mapv(|sd| sd * random.sample::<f64, _>(StandardNormal));
        Ok(self.means.select(Axis(0), &chosen) + noise)
    }

    pub fn save(self, archive: &mut Archive) {
        archive.put("vae.prior.shares", self.shares);
        archive.put("vae.prior.means", self.means);
        archive.put("vae.prior.sds", self.sds);
    }

    pub fn from_archive(archive: &Archive) -> Result<Self> {
        let prior = Self {
            shares: archive.get("vae.prior.shares")?,
            means: archive.get("vae.prior.means")?,
            sds: archive.get("vae.prior.sds")?,
        };
        let fits = prior.means.dim() == prior.sds.dim() && prior.means.nrows() == prior.shares.len();
        if fits && prior.shares.sum().is_finite() { Ok(prior) } else { Err(Archive::damaged("vae.prior")) }
    }
}

/// Some samples, in order along the axis of their best cut.
struct Part {
    members: Vec<usize>,
    /// How many fall below the cut.
    cut: usize,
    /// The sum of squares that the cut removes; 0 if there is none to make.
    gain: f64,
}

impl Part {
    fn new(points: ArrayView2<f64>, mut members: Vec<usize>) -> Self {
        let mut best = Self { members: members.clone(), cut: 0, gain: 0.0 };
        for axis in points.columns() {
            members.sort_by(|&a, &b| axis[a].total_cmp(&axis[b]));
            let sorted: Vec<f64> = members.iter().map(|&member| axis[member]).collect();
            if let Some((cut, gain)) = best_split(&sorted, MIN_MEMBERS).filter(|&(_, gain)| gain > best.gain)
            {
                best = Self { members: members.clone(), cut, gain };
            }
        }
        best
    }
}
