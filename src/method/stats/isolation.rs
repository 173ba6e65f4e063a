//! Isolation by distance: distances on the globe, and Mantel's (1967) test.

use rand::{SeedableRng, seq::SliceRandom};
use rand_xoshiro::Xoshiro256PlusPlus;
use rayon::prelude::*;

use crate::{
    data::{Distances, stats::mean},
    kernel::{Width, stats::permuted_product},
};

/// The Earth's mean radius.
const RADIUS_KM: f64 = 6371.0088;

/// Where a longitude and latitude, in degrees, lie on a sphere of radius 1.
fn on_sphere([longitude, latitude]: [f64; 2]) -> [f64; 3] {
    let ((y, x), (z, radius)) = (longitude.to_radians().sin_cos(), latitude.to_radians().sin_cos());
    [radius * x, radius * y, z]
}

/// The distances between places, each a longitude and a latitude.
pub fn great_circle_km(names: Vec<String>, places: &[[f64; 2]]) -> Distances {
    let points: Vec<[f64; 3]> = places.iter().copied().map(on_sphere).collect();
    Distances::from_fn(names, |a, b| {
        let chord = (0..3).map(|axis| (points[a][axis] - points[b][axis]).powi(2)).sum::<f64>().sqrt();
        (2.0 * RADIUS_KM * (chord / 2.0).min(1.0).asin()) as f32
    })
}

/// The middle of some places, on whichever side of the date line they lie; `None` if there is none.
pub fn centre(places: &[[f64; 2]]) -> Option<[f64; 2]> {
    let &first = places.first()?;
    // Rounding must not move apart groups that share their one site.
    if places.iter().all(|&place| place == first) {
        return Some(first);
    }
    let [x, y, z] = [0, 1, 2].map(|axis| mean(places.iter().map(|&place| on_sphere(place)[axis])));
    Some([y.atan2(x), z.atan2(x.hypot(y))].map(f64::to_degrees))
}

/// The outcome of a Mantel test.
#[derive(Clone, Copy, Debug)]
pub struct Mantel {
    /// Pearson's correlation of the two distances, over pairs.
    pub r: f64,
    /// The share of permutations, the given order among them, whose correlation is as high.
    pub p_value: f64,
    /// The least-squares line of the second distance on the first: its intercept and slope.
    pub line: [f64; 2],
}

/// Tests whether `y` grows with `x`; `None` if either is the same for all pairs.
///
/// ```
/// use popscape::{data::Distances, method::stats::mantel};
///
/// let names: Vec<String> = (0..9).map(|item| item.to_string()).collect();
/// let x = Distances::from_fn(names.clone(), |a, b| a.abs_diff(b) as f32);
/// let y = Distances::from_fn(names, |a, b| (a.abs_diff(b) as f32).sqrt());
/// let test = mantel(&x, &y, 999, 1).unwrap();
/// assert!(test.r > 0.98 && test.p_value < 0.01);
/// ```
pub fn mantel(x: &Distances, y: &Distances, permutations: usize, seed: u64) -> Option<Mantel> {
    /// A permutation whose correlation is this close is a tie, whatever the rounding.
    const TIE: f64 = 1e-6;
    let [(x_mean, x_norm), (y_mean, y_norm)] = [x, y].map(|distances| {
        let all = || distances.lower.iter().map(|&distance| f64::from(distance));
        let centre = mean(all());
        (centre, all().map(|distance| (distance - centre).powi(2)).sum::<f64>().sqrt())
    });
    if !(x_norm > 0.0 && y_norm > 0.0) {
        return None;
    }
    let items = x.names.len();
    let lower: Vec<f32> = x.lower.iter().map(|&x| ((f64::from(x) - x_mean) / x_norm) as f32).collect();
    let cell = |cell: usize| ((f64::from(y.get(cell / items, cell % items)) - y_mean) / y_norm) as f32;
    let square: Vec<f32> = (0..items * items).map(cell).collect();
    let given = Vec::from_iter(0..items as u32);
    let r = permuted_product(Width::widest(), &lower, &square, &given);
    let is_as_high = |&permutation: &usize| {
        let mut order = given.clone();
        order.shuffle(&mut Xoshiro256PlusPlus::seed_from_u64(seed.rotate_left(32) ^ permutation as u64));
        permuted_product(Width::widest(), &lower, &square, &order) >= r - TIE
    };
    let as_high = (0..permutations).into_par_iter().filter(is_as_high).count();
    let slope = r * y_norm / x_norm;
    Some(Mantel {
        r,
        p_value: (as_high + 1) as f64 / (permutations + 1) as f64,
        line: [y_mean - slope * x_mean, slope],
    })
}
