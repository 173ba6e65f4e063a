//! Images for the layers that would be too large as vectors.

use crate::report::palette::Color;

/// A PNG file whose pixels are indexes into `colors`; without those, each is four bytes of RGBA.
pub fn png(pixels: &[u8], [width, height]: [usize; 2], colors: Option<&[Color]>) -> Vec<u8> {
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, width as u32, height as u32);
    encoder.set_compression(png::Compression::Fast);
    encoder.set_color(if colors.is_some() { png::ColorType::Indexed } else { png::ColorType::Rgba });
    if let Some(colors) = colors {
        encoder.set_palette(colors.iter().flat_map(|color| color.channels()).collect::<Vec<u8>>());
    }
    let written = encoder.write_header().and_then(|mut writer| writer.write_image_data(pixels));
    written.expect("the pixels fill the image");
    file
}
