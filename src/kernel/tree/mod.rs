//! The inner loops of tree building.

mod rows;

pub use rows::*;
