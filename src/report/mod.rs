//! The drawing toolkit and the shell of the HTML page.
//!
//! A [`Study`] holds a run's results, each of which is [`Drawn`]. Layout and colours are computed
//! once, in Rust; the figures draw them as SVG, and the page's script draws the same numbers.

pub mod branches;
pub mod cells;
pub mod coloring;
pub mod draw;
mod drawn;
mod figure;
pub mod layout;
pub mod multiqc;
pub mod page;
pub mod palette;
mod study;

pub use draw::export::FigureFormat;
pub use drawn::{Drawn, Headline, Panel};
pub use figure::figures;
pub use study::{Results, Study, Styling};
