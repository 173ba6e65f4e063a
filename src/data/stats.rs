//! Summaries of a list of numbers. Each passes over NaN, and is NaN if nothing else is there.

/// The value below which `fraction` of the numbers lie, interpolated as by R's default.
pub fn quantile(values: impl IntoIterator<Item = f64>, fraction: f64) -> f64 {
    let mut values: Vec<f64> = values.into_iter().filter(|x| !x.is_nan()).collect();
    let Some(last) = values.len().checked_sub(1) else { return f64::NAN };
    let place = fraction * last as f64;
    let (_, &mut below, above) = values.select_nth_unstable_by(place as usize, f64::total_cmp);
    match above.iter().copied().min_by(f64::total_cmp) {
        Some(above) if place.fract() > 0.0 => below + place.fract() * (above - below),
        _ => below,
    }
}

/// The middle value.
pub fn median(values: impl IntoIterator<Item = f64>) -> f64 {
    quantile(values, 0.5)
}

/// The arithmetic mean.
pub fn mean(values: impl IntoIterator<Item = f64>) -> f64 {
    let present = values.into_iter().filter(|x| !x.is_nan());
    let (sum, count) = present.fold((0.0, 0.0), |(sum, count), x| (sum + x, count + 1.0));
    sum / count
}

/// The rank of each number, from 1. Equal numbers share their mean rank, and NaN stays NaN.
pub fn ranks(values: &[f64]) -> Vec<f64> {
    let mut ranks = vec![f64::NAN; values.len()];
    let mut below = 0.0;
    for tied in ascending(values).chunk_by(|&a, &b| values[a] == values[b]) {
        tied.iter().for_each(|&index| ranks[index] = below + (tied.len() + 1) as f64 / 2.0);
        below += tied.len() as f64;
    }
    ranks
}

/// The indexes of the numbers, from the least to the greatest; equal ones keep their order.
pub fn ascending(values: &[f64]) -> Vec<usize> {
    let mut order: Vec<usize> = (0..values.len()).filter(|&index| !values[index].is_nan()).collect();
    order.sort_by(|&a, &b| values[a].total_cmp(&values[b]));
    order
}

/// The distinct `items` in the order that they first come, and each item's place among them.
pub fn distinct<T: Copy + Eq + std::hash::Hash>(items: impl IntoIterator<Item = T>) -> (Vec<T>, Vec<usize>) {
    let (mut firsts, mut places) = (Vec::new(), std::collections::HashMap::new());
    let place = |item| {
        *places.entry(item).or_insert_with(|| {
            firsts.push(item);
            firsts.len() - 1
        })
    };
    let codes = items.into_iter().map(place).collect();
    (firsts, codes)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn summaries_pass_over_missing_values() {
        let values = [4.0, f64::NAN, 1.0, 4.0, 2.0];
        assert_eq!([median(values), quantile(values, 0.25), mean(values)], [3.0, 1.75, 2.75]);
        assert_eq!(ranks(&values)[2..], [1.0, 3.5, 2.0]);
        assert!(median([]).is_nan());
    }
}
