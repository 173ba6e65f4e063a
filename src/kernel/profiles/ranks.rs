//! Rank correlations of one profile with a panel of others, over the positions that both have.
//!
//! `method/profiles/rank.rs` has the plain versions, which take the cases that these do not.

use super::panel::{LANES, PanelRow, present};
use crate::kernel::simd::{Bits, Vector, Words, keep_in_lanes, unless_missing, vectorised};

/// The profiles in a panel of [`PairBits`].
pub const PAIR_LANES: usize = 8;

/// A position that the single profile has.
#[derive(Clone, Copy, Debug)]
pub struct RankTerm {
    pub position: usize,
    pub weight: f32,
    /// Whether the next position has the same value.
    pub is_tied: bool,
}

/// What a profile says of 64 pairs of positions; `T` is one word, or a word for each of a panel's profiles.
#[derive(Clone, Copy, Debug, Default)]
pub struct PairBits<T> {
    /// It has both.
    pub present: T,
    /// Their values differ.
    pub untied: T,
    /// The first is the greater.
    pub falling: T,
}

/// Those of a panel's profiles.
pub type PanelPairs = PairBits<Bits>;

vectorised! {
    /// Spearman's correlation with each profile. `query` is in order of value, and `gaps` are the
    /// positions that it lacks. A rank is the weight below a value less that above it, and the panel
    /// holds those among all of a profile's own positions. The result is NaN where `f32` cannot give
    /// it well: where the ranks on the shared positions hardly vary.
    pub fn spearman(query: &[RankTerm], gaps: &[RankTerm], panel: &[PanelRow], total_weight: f32) -> [f32; LANES] {
        let weight = |term: &RankTerm| present(panel[term.position], term.weight);
        let mut below_less_all = PanelRow::default();
        for term in query {
            keep_in_lanes();
            below_less_all = below_less_all - weight(term);
        }
        let [mut xx, mut yy, mut xy] = [PanelRow::default(); 3];
        for run in query.split_inclusive(|term| !term.is_tied) {
            let mut tied = PanelRow::default();
            for term in run {
                keep_in_lanes();
                tied = tied + weight(term);
            }
            let x = below_less_all + tied;
            below_less_all = x + tied;
            xx = xx + tied * x * x;
            for term in run {
                keep_in_lanes();
                let own = panel[term.position];
                let mut y = own;
                for gap in gaps {
                    keep_in_lanes();
                    // Two plain choices vectorise, where one among three values becomes branches.
                    let (lacked, weight) = (panel[gap.position], gap.weight);
                    let if_above = |a: f32, b: f32| if a > b { weight } else { 0.0 };
                    y = y - own.zip(lacked, if_above) + lacked.zip(own, if_above);
                }
                let y = y.zip(y, unless_missing);
                let weighted = y * term.weight;
                (yy, xy) = (yy + weighted * y, xy + weighted * x);
            }
        }
        let least = 1e-3 * total_weight.powi(3);
        Vector::from_fn(#[inline(always)] |lane| {
            let r = xy.0[lane] / (xx.0[lane].sqrt() * yy.0[lane].sqrt());
            if (xx.0[lane] > least) & (yy.0[lane] > least) { r } else { f32::NAN }
        }).0
    }
}

vectorised! {
    /// Kendall's tau-b with each profile, where all positions weigh the same; 0 if either does not vary.
    pub fn kendall<S: Simd>(simd: S, query: &[PairBits<u64>], panel: &[PanelPairs]) -> [f32; PAIR_LANES] {
        let [mut both, mut discordant, mut ours, mut theirs] = [simd.splat_word(0); 4];
        for (x, y) in query.iter().zip(panel) {
            let (x_untied, y_untied) = (simd.splat_word(x.untied), simd.words(&y.untied));
            let untied = x_untied.and(y_untied);
            both = both.add_count(untied);
            discordant = discordant.add_count(untied.where_unequal(simd.splat_word(x.falling), simd.words(&y.falling)));
            ours = ours.add_count(x_untied.and(simd.words(&y.present)));
            theirs = theirs.add_count(y_untied.and(simd.splat_word(x.present)));
        }
        let (both, discordant, ours, theirs) = (both.store(), discordant.store(), ours.store(), theirs.store());
        Vector::from_fn(#[inline(always)] |lane| {
            let count = |counts: &Bits| counts.0[lane] as i32 as f32;
            (count(&both) - 2.0 * count(&discordant)) / (count(&ours) * count(&theirs)).max(1.0).sqrt()
        }).0
    }
}
