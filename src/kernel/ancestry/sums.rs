//! The slopes and curvatures of the log-likelihood, for a block of variants or a band of samples.

use super::{
    CallRows, Factors, LANES, Lanes, PANEL_SAMPLES,
    derivatives::{Codes, Tile},
    panel::{BytePanel, PackedPanel, WORD},
};
use crate::kernel::{
    Coding,
    simd::{Floats, Simd, Vector, keep_in_lanes, product_block, vectorised},
};

const TILES: usize = PANEL_SAMPLES / LANES;

/// Hands `take(row, first lane, sums)` the product of `ROWS` × `right.len()` numbers with `right`.
#[inline(always)]
fn product<S: Simd, const ROWS: usize>(
    simd: S,
    left: impl Fn(usize, usize) -> f32 + Copy,
    right: &[Lanes],
    take: impl FnMut(usize, usize, S::Floats),
) {
    #[inline(always)]
    fn in_strips<S: Simd, const ROWS: usize, const VECTORS: usize>(
        simd: S,
        left: impl Fn(usize, usize) -> f32 + Copy,
        right: &[Lanes],
        mut take: impl FnMut(usize, usize, S::Floats),
    ) {
        for strip in 0..LANES / (VECTORS * S::FLOATS) {
            let first = |vector: usize| (strip * VECTORS + vector) * S::FLOATS;
            let sums = product_block::<S, ROWS, VECTORS>(
                simd,
                right.len(),
                left,
                #[inline(always)]
                |index, into| {
                    for (vector, into) in into.iter_mut().enumerate() {
                        *into = simd.floats(&right[index].0[first(vector)..]);
                    }
                },
            );
            for (row, sums) in sums.iter().enumerate() {
                for (vector, &sum) in sums.iter().enumerate() {
                    take(row, first(vector), sum);
                }
            }
        }
    }
    // As many sums as the registers hold.
    if S::FLOATS == 16 {
        in_strips::<S, ROWS, 4>(simd, left, right, take);
    } else {
        in_strips::<S, ROWS, 2>(simd, left, right, take);
    }
}

/// Fills a tile with `h`: a row for each item of the `fixed` block, and a lane for each of `own`.
#[inline(always)]
fn expect<S: Simd>(simd: S, own: &[Lanes], fixed: &[Lanes], tile: &mut Tile) {
    const ROWS: usize = 4;
    let fixed = &fixed[..own.len()];
    for (index, rows) in tile.slopes.as_chunks_mut::<ROWS>().0.iter_mut().enumerate() {
        product::<S, ROWS>(
            simd,
            #[inline(always)]
            |row, ancestry| fixed[ancestry].0[index * ROWS + row],
            own,
            #[inline(always)]
            |row, first, sum| sum.store(&mut rows[row].0[first..]),
        );
    }
}

/// Adds to each of `sums` the rows of `weights`, times the numbers of the matching `factors`.
#[inline(always)]
fn accumulate<S: Simd>(simd: S, mut factors: &[Lanes], weights: &[Lanes; LANES], mut sums: &mut [Lanes]) {
    #[inline(always)]
    fn leading<S: Simd, const ROWS: usize>(
        simd: S,
        factors: &[Lanes],
        weights: &[Lanes; LANES],
        sums: &mut [Lanes],
    ) -> usize {
        let (factors, sums) = (&factors[..ROWS], &mut sums[..ROWS]);
        product::<S, ROWS>(
            simd,
            #[inline(always)]
            |row, item| factors[row].0[item],
            weights,
            #[inline(always)]
            |row, first, sum| {
                let out = &mut sums[row].0[first..];
                simd.floats(out).add_product(sum, simd.splat_float(1.0)).store(out);
            },
        );
        ROWS
    }
    while !factors.is_empty() {
        // One or two rows alone would leave the multipliers idle, so none is left for last.
        let done = match factors.len() {
            1 => leading::<S, 1>(simd, factors, weights, sums),
            2 => leading::<S, 2>(simd, factors, weights, sums),
            3 | 6 => leading::<S, 3>(simd, factors, weights, sums),
            4 | 7 | 8 => leading::<S, 4>(simd, factors, weights, sums),
            _ => leading::<S, 5>(simd, factors, weights, sums),
        };
        (factors, sums) = (&factors[done..], &mut sums[done..]);
    }
}

vectorised! {
    fn expect_tile<S: Simd>(simd: S, own: &[Lanes], fixed: &[Lanes], tile: &mut Tile) {
        expect(simd, own, fixed, tile);
    }

    /// Adds a tile's derivatives, times the multipliers of the `fixed` block, to `sums`.
    fn add_tile<S: Simd>(simd: S, k: usize, fixed: &[Lanes], tile: &Tile, sums: &mut [Lanes]) {
        let (slopes, curvatures) = sums.split_at_mut(k.min(sums.len()));
        let factors = fixed[k..].split_at(slopes.len());
        for (factors, weights, sums) in [(factors.0, &tile.slopes, slopes), (factors.1, &tile.curvatures, curvatures)] {
            accumulate(simd, factors, weights, sums);
        }
    }

    /// Adds to `sums` the derivatives in the `frequencies` of one block of variants, over all samples.
    /// Gives the log-likelihood of their calls.
    pub fn add_by_variant<S: Simd>(_simd: S, calls: CallRows, frequencies: &[Lanes], fractions: &Factors, sums: &mut [Lanes]) -> f64 {
        let (mut tile, mut total) = (Tile::new(), 0.0);
        let (mut packed, mut bytes): (PackedPanel, BytePanel) = ([[0; _]; _], [[0; _]; _]);
        for block in 0..calls.samples.div_ceil(LANES) {
            let (fixed, place) = (fractions.block(block), block % TILES);
            expect_tile(S::WIDTH, frequencies, fixed, &mut tile);
            if calls.coding == Coding::Packed {
                if place == 0 {
                    calls.load_packed(block * LANES, &mut packed);
                }
                let mut words = [Codes::default(); LANES / WORD];
                for (variant, row) in packed.iter().enumerate() {
                    for (word, words) in words.iter_mut().enumerate() {
                        words.0[variant] = row[place * (LANES / WORD) + word];
                    }
                }
                total += tile.of_packed(#[inline(always)] |sample| words[sample / WORD].map(|word| word >> (2 * (sample % WORD))));
            } else {
                if place == 0 {
                    calls.load_bytes(block * LANES, &mut bytes);
                }
                total += tile.of_bytes(#[inline(always)] |sample| Vector::from_fn(|variant| bytes[variant][place * LANES + sample]).0);
            }
            add_tile(S::WIDTH, fractions.k, fixed, &tile, sums);
        }
        total
    }

    /// Adds to `sums` the derivatives in the `fractions` of the blocks of samples from `first_sample`
    /// on, which begins a panel, over the blocks of variants of `calls` and `frequencies`.
    pub fn add_by_sample<S: Simd>(
        _simd: S, calls: &[CallRows], first_sample: usize, fractions: &[Lanes], frequencies: &Factors, sums: &mut [Lanes],
    ) {
        let (mut tile, k) = (Tile::new(), frequencies.k);
        let (mut packed, mut bytes): (PackedPanel, BytePanel) = ([[0; _]; _], [[0; _]; _]);
        for (index, calls) in calls.iter().enumerate() {
            let fixed = frequencies.block(index);
            for (block, (own, sums)) in fractions.chunks(k).zip(sums.chunks_mut(frequencies.columns)).enumerate() {
                let place = block % TILES;
                expect_tile(S::WIDTH, own, fixed, &mut tile);
                if calls.coding == Coding::Packed {
                    if place == 0 {
                        calls.load_packed(first_sample + block * LANES, &mut packed);
                    }
                    tile.of_packed(#[inline(always)] |variant| {
                        let mut codes = Codes::default();
                        for (word, codes) in codes.0.as_chunks_mut::<WORD>().0.iter_mut().enumerate() {
                            keep_in_lanes();
                            *codes = Vector::from_fn(|lane| packed[variant][place * (LANES / WORD) + word] >> (2 * lane)).0;
                        }
                        codes
                    });
                } else {
                    if place == 0 {
                        calls.load_bytes(first_sample + block * LANES, &mut bytes);
                    }
                    tile.of_bytes(#[inline(always)] |variant| bytes[variant].as_chunks().0[place]);
                }
                add_tile(S::WIDTH, k, fixed, &tile, sums);
            }
        }
    }
}
