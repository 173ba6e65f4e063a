//! The jackknife over blocks, and the sum that a Mantel test permutes.

use ndarray::ArrayView2;

use crate::kernel::simd::{Vector, keep_in_lanes, vectorised};

vectorised! {
    /// For each column of blocks × statistics: the ratio of the two sums over blocks, and its standard
    /// error by the jackknife for blocks of unequal `sizes` (Busing et al. 1999). Rows are contiguous.
    pub fn jackknife(numerators: ArrayView2<f32>, denominators: ArrayView2<f32>, sizes: &[f64]) -> Vec<[f64; 2]> {
        let (count, all) = (numerators.ncols(), sizes.iter().sum::<f64>());
        let rows = |block: usize| {
            [numerators.row(block).to_slice(), denominators.row(block).to_slice()]
                .map(|row| row.expect("rows are contiguous"))
        };
        let [mut ratio, mut total, mut shifts, mut bias, mut squares] = [(); 5].map(|()| vec![0.0; count]);
        for block in 0..sizes.len() {
            let [above, below] = rows(block);
            ratio.iter_mut().zip(above).for_each(|(sum, &x)| *sum += f64::from(x));
            total.iter_mut().zip(below).for_each(|(sum, &x)| *sum += f64::from(x));
        }
        ratio.iter_mut().zip(&total).for_each(|(ratio, total)| *ratio /= total);

        // A block's pseudo-value lies `odds * shift - bias` from the jackknife's estimate. The mean of
        // its square over `odds` is expanded, so that the bias need not be known beforehand.
        let mut inverse_odds = 0.0;
        for (block, &size) in sizes.iter().enumerate() {
            let ([above, below], odds, rest) = (rows(block), all / size - 1.0, 1.0 - size / all);
            inverse_odds += 1.0 / odds;
            let sums = shifts.iter_mut().zip(&mut bias).zip(&mut squares);
            for ((((shifts, bias), squares), (&above, &below)), (ratio, total)) in
                sums.zip(above.iter().zip(below)).zip(ratio.iter().zip(&total))
            {
                let shift = (f64::from(above) - ratio * f64::from(below)) / (total - f64::from(below));
                *shifts += shift;
                *bias += rest * shift;
                *squares += odds * shift * shift;
            }
        }
        let error = |index: usize| {
            let spread = squares[index] + bias[index] * (bias[index] * inverse_odds - 2.0 * shifts[index]);
            (spread / sizes.len() as f64).sqrt()
        };
        (0..count).map(|index| [ratio[index], error(index)]).collect()
    }

    /// The sum over `j < i` of `lower`, a triangle by rows, times `square[order[i]][order[j]]`.
    pub fn permuted_product(lower: &[f32], square: &[f32], order: &[u32]) -> f64 {
        let (items, mut total) = (order.len(), 0.0);
        for i in 1..items {
            let (ours, theirs) = (&lower[i * (i - 1) / 2..][..i], &square[order[i] as usize * items..][..items]);
            let at = |item: u32| theirs[(item as usize).min(theirs.len() - 1)];
            let ((chunks, rest), (places, rest_places)) = (ours.as_chunks::<16>(), order[..i].as_chunks::<16>());
            let mut lanes = Vector::<f32, 16>::default();
            for (&chunk, places) in chunks.iter().zip(places) {
                keep_in_lanes();
                lanes = lanes + Vector(chunk) * Vector::from_fn(|lane| at(places[lane]));
            }
            let rest: f32 = rest.iter().zip(rest_places).map(|(x, &place)| x * at(place)).sum();
            total += f64::from(lanes.sum() + rest);
        }
        total
    }
}
