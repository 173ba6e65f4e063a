//! Neighbour joining (Saitou and Nei 1987) and BIONJ (Gascuel 1997).
//!
//! With `u` a node's sum of distances over the number of nodes less two, each step joins the pair
//! with the least `d(i, j) - u(j) - u(i)`. As in dynamic neighbour joining (Clausen 2023), a row's
//! last minimum bounds its next, so few rows are read. Here the bound is on `d(i, j) - u(j)`, which
//! can have fallen by no more than the sum of each step's greatest rise in any `u`.

use rayon::prelude::*;

use crate::{
    Progress, Result,
    data::{Distances, Leaves, Node, Tree, pick},
    kernel::{Width, tree as kernel},
    method::agglomerate::triangle::{self, Triangle},
};

/// The newest node's best pair wins if it is within this share of the greatest `u` of the best of all.
/// Many equal sequences then join one after another, without a search of all their tied rows.
pub(super) const TIE: f64 = 1e-10;
/// The share of the greatest `u` that is allowed for rounding in the bounds.
const ROUNDING: f64 = 1e-12;

/// From this many cells on, a batch of rows is read on several threads.
const SHARED_CELLS: usize = 1 << 17;

/// How the distances of a new node follow from those of its children.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Joining {
    /// Both count equally.
    Nj,
    /// They are weighted to give the least variance.
    Bionj,
}

/// The unrooted neighbour-joining tree, exactly, with any negative branches as they come.
///
/// Among equally good pairs it takes one with the newest node, else the one whose newer node is
/// oldest; then the one whose older node is oldest. It needs at most 0.7 times the matrix's size in
/// further memory, and BIONJ twice that.
///
/// ```
/// use popscape::{Silent, data::Distances, method::tree::{Joining, neighbour_joining}};
///
/// let names = ["a", "b", "c", "d"].map(String::from).to_vec();
/// let distances = Distances { names, lower: vec![3.0, 7.0, 8.0, 8.0, 9.0, 7.0] };
/// let tree = neighbour_joining(&distances, Joining::Nj, &Silent)?;
/// assert_eq!(tree.nodes[4].children, [0, 1]);
/// assert_eq!(tree.nodes[4].length, 3.0);
/// # Ok::<(), popscape::Error>(())
/// ```
pub fn neighbour_joining(distances: &Distances, joining: Joining, progress: &dyn Progress) -> Result<Tree> {
    triangle::check(distances)?;
    let leaves = distances.names.len();
    let mut star = Star::new(distances, joining);
    progress.start(leaves.saturating_sub(3) as u64);
    for _ in 3..leaves {
        let pair = star.best_pair();
        star.join(pair);
        progress.advance(1);
    }
    Ok(Tree { names: distances.names.clone(), nodes: star.finish(), rooted: false, leaves: Leaves::Samples })
}

/// The nodes that are yet to be joined. Each vector but `nodes` has an entry for each slot.
struct Star<'a> {
    width: Width,
    matrix: Triangle<'a>,
    variances: Option<Triangle<'a>>,
    nodes: Vec<Node>,
    /// Each row's sum. Minus infinity for a retired slot, which puts it infinitely far away.
    sums: Vec<f64>,
    /// Each row's `u`.
    means: Vec<f64>,
    /// Each row's least `d(i, j) - u(j)` when it was last read, plus `drift` at that time.
    bounds: Vec<f64>,
    /// The sum over the steps so far of the greatest rise in any `u`.
    drift: f64,
    /// The greatest `u` at the start.
    scale: f64,
    /// The slot of the last join's node.
    newest: Option<usize>,
}

/// A row and its least `d(i, j) - u(j)`.
#[derive(Clone, Copy)]
struct Best {
    score: f64,
    slot: usize,
    least: f64,
}

impl<'a> Star<'a> {
    fn new(distances: &'a Distances, joining: Joining) -> Self {
        let leaves = distances.names.len();
        let sums = distances.row_sums();
        let means: Vec<f64> = sums.iter().map(|sum| sum * divisor(leaves).recip()).collect();
        let mut star = Self {
            width: Width::widest(),
            matrix: Triangle::new(distances),
            variances: (joining == Joining::Bionj).then(|| Triangle::new(distances)),
            nodes: vec![Node::default(); leaves],
            scale: means.iter().fold(0.0, |most, mean| mean.abs().max(most)),
            sums,
            means,
            bounds: Vec::new(),
            drift: 0.0,
            newest: None,
        };
        star.bounds = (0..leaves).into_par_iter().with_min_len(256).map(|slot| star.least(slot)).collect();
        star
    }

    fn least(&self, slot: usize) -> f64 {
        kernel::least(self.width, self.matrix.row(slot), &self.means)
    }

    /// Renews the bound of a row that has been read.
    fn record(&mut self, slot: usize, least: f64) -> Best {
        self.bounds[slot] = least + self.drift;
        Best { score: least - self.means[slot], slot, least }
    }

    /// The slots to join, the older first.
    fn best_pair(&mut self) -> [usize; 2] {
        let mut best = Best { score: f64::INFINITY, slot: usize::MAX, least: f64::INFINITY };
        if let Some(newest) = self.newest {
            best = self.record(newest, self.least(newest));
            best.score -= TIE * self.scale;
        }
        // The row with the lowest bound goes first, since it tends to rule out most others.
        let lowest = kernel::least_difference(self.width, &self.bounds, &self.means);
        self.improve(&mut best, lowest);
        self.improve(&mut best, f64::INFINITY);
        [kernel::position(self.matrix.row(best.slot), &self.means, best.least), best.slot]
    }

    /// Reads the rows that might beat `best`, of those whose `bound - u` is at most `limit`.
    fn improve(&mut self, best: &mut Best, limit: f64) {
        let slack = self.drift + ROUNDING * self.scale;
        let mut slots = Vec::new();
        kernel::at_most(self.width, &self.bounds, &self.means, limit.min(best.score + slack), &mut slots);
        // Batches double in size: early ones lower `best` quickly, and later ones run in parallel.
        let (mut slots, mut batch) = (slots.into_iter().peekable(), 1);
        while slots.peek().is_some() {
            let might_win = |&slot: &usize| self.bounds[slot] - self.means[slot] <= best.score + slack;
            let rows: Vec<usize> = slots.by_ref().filter(might_win).take(batch).collect();
            let leasts: Vec<f64> = if rows.iter().sum::<usize>() < SHARED_CELLS {
                rows.iter().map(|&slot| self.least(slot)).collect()
            } else {
                rows.par_iter().with_min_len(8).map(|&slot| self.least(slot)).collect()
            };
            for (slot, least) in rows.into_iter().zip(leasts) {
                let row = self.record(slot, least);
                if (row.score, row.slot) < (best.score, best.slot) {
                    *best = row;
                }
            }
            batch *= 2;
        }
    }

    fn join(&mut self, pair: [usize; 2]) {
        let [a, b] = pair;
        let between = f64::from(self.matrix.row(b)[a]);
        let excess = self.means[a] - self.means[b];
        let lengths = [(between + excess) / 2.0, (between - excess) / 2.0];
        self.add_node(&pair, &lengths);
        for slot in pair {
            (self.sums[slot], self.bounds[slot]) = (f64::NEG_INFINITY, f64::INFINITY);
        }

        let share = self.join_variances(pair);
        let [mut row, other] = self.matrix.retire(pair);
        let shift = between / 2.0 + (share - 0.5) * excess;
        kernel::blend(self.width, &mut row, &other, share, shift, &mut self.sums);
        self.sums.push(kernel::marked_sum(self.width, &row, &self.sums));
        self.bounds.push(f64::INFINITY);
        self.matrix.push(&row);
        self.renew_means();

        if let Some(kept) = self.matrix.compact() {
            self.variances.as_mut().map(Triangle::compact);
            for values in [&mut self.sums, &mut self.means, &mut self.bounds] {
                *values = pick(values, &kept);
            }
        }
        self.newest = Some(self.sums.len() - 1);
    }

    /// The weight of the older node in the new one's distances: Gascuel's lambda, or a half.
    fn join_variances(&mut self, pair: [usize; 2]) -> f64 {
        let Some(variances) = &mut self.variances else { return 0.5 };
        let between = f64::from(variances.row(pair[1])[pair[0]]);
        let [mut row, other] = variances.retire(pair);
        let [own, others] = [&row, &other].map(|row| kernel::marked_sum(self.width, row, &self.sums));
        let lean = (others - own) / (2.0 * variances.live().len() as f64 * between);
        let share = if between == 0.0 { 0.5 } else { (0.5 + lean).clamp(0.0, 1.0) };
        let shift = share * (1.0 - share) * between;
        kernel::blend(self.width, &mut row, &other, share, shift, &mut vec![0.0; other.len()]);
        variances.push(&row);
        share
    }

    fn renew_means(&mut self) {
        let mut means = Vec::new();
        kernel::scale(self.width, &self.sums, divisor(self.matrix.live().len()).recip(), &mut means);
        // A retired slot gives NaN or infinity here, and so counts for nothing.
        self.drift -= kernel::least_difference(self.width, &self.means, &means);
        self.means = means;
    }

    fn add_node(&mut self, slots: &[usize], lengths: &[f64]) {
        let children: Vec<usize> = slots.iter().map(|&slot| self.matrix.node(slot)).collect();
        children.iter().zip(lengths).for_each(|(&child, &length)| self.nodes[child].length = length);
        self.nodes.push(Node { children, ..Node::default() });
    }

    /// Joins the last three nodes, or the only two.
    fn finish(mut self) -> Vec<Node> {
        let slots = self.matrix.live().to_vec();
        let d = |older: usize, newer: usize| f64::from(self.matrix.row(slots[newer])[slots[older]]);
        let lengths = match slots.len() {
            2 => [d(0, 1), d(0, 1), 0.0],
            _ => [d(0, 1) + d(0, 2) - d(1, 2), d(0, 1) + d(1, 2) - d(0, 2), d(0, 2) + d(1, 2) - d(0, 1)],
        };
        self.add_node(&slots, &lengths.map(|twice| twice / 2.0));
        self.nodes
    }
}

fn divisor(nodes: usize) -> f64 {
    (nodes - 2).max(1) as f64
}
