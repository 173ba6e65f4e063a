//! Profiles held for the rank correlations, in the form that the vector kernels take where they can.

use super::{
    Metric,
    rank::{Sorted, pair_words},
};
use crate::kernel::{
    Width,
    profiles::{LANES, PAIR_LANES, PairBits, PanelPairs, PanelRow, RankTerm, kendall, spearman},
};

/// Kendall's kernel keeps three bits for each pair of positions, which is 12 kB a profile for so many.
const MAX_PAIRED_POSITIONS: usize = 256;
/// Spearman's kernel takes a step for each gap at each position, so with more the plain version is quicker.
const MAX_GAPS: usize = 128;

/// A growing list of profiles, measured by Spearman's or Kendall's correlation.
pub struct RankPanels<'a> {
    weights: &'a [f64],
    total_weight: f32,
    sorted: Vec<Sorted>,
    panels: Panels,
}

enum Panels {
    /// For Spearman's: the ranks of each `LANES` profiles, interleaved.
    Ranks(Vec<Vec<PanelRow>>),
    /// For Kendall's: the pairs of each `PAIR_LANES` profiles, interleaved.
    Pairs(Vec<Vec<PanelPairs>>),
    /// For Kendall's with unequal weights or many positions.
    None,
}

/// A profile made ready to be measured against those held.
#[derive(Default)]
pub struct RankQuery {
    sorted: Sorted,
    terms: [Vec<RankTerm>; 2],
    pairs: Vec<PairBits<u64>>,
}

impl<'a> RankPanels<'a> {
    /// An empty list; `None` unless the metric is one on ranks.
    pub fn new(metric: Metric, weights: &'a [f64]) -> Option<Self> {
        let can_pair =
            weights.len() <= MAX_PAIRED_POSITIONS && weights.iter().all(|&w| w > 0.0 && w == weights[0]);
        let panels = match metric {
            Metric::Spearman => Panels::Ranks(Vec::new()),
            Metric::Kendall if can_pair => Panels::Pairs(Vec::new()),
            Metric::Kendall => Panels::None,
            _ => return None,
        };
        Some(Self { weights, total_weight: weights.iter().sum::<f64>() as f32, sorted: Vec::new(), panels })
    }

    pub fn push(&mut self, sorted: Sorted) {
        let (slot, positions) = (self.sorted.len(), self.weights.len());
        match &mut self.panels {
            Panels::Ranks(panels) => {
                panels.resize_with(slot / LANES + 1, || vec![PanelRow::default(); positions]);
                let rows = panels[slot / LANES].iter_mut().zip(sorted.centred_ranks(self.weights));
                rows.for_each(|(row, rank)| row.0[slot % LANES] = rank);
            }
            Panels::Pairs(panels) => {
                panels
                    .resize_with(slot / PAIR_LANES + 1, || vec![PairBits::default(); pair_words(positions)]);
                for (words, own) in panels[slot / PAIR_LANES].iter_mut().zip(sorted.pairs()) {
                    words.present.0[slot % PAIR_LANES] = own.present;
                    words.untied.0[slot % PAIR_LANES] = own.untied;
                    words.falling.0[slot % PAIR_LANES] = own.falling;
                }
            }
            Panels::None => {}
        }
        self.sorted.push(sorted);
    }

    /// Keeps only these slots, which ascend, and numbers them anew.
    pub fn retain(&mut self, slots: &[usize]) {
        let mut all = std::mem::take(&mut self.sorted);
        slots.iter().for_each(|&slot| self.push(std::mem::take(&mut all[slot])));
    }

    pub fn query(&self, profile: &[f64]) -> RankQuery {
        let sorted = Sorted::new(profile);
        match self.panels {
            Panels::Ranks(_) => {
                RankQuery { terms: sorted.terms(self.weights), sorted, ..RankQuery::default() }
            }
            Panels::Pairs(_) => RankQuery { pairs: sorted.pairs(), sorted, ..RankQuery::default() },
            Panels::None => RankQuery { sorted, ..RankQuery::default() },
        }
    }

    /// Fills `out` with the correlations with the profiles from `first` on, which is a multiple of `LANES`.
    pub fn correlate(&self, width: Width, query: &RankQuery, first: usize, out: &mut [f32]) {
        match (&self.panels, &query.terms) {
            (Panels::Ranks(panels), [terms, gaps]) if gaps.len() <= MAX_GAPS => {
                for (out, panel) in out.chunks_mut(LANES).zip(&panels[first / LANES..]) {
                    out.copy_from_slice(&spearman(width, terms, gaps, panel, self.total_weight)[..out.len()]);
                }
            }
            (Panels::Pairs(panels), _) => {
                for (out, panel) in out.chunks_mut(PAIR_LANES).zip(&panels[first / PAIR_LANES..]) {
                    out.copy_from_slice(&kendall(width, &query.pairs, panel)[..out.len()]);
                }
            }
            _ => out.fill(f32::NAN),
        }
        let mut scratch = Vec::new();
        for (r, other) in out.iter_mut().zip(&self.sorted[first..]).filter(|(r, _)| r.is_nan()) {
            *r = self.plainly(&query.sorted, other, &mut scratch);
        }
    }

    /// The correlation between two of the profiles held.
    pub fn between(&self, a: usize, b: usize) -> f32 {
        self.plainly(&self.sorted[a], &self.sorted[b], &mut Vec::new())
    }

    fn plainly(&self, a: &Sorted, b: &Sorted, scratch: &mut Vec<f64>) -> f32 {
        scratch.resize(2 * self.weights.len() + 2, 0.0);
        let correlate =
            if matches!(self.panels, Panels::Ranks(_)) { Sorted::spearman } else { Sorted::kendall };
        correlate(a, b, self.weights, scratch) as f32
    }
}
