//! The markers of a scatter plot.

use resvg::tiny_skia;

use super::{Area, Canvas, Path, Point, raster};
use crate::report::palette::{Color, SHAPES};

/// More markers than this become one image.
const MAX_VECTORS: usize = 6000;
/// Pixels of that image to a point: 288 to the inch.
const RESOLUTION: f64 = 4.0;

/// One marker.
#[derive(Clone, Copy, Debug)]
pub struct Marker {
    pub at: Point,
    pub color: Color,
    pub shape: usize,
}

impl Marker {
    pub fn draw(self, canvas: &mut Canvas, radius: f64) {
        match SHAPES[self.shape] {
            [] => canvas.circle(self.at, radius, self.color),
            corners => {
                let corners = corners.iter().map(|[x, y]| [self.at[0] + x * radius, self.at[1] + y * radius]);
                canvas.fill(Path::default().polygon(corners), self.color);
            }
        }
    }
}

/// The radius and opacity that suit this many markers in a plot of full size.
pub fn look(count: usize) -> [f64; 2] {
    let crowding = (count.max(1) as f64).log10();
    [(5.4 - crowding).clamp(0.75, 4.4), (1.2 - 0.12 * crowding).clamp(0.6, 0.95)]
}

/// Draws markers in a scrambled order, lest the last group of a sorted file hide the others.
pub fn draw(canvas: &mut Canvas, markers: &[Marker], [radius, opacity]: [f64; 2]) {
    // A prime larger than any count visits each marker once.
    const STRIDE: u64 = 2_654_435_761;
    let count = markers.len() as u64;
    let scrambled = (0..count).map(|index| markers[(index * STRIDE % count) as usize]);
    if markers.len() > MAX_VECTORS {
        let area = Area::around(markers.iter().map(|marker| marker.at)).padded(2.0 * radius + 1.0);
        canvas.image(area, &stamp(scrambled, area, radius, opacity), false);
    } else {
        let edge = 0.14 * radius;
        let attributes = format!(
            r##"fill-opacity="{opacity:.2}" stroke="#fff" stroke-width="{edge:.2}" stroke-opacity="0.6""##
        );
        canvas.group(&attributes, |canvas| scrambled.for_each(|marker| marker.draw(canvas, radius)));
    }
}

/// Stamps the markers on a transparent PNG image of `area`.
fn stamp(markers: impl Iterator<Item = Marker>, area: Area, radius: f64, opacity: f64) -> Vec<u8> {
    let size = [area.width(), area.height()].map(|length| (length * RESOLUTION).ceil() as usize);
    let reach = (1.4 * radius * RESOLUTION).ceil() as usize;
    let stencils = SHAPES.map(|corners| stencil(corners, radius * RESOLUTION, reach, opacity));
    let mut pixels = vec![[0u8; 4]; size[0] * size[1]];
    for marker in markers {
        let [x, y] = [marker.at[0] - area.left, marker.at[1] - area.top]
            .map(|offset| (offset * RESOLUTION).round() as usize - reach);
        let [red, green, blue] = marker.color.channels();
        for &(right, down, alpha) in &stencils[marker.shape] {
            let pixel = &mut pixels[(y + down) * size[0] + x + right];
            let below = u32::from(pixel[3]) * (255 - alpha) / 255;
            let share = alpha * 256 / (alpha + below);
            let mix =
                |new: u8, old: u8| ((u32::from(new) * share + u32::from(old) * (256 - share)) >> 8) as u8;
            *pixel = [mix(red, pixel[0]), mix(green, pixel[1]), mix(blue, pixel[2]), (alpha + below) as u8];
        }
    }
    raster::png(pixels.as_flattened(), size, None)
}

/// The pixels that a shape covers in a square of side `2 * reach`, each with its alpha.
fn stencil(corners: &[Point], radius: f64, reach: usize, opacity: f64) -> Vec<(usize, usize, u32)> {
    let mut outline = tiny_skia::PathBuilder::new();
    match corners {
        [] => outline.push_circle(0.0, 0.0, 1.0),
        [[x, y], rest @ ..] => {
            outline.move_to(*x as f32, *y as f32);
            rest.iter().for_each(|&[x, y]| outline.line_to(x as f32, y as f32));
        }
    }
    let side = 2 * reach;
    let mut mask = tiny_skia::Mask::new(side as u32, side as u32).expect("a marker has a size");
    let place = tiny_skia::Transform::from_scale(radius as f32, radius as f32)
        .post_translate(reach as f32, reach as f32);
    mask.fill_path(&outline.finish().expect("a shape has an outline"), Default::default(), true, place);
    let alphas = mask.data().iter().map(|&cover| (f64::from(cover) * opacity) as u32).enumerate();
    alphas.filter(|&(_, alpha)| alpha > 0).map(|(index, alpha)| (index % side, index / side, alpha)).collect()
}
