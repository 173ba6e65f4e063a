//! The loops of k-means, of the mixtures and of the neighbour search.
//!
//! Points are stored in [`Tiles`], so that one vector instruction serves many points whatever the
//! number of axes. Every width does the same arithmetic in the same order and gives the same bits.

mod centres;
mod mixture;
mod neighbours;
mod tiles;

pub use centres::{add_row, approach, reassign};
pub use mixture::{Density, Moments, Sums, TAIL_FREEDOMS, Wanted, accumulate, classify};
pub use neighbours::{Boxes, Neighbour, nearest_to_tile};
pub use tiles::{LANES, Lanes, Tiles, spatial_order};

#[cfg(test)]
mod tests;
