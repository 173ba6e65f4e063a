use serde::{Deserialize, Serialize};

/// Aligned sequences, all of one length.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Alignment {
    /// The name of each sequence.
    pub names: Vec<String>,
    /// The letters of each sequence.
    pub sequences: Vec<Vec<u8>>,
}
