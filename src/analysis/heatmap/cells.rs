//! A heatmap's cells in the order of display, as one byte each.

use rayon::prelude::*;

use crate::{
    data::Heatmap,
    report::{
        coloring::Coloring,
        draw::axes::extent,
        palette::{Color, MISSING, Ramp},
    },
};

/// The byte of a missing cell. The others run along the ramp.
const NO_VALUE: u8 = 255;
/// The share of cells beyond each end of the colour scale, lest a few extremes wash out the rest.
const SATURATED: f64 = 0.01;

/// What the colours of cells mean.
#[derive(Clone, Copy, Debug)]
pub struct Scale {
    pub ramp: Ramp,
    pub range: [f64; 2],
}

impl Scale {
    /// Values on both sides of zero get a scale that is centred on it.
    pub fn of(heatmap: &Heatmap, red_green: bool) -> Self {
        let (genes, samples) = heatmap.values.dim();
        let rows = heatmap.values.rows().into_iter().step_by((genes * samples / 40_000).max(1));
        let mut values: Vec<f32> = rows.flatten().copied().filter(|value| value.is_finite()).collect();
        let ends = [SATURATED, 1.0 - SATURATED].map(|share| match values.len() {
            0 => f64::NAN,
            n => f64::from(*values.select_nth_unstable_by((share * n as f64) as usize, f32::total_cmp).1),
        });
        let (ramp, range) = match extent(ends) {
            [low, high] if low < 0.0 && high > 0.0 => (Ramp::DIVERGING, [low.min(-high), high.max(-low)]),
            range => (Ramp::SEQUENTIAL, range),
        };
        Self { ramp: if red_green { Ramp::RED_GREEN } else { ramp }, range }
    }

    /// The colour of each byte.
    pub fn colors(self) -> Vec<Color> {
        self.ramp.steps(NO_VALUE.into()).chain([MISSING]).collect()
    }

    /// The cells of `rows` and `columns`, averaged over blocks of `steps` of each.
    pub fn bytes(self, heatmap: &Heatmap, rows: &[usize], columns: &[usize], steps: [usize; 2]) -> Vec<u8> {
        let [low, high] = self.range.map(|end| end as f32);
        let top = f32::from(NO_VALUE - 1);
        let line = |genes: &[usize]| {
            let mut sums = vec![[0f32; 2]; heatmap.values.ncols()];
            for &gene in genes {
                heatmap.values.row(gene).iter().zip(&mut sums).for_each(|(&value, [sum, count])| {
                    let known = value.is_finite();
                    *sum += if known { value } else { 0.0 };
                    *count += f32::from(u8::from(known));
                });
            }
            columns.chunks(steps[1]).map(move |samples| {
                let [sum, count] =
                    samples.iter().fold([0.0; 2], |[s, c], &j| [s + sums[j][0], c + sums[j][1]]);
                let step = ((sum / count - low) / (high - low) * top + 0.5).clamp(0.0, top);
                if count > 0.0 { step as u8 } else { NO_VALUE }
            })
        };
        rows.par_chunks(steps[0]).flat_map_iter(line).collect()
    }
}

/// The genes of `rows` coloured by module.
pub fn modules(heatmap: &Heatmap, rows: &[usize]) -> Coloring {
    Coloring::of_clusters("module", rows.iter().map(|&gene| heatmap.modules[gene]?.checked_sub(1)).collect())
}
