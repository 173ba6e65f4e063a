//! The working matrix of the methods that join two nodes at a time.

use crate::{
    Error, Result,
    data::{Distances, pick},
    kernel::tree::prefer_huge_pages,
};

/// The most that a [`Triangle`] holds beside its input, as a share of the input's size.
pub const WORKING_SHARE: f64 = 0.7;

/// From this many scattered reads on, two columns are gathered side by side.
const LONG_COLUMN: usize = 2048;

/// A lower triangle that only grows: a join retires two slots and appends a row for the new node.
///
/// No cell is ever overwritten, so the input's rows are borrowed, not copied, and no column has to
/// be written across the rows. Slots stay in order of age, which is the order that breaks ties.
pub(crate) struct Triangle<'a> {
    input: &'a [f32],
    /// The number of slots, from the first, whose rows are in `input`.
    borrowed: usize,
    /// The other rows.
    own: Vec<f32>,
    /// Where each slot's row begins.
    starts: Vec<usize>,
    /// The node in each slot: the items, then the joins in order.
    nodes: Vec<usize>,
    /// The slots that are not retired, in order.
    live: Vec<usize>,
}

impl<'a> Triangle<'a> {
    pub fn new(distances: &'a Distances) -> Self {
        let (input, items) = (&distances.lower[..], distances.names.len());
        let mut own = Vec::with_capacity((WORKING_SHARE * input.len() as f64) as usize + 2 * items);
        prefer_huge_pages(own.spare_capacity_mut());
        let starts = (0..items).map(Distances::pairs).collect();
        Self { input, borrowed: items, own, starts, nodes: (0..items).collect(), live: (0..items).collect() }
    }

    pub fn live(&self) -> &[usize] {
        &self.live
    }

    pub fn node(&self, slot: usize) -> usize {
        self.nodes[slot]
    }

    pub fn slot(&self, node: usize) -> usize {
        self.nodes.partition_point(|&older| older < node)
    }

    /// The distances from `slot` to every older slot, live or not.
    pub fn row(&self, slot: usize) -> &[f32] {
        &(if slot < self.borrowed { self.input } else { &self.own })[self.starts[slot]..][..slot]
    }

    /// Retires two slots, the older first, and returns the distances of each to all slots. The cells
    /// of retired slots mean nothing.
    pub fn retire(&mut self, pair: [usize; 2]) -> [Vec<f32>; 2] {
        for slot in pair {
            self.live.remove(self.live.binary_search(&slot).expect("the slot is live"));
        }
        let is_long = self.live.len() - self.live.partition_point(|&live| live < pair[1]) >= LONG_COLUMN;
        if is_long {
            rayon::join(|| self.line(pair[0]), || self.line(pair[1])).into()
        } else {
            pair.map(|slot| self.line(slot))
        }
    }

    /// A slot's row, continued down its column.
    fn line(&self, slot: usize) -> Vec<f32> {
        let mut cells = Vec::with_capacity(self.starts.len());
        cells.extend_from_slice(self.row(slot));
        cells.resize(self.starts.len(), 0.0);
        let newer = &self.live[self.live.partition_point(|&live| live < slot)..];
        let (borrowed, own) = newer.split_at(newer.partition_point(|&live| live < self.borrowed));
        for (slots, store) in [(borrowed, self.input), (own, &self.own)] {
            slots.iter().for_each(|&newer| cells[newer] = store[self.starts[newer] + slot]);
        }
        cells
    }

    /// Appends the next node, with its distances to all slots, and returns its slot.
    pub fn push(&mut self, row: &[f32]) -> usize {
        let slot = self.starts.len();
        self.starts.push(self.own.len());
        self.own.extend_from_slice(&row[..slot]);
        self.nodes.push(self.nodes[slot - 1] + 1);
        self.live.push(slot);
        slot
    }

    /// Once half the slots are retired or another row would not fit, drops the retired slots and
    /// returns the old numbers of the others.
    pub fn compact(&mut self) -> Option<Vec<usize>> {
        let slots = self.starts.len();
        if 2 * self.live.len() > slots && self.own.len() + slots <= self.own.capacity() {
            return None;
        }
        let all = (0..self.live.len()).collect();
        let kept = std::mem::replace(&mut self.live, all);
        (self.nodes, self.starts) = (pick(&self.nodes, &kept), pick(&self.starts, &kept));

        // Own rows slide down in the order in which they lie, and borrowed ones then go behind them.
        let borrowed = kept.partition_point(|&slot| slot < self.borrowed);
        let mut order: Vec<usize> = (borrowed..kept.len()).collect();
        order.sort_unstable_by_key(|&slot| self.starts[slot]);
        let (mut end, mut row) = (0, Vec::new());
        for slot in order {
            let old = &self.own[std::mem::replace(&mut self.starts[slot], end)..];
            row.clear();
            row.extend(kept[..slot].iter().map(|&column| old[column]));
            self.own[end..][..slot].copy_from_slice(&row);
            end += slot;
        }
        self.own.truncate(end);
        for slot in 0..borrowed {
            let old = &self.input[std::mem::replace(&mut self.starts[slot], self.own.len())..];
            self.own.extend(kept[..slot].iter().map(|&column| old[column]));
        }
        self.borrowed = 0;
        Some(kept)
    }
}

/// Refuses a matrix from which no tree can be built.
pub(crate) fn check(distances: &Distances) -> Result<()> {
    if distances.names.len() < 2 {
        return Err(Error::Unsuitable("a tree needs at least two leaves".into()));
    }
    distances.undefined_pair().map_or(Ok(()), |(a, b)| {
        Err(Error::Data(format!("the distance between {a} and {b} is undefined or too great")))
    })
}
