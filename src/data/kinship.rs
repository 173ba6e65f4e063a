use serde::{Deserialize, Serialize};

/// The close relatives among some samples.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Kinship {
    /// The related pairs.
    pub pairs: Vec<RelatedPair>,
    /// For each sample, whether it belongs to the unrelated set that axes are fitted on.
    pub unrelated: Vec<bool>,
}

/// Two samples and their kinship.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct RelatedPair {
    /// The indexes of the samples.
    pub samples: [usize; 2],
    /// The KING coefficient: 0.5 for duplicates, 0.25 for first-degree relatives.
    pub kinship: f64,
}
