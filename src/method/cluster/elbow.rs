//! The elbow of the within-cluster sum of squares: the K after which no further cluster gains
//! nearly as much.

/// Without clusters, no step gains twice as much as the next: a uniform line comes closest, at 1.7.
const MIN_SHARPNESS: f64 = 2.0;

/// The sums of squares for consecutive K.
pub(super) struct WcssByK {
    /// The sum for one cluster.
    pub total: f64,
    /// The K of the first of `sums`.
    pub min_k: usize,
    pub sums: Vec<f64>,
    pub axes: usize,
    pub points: usize,
}

impl WcssByK {
    /// The fall that each K brings in the log of the variance within clusters: the sum over its
    /// degrees of freedom. A cluster for every point brings none.
    fn gains(&self) -> Vec<f64> {
        let variance = |sum: f64, k: usize| sum / (self.points - k) as f64;
        let gain = |(index, &sum): (usize, &f64)| match (index, self.min_k + index) {
            (_, k) if k == self.points => 0.0,
            (0, k) => (variance(self.total, 1) / variance(sum, k)).ln() / (k - 1).max(1) as f64,
            (_, k) => (variance(self.sums[index - 1], k - 1) / variance(sum, k)).ln(),
        };
        self.sums.iter().enumerate().map(gain).collect()
    }

    /// The K at the elbow. Where there is none, that is 1 if the curve begins there.
    pub fn elbow(&self) -> usize {
        let gains = self.gains();
        let sharpness = |index: usize| {
            let k = (self.min_k + index) as f64;
            // The sum falls as K^(-2/d) when evenly spread points are cut ever finer.
            let even = 2.0 / self.axes as f64 * ((k + 1.0) / k).ln();
            let later =
                if index + 1 < gains.len() { &gains[index + 1..] } else { &gains[index.max(1) - 1..] };
            let later = later.iter().filter(|gain| gain.is_finite() || index + 1 < gains.len());
            gains[index] / later.fold(even, |most, &gain| most.max(gain))
        };
        let sharpest = (0..gains.len()).rev().map(|index| (sharpness(index), self.min_k + index));
        match sharpest.max_by(|a, b| a.0.total_cmp(&b.0)) {
            Some((sharpness, k)) if sharpness >= MIN_SHARPNESS || self.min_k > 1 => k,
            _ => self.min_k,
        }
    }

    /// Whether more clusters could bring a later elbow: gains grow as K nears the true number.
    pub fn is_open(&self) -> bool {
        let gains = self.gains();
        let last = |skip: usize| gains.iter().rev().skip(skip).take(4).sum::<f64>();
        gains.len() < 16.max(2 * self.elbow()) || last(0) > 0.95 * last(4) && last(0) > 0.1
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn elbow(sums: &[f64], axes: usize, points: usize) -> usize {
        WcssByK { total: sums[0], min_k: 1, sums: sums.to_vec(), axes, points }.elbow()
    }

    #[test]
    fn the_elbow_is_where_gains_end() {
        assert_eq!(elbow(&[100.0, 40.0, 20.0, 4.0, 3.8, 3.6], 10, 99), 4);
        assert_eq!(elbow(&[8.0, 0.5, 0.0], 2, 3), 2);
        assert_eq!(elbow(&[8.0, 0.5, 0.0], 2, 30), 3, "three points, ten times each");
        assert_eq!(elbow(&[36.0, 9.0, 4.0, 2.25, 1.44], 1, 99), 1, "a uniform line");
    }
}
