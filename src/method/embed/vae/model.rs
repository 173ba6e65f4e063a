//! An autoencoder's loss and its gradient (Kingma and Welling 2014).
//!
//! For a sample `x` the encoder gives `q(z) = N(mean, sd²)`. With `z = mean + sd ε`, the loss is
//! `-ln p(x | z) + KL(q ‖ N(0, I))`, the negative of the evidence lower bound.

use ndarray::{Array2, ArrayView2, Axis, Zip, s};
use rand::Rng;
use rand_distr::StandardNormal;

use super::{
    input::WideInput,
    network::{Activations, Random, Stack, Weights},
    stress::Stress,
};
use crate::kernel::vae::AdamStep;

/// What scores the decoder's units against the data.
pub(super) trait Head: Send {
    /// Scores `units`, one row for each of `samples`. With `steps`, it also trains its own weights.
    fn score(&mut self, units: ArrayView2<f32>, samples: &[usize], steps: Option<Steps>) -> Scored;

    fn weights(&mut self) -> Vec<&mut Weights>;
}

pub(super) struct Scored {
    /// Each sample's negative log-likelihood.
    pub losses: Vec<f64>,
    /// The gradient of their sum for the units, if the networks are to take a step.
    pub gradient: Array2<f32>,
}

/// What the encoder reads.
pub(super) enum Front<'a> {
    /// Samples × scaled PCs. The first few are added to the means, which so start at them.
    Axes(ArrayView2<'a, f32>),
    Wide(WideInput<'a>),
}

/// Each sample's distribution in the latent space, as samples × axes.
pub(super) struct Posterior {
    pub means: Array2<f32>,
    pub log_variances: Array2<f32>,
}

impl Posterior {
    /// Reads an encoder's output: the means, then the log variances.
    pub fn of(encoded: &Activations, from_axes: bool) -> Self {
        let latent = encoded.output().ncols() / 2;
        let mut means = encoded.output().slice(s![.., ..latent]).as_standard_layout().into_owned();
        if from_axes {
            let leading = s![.., ..latent.min(encoded.input().ncols())];
            means.slice_mut(leading).scaled_add(1.0, &encoded.input().slice(leading));
        }
        Self { means, log_variances: encoded.output().slice(s![.., latent..]).mapv(|x| x.clamp(-30.0, 10.0)) }
    }

    pub fn sds(&self) -> Array2<f32> {
        self.log_variances.mapv(|x| (0.5 * x).exp())
    }

    /// `sd ε` for standard normal draws `ε`.
    pub fn noise(&self, random: &mut Random) -> Array2<f32> {
        self.sds().mapv(|sd| sd * random.sample::<f32, _>(StandardNormal))
    }

    fn divergences(&self) -> Vec<f64> {
        let terms = Zip::from(&self.means).and(&self.log_variances);
        let terms = terms.map_collect(|&mean, &x| f64::from(0.5 * (mean * mean + x.exp() - 1.0 - x)));
        terms.sum_axis(Axis(1)).to_vec()
    }
}

/// The two parts of each sample's loss.
pub(super) struct Losses {
    pub reconstruction: Vec<f64>,
    pub divergence: Vec<f64>,
}

/// The optimiser's steps for the two networks, and for the layer that meets the data.
#[derive(Clone, Copy)]
pub(super) struct Steps {
    /// `None` leaves the networks as they are.
    pub networks: Option<AdamStep>,
    pub head: AdamStep,
}

pub(super) struct Autoencoder<'a> {
    pub front: Front<'a>,
    pub encoder: Stack,
    pub decoder: Stack,
    /// Whether it samples and pays the KL term.
    pub variational: bool,
    /// A further term on the means, in training only.
    pub stress: Option<Stress<'a>>,
}

impl Autoencoder<'_> {
    pub fn encode(&self, samples: &[usize]) -> (Activations, Posterior) {
        let encoded = self.encoder.forward(match &self.front {
            Front::Axes(axes) => axes.select(Axis(0), samples),
            Front::Wide(layer) => layer.forward(samples),
        });
        let posterior = Posterior::of(&encoded, matches!(self.front, Front::Axes(_)));
        (encoded, posterior)
    }

    /// The losses of a batch, for one draw each; with `steps`, it also trains on their sum.
    pub fn pass(
        &mut self,
        head: &mut dyn Head,
        samples: &[usize],
        steps: Option<Steps>,
        random: &mut Random,
    ) -> Losses {
        let (encoded, posterior) = self.encode(samples);
        let (noise, divergence) = match self.variational {
            true => (posterior.noise(random), posterior.divergences()),
            false => (Array2::zeros(posterior.means.dim()), vec![0.0; samples.len()]),
        };
        let step = steps.and_then(|steps| steps.networks);
        let reconstruct = || {
            let decoded = self.decoder.forward(&posterior.means + &noise);
            let Scored { losses, gradient } = head.score(decoded.output(), samples, steps);
            (losses, step.map(|step| self.decoder.backward(&decoded, gradient, step)))
        };
        let stress =
            || step.and(self.stress.as_ref()).map(|stress| stress.gradient(samples, &posterior.means));
        let ((reconstruction, for_latent), for_stress) = rayon::join(reconstruct, stress);

        if let (Some(step), Some(for_latent)) = (step, for_latent) {
            let gradient = self.encoder_gradient(&posterior, &noise, &for_latent, for_stress);
            let gradient = self.encoder.backward(&encoded, gradient, step);
            if let Front::Wide(layer) = &mut self.front {
                layer.backward(samples, encoded.input(), gradient, step);
            }
        }
        Losses { reconstruction, divergence }
    }

    /// Carries the gradient for `z` back to the means and log variances, and adds their own terms'.
    fn encoder_gradient(
        &self,
        posterior: &Posterior,
        noise: &Array2<f32>,
        for_latent: &Array2<f32>,
        for_stress: Option<Array2<f32>>,
    ) -> Array2<f32> {
        let (samples, latent) = noise.dim();
        let mut gradient = Array2::zeros((samples, 2 * latent));
        let (mut for_means, mut for_variances) = gradient.view_mut().split_at(Axis(1), latent);
        for_means += for_latent;
        if let Some(for_stress) = for_stress {
            for_means += &for_stress;
        }
        if self.variational {
            for_means += &posterior.means;
            for_variances.assign(&(0.5 * (for_latent * noise + posterior.log_variances.exp() - 1.0)));
        }
        gradient
    }

    /// All that is trained, the head's weights included.
    pub fn weights<'w>(&'w mut self, head: &'w mut dyn Head) -> Vec<&'w mut Weights> {
        let mut all = head.weights();
        all.extend(self.encoder.weights().chain(self.decoder.weights()));
        if let Front::Wide(layer) = &mut self.front {
            all.extend(layer.weights());
        }
        all
    }
}
