//! Trees from distances.

mod linkage;
mod triangle;

pub use linkage::{Linkage, linkage};
