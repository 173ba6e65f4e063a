//! The mean ancestry at each site, on the map.

use std::f64::consts::TAU;

use ndarray::Array1;

use super::Ancestries;
use crate::{
    data::Figure,
    report::{
        Study,
        coloring::Level,
        draw::{
            Canvas, Path, Point,
            legend::{self, Key},
        },
        layout::map::Map,
        palette::WHITE,
    },
};

/// The radii of a pie of one sample, and of the one with the most.
const RADII: [f64; 2] = [4.5, 10.0];
/// Samples this near the first of a pie join it.
const REACH: f64 = 13.0;
const STEPS_A_TURN: f64 = 48.0;

/// Sums over the samples of a pie.
struct Pie {
    first: Point,
    places: Point,
    fractions: Array1<f64>,
    samples: f64,
}

pub fn figure(study: &Study, stage: &str, result: &Ancestries) -> Option<Figure> {
    let (map, mut canvas, k) =
        (Map::of(study).filter(|_| result.chosen.k() > 1)?, Canvas::default(), result.chosen.k());
    let frame = map.draw(&mut canvas);
    let mut pies: Vec<Pie> = Vec::new();
    for (row, fractions) in study.rows(&result.chosen.samples).iter().zip(result.chosen.fractions.rows()) {
        let Ok(index) = map.rows.binary_search(row) else { continue };
        let [x, y] = frame.at(map.places[index]);
        let near = pies
            .iter()
            .position(|pie| (pie.first[0] - x).powi(2) + (pie.first[1] - y).powi(2) < REACH * REACH);
        let near = near.unwrap_or_else(|| {
            pies.push(Pie { first: [x, y], places: [0.0; 2], fractions: Array1::zeros(k), samples: 0.0 });
            pies.len() - 1
        });
        let pie = &mut pies[near];
        (pie.places, pie.samples) = ([pie.places[0] + x, pie.places[1] + y], pie.samples + 1.0);
        pie.fractions += &fractions;
    }
    pies.sort_by(|a, b| b.samples.total_cmp(&a.samples));
    let (most, levels) = (pies.first()?.samples, result.levels(k));
    for pie in &pies {
        let size = (pie.samples.sqrt() - 1.0) / (most.sqrt() - 1.0).max(1.0);
        pie.draw(&mut canvas, RADII[0] + size * (RADII[1] - RADII[0]), &levels);
    }
    let corner = [frame.area.right + 14.0, 0.0];
    legend::list(
        &mut canvas,
        corner,
        frame.area.height(),
        "",
        &levels.iter().collect::<Vec<_>>(),
        Key::Swatch,
    );
    let caption = "The mean ancestry of the samples at each site. Sites that are close share a pie, and a larger pie has more samples.";
    Some(Figure { leads: true, ..Figure::new(format!("{stage}.map"), "Ancestry by site", caption, canvas) })
}

impl Pie {
    fn draw(&self, canvas: &mut Canvas, radius: f64, levels: &[Level]) {
        let [x, y] = self.places.map(|sum| sum / self.samples);
        canvas.circle([x, y], radius + 0.7, WHITE);
        let mut start = 0.0;
        for (share, level) in (&self.fractions / self.fractions.sum()).into_iter().zip(levels) {
            let steps = (share * STEPS_A_TURN).ceil();
            let turns = (0..=steps as usize).map(|step| start + share * step as f64 / steps);
            let arc = turns.map(|turn| [x + radius * (turn * TAU).sin(), y - radius * (turn * TAU).cos()]);
            if share > 1e-3 {
                canvas.fill(Path::default().polygon(arc.chain([[x, y]])), level.color);
            }
            start += share;
        }
    }
}
