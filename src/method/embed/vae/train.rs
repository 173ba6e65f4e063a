//! The training loop of every architecture.

use ndarray::Array2;
use rand::{SeedableRng, seq::SliceRandom};

use super::{
    model::{Autoencoder, Head, Losses, Steps},
    network::Random,
    split::Split,
};
use crate::{Error, Progress, Result, data::stats::mean, kernel::vae::AdamStep};

/// The samples that are scored at once where nothing is trained.
pub(super) const SCORED_TOGETHER: usize = 256;
/// The steps over which the networks' rate rises, on a fixed schedule.
const WARM_UP: f64 = 50.0;
/// The share of the best epoch's gain that a later one may lose and still be kept. The held-out loss is
/// level for many epochs, in which close populations go on parting, and chance decides which is lowest.
const TOLERANCE: f64 = 0.01;

/// The mean losses a sample after one pass over the training samples, in nats.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Epoch {
    /// Over the pass itself.
    pub training_loss: f64,
    /// The negative evidence lower bound of the held-out samples.
    pub held_out_loss: f64,
    /// The KL term's part of that.
    pub held_out_kl: f64,
}

/// How the rate changes, and when training ends.
#[derive(Clone, Copy)]
pub(super) enum Pace {
    /// The rates fall to zero over the second half of the steps. The held-out samples decide nothing.
    Fixed,
    /// The rate is halved, and training stopped, when the held-out loss no longer falls. The last epoch
    /// that is within [`TOLERANCE`] of the best is kept. The `baseline` is the loss that gains are from.
    Patient { patience: usize, baseline: f64 },
}

pub(super) struct Schedule {
    pub epochs: usize,
    pub batch: usize,
    /// `None` trains the head alone.
    pub network_rate: Option<f64>,
    pub head_rate: f64,
    pub pace: Pace,
}

impl Schedule {
    /// The `count`th of `total` steps, from 1, after the rate was halved `halvings` times.
    fn steps(&self, count: usize, total: usize, halvings: i32) -> Steps {
        let done = count as f64 / (total + 1) as f64;
        let (share, rising, memory) = match self.pace {
            Pace::Fixed => ((2.0 - 2.0 * done).min(1.0), (count as f64 / WARM_UP).min(1.0), 0.99),
            Pace::Patient { .. } => (0.5f64.powi(halvings), 1.0, 0.999),
        };
        Steps {
            networks: self.network_rate.map(|rate| AdamStep::new(rate * share * rising, memory, count)),
            head: AdamStep::new(self.head_rate * share, memory, count),
        }
    }
}

pub(super) struct Trained {
    pub history: Vec<Epoch>,
    /// The epoch, from 0, whose weights the model has.
    pub kept: usize,
}

pub(super) fn train(
    model: &mut Autoencoder,
    head: &mut dyn Head,
    split: &Split,
    schedule: &Schedule,
    random: &mut Random,
    progress: &dyn Progress,
) -> Result<Trained> {
    let mut order = split.training.clone();
    let batches = order.len().div_ceil(schedule.batch);
    let mut trained = Trained { history: Vec::new(), kept: 0 };
    let (mut kept_weights, mut best, mut halvings): (Vec<Array2<f32>>, _, _) = (Vec::new(), 0, 0);
    progress.start(schedule.epochs as u64);
    for epoch in 0..schedule.epochs {
        order.shuffle(random);
        let mut sum = 0.0;
        for batch in 0..batches {
            let samples = &order[batch * order.len() / batches..(batch + 1) * order.len() / batches];
            let steps = schedule.steps(
                epoch * batches + batch + 1,
                schedule.epochs.saturating_mul(batches),
                halvings,
            );
            sum += model.pass(head, samples, Some(steps), random).totals().sum::<f64>();
        }
        let held_out = evaluate(model, head, &split.held_out, 64);
        let held_out_loss = held_out.totals().sum::<f64>() / split.held_out.len() as f64;
        if !(sum + held_out_loss).is_finite() {
            return Err(Error::Data("the VAE's loss grew without bound; lower --learning-rate".into()));
        }
        let held_out_kl = mean(held_out.divergence.iter().copied());
        trained.history.push(Epoch { training_loss: sum / order.len() as f64, held_out_loss, held_out_kl });
        progress.advance(1);

        let Pace::Patient { patience, baseline } = schedule.pace else {
            trained.kept = epoch;
            continue;
        };
        if held_out_loss < trained.history[best].held_out_loss {
            best = epoch;
        }
        let lowest = trained.history[best].held_out_loss;
        if held_out_loss <= lowest + TOLERANCE * (baseline - lowest).max(0.0) {
            trained.kept = epoch;
            kept_weights.clear();
            kept_weights.extend(model.weights(head).iter().map(|weights| weights.values.clone()));
        }
        let flat = epoch - best;
        if flat >= patience {
            break;
        }
        halvings += i32::from(flat > 0 && flat.is_multiple_of((patience / 4).max(1)));
    }
    model.weights(head).into_iter().zip(kept_weights).for_each(|(weights, kept)| weights.values = kept);
    Ok(trained)
}

/// Each sample's losses, averaged over at least `draws` draws in all. The draws are the same at
/// every call, so that losses differ only as the model does.
pub(super) fn evaluate(
    model: &mut Autoencoder,
    head: &mut dyn Head,
    samples: &[usize],
    draws: usize,
) -> Losses {
    let repeats = if model.variational { draws.div_ceil(samples.len()) } else { 1 };
    let mut random = Random::seed_from_u64(0);
    let (mut reconstruction, mut divergence) = (Vec::new(), Vec::new());
    for batch in samples.repeat(repeats).chunks(SCORED_TOGETHER) {
        let losses = model.pass(head, batch, None, &mut random);
        reconstruction.extend(losses.reconstruction);
        divergence.extend(losses.divergence);
    }
    let averaged = |all: Vec<f64>| {
        (0..samples.len())
            .map(|sample| all[sample..].iter().step_by(samples.len()).sum::<f64>() / repeats as f64)
            .collect()
    };
    Losses { reconstruction: averaged(reconstruction), divergence: averaged(divergence) }
}

impl Losses {
    pub fn totals(&self) -> impl ExactSizeIterator<Item = f64> {
        self.reconstruction.iter().zip(&self.divergence).map(|(a, b)| a + b)
    }
}
