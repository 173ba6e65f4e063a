//! Inner loops for distances between rows of a table.

mod min_plus;
mod panel;
mod ranks;
mod screen;

pub use min_plus::min_plus;
pub use panel::{LANES, PanelRow, Term, correlations, mean_differences};
pub use ranks::{PAIR_LANES, PairBits, PanelPairs, RankTerm, kendall, spearman};
pub use screen::{Block, COLUMNS, Columns, ROWS, dot, reaching};
