//! Placing new samples on a saved model.

mod groups;

pub use groups::ReferenceGroups;
