use serde::{Deserialize, Serialize};

/// The close relatives among some samples.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Kinship {
    /// The samples.
    pub samples: Vec<String>,
    /// The related pairs.
    pub pairs: Vec<RelatedPair>,
    /// For each sample, whether it belongs to the unrelated set that axes are fitted on.
    pub unrelated: Vec<bool>,
    /// How much more each sample varies than the typical one: 2 for an inbred line among outbred samples.
    pub noise: Vec<f64>,
}

impl Kinship {
    /// What is known of `samples`, or else no relatives and equal noise, with other samples to fit on.
    pub fn fitting(known: Option<&Self>, samples: &[String], unrelated: Vec<bool>) -> Self {
        let (pairs, noise) = known.map_or((Vec::new(), vec![1.0; samples.len()]), |known| {
            (known.pairs.clone(), known.noise.clone())
        });
        Self { samples: known.map_or(samples, |known| &known.samples).to_vec(), pairs, unrelated, noise }
    }
}

/// Two samples and their kinship.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct RelatedPair {
    /// The indexes of the samples.
    pub samples: [usize; 2],
    /// 0.5 for duplicates and 0.25 for first-degree relatives, inbred or not.
    pub kinship: f64,
    /// KING-robust kinship, which is the same for outbred samples; NaN without diploid heterozygous calls.
    pub king: f64,
    /// The share of variants at which they have no allele in common: near 0 for parent and child.
    pub ibs0: f64,
    /// The variants called in both.
    pub variants: usize,
}

impl RelatedPair {
    /// The kinship above which two samples are one genome.
    pub const DUPLICATE: f64 = 0.354;
    /// The kinship above which they are parent and child, or full siblings.
    pub const FIRST_DEGREE: f64 = 0.177;
    /// The kinship above which they are as close as half siblings.
    pub const SECOND_DEGREE: f64 = 0.0884;

    /// The usual name for this much kinship.
    pub fn relationship(&self) -> &'static str {
        let degrees = [
            (Self::DUPLICATE, "duplicate"),
            (Self::FIRST_DEGREE, "first degree"),
            (Self::SECOND_DEGREE, "second degree"),
        ];
        degrees.into_iter().find(|&(above, _)| self.kinship > above).map_or("distant", |(_, name)| name)
    }
}
