//! The working matrix of the methods that join two nodes at a time.

use std::borrow::Cow;

use rayon::prelude::*;

use crate::data::Distances;

/// The most that a [`Triangle`] holds beside its input, as a share of the input's size.
pub(super) const WORKING_SHARE: f64 = 0.6;

/// A lower triangle that only grows: a join retires two slots and appends a row for the new node.
///
/// No cell is ever overwritten, so the input's rows are borrowed, not copied, and no column has to
/// be written across the rows. Slots stay in order of age, which is the order that breaks ties.
pub(super) struct Triangle<'a> {
    rows: Vec<Cow<'a, [f32]>>,
    /// The node in each slot: the items, then the joins in order.
    nodes: Vec<usize>,
    /// The slots that are not retired, in order.
    live: Vec<usize>,
}

impl<'a> Triangle<'a> {
    pub fn new(distances: &'a Distances) -> Self {
        let live: Vec<usize> = (0..distances.names.len()).collect();
        let rows = live.iter().map(|&i| Cow::Borrowed(distances.row(i))).collect();
        Self { rows, nodes: live.clone(), live }
    }

    pub fn live(&self) -> &[usize] {
        &self.live
    }

    pub fn node(&self, slot: usize) -> usize {
        self.nodes[slot]
    }

    /// The distances from `slot` to every older slot, live or not.
    pub fn row(&self, slot: usize) -> &[f32] {
        &self.rows[slot]
    }

    /// Retires two slots, and returns the distances of each to all slots. The cells of retired
    /// slots mean nothing.
    pub fn retire(&mut self, pair: [usize; 2]) -> [Vec<f32>; 2] {
        for slot in pair {
            self.live.remove(self.live.binary_search(&slot).expect("the slot is live"));
        }
        pair.map(|slot| {
            let mut cells = Vec::with_capacity(self.rows.len());
            cells.extend_from_slice(&std::mem::take(&mut self.rows[slot]));
            cells.resize(self.rows.len(), 0.0);
            for &newer in &self.live[self.live.partition_point(|&live| live < slot)..] {
                cells[newer] = self.rows[newer][slot];
            }
            cells
        })
    }

    /// Appends the next node, with its distances to all slots, and returns its slot.
    pub fn push(&mut self, row: Vec<f32>) -> usize {
        let slot = self.rows.len();
        debug_assert_eq!(row.len(), slot);
        self.rows.push(Cow::Owned(row));
        self.nodes.push(self.nodes[slot - 1] + 1);
        self.live.push(slot);
        slot
    }

    /// Once two slots in five are retired, drops them and returns the old numbers of the others.
    /// Before and after, the rows that are not borrowed take at most 9/16 of the input's size.
    pub fn compact(&mut self) -> Option<Vec<usize>> {
        if 5 * self.live.len() > 3 * self.rows.len() {
            return None;
        }
        let all = (0..self.live.len()).collect();
        let kept = std::mem::replace(&mut self.live, all);
        self.nodes = crate::data::pick(&self.nodes, &kept);
        self.rows = kept.iter().map(|&slot| std::mem::take(&mut self.rows[slot])).collect();
        self.rows.par_iter_mut().with_min_len(256).enumerate().for_each(|(slot, row)| {
            *row = Cow::Owned(crate::data::pick(row, &kept[..slot]));
        });
        Some(kept)
    }
}

/// Refuses a matrix from which no tree can be built.
pub(super) fn check(distances: &Distances) -> crate::Result<()> {
    if distances.names.len() < 2 {
        return Err(crate::Error::Unsuitable("a tree needs at least two leaves".into()));
    }
    distances.undefined_pair().map_or(Ok(()), |(a, b)| {
        Err(crate::Error::Data(format!("the distance between {a} and {b} is undefined or too great")))
    })
}
