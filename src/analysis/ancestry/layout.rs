//! The order of the bars and the colours of the ancestries, which the figures and the page share.

use ndarray::{Array2, ArrayView1, Axis};

use super::Ancestries;
use crate::{
    data::{Ancestry, stats::ascending},
    report::{
        Study,
        coloring::Level,
        palette::{self, Color},
    },
};

/// Paul Tol's "bright" scheme and some of his others, so that an ancestry is not mistaken for a group or a cluster.
const COLORS: [u32; 12] = [
    0x4477aa, 0xee6677, 0x228833, 0xccbb44, 0x66ccee, 0xaa3377, 0x222255, 0xee7733, 0xbbbbbb, 0x44bb99,
    0x663333, 0xffccdd,
];

/// Samples that stand together.
pub struct Block {
    /// Their group; empty if there are no groups.
    pub label: String,
    pub samples: Vec<usize>,
}

impl Ancestries {
    /// The name and colour of each of the first `k` ancestries.
    pub(in crate::analysis) fn levels(&self, k: usize) -> Vec<Level> {
        let level = |ancestry: usize| {
            let color = COLORS.get(ancestry).map_or(palette::group_color(ancestry), |&color| Color(color));
            Level::new(self.sources.get(ancestry).unwrap_or(&Ancestry::column(ancestry)), color)
        };
        (0..k).map(level).collect()
    }

    /// The blocks from left to right: the sheet's groups, with like ones side by side.
    pub(super) fn blocks(&self, study: &Study) -> Vec<Block> {
        let drawn = self.by_k.iter().find(|fractions| fractions.ncols() >= self.chosen.k().max(2));
        let fractions = drawn.unwrap_or(&self.by_k[0]);
        let ranks = self.ranks(fractions.ncols());
        let Some(groups) = study.groups().map(|groups| groups.of(&study.rows(&self.chosen.samples))) else {
            let mut samples: Vec<usize> = (0..fractions.nrows()).collect();
            sort(&mut samples, fractions, &ranks, |main| main);
            return vec![Block { label: String::new(), samples }];
        };
        let mut blocks = Vec::new();
        for (code, mut samples) in groups.members().into_iter().enumerate() {
            let Some(mean) = fractions.select(Axis(0), &samples).mean_axis(Axis(0)) else { continue };
            // Most groups are a gradient between two ancestries, which should run one way.
            let (main, second) = (largest(mean.view(), 0), largest(mean.view(), 1));
            sort(&mut samples, fractions, &ranks, |own| if own == second { main } else { own });
            let centre: f32 = mean.iter().zip(&ranks).map(|(share, &rank)| share * rank as f32).sum();
            let label = if code == groups.missing() { "no group" } else { &groups.levels[code].label };
            blocks.push((
                (code == groups.missing(), ranks[main]),
                centre,
                Block { label: label.to_owned(), samples },
            ));
        }
        blocks.sort_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)));
        blocks.into_iter().map(|(.., block)| block).collect()
    }

    /// The place of each of `k` ancestries, from the left. Each new one follows the one that it split from.
    fn ranks(&self, k: usize) -> Vec<usize> {
        let mut order: Vec<usize> = (0..self.by_k[0].ncols()).collect();
        for pair in self.by_k.windows(2).filter(|pair| pair[1].ncols() <= k) {
            let new = pair[0].ncols();
            let parent = largest(pair[1].column(new).dot(&pair[0]).view(), 0);
            order.insert(order.iter().position(|&old| old == parent).map_or(new, |place| place + 1), new);
        }
        ascending(&order.into_iter().map(|ancestry| ancestry as f64).collect::<Vec<_>>())
    }
}

/// The index of the greatest value but `skipped`, or of the least if there are too few.
fn largest(values: ArrayView1<f32>, skipped: usize) -> usize {
    let order = ascending(&values.mapv(f64::from).to_vec());
    order[order.len().saturating_sub(skipped + 1)]
}

/// Sorts by the ancestry that `leading` gives for each sample's main one, and then by its falling fraction.
fn sort(samples: &mut [usize], fractions: &Array2<f32>, ranks: &[usize], leading: impl Fn(usize) -> usize) {
    samples.sort_by_cached_key(|&sample| {
        let ancestry = leading(largest(fractions.row(sample), 0));
        // Numbers that are not negative have the order of their bits.
        (ranks[ancestry], std::cmp::Reverse(fractions[[sample, ancestry]].to_bits()))
    });
}
