use serde::{Deserialize, Serialize};

use crate::{
    Result,
    params::{default_from_flags, require},
};

/// The kind of network.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Architecture {
    /// A small VAE whose encoder reads the PCs, and whose map keeps their distances
    Compact,
    /// The full-width VAE of Battey, Coffing and Kern (2021), which reads every variant or gene
    Popvae,
    /// That network with the reconstruction loss alone: no sampling and no KL term
    Autoencoder,
}

/// The parameters of an autoencoder. Those left as `None` follow the architecture.
#[derive(Clone, Debug, clap::Args, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[command(next_help_heading = "VAE")]
pub struct VaeParams {
    /// The kind of network
    #[arg(long, value_name = "NAME", default_value = "compact")]
    pub architecture: Architecture,
    /// How many latent axes
    #[arg(long, alias = "latent_dim", value_name = "N", default_value_t = 2)]
    pub latent_dim: usize,
    /// How firmly compact holds the map's distances to those on the PCs; 0 leaves the VAE's own loss alone
    #[arg(long, value_name = "NATS", default_value_t = 50.0)]
    pub stress_weight: f64,
    /// Hidden layers in the encoder, and again in the decoder [default: 3 for compact, otherwise 6]
    #[arg(long, value_name = "N")]
    pub depth: Option<usize>,
    /// Units in each hidden layer [default: 64 for compact, otherwise 128]
    #[arg(long, value_name = "N")]
    pub width: Option<usize>,
    /// Samples in each step [default: a quarter of them, from 16 to 256, for compact; otherwise 32]
    #[arg(long, alias = "batch_size", value_name = "N")]
    pub batch_size: Option<usize>,
    /// Adam's highest rate [default: 0.008 for compact, otherwise 0.001]
    #[arg(long, value_name = "RATE")]
    pub learning_rate: Option<f64>,
    /// The most passes over the training samples' data
    #[arg(long, alias = "max_epochs", value_name = "N", default_value_t = 500)]
    pub max_epochs: usize,
    /// Stop after this many epochs without a better held-out loss, and halve the rate after a quarter
    /// as many; compact keeps to a fixed schedule
    #[arg(long, value_name = "N", default_value_t = 50)]
    pub patience: usize,
    /// The share of the samples to train on; the rest are held out
    #[arg(long, alias = "train_prop", value_name = "SHARE", default_value_t = 0.9)]
    pub train_prop: f64,
    /// Train a network for each pair of --depth-range and --width-range, and keep the one with the
    /// lowest held-out loss
    #[arg(long, alias = "search_network_sizes", conflicts_with_all = ["depth", "width"])]
    pub search_network_sizes: bool,
    /// The depths to search
    #[arg(long, alias = "depth_range", value_name = "N,..", value_delimiter = ',')]
    #[arg(action = clap::ArgAction::Set, default_value = "3,6,10")]
    pub depth_range: Vec<usize>,
    /// The widths to search
    #[arg(long, alias = "width_range", value_name = "N,..", value_delimiter = ',')]
    #[arg(action = clap::ArgAction::Set, default_value = "32,64,128,256")]
    pub width_range: Vec<usize>,
}
default_from_flags!(VaeParams);

/// The hidden layers of an encoder, and of its decoder.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Size {
    /// How many there are; 0 makes both linear.
    pub depth: usize,
    /// The units in each.
    pub width: usize,
}

impl VaeParams {
    /// Checks the parameters' ranges.
    pub fn check(&self) -> Result<()> {
        let within = |values: &[usize], low: usize, high: usize, flag: &str| {
            let holds = values.iter().all(|value| (low..=high).contains(value));
            require(holds, flag, &format!("from {low} to {high}"))
        };
        within(&[self.latent_dim], 1, 1024, "--latent-dim")?;
        within(self.depth.as_slice(), 1, 100, "--depth")?;
        within(&self.depth_range, 1, 100, "--depth-range")?;
        within(self.width.as_slice(), 1, 8192, "--width")?;
        within(&self.width_range, 1, 8192, "--width-range")?;
        match self.architecture {
            Architecture::Compact => within(self.batch_size.as_slice(), 8, 1024, "--batch-size of compact")?,
            _ => require(self.batch_size != Some(0), "--batch-size", "at least 1")?,
        }
        require(!self.sizes().is_empty(), "--depth-range and --width-range", "one number or more")?;
        let rate_suits = self.learning_rate.is_none_or(|rate| rate > 0.0 && rate <= 1.0);
        require(rate_suits, "--learning-rate", "above 0 and at most 1")?;
        require((0.0..=1e6).contains(&self.stress_weight), "--stress-weight", "from 0 to 1000000")?;
        require(self.max_epochs >= 1, "--max-epochs", "at least 1")?;
        require(self.patience >= 1, "--patience", "at least 1")?;
        require(self.train_prop > 0.0 && self.train_prop < 1.0, "--train-prop", "between 0 and 1")
    }

    /// Whether the hidden layers were asked for, and not left to the architecture.
    pub(super) fn names_a_size(&self) -> bool {
        self.search_network_sizes || self.depth.is_some() || self.width.is_some()
    }

    /// The networks to train.
    pub(super) fn sizes(&self) -> Vec<Size> {
        if self.search_network_sizes {
            let of_depth = |&depth| self.width_range.iter().map(move |&width| Size { depth, width });
            return self.depth_range.iter().flat_map(of_depth).collect();
        }
        let (depth, width) = if self.architecture == Architecture::Compact { (3, 64) } else { (6, 128) };
        vec![Size { depth: self.depth.unwrap_or(depth), width: self.width.unwrap_or(width) }]
    }
}
