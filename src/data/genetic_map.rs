use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::without_chr;

/// A position on a contig, and the centimorgans there.
pub type MapPoint = (u64, f64);

/// How far apart the places of a genome lie in centimorgans.
///
/// ```
/// use popscape::data::GeneticMap;
///
/// let map = GeneticMap::new([("chr1".to_owned(), vec![(1_000_000, 1.0), (3_000_000, 5.0)])]).unwrap();
/// assert_eq!(map.on("1")(2_000_000), 3.0);
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct GeneticMap {
    /// The centimorgans of a megabase beyond the points, and on contigs that have none.
    pub rate: f64,
    /// `None` for a contig that is named but has no length.
    contigs: BTreeMap<String, Option<Vec<MapPoint>>>,
}

impl GeneticMap {
    /// The same rate everywhere, in centimorgans a megabase.
    pub fn even(rate: f64) -> Self {
        Self { rate, contigs: BTreeMap::new() }
    }

    /// A map through each contig's points, whose positions rise and whose centimorgans never fall.
    /// `None` if no contig has a length.
    pub fn new(contigs: impl IntoIterator<Item = (String, Vec<MapPoint>)>) -> Option<Self> {
        let (mut map, mut bases, mut centimorgans) = (Self::even(0.0), 0.0, 0.0);
        for (name, points) in contigs {
            let (first, last) = points.first().copied().zip(points.last().copied()).unwrap_or_default();
            if last.1 > first.1 {
                (bases, centimorgans) = (bases + (last.0 - first.0) as f64, centimorgans + last.1 - first.1);
            }
            map.contigs.insert(without_chr(&name).to_owned(), (last.1 > first.1).then_some(points));
        }
        map.rate = 1e6 * centimorgans / bases;
        map.rate.is_normal().then_some(map)
    }

    /// Whether it has no points.
    pub fn is_even(&self) -> bool {
        self.contigs.is_empty()
    }

    /// Whether it names this contig, with distances or without.
    pub fn names(&self, contig: &str) -> bool {
        self.contigs.contains_key(without_chr(contig))
    }

    /// Whether it has distances on this contig.
    pub fn covers(&self, contig: &str) -> bool {
        self.points(contig).is_some()
    }

    fn points(&self, contig: &str) -> Option<&[MapPoint]> {
        self.contigs.get(without_chr(contig))?.as_deref()
    }

    /// What gives the centimorgans at any position of a contig.
    pub fn on(&self, contig: &str) -> impl Fn(u64) -> f64 {
        let points = self.points(contig).unwrap_or(&[(0, 0.0)]);
        move |position| {
            let after = points.partition_point(|point| point.0 <= position);
            let (start, centimorgans) = points[after.saturating_sub(1)];
            let slope = match points.get(after) {
                Some(next) if after > 0 => (next.1 - centimorgans) / (next.0 - start) as f64,
                _ => self.rate / 1e6,
            };
            centimorgans + slope * (position as f64 - start as f64)
        }
    }
}
