//! From SVG to PNG and PDF, with the font that is compiled in.

use std::io;

use resvg::{tiny_skia, usvg};
use serde::{Deserialize, Serialize};

use super::text::FONT;

const DOTS_PER_INCH: f32 = 300.0;
const POINTS_PER_INCH: f32 = 72.0;

/// A file format for figures.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum FigureFormat {
    /// Vectors, with text that can be edited.
    Svg,
    /// An image of 300 dots an inch.
    Png,
    /// Vectors, with the font embedded.
    Pdf,
}

impl FigureFormat {
    /// What its files end with.
    pub fn extension(self) -> &'static str {
        match self {
            Self::Svg => "svg",
            Self::Png => "png",
            Self::Pdf => "pdf",
        }
    }

    /// A figure's file in this format.
    pub fn convert(self, svg: &str) -> io::Result<Vec<u8>> {
        match self {
            Self::Svg => Ok(svg.into()),
            Self::Png => png(&parse(svg)?),
            Self::Pdf => svg2pdf::to_pdf(&parse(svg)?, Default::default(), Default::default())
                .map_err(|error| io::Error::other(error.to_string())),
        }
    }
}

fn parse(svg: &str) -> io::Result<usvg::Tree> {
    let mut options = usvg::Options { dpi: POINTS_PER_INCH, ..Default::default() };
    options.fontdb_mut().load_font_data(FONT.to_vec());
    usvg::Tree::from_str(svg, &options).map_err(io::Error::other)
}

fn png(tree: &usvg::Tree) -> io::Result<Vec<u8>> {
    let scale = DOTS_PER_INCH / POINTS_PER_INCH;
    let [width, height] = [tree.size().width(), tree.size().height()].map(|length| (length * scale) as u32);
    let mut pixmap =
        tiny_skia::Pixmap::new(width, height).ok_or_else(|| io::Error::other("it is too large"))?;
    resvg::render(tree, tiny_skia::Transform::from_scale(scale, scale), &mut pixmap.as_mut());

    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, width, height);
    let per_metre = (DOTS_PER_INCH / 0.0254).round() as u32;
    encoder.set_color(png::ColorType::Rgb);
    encoder.set_compression(png::Compression::Default);
    encoder.set_pixel_dims(Some(png::PixelDimensions {
        xppu: per_metre,
        yppu: per_metre,
        unit: png::Unit::Meter,
    }));
    let opaque: Vec<u8> =
        pixmap.pixels().iter().flat_map(|dot| [dot.red(), dot.green(), dot.blue()]).collect();
    encoder.write_header()?.write_image_data(&opaque)?;
    Ok(file)
}
