//! Where things go, in the data's own units. The figures and the page both draw from here.

pub mod cloud;
pub mod funnel;
pub mod map;
pub mod tree;
