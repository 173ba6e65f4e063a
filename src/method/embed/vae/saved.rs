//! A trained encoder and decoder, and their form in an [`Archive`].

use ndarray::{Array1, Array2, ArrayView1, ArrayView2, s};
use serde::{Deserialize, Serialize};

use super::{
    Likelihood,
    likelihood::Target,
    model::Posterior,
    network::{Layer, Stack, Weights, cells, cells_mut},
    output::Output,
};
use crate::{
    Error, Result,
    data::Archive,
    kernel::{Width, vae},
};

const ENCODER: &str = "vae.encoder";
const DECODER: &str = "vae.decoder";

/// What comes before an encoder's layers.
pub(super) enum InputLayer {
    /// The leading PCs, as `(score - centre) * scale`.
    Axes { centres: Array1<f64>, scales: Array1<f64> },
    /// A layer of units on every centred variant or gene.
    Wide { centres: Array1<f64>, weights: Array2<f32>, bias: Array2<f32> },
}

/// Places samples in a latent space.
pub struct Encoder {
    pub(super) entrance: InputLayer,
    pub(super) stack: Stack,
}

impl Encoder {
    /// The encoder of a saved model; `None` if it has no VAE.
    pub fn from_archive(archive: &Archive) -> Result<Option<Self>> {
        if !archive.has(ENCODER) {
            return Ok(None);
        }
        let centres: Array1<f64> = archive.get("vae.input.centres")?;
        let (entrance, inputs, fits) = if archive.has("vae.input.weights") {
            let weights: Array2<f32> = archive.get("vae.input.weights")?;
            let bias: Array2<f32> = archive.get("vae.input.bias")?;
            let (inputs, fits) =
                (bias.ncols(), bias.nrows() == 1 && weights.dim() == (centres.len(), bias.ncols()));
            (InputLayer::Wide { centres, weights, bias }, inputs, fits)
        } else {
            let scales: Array1<f64> = archive.get("vae.input.scales")?;
            let (inputs, fits) = (scales.len(), scales.len() == centres.len());
            (InputLayer::Axes { centres, scales }, inputs, fits)
        };
        let (stack, [first, last]) = load_stack(archive, ENCODER)?;
        match fits && first == inputs && last % 2 == 0 {
            true => Ok(Some(Self { entrance, stack })),
            false => Err(Archive::damaged("vae.input")),
        }
    }

    /// For an encoder that reads the data and not their PCs: each variant's or gene's centre, and its
    /// weights as features × units.
    pub fn projection(&self) -> Option<(ArrayView1<'_, f64>, ArrayView2<'_, f32>)> {
        match &self.entrance {
            InputLayer::Axes { .. } => None,
            InputLayer::Wide { centres, weights, .. } => Some((centres.view(), weights.view())),
        }
    }

    /// The latent means, as samples × axes. A row of `inputs` holds a sample's PCs or, where there is
    /// a [`projection`](Self::projection), its centred values times the weights.
    pub fn encode(&self, inputs: ArrayView2<f64>) -> Result<Array2<f64>> {
        Ok(self.posterior(inputs)?.means.mapv(f64::from))
    }

    /// How many values of each sample it reads.
    pub(super) fn inputs(&self) -> usize {
        self.stack.layers[0].weights.values.nrows()
    }

    pub(super) fn posterior(&self, inputs: ArrayView2<f64>) -> Result<Posterior> {
        if inputs.ncols() < self.inputs() {
            let (needed, given) = (self.inputs(), inputs.ncols());
            return Err(Error::Data(format!("the VAE reads {needed} axes and was given {given}")));
        }
        let inputs = inputs.slice(s![.., ..self.inputs()]);
        let mut entered = Array2::zeros(inputs.dim());
        match &self.entrance {
            InputLayer::Axes { centres, scales } => {
                entered.assign(&((&inputs - centres) * scales).mapv(|x| x as f32))
            }
            InputLayer::Wide { bias, .. } => {
                entered.assign(&inputs.mapv(|x| x as f32));
                vae::elu(Width::widest(), cells_mut(&mut entered), cells(bias));
            }
        }
        Ok(Posterior::of(&self.stack.forward(entered), self.projection().is_none()))
    }

    pub(super) fn save(self, archive: &mut Archive) {
        match self.entrance {
            InputLayer::Axes { centres, scales } => {
                archive.put("vae.input.centres", centres);
                archive.put("vae.input.scales", scales);
            }
            InputLayer::Wide { centres, weights, bias } => {
                archive.put("vae.input.centres", centres);
                archive.put("vae.input.weights", weights);
                archive.put("vae.input.bias", bias);
            }
        }
        save_stack(self.stack, archive, ENCODER);
    }
}

/// From a latent point to each variant's or gene's distribution.
pub(super) struct Decoder {
    pub stack: Stack,
    pub likelihood: Likelihood,
    /// Features × units, for the logit, the mean or the log mean.
    pub weights: Array2<f32>,
    pub bias: Array1<f64>,
    /// Each gene's log variance or log dispersion; 0 for a variant.
    pub spread: Array1<f64>,
}

impl Decoder {
    pub fn new(stack: Stack, output: &Output, target: &Target) -> Self {
        let [mut weights, bias, spread] = output.parameters();
        let [mut bias, mut spread] = [bias, spread].map(|column| column.column(0).mapv(f64::from));
        if let Some(units) = &target.units {
            weights *= &units.slice(s![.., 1..]).mapv(|sd| sd as f32);
            bias = bias * units.column(1) + units.column(0);
            spread += &(2.0 * units.column(1).ln());
        }
        Self { stack, likelihood: target.likelihood, weights, bias, spread }
    }

    pub fn from_archive(archive: &Archive) -> Result<Self> {
        if !archive.has(DECODER) {
            return Err(Error::Data(
                "this model has no VAE; fit one with `popscape vae` or `popscape run`".into(),
            ));
        }
        let (stack, [_, units]) = load_stack(archive, DECODER)?;
        let decoder = Self {
            stack,
            likelihood: archive.setting("vae.likelihood")?,
            weights: archive.get("vae.output.weights")?,
            bias: archive.get("vae.output.bias")?,
            spread: archive.get("vae.output.spread")?,
        };
        match decoder.weights.dim() == (decoder.bias.len(), units)
            && decoder.spread.len() == decoder.bias.len()
        {
            true => Ok(decoder),
            false => Err(Archive::damaged("vae.output")),
        }
    }

    pub fn latent_dim(&self) -> usize {
        self.stack.layers[0].weights.values.nrows()
    }

    pub fn save(self, archive: &mut Archive) {
        save_stack(self.stack, archive, DECODER);
        archive.put_setting("vae.likelihood", &self.likelihood);
        archive.put("vae.output.weights", self.weights);
        archive.put("vae.output.bias", self.bias);
        archive.put("vae.output.spread", self.spread);
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
struct StackShape {
    layers: usize,
    ends_in_elu: bool,
}

fn save_stack(stack: Stack, archive: &mut Archive, name: &str) {
    archive.put_setting(name, &StackShape { layers: stack.layers.len(), ends_in_elu: stack.ends_in_elu });
    for (index, layer) in stack.layers.into_iter().enumerate() {
        archive.put(&format!("{name}.{index}.weights"), layer.weights.values);
        archive.put(&format!("{name}.{index}.bias"), layer.bias.values);
    }
}

/// A stack, with the numbers of its inputs and outputs.
fn load_stack(archive: &Archive, name: &str) -> Result<(Stack, [usize; 2])> {
    let StackShape { layers, ends_in_elu } = archive.setting(name)?;
    let part = |index, part| archive.get(&format!("{name}.{index}.{part}")).map(Weights::new);
    let layer = |index| Ok(Layer { weights: part(index, "weights")?, bias: part(index, "bias")? });
    let layers: Vec<Layer> = (0..layers).map(layer).collect::<Result<_>>()?;
    let first = layers.first().ok_or_else(|| Archive::damaged(name))?.weights.values.nrows();
    let last = layers.iter().try_fold(first, |inputs, Layer { weights, bias }| {
        let (rows, outputs) = weights.values.dim();
        (rows == inputs && rows * outputs > 0 && bias.values.dim() == (1, outputs)).then_some(outputs)
    });
    Ok((Stack { layers, ends_in_elu }, [first, last.ok_or_else(|| Archive::damaged(name))?]))
}
