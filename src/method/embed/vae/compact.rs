//! The compact architecture: PCs in, and a decoder that narrows to as many units before the data.
//!
//! Training has two phases. The first scores those units against the PCs themselves, which is the
//! data's likelihood to second order at a thousandth of the cost. The second puts the data's own
//! likelihood in its place.

use ndarray::{Array1, Array2, ArrayView2, Axis, s};

use super::{
    Job, Size,
    assess::{Assessor, Candidate},
    axes::{self, Axes},
    layout::LayoutLoss,
    likelihood::Target,
    model::{Autoencoder, Front, Head, Scored},
    network::{Random, Stack, Weights, product},
    saved::{Encoder, InputLayer},
    split::Split,
    train::{Pace, Schedule, train},
};
use crate::{Error, Result, data::Embedding, kernel::vae::AdamStep, method::embed::pca::PcaModel};

/// More samples than these add time and memory, and nothing to so small a network. All are placed.
const MAX_TRAINING: usize = 20_000;
const MAX_HELD_OUT: usize = 1024;

/// A stretch of training on the PCs.
#[derive(Clone, Copy)]
struct Stretch {
    steps: usize,
    /// The weight of the pull towards the anchors, beside 1 for the neighbours.
    pull: f32,
    /// How much of the later PCs the anchors take in.
    offset: f32,
}

/// Groups that the leading PCs lay on top of each other would part in a direction left to chance. A
/// strong pull towards anchors that differ on later PCs settles it first.
const STRETCHES: [Stretch; 2] =
    [Stretch { steps: 300, pull: 1.5, offset: 0.5 }, Stretch { steps: 1200, pull: 0.2, offset: 0.1 }];
const STEPS_ON_DATA: usize = 200;

/// A Gaussian likelihood for the standardised PCs.
struct Scores<'a> {
    scores: ArrayView2<'a, f32>,
    precisions: Array1<f32>,
}

impl Head for Scores<'_> {
    fn score(&mut self, units: ArrayView2<f32>, samples: &[usize], _: Option<AdamStep>) -> Scored {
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
    scores: Array2<f32>,
    inputs: Array2<f32>,
}

/// Trains a compact model of each size, and gives the best.
pub(super) fn fit(job: &Job, split: &Split, random: &Random) -> Result<Candidate> {
    let pca = job.pca.ok_or_else(|| Error::Usage("the compact VAE needs PCs as an input".into()))?;
    let (samples, split) = split.gathered(MAX_TRAINING, MAX_HELD_OUT);
    let training = &samples[..split.training.len()];
    let axes = Axes::choose(pca, job.matrix, training.len(), job.params.latent_dim);
    job.require_memory(samples.len(), axes.len())?;

    let mut scores = axes.scores(pca, &samples);
    let mut of_training = scores.slice_mut(s![..training.len(), ..]);
    let means = (job.seed, job.memory, job.progress);
    of_training.assign(&axes::without_held_out(of_training.view(), job.matrix, pca, training, means)?);
    let target = Target::new(job.matrix, &samples, &split.training);
    let compact = Compact {
        job,
        pca,
        split: &split,
        assessor: Assessor::new(&target, &split),
        inputs: (&scores * &axes.gains()).mapv(|x| x as f32),
        scores: scores.mapv(|x| x as f32),
        axes,
    };
    let mut tried = Vec::new();
    if pca.informative != Some(0) {
        let best = Candidate::best(job.params.sizes(), |size| compact.train(size, random.clone()))?;
        if best.assessment.finds_structure(pca.informative) {
            return Ok(best);
        }
        tried = best.tried;
    }
    // A linear map of noise is one cloud. A network, and still more its neighbour term, could tear it.
    let linear = compact.train(Size { depth: 0, width: 0 }, random.clone())?;
    Ok(Candidate { tried: [tried, linear.tried].concat(), ..linear })
}

impl Compact<'_> {
    fn train(&self, size: Size, mut random: Random) -> Result<Candidate> {
        let mut model = self.untrained(size, &mut random);
        let precisions = self.axes.precisions.mapv(|x| x as f32);
        let mut scores = Scores { scores: self.scores.view(), precisions };
        for stretch in STRETCHES {
            model.layout = Some(self.layout(size, stretch));
            train(
                &mut model,
                &mut scores,
                self.split,
                &self.schedule(stretch.steps),
                &mut random,
                self.job.progress,
            )?;
        }

        let mut output = self.assessor.baseline.widened(self.axes.len(), self.ridge()?);
        let usual = self.schedule(STEPS_ON_DATA);
        let schedule = Schedule {
            epochs: usual.epochs.min(self.job.params.max_epochs),
            // At a higher rate the decoder inflates its units to evade the ridge, and overfits.
            network_rate: usual.network_rate / 200.0,
            // The weights that are to be reached grow with the strength of the structure.
            head_rate: usual.network_rate * 25.0 * self.pca.variance_fractions[0].sqrt(),
            pace: Pace::Fixed { warm_up: 0.5 },
            ..usual
        };
        let trained = train(&mut model, &mut output, self.split, &schedule, &mut random, self.job.progress)?;

        let scales = self.axes.gains() / &self.axes.sds;
        let entrance = InputLayer::Axes { centres: self.axes.centres.clone(), scales };
        let encoder = Encoder { entrance, stack: model.encoder.clone() };
        let posterior = encoder.posterior(self.pca.coordinates.view())?;
        Ok(self.assessor.candidate(size, model, output, trained, encoder, posterior))
    }

    /// At least so many steps, and more where they would make few epochs.
    fn schedule(&self, steps: usize) -> Schedule {
        let (params, training) = (self.job.params, self.split.training.len());
        let batch = params.batch_size.unwrap_or((training / 4).clamp(16, 256));
        Schedule {
            epochs: steps.div_ceil(training.div_ceil(batch)).max(steps / 50),
            batch,
            network_rate: params.learning_rate.unwrap_or(0.004),
            head_rate: 0.0,
            pace: Pace::Fixed { warm_up: 50.0 / steps as f64 },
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

    fn layout(&self, size: Size, Stretch { pull, offset, .. }: Stretch) -> LayoutLoss {
        let (latent, sds, linear) = (self.job.params.latent_dim, &self.axes.sds, size.depth == 0);
        let share = |(pc, axis): (usize, usize)| match pc {
            _ if pc == axis => 1.0,
            _ if pc % latent == axis && !linear => offset * (sds[pc] / sds[latent]) as f32,
            _ => 0.0,
        };
        let metric = (sds / sds[0] * self.axes.gains().sqrt()).mapv(|x| x as f32);
        LayoutLoss {
            points: (!linear).then(|| &self.scores * &metric),
            anchors: product(self.inputs.view(), Array2::from_shape_fn((sds.len(), latent), share).view()),
            pull,
            // What the PCs can explain, so that the balance holds for any amount of data.
            weight: (self.axes.precisions.sum() / 2.0).max(1.0) as f32,
        }
    }

    fn untrained(&self, size: Size, random: &mut Random) -> Autoencoder<'_> {
        let (axes, latent) = (self.axes.len(), self.job.params.latent_dim);
        let hidden = vec![size.width; size.depth];
        let mut encoder = Stack::new(&[&[axes], &hidden[..], &[2 * latent]].concat(), false, random);
        let decoder = Stack::new(&[&[latent], &hidden[..], &[axes]].concat(), false, random);
        // Narrow posteriors at first let the decoder see where the samples are.
        let log_variance = if size.depth > 0 { -4.0 } else { -1.0 };
        encoder.layers[size.depth].bias.values.slice_mut(s![.., latent..]).fill(log_variance);
        Autoencoder {
            front: Front::Axes(self.inputs.view()),
            encoder,
            decoder,
            variational: true,
            layout: None,
        }
    }
}
