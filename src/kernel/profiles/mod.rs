//! Inner loops for distances between rows of a table.

mod panel;
mod screen;

pub use panel::{LANES, Lanes, Term, correlations, mean_differences};
pub use screen::{dot, reaching};
