//! Inner loops for distances between rows of a table.

mod min_plus;
mod panel;
mod screen;

pub use min_plus::min_plus;
pub use panel::{LANES, PanelRow, Term, correlations, mean_differences};
pub use screen::{Block, COLUMNS, Columns, ROWS, dot, reaching};
