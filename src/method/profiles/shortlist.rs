//! The few nearest of a cluster's neighbours, which stand in for a row of the distance matrix.

/// The neighbours that a list holds.
const LENGTH: usize = 8;

/// The most similar of the clusters offered, in an order that does not depend on that of the offers.
#[derive(Clone, Copy, Debug)]
pub struct Shortlist {
    entries: [(f32, u32); LENGTH],
}

impl Default for Shortlist {
    fn default() -> Self {
        Self { entries: [(f32::NEG_INFINITY, u32::MAX); LENGTH] }
    }
}

impl Shortlist {
    /// No cluster that was offered and is not listed has a greater similarity.
    pub fn floor(&self) -> f32 {
        self.entries[LENGTH - 1].0
    }

    /// Lists a cluster if it is among the most similar; on a tie, the older comes first.
    #[inline]
    pub fn offer(&mut self, similarity: f32, cluster: usize) {
        let beats = |(listed, other): (f32, u32)| {
            similarity > listed || (similarity == listed && (cluster as u32) < other)
        };
        let mut place = LENGTH - 1;
        if beats(self.entries[place]) {
            while place > 0 && beats(self.entries[place - 1]) {
                self.entries[place] = self.entries[place - 1];
                place -= 1;
            }
            self.entries[place] = (similarity, cluster as u32);
        }
    }

    /// Similarity and cluster, best first.
    pub fn entries(&self) -> impl Iterator<Item = (f32, usize)> {
        let filled = self.entries.iter().filter(|entry| entry.1 != u32::MAX);
        filled.map(|&(similarity, cluster)| (similarity, cluster as usize))
    }

    /// The best of both lists.
    pub fn joined(mut self, other: Self) -> Self {
        other.entries().for_each(|(similarity, cluster)| self.offer(similarity, cluster));
        self
    }
}
