//! Figures and the HTML page.

pub mod palette;
