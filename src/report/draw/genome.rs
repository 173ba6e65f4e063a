//! Contigs laid end to end along a figure.

use super::{Canvas, Text, axes::extent, text};
use crate::report::palette::MUTED;

pub const GENOME_WIDTH: f64 = 440.0;

/// How far along the genome each variant lies, from 0 to 1, and where each contig starts and ends.
pub fn along_genome(codes: &[usize], positions: &[f64], contigs: usize) -> (Vec<f64>, Vec<[f64; 2]>) {
    let mut ends = vec![[f64::MAX, f64::MIN]; contigs];
    for (&code, &position) in codes.iter().zip(positions) {
        ends[code] = [ends[code][0].min(position), ends[code][1].max(position)];
    }
    let lengths: Vec<f64> = ends.iter().map(|[first, last]| last - first + 1.0).collect();
    let total = extent([0.0, lengths.iter().sum()])[1];
    let spans: Vec<[f64; 2]> = (lengths.iter())
        .scan(0.0, |start, length| Some([std::mem::replace(start, *start + length / total), *start]))
        .collect();
    let share = |(&code, &position): (&usize, &f64)| spans[code][0] + (position - ends[code][0]) / total;
    (codes.iter().zip(positions).map(share).collect(), spans)
}

/// Names the contigs that have room, under `bottom`.
pub fn name_contigs(canvas: &mut Canvas, names: &[&str], spans: &[[f64; 2]], bottom: f64) {
    let mut edge = f64::MIN;
    for (name, [start, end]) in names.iter().zip(spans).filter(|(_, [start, end])| end - start > 0.008) {
        let label =
            Text::new(name.strip_prefix("chr").unwrap_or(name)).size(text::SMALL).centered().color(MUTED);
        let at = [GENOME_WIDTH * start.midpoint(*end), bottom + 8.0];
        if label.area(at).left > edge + 3.0 {
            edge = canvas.text(at, label).right;
        }
    }
    let title = if names.len() <= 100 { "Chromosome" } else { "Contigs, end to end" };
    canvas.text([GENOME_WIDTH / 2.0, bottom + 22.0], Text::new(title).size(text::LARGE).centered());
}
