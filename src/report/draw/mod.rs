//! The parts that figures are made of. Lengths are in points, and y runs down the page.

pub mod axes;
mod canvas;
pub mod export;
pub mod genome;
pub mod grid;
pub mod labels;
pub mod legend;
pub mod points;
pub mod raster;
pub mod text;

pub use canvas::{Area, Canvas, Path, Pen, Point};
pub use text::Text;
