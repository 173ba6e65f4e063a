//! Figures and the HTML page.
//!
//! A [`Study`] holds a run's results. Layout and colours are computed from it once, here; the
//! figures draw them as SVG, and the page's script draws the same numbers on a canvas.

mod coloring;
mod draw;
mod figure;
mod layout;
pub mod multiqc;
pub mod page;
pub mod palette;
mod study;

pub use draw::export::FigureFormat;
pub use figure::{Figure, figures};
pub use study::{Results, Study, Styling};
