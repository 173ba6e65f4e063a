//! The full-width architectures: popvae's network (Battey, Coffing and Kern 2021), with or without
//! sampling. It starts as the model with no latent variable, on centred inputs, so its first epochs
//! go to structure and not to allele frequencies.

use ndarray::{Axis, concatenate};

use super::{
    Architecture, Job, Matrix, Size,
    assess::{Assessor, Candidate},
    input::{Centred, WideInput},
    likelihood::{Target, units},
    model::{Autoencoder, Front, Posterior},
    network::{Random, Stack, Weights},
    observed::Observed,
    saved::{Encoder, InputLayer},
    split::Split,
    train::{Pace, SCORED_TOGETHER, Schedule, train},
};
use crate::Result;

/// Trains a full-width model of each size, and gives the best.
pub(super) fn fit(job: &Job, split: &Split, random: &Random) -> Result<Candidate> {
    let samples: Vec<usize> = (0..job.matrix.samples().len()).collect();
    let widest = job.params.sizes().iter().map(|size| size.width).max().unwrap_or_default();
    job.require_memory(samples.len(), 2 * widest)?;
    let target = Target::new(job.matrix, &samples, &split.training);
    let values;
    let (data, origins): (_, Vec<f64>) = match job.matrix {
        Matrix::Genotypes(..) => {
            let means = target.observed.moments(&split.training).into_iter().map(|moments| moments.mean);
            let centres: Vec<f32> = means.map(|mean| mean as f32).collect();
            let origins = centres.iter().map(|&centre| centre.into()).collect();
            (Centred { observed: &target.observed, centres, scale: 0.5 }, origins)
        }
        Matrix::Table(table) => {
            let units = units(table, &split.training);
            values = Observed::of_values((&table.values - &units.column(0)).mapv(|x| x as f32));
            let scale = (units.nrows() as f64 / units.column(1).pow2().sum()).sqrt() as f32;
            (
                Centred { observed: &values, centres: vec![0.0; units.nrows()], scale },
                units.column(0).to_vec(),
            )
        }
    };
    let assessor = Assessor::new(&target, split);
    let rate = job.params.learning_rate.unwrap_or(0.001);
    let schedule = Schedule {
        epochs: job.params.max_epochs,
        batch: job.params.batch_size.unwrap_or(32),
        network_rate: Some(rate),
        head_rate: rate,
        pace: Pace::Patient { patience: job.params.patience, baseline: assessor.baseline_loss() },
    };
    Candidate::best(job.params.sizes(), |size| {
        let mut random = random.clone();
        let mut model = untrained(job, &data, size, &mut random);
        let mut output = assessor.baseline.widened(size.width, Vec::new());
        let trained = train(&mut model, &mut output, split, &schedule, &mut random, job.progress)?;
        let Front::Wide(layer) = &model.front else { unreachable!("the model was made so") };
        let (weights, bias) = (layer.matrix(), layer.bias.values.clone());
        let entrance = InputLayer::Wide { centres: origins.clone().into(), weights, bias };
        let (encoder, posterior) =
            (Encoder { entrance, stack: model.encoder.clone() }, posterior(&model, &samples));
        Ok(assessor.candidate(size, model, output, trained, encoder, posterior))
    })
}

fn untrained<'a>(
    job: &Job,
    data: &'a Centred,
    Size { depth, width }: Size,
    random: &mut Random,
) -> Autoencoder<'a> {
    let (hidden, latent) = (vec![width; depth], job.params.latent_dim);
    let mut encoder = Stack::new(&[&hidden[..], &[2 * latent]].concat(), false, random);
    // The output layer starts at zero; were the heads to do so too, little would reach either.
    encoder.layers[depth - 1].weights = Weights::random(width, 2 * latent, width, random);
    Autoencoder {
        front: Front::Wide(WideInput::new(data, width, random)),
        encoder,
        decoder: Stack::new(&[&[latent], &hidden[..]].concat(), true, random),
        variational: job.params.architecture != Architecture::Autoencoder,
        stress: None,
    }
}

fn posterior(model: &Autoencoder, samples: &[usize]) -> Posterior {
    let parts: Vec<Posterior> =
        samples.chunks(SCORED_TOGETHER).map(|samples| model.encode(samples).1).collect();
    let joined = |views: Vec<_>| concatenate(Axis(0), &views).expect("batches have the same columns");
    Posterior {
        means: joined(parts.iter().map(|part| part.means.view()).collect()),
        log_variances: joined(parts.iter().map(|part| part.log_variances.view()).collect()),
    }
}
