//! The compact architecture: PCs in, and a decoder that narrows to as many units before the data.
//!
//! The networks are trained with those units scored against the PCs themselves, which is the data's
//! likelihood to second order at a thousandth of the cost. The last layer, from the units to the data,
//! is then a regression for each variant or gene, and does not move the map.

use ndarray::{Array1, Array2, ArrayView2, Axis, s};

use super::{
    Job, Size,
    assess::{Assessor, Candidate},
    axes::{self, Axes},
    likelihood::Target,
    model::{Autoencoder, Front, Head, Scored, Steps},
    network::{Random, Stack, Weights},
    saved::{Encoder, InputLayer},
    split::Split,
    stress::Stress,
    train::{Pace, Schedule, train},
};
use crate::{Error, Result, data::Embedding, method::embed::pca::PcaModel};

/// More samples than these add time and memory, and nothing to so small a network. All are placed.
const MAX_TRAINING: usize = 20_000;
const MAX_HELD_OUT: usize = 1024;

const STEPS_ON_PCS: usize = 1500;
const STEPS_ON_DATA: usize = 200;
/// How much steeper than usual the decoder's first units start. A population takes up a tenth of the
/// map or less, and units that bend on the scale of the whole are slow to learn what lies within it.
const STEEPNESS: f32 = 10.0;
const LINEAR: Size = Size { depth: 0, width: 0 };

/// A Gaussian likelihood for the standardised PCs.
struct Scores<'a> {
    scores: ArrayView2<'a, f32>,
    precisions: Array1<f32>,
}

impl Head for Scores<'_> {
    fn score(&mut self, units: ArrayView2<f32>, samples: &[usize], _: Option<Steps>) -> Scored {
        let errors = &units - self.scores.select(Axis(0), samples);
        let gradient = &errors * &self.precisions;
        let losses = (errors * &gradient).sum_axis(Axis(1)).iter().map(|&sum| f64::from(0.5 * sum)).collect();
        Scored { losses, gradient }
    }

    fn weights(&mut self) -> Vec<&mut Weights> {
        Vec::new()
    }
}

struct Compact<'a> {
    job: &'a Job<'a>,
    pca: &'a Embedding,
    split: &'a Split,
    assessor: Assessor<'a>,
    axes: Axes,
    /// Samples × standardised PCs.
    scores: Array2<f64>,
    /// The same, with nothing of the held-out samples in the training samples' rows.
    refitted: Array2<f64>,
}

/// Trains a compact model of each size, and gives the best.
pub(super) fn fit(job: &Job, split: &Split, random: &Random) -> Result<Candidate> {
    let pca =
        job.pca.ok_or_else(|| Error::Unsuitable("the compact VAE needs PCs, and there are none".into()))?;
    let (for_network, for_linear) = (Axes::for_network(pca), Axes::for_linear(pca, job.params.latent_dim));
    let linear = || fit_on(for_linear, vec![LINEAR], job, pca, split, random);
    // Where the latent space has room for every real PC, a network could add only noise to them.
    let has_room = pca.informative.unwrap_or(for_network).min(for_network) <= for_linear;
    if pca.informative == Some(0) || has_room && !job.params.names_a_size() {
        return linear();
    }
    let best = fit_on(for_network.max(for_linear), job.params.sizes(), job, pca, split, random)?;
    if pca.informative.is_some() || best.assessment.is_beyond_chance() {
        return Ok(best);
    }
    // Untested PCs may all be noise. A linear map of noise is one cloud, which a network could tear.
    let linear = linear()?;
    Ok(Candidate { tried: [best.tried, linear.tried].concat(), ..linear })
}

/// The best of the models of these `sizes` that read so many `pcs`.
fn fit_on(
    pcs: usize,
    sizes: Vec<Size>,
    job: &Job,
    pca: &Embedding,
    split: &Split,
    random: &Random,
) -> Result<Candidate> {
    let (samples, split) = split.gathered(MAX_TRAINING, MAX_HELD_OUT);
    let training = &samples[..split.training.len()];
    let axes = Axes::leading(pcs, pca, job.matrix, training.len());
    job.require_memory(samples.len(), axes.len())?;

    let scores = axes.scores(pca, &samples);
    let mut refitted = scores.clone();
    let mut of_training = refitted.slice_mut(s![..training.len(), ..]);
    let means = (job.seed, job.memory, job.progress);
    of_training.assign(&axes::without_held_out(of_training.view(), job.matrix, pca, training, means)?);
    let target = Target::new(job.matrix, &samples, &split.training);
    let assessor = Assessor::new(&target, &split);
    let compact = Compact { job, pca, split: &split, assessor, axes, scores, refitted };
    Candidate::best(sizes, |size| compact.train(size, random.clone()))
}

impl Compact<'_> {
    fn train(&self, size: Size, mut random: Random) -> Result<Candidate> {
        let Job { params, progress, .. } = *self.job;
        let single = |values: Array2<f64>| values.mapv(|x| x as f32);
        let (gains, lengths) = (self.axes.gains(params.latent_dim), self.axes.lengths(params.latent_dim));
        let [inputs, refitted] = [&self.scores, &self.refitted].map(|scores| single(scores * &gains));
        let (scores, targets) = (single(self.scores.clone()), single(&self.scores * &lengths));
        let (encoder, decoder) = self.untrained(size, &mut random);
        let stress = Some(Stress { targets: targets.view(), weight: params.stress_weight as f32 });
        let mut model =
            Autoencoder { front: Front::Axes(inputs.view()), encoder, decoder, variational: true, stress };

        let precisions = self.axes.precisions.mapv(|x| x as f32);
        let mut scores = Scores { scores: scores.view(), precisions };
        let network_rate = params.learning_rate.or(Some(0.008));
        let schedule = Schedule { network_rate, ..self.schedule(STEPS_ON_PCS) };
        train(&mut model, &mut scores, self.split, &schedule, &mut random, progress)?;

        model.front = Front::Axes(refitted.view());
        let mut output = self.assessor.baseline.widened(self.axes.len(), self.ridge()?);
        let mut schedule = self.schedule(STEPS_ON_DATA);
        schedule.epochs = schedule.epochs.min(params.max_epochs);
        // The weights that are to be reached grow with the strength of the structure.
        schedule.head_rate = 0.1 * self.pca.variance_fractions[0].sqrt();
        let trained = train(&mut model, &mut output, self.split, &schedule, &mut random, progress)?;

        let scales = gains / &self.axes.sds;
        let entrance = InputLayer::Axes { centres: self.axes.centres.clone(), scales };
        let encoder = Encoder { entrance, stack: model.encoder.clone() };
        let posterior = encoder.posterior(self.pca.coordinates.view())?;
        Ok(self.assessor.candidate(size, model, output, trained, encoder, posterior))
    }

    /// At least so many steps, and more where they would make few epochs. The rates are left to be set.
    fn schedule(&self, steps: usize) -> Schedule {
        let (params, training) = (self.job.params, self.split.training.len());
        let batch = params.batch_size.unwrap_or((training / 4).clamp(16, 256));
        Schedule {
            epochs: steps.div_ceil(training.div_ceil(batch)).max(steps / 50),
            batch,
            network_rate: None,
            head_rate: 0.0,
            pace: Pace::Fixed,
        }
    }

    /// The prior that shrinks the last layer's weights on each PC by its reliability. A PC that the
    /// PCA withheld from the saved model, as one person's genotypes, gets no weight here either.
    fn ridge(&self) -> Result<Vec<f32>> {
        let saved = PcaModel::saved_axes(&self.pca.model)?;
        let withheld = |pc: usize| saved.contains(&true) && saved.get(pc) == Some(&false);
        let precision =
            |(pc, share): (usize, &f64)| if withheld(pc) { 1e6 } else { (1.0 / share - 1.0) as f32 };
        Ok(self.axes.reliabilities.iter().enumerate().map(precision).collect())
    }

    /// An encoder and a decoder.
    fn untrained(&self, size: Size, random: &mut Random) -> (Stack, Stack) {
        let (axes, latent) = (self.axes.len(), self.job.params.latent_dim);
        let hidden = vec![size.width; size.depth];
        let mut encoder = Stack::new(&[&[axes], &hidden[..], &[2 * latent]].concat(), false, random);
        let mut decoder = Stack::new(&[&[latent], &hidden[..], &[axes]].concat(), false, random);
        // Narrow posteriors at first let the decoder see where the samples are.
        let log_variance = if size == LINEAR { -1.0 } else { -4.0 };
        encoder.layers[size.depth].bias.values.slice_mut(s![.., latent..]).fill(log_variance);
        if size != LINEAR {
            // Random biases spread the units' bends over the map.
            let first = &mut decoder.layers[0];
            first.bias = Weights::random(1, size.width, 3, random);
            first.bias.values *= STEEPNESS;
            first.weights.values *= STEEPNESS;
        }
        (encoder, decoder)
    }
}
