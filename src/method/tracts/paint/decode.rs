//! Shares and tracts, from one batch's posterior probabilities: windows × states.

use ndarray::Array2;

use super::{Tract, markers::Window};
use crate::kernel::tracts::{LANES, Lanes};

fn length([start, end]: [u64; 2]) -> f64 {
    (end + 1 - start) as f64
}

/// Sources × lanes: the expected share of the bases.
pub(super) fn shares(posteriors: &[Lanes], windows: &[Window], pairs: &[[usize; 2]]) -> Array2<f64> {
    let mut by_state = vec![[0.0; LANES]; pairs.len()];
    for (posterior, window) in posteriors.chunks(pairs.len()).zip(windows) {
        let bases = length(window.bases);
        for (sums, probabilities) in by_state.iter_mut().zip(posterior) {
            sums.iter_mut()
                .zip(probabilities.0)
                .for_each(|(sum, probability)| *sum += f64::from(probability) * bases);
        }
    }
    let mut shares = Array2::zeros((pairs[pairs.len() - 1][1] + 1, LANES));
    for (pair, sums) in pairs.iter().zip(&by_state) {
        pair.iter().for_each(|&source| shares.row_mut(source).scaled_add(1.0, &ndarray::aview1(sums)));
    }
    &shares / &shares.sum_axis(ndarray::Axis(0))
}

/// Each lane's tracts: the runs of windows with the same likeliest state. That gets more bases right than
/// the likeliest path does.
pub(super) fn tracts(posteriors: &[Lanes], windows: &[Window], pairs: &[[usize; 2]]) -> Vec<Vec<Tract>> {
    let mut lanes = vec![Vec::<Tract>::new(); LANES];
    for (posterior, window) in posteriors.chunks(pairs.len()).zip(windows) {
        let (contig, [start, end]) = (window.contig, window.bases);
        // Variants at one position can leave a window no base of its own.
        if end < start {
            continue;
        }
        for (lane, tracts) in lanes.iter_mut().enumerate() {
            let states =
                pairs.iter().zip(posterior).map(|(&pair, probabilities)| (pair, probabilities.0[lane]));
            let (sources, probability) =
                states.fold(([0; 2], 0.0), |best, state| if state.1 > best.1 { state } else { best });
            // Until the end, `probability` holds the expected number of bases that are right.
            let right = f64::from(probability) * length(window.bases);
            match tracts.last_mut() {
                Some(last) if last.contig == contig && last.sources == sources => {
                    (last.end, last.probability) = (end, last.probability + right);
                }
                _ => tracts.push(Tract { contig, start, end, sources, probability: right }),
            }
        }
    }
    lanes.iter_mut().flatten().for_each(|tract| tract.probability /= length([tract.start, tract.end]));
    lanes
}
