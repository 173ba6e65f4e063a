//! Which samples a model learns from, and which judge it.

use rand::seq::SliceRandom;

use super::network::Random;
use crate::{Error, Result, data::wording};

const MIN_TRAINING: usize = 4;
const MIN_HELD_OUT: usize = 2;

/// Two sets of samples, each in random order.
#[derive(Clone, Debug)]
pub(super) struct Split {
    pub training: Vec<usize>,
    pub held_out: Vec<usize>,
}

impl Split {
    /// Holds out the `given` samples, or else all but a random `share` of the `fitted` ones.
    pub fn new(fitted: &[usize], share: f64, given: Option<&[usize]>, random: &mut Random) -> Result<Self> {
        let samples = fitted.len();
        if samples < MIN_TRAINING + MIN_HELD_OUT {
            let (fewest, samples) = (MIN_TRAINING + MIN_HELD_OUT, wording::count(samples, "sample"));
            return Err(Error::Unsuitable(format!(
                "a VAE needs at least {fewest} samples, and has {samples}"
            )));
        }
        let mut training = fitted.to_vec();
        training.shuffle(random);
        let Some(given) = given else {
            let kept =
                ((share * samples as f64).round() as usize).clamp(MIN_TRAINING, samples - MIN_HELD_OUT);
            return Ok(Self { held_out: training.split_off(kept), training });
        };
        let given: std::collections::HashSet<usize> = given.iter().copied().collect();
        let (held_out, training): (Vec<_>, Vec<_>) =
            training.iter().partition(|sample| given.contains(sample));
        if training.len() < MIN_TRAINING || held_out.len() < MIN_HELD_OUT {
            return Err(Error::Data(format!(
                "--held-out names {} of the {samples} samples; it must name at least {MIN_HELD_OUT} and leave {MIN_TRAINING}",
                held_out.len()
            )));
        }
        Ok(Self { training, held_out })
    }

    /// At most so many of each set, as one list, and this split in terms of places in that list.
    pub fn gathered(&self, most_training: usize, most_held_out: usize) -> (Vec<usize>, Self) {
        let training = &self.training[..self.training.len().min(most_training)];
        let samples = [training, &self.held_out[..self.held_out.len().min(most_held_out)]].concat();
        let places = Self {
            training: (0..training.len()).collect(),
            held_out: (training.len()..samples.len()).collect(),
        };
        (samples, places)
    }
}
