//! Judging trained models on the held-out samples.

use ndarray::{Array1, Array2};
use statrs::distribution::{ContinuousCDF, StudentsT};

use super::{
    Likelihood, Size,
    likelihood::Target,
    model::{Autoencoder, Head, Posterior},
    output::Output,
    saved::{Decoder, Encoder},
    split::Split,
    train::{SCORED_TOGETHER, Trained, evaluate},
};
use crate::{Result, data::stats::mean};

/// How a model does on the held-out samples, in nats a sample.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Assessment {
    /// How many samples the model was trained on.
    pub training: usize,
    /// How many it was judged on.
    pub held_out: usize,
    /// The negative evidence lower bound; for an autoencoder, the negative log-likelihood.
    pub loss: f64,
    /// How much lower that is than the loss of the model with no latent variable.
    pub gain: f64,
    /// The standard error of the gain.
    pub standard_error: f64,
    /// What a model without a KL term may gain on noise, by fitting its free coordinates to it.
    pub chance_gain: f64,
    /// For genotypes, the loss as popvae counts it: the cross-entropy of half the dosage, plus KL.
    pub popvae_loss: Option<f64>,
}

/// What the held-out samples say about structure.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// The model predicts them better than one with no latent variable.
    Structure,
    /// It does not, and the PCA found nothing either.
    NoStructure,
    /// It does not, though the PCA found real axes.
    Unconfirmed,
    /// They are too few to say.
    TooFew,
}

impl Assessment {
    /// With fewer held-out samples, a gain depends more on which were drawn than on the model.
    pub const MIN_JUDGES: usize = 8;

    /// Whether the gain passes a one-sided t test at the 2.5% level.
    pub(super) fn is_beyond_chance(&self) -> bool {
        let student = StudentsT::new(0.0, 1.0, (self.held_out - 1) as f64).expect("two or more are held out");
        self.gain > self.chance_gain + student.inverse_cdf(0.975) * self.standard_error
    }

    /// Where the PCA has already found `real_pcs`, any gain confirms them: a gain that comes from a
    /// few samples of a small group has a large error.
    pub(super) fn verdict(&self, real_pcs: Option<usize>) -> Verdict {
        match real_pcs {
            _ if self.held_out < Self::MIN_JUDGES => Verdict::TooFew,
            Some(1..) if self.gain > self.chance_gain => Verdict::Structure,
            Some(1..) => Verdict::Unconfirmed,
            _ if self.is_beyond_chance() => Verdict::Structure,
            _ => Verdict::NoStructure,
        }
    }
}

/// A trained model, free of the data.
pub(super) struct Candidate {
    pub size: Size,
    pub encoder: Encoder,
    pub decoder: Decoder,
    /// Of every sample.
    pub posterior: Posterior,
    pub trained: Trained,
    pub assessment: Assessment,
    /// Each size that was tried.
    pub tried: Vec<(Size, Assessment)>,
}

impl Candidate {
    /// Trains each of `sizes`, and keeps the first with the lowest held-out loss.
    pub fn best(sizes: Vec<Size>, train: impl Fn(Size) -> Result<Self>) -> Result<Self> {
        let mut best = train(sizes[0])?;
        for &size in &sizes[1..] {
            let next = train(size)?;
            let tried = [&best.tried[..], &next.tried].concat();
            best = Self { tried, ..if next.assessment.loss < best.assessment.loss { next } else { best } };
        }
        Ok(best)
    }
}

/// The model with no latent variable, against which the others are measured.
pub(super) struct Assessor<'a> {
    pub baseline: Output<'a>,
    baseline_losses: Array1<f64>,
    target: &'a Target,
    split: &'a Split,
}

impl<'a> Assessor<'a> {
    pub fn new(target: &'a Target, split: &'a Split) -> Self {
        let baseline = Output::baseline(target, &split.training);
        let losses = |output: &mut Output| -> Array1<f64> {
            let score = |samples: &[usize]| {
                output.score(Array2::zeros((samples.len(), 0)).view(), samples, None).losses
            };
            split.held_out.chunks(SCORED_TOGETHER).flat_map(score).collect()
        };
        // The baseline gets the same calibration as a model, so that none gains by it.
        let mut calibrated = baseline.clone();
        calibrated.calibrate(|output| losses(output).sum());
        let baseline_losses = losses(&mut calibrated);
        Self { baseline, baseline_losses, target, split }
    }

    /// The mean loss of the held-out samples.
    pub fn baseline_loss(&self) -> f64 {
        mean(self.baseline_losses.iter().copied())
    }

    pub fn candidate(
        &self,
        size: Size,
        mut model: Autoencoder,
        mut output: Output,
        trained: Trained,
        encoder: Encoder,
        posterior: Posterior,
    ) -> Candidate {
        let held_out = &self.split.held_out;
        output.calibrate(|output| evaluate(&mut model, output, held_out, 64).totals().sum());
        let losses = evaluate(&mut model, &mut output, held_out, 1000);
        let gains = &self.baseline_losses - Array1::from_iter(losses.totals());
        let (loss, divergence) = (mean(losses.totals()), mean(losses.divergence.iter().copied()));
        let constant = mean(held_out.iter().map(|&sample| self.target.constants[sample]));
        let assessment = Assessment {
            training: self.split.training.len(),
            held_out: held_out.len(),
            loss,
            gain: mean(gains.iter().copied()),
            standard_error: gains.std(1.0) / (held_out.len() as f64).sqrt(),
            chance_gain: if model.variational { 0.0 } else { posterior.means.ncols() as f64 },
            popvae_loss: (self.target.likelihood == Likelihood::Binomial)
                .then(|| (loss - divergence - constant) / 2.0 + divergence),
        };
        let decoder = Decoder::new(model.decoder, &output, self.target);
        Candidate { size, encoder, decoder, posterior, trained, assessment, tried: vec![(size, assessment)] }
    }
}
