//! What every k-means shares: Lloyd's (1982) algorithm, and the exact answer for two groups on a line.

/// Points divided among centres, under some measure of distance.
pub(crate) trait Lloyd {
    /// Gives each point to its nearest centre.
    fn assign(&mut self);
    /// The number of points in each cluster.
    fn sizes(&self) -> &[f64];
    /// Each point's cluster, and its distance from that cluster's centre.
    fn assignments(&self) -> impl Iterator<Item = (usize, f64)>;
    fn move_point(&mut self, point: usize, to: usize);
    /// Moves each centre to the middle of its points, and returns whether the run has converged.
    fn update_centres(&mut self) -> bool;

    /// Alternates the two steps. A centre that attracts nothing takes the point that lies farthest
    /// from its own, so there must be as many points as centres.
    fn iterate(&mut self, max_iterations: usize) {
        for _ in 0..max_iterations {
            self.assign();
            while let Some(empty) = self.sizes().iter().position(|&size| size == 0.0) {
                let spare = self.assignments().zip(0..).filter(|&((from, _), _)| self.sizes()[from] > 1.0);
                let (_, farthest) = spare.max_by(|(a, _), (b, _)| a.1.total_cmp(&b.1)).expect("k ≤ n");
                self.move_point(farthest, empty);
            }
            if self.update_centres() {
                break;
            }
        }
    }
}

/// The cut of ascending values that removes the most from their sum of squares: how many lie below
/// it, and what it removes. Each side keeps `min_size` values. `None` if no cut removes anything.
pub(crate) fn best_split(sorted: &[f64], min_size: usize) -> Option<(usize, f64)> {
    let count = sorted.len();
    let mean = sorted.iter().sum::<f64>() / count as f64;
    let (mut below, mut best) = (0.0, (0, 0.0));
    for cut in 1..=count.saturating_sub(min_size) {
        below += sorted[cut - 1] - mean;
        let gain = below * below * count as f64 / (cut * (count - cut)) as f64;
        if cut >= min_size && gain > best.1 {
            best = (cut, gain);
        }
    }
    (best.1 > 0.0).then_some(best)
}

#[test]
fn the_best_split_leaves_enough_on_each_side() {
    let values = [0.0, 0.0, 0.0, 8.0];
    assert_eq!([1, 2, 3].map(|size| best_split(&values, size)), [Some((3, 48.0)), Some((2, 16.0)), None]);
}
