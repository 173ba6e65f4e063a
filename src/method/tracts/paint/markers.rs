//! The variants that a painting rests on, and the windows that they form.

use std::ops::Range;

use rayon::prelude::*;

use crate::{
    Error, Result,
    data::{Coding, Genotypes},
    kernel::{
        Width,
        genotypes::{count_byte_samples, count_packed_samples},
        tracts::{BLOCK, CONTEXT},
    },
    method::tracts::{
        Layout,
        layout::{Site, centimorgans},
        panel::{Counts, Panel, done_with},
    },
};

/// A variant's rarer allele must be this common in the sources, on average.
const MIN_FREQUENCY: f32 = 0.01;
/// Of the variants in this many centimorgans, the most common is kept. With more, the context of a
/// block would not reach as far as linkage does.
const BIN: f64 = 0.002;
/// The variants of a segment.
pub const SEGMENT: usize = 8 * BLOCK;
/// The longest window, in centimorgans.
const MAX_WINDOW: f64 = 0.5;

/// One step of the chain: a few variants, taken to have one ancestry.
pub(super) struct Window {
    pub contig: usize,
    /// Its first and last base. The windows of a contig meet halfway between their variants.
    pub bases: [u64; 2],
    /// How far it lies from the window before; infinite at the start of a contig.
    pub morgans: f32,
}

/// The blocks that one task takes.
pub(super) struct Segment {
    /// [`CONTEXT`] variants, then [`BLOCK`] for each block. `None` lies beyond the ends of the contig.
    pub variants: Vec<Option<usize>>,
    /// For each block, its windows as ranges of its own variants.
    pub blocks: Vec<Vec<Range<usize>>>,
}

impl Segment {
    /// How many variants are its own.
    pub fn len(&self) -> usize {
        self.variants[CONTEXT..].iter().flatten().count()
    }
}

#[derive(Default)]
pub(super) struct Markers {
    pub segments: Vec<Segment>,
    /// The windows of all the segments, in order.
    pub windows: Vec<Window>,
    pub centimorgans: f64,
    /// Each source's inbreeding coefficient.
    pub inbreeding: Vec<f32>,
    /// The chance that two chromosomes differ at a marker, in the source where it is least.
    least_diversity: f64,
}

impl Markers {
    /// Chooses among the variants that vary in `sources`, and that a third of each source is called at.
    pub fn choose(genotypes: &Genotypes, layout: &Layout, sources: &[Panel]) -> Result<Self> {
        let bins = layout.sites.iter().map(|sites| -> Vec<&[Site]> {
            sites.chunk_by(|a, b| (a.centimorgans / BIN).floor() == (b.centimorgans / BIN).floor()).collect()
        });
        let mut markers = Self { centimorgans: layout.centimorgans(), ..Self::default() };
        // Each source's sums of observed and of expected heterozygosity.
        let mut sums = vec![[0.0; 2]; sources.len()];
        for (contig, bins) in bins.enumerate() {
            let best = bins.par_iter().map_init(Vec::new, |row, bin| best_of(bin, sources, row));
            let (sites, counts): (Vec<Site>, Vec<Vec<Counts>>) = best.flatten().unzip();
            for counts in counts {
                for (sums, counts) in sums.iter_mut().zip(counts) {
                    let (p, n) = (f64::from(counts.frequency()), f64::from(counts.called));
                    let observed = f64::from(counts.heterozygous) / n;
                    // Between different samples, so that inbreeding does not lower it (Nei and Chesser 1983).
                    let expected = n / (n - 1.0) * (2.0 * p * (1.0 - p) - observed / (2.0 * n));
                    *sums = [sums[0] + observed, sums[1] + expected];
                }
            }
            done_with(genotypes, sites.iter().map(|site| site.variant));
            markers.add_contig(layout, contig, &sites);
        }
        if markers.count() < SEGMENT {
            return Err(Error::Unsuitable(format!(
                "too few variants vary among the sources and are called in all of them: {} of the {SEGMENT} that painting needs",
                markers.count()
            )));
        }
        markers.inbreeding =
            sums.iter().map(|&[observed, expected]| inbreeding(observed, expected)).collect();
        markers.least_diversity =
            sums.iter().map(|sums| sums[1]).fold(f64::MAX, f64::min) / markers.count() as f64;
        Ok(markers)
    }

    pub fn count(&self) -> usize {
        self.segments.iter().map(Segment::len).sum()
    }

    fn add_contig(&mut self, layout: &Layout, contig: usize, sites: &[Site]) {
        let (mut start, mut middle_before) = (layout.contigs[contig].start, f64::NEG_INFINITY);
        for first in (0..sites.len()).step_by(SEGMENT) {
            let own = &sites[first..sites.len().min(first + SEGMENT)];
            let blocks: Vec<Vec<Range<usize>>> = own.chunks(BLOCK).map(windows_of).collect();
            for (block, windows) in blocks.iter().enumerate() {
                for window in windows {
                    let [from, to] = [window.start, window.end].map(|index| first + block * BLOCK + index);
                    let middle = sites[from].centimorgans.midpoint(sites[to - 1].centimorgans);
                    let halfway = |next: &Site| sites[to - 1].position.midpoint(next.position);
                    let end = sites.get(to).map_or(layout.contigs[contig].end, halfway);
                    let morgans = ((middle - middle_before) / 100.0) as f32;
                    self.windows.push(Window { contig, bases: [start, end], morgans });
                    (start, middle_before) = (end + 1, middle);
                }
            }
            let variant = |index: usize| Some(sites.get(index.checked_sub(CONTEXT)?)?.variant);
            let variants = (first..first + CONTEXT + blocks.len() * BLOCK).map(variant).collect();
            self.segments.push(Segment { variants, blocks });
        }
    }

    /// The inbreeding coefficient of each of `samples`. Judged against the least diverse source, it is
    /// not raised by a sample's ancestry.
    pub fn inbreeding_of(&self, genotypes: &Genotypes, samples: &[usize]) -> Vec<f32> {
        let own = self.segments.iter().flat_map(|segment| segment.variants[CONTEXT..].iter().flatten());
        let own: Vec<usize> = own.copied().collect();
        let [mut missing, mut heterozygous] = [(); 2].map(|()| vec![0; genotypes.samples().len()]);
        let count = match genotypes.coding() {
            Coding::Packed => count_packed_samples,
            Coding::Bytes => count_byte_samples,
        };
        for variants in own.chunks(8 * SEGMENT) {
            let rows: Vec<&[u8]> = variants.iter().map(|&variant| genotypes.row(variant)).collect();
            count(Width::widest(), &rows, &mut missing, &mut heterozygous);
            done_with(genotypes, variants.iter().copied());
        }
        let of_sample = |&sample: &usize| {
            let called = own.len() as f64 - missing[sample] as f64;
            inbreeding(heterozygous[sample] as f64, called * self.least_diversity)
        };
        samples.iter().map(of_sample).collect()
    }
}

/// The shortfall of heterozygotes, from 0 to 1; 0 where none is expected.
fn inbreeding(observed: f64, expected: f64) -> f32 {
    if expected > 0.0 { (1.0 - observed / expected).clamp(0.0, 1.0) as f32 } else { 0.0 }
}

/// The most common usable site of a bin, with each source's counts. Which source has which allele plays
/// no part, or held-out references would be told apart too easily.
fn best_of(bin: &[Site], sources: &[Panel], row: &mut Vec<u8>) -> Option<(Site, Vec<Counts>)> {
    let (mut best, mut highest) = (None, MIN_FREQUENCY);
    for site in bin {
        let counts: Vec<Counts> = sources.iter().map(|source| source.read_row(site.variant, row)).collect();
        let is_called =
            |(counts, source): (&Counts, &Panel)| 3 * counts.called as usize >= source.samples.len();
        let mean = counts.iter().map(|counts| counts.frequency()).sum::<f32>() / sources.len() as f32;
        if mean.min(1.0 - mean) > highest && counts.iter().zip(sources).all(is_called) {
            (best, highest) = (Some((*site, counts)), mean.min(1.0 - mean));
        }
    }
    best
}

/// A block's sites, cut wherever a window would grow too long.
fn windows_of(block: &[Site]) -> Vec<Range<usize>> {
    let (mut windows, mut start) = (Vec::new(), 0);
    for end in 1..=block.len() {
        if end == block.len() || centimorgans(&block[start..=end]) > MAX_WINDOW {
            windows.push(std::mem::replace(&mut start, end)..end);
        }
    }
    windows
}
