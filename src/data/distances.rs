use serde::{Deserialize, Serialize};

/// A symmetric matrix of distances between named items.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Distances {
    /// The items.
    pub names: Vec<String>,
    /// The lower triangle by rows: (1,0), (2,0), (2,1), (3,0), ...
    pub lower: Vec<f32>,
}

impl Distances {
    /// The distance between items `i` and `j`.
    pub fn get(&self, i: usize, j: usize) -> f32 {
        let (row, column) = (i.max(j), i.min(j));
        if i == j { 0.0 } else { self.lower[row * (row - 1) / 2 + column] }
    }

    /// The bytes that the matrix takes.
    pub fn bytes(&self) -> u64 {
        size_of_val(&self.lower[..]) as u64
    }
}
