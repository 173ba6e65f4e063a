//! Going along each contig, and dropping the rarer of each two linked variants.

use rayon::prelude::*;

use super::{
    Window,
    frequency::Frequency,
    linkage::{Loaded, Neighbours},
};
use crate::{Progress, data::Genotypes};

/// The variants of one contig that one task prunes, unless they are too few windows.
const SEGMENT: usize = 1 << 14;
/// The seams between segments are pruned on one thread, so they must be a small part of the whole.
const MIN_WINDOWS_IN_SEGMENT: usize = 4;
/// A window in bases ends after this many variants, so that time does not grow with the square of
/// their density. Only a very diverse genome has so many, and there linkage is the shortest.
const MAX_VARIANTS_APART: u64 = 20_000;

#[derive(Clone, Copy)]
struct Candidate {
    variant: usize,
    contig: u32,
    position: u64,
    /// Its place among the candidates.
    rank: u64,
}

pub(super) struct Pruner<'a> {
    genotypes: &'a Genotypes,
    frequencies: &'a [Frequency],
    window: Window,
    limit: f64,
}

impl<'a> Pruner<'a> {
    pub fn new(genotypes: &'a Genotypes, frequencies: &'a [Frequency], window: Window, limit: f64) -> Self {
        Self { genotypes, frequencies, window, limit }
    }

    /// Whether two candidates of one contig lie in one window.
    fn are_near(&self, earlier: Candidate, later: Candidate) -> bool {
        let apart = later.rank - earlier.rank;
        match self.window {
            Window::Bases(bases) => later.position - earlier.position <= bases && apart <= MAX_VARIANTS_APART,
            Window::Variants(variants) => apart < variants,
        }
    }

    /// Those of `variants` that are kept, in order.
    pub fn prune(&self, mut variants: Vec<usize>, progress: &dyn Progress) -> Vec<usize> {
        let locus = |variant: usize| self.genotypes.variants().locus(variant);
        let by_position = matches!(self.window, Window::Bases(_));
        // Position 0 means that the place is not known, so that nothing is known to be near.
        let mut kept: Vec<usize> =
            variants.extract_if(.., |&mut variant| by_position && locus(variant).1 == 0).collect();
        variants.sort_by_key(|&variant| locus(variant));
        let candidate = |(&variant, rank): (&usize, u64)| {
            let (contig, position) = locus(variant);
            Candidate { variant, contig, position, rank }
        };
        let candidates: Vec<Candidate> = variants.iter().zip(0..).map(candidate).collect();
        progress.start(candidates.len() as u64);
        let contigs = candidates.par_chunk_by(|a, b| a.contig == b.contig);
        kept.par_extend(
            contigs.flat_map_iter(|contig| self.prune_contig(contig, progress)).map(|kept| kept.variant),
        );
        kept.sort_unstable();
        kept
    }

    /// Prunes segments side by side, and then sets the two sides of each seam against each other.
    fn prune_contig(&self, contig: &[Candidate], progress: &dyn Progress) -> Vec<Candidate> {
        let prune_segment = |segment: &[Candidate]| {
            let kept = self.sweep(segment);
            progress.advance(segment.len() as u64);
            kept
        };
        let (before, middle) = (&contig[..contig.len() / 2], contig[contig.len() / 2]);
        let in_window = before.len() - before.partition_point(|&earlier| !self.are_near(earlier, middle));
        let longest = SEGMENT.max(MIN_WINDOWS_IN_SEGMENT * in_window);
        let size = contig.len().div_ceil(contig.len().div_ceil(longest));
        let segments: Vec<Vec<Candidate>> = contig.par_chunks(size).map(prune_segment).collect();
        segments.into_iter().reduce(|kept, next| self.join(kept, &next)).unwrap_or_default()
    }

    /// Sets each variant against those kept in its window.
    fn sweep(&self, candidates: &[Candidate]) -> Vec<Candidate> {
        let (mut window, mut kept, mut calls) = (Neighbours::new(), Vec::new(), Loaded::default());
        for run in candidates.chunks(64) {
            let oldest = window.oldest().unwrap_or(run[0]);
            for &new in run {
                calls = calls.load(self.genotypes, new.variant);
                if self.survives(new, &calls, &mut window, &mut kept) {
                    window.push(new, &calls);
                }
            }
            self.done_with(oldest, run[run.len() - 1]);
        }
        kept.extend(window.labels());
        kept
    }

    /// Joins two pruned runs of candidates, of which neither is empty.
    fn join(&self, mut kept: Vec<Candidate>, next: &[Candidate]) -> Vec<Candidate> {
        let (mut window, mut calls, last) = (Neighbours::new(), Loaded::default(), kept[kept.len() - 1]);
        for old in kept.split_off(kept.partition_point(|&old| !self.are_near(old, next[0]))) {
            calls = calls.load(self.genotypes, old.variant);
            window.push(old, &calls);
        }
        let oldest = window.oldest();
        let (near, far) = next.split_at(next.partition_point(|&new| self.are_near(last, new)));
        let mut survivors = Vec::new();
        for &new in near {
            calls = calls.load(self.genotypes, new.variant);
            survivors.extend(self.survives(new, &calls, &mut window, &mut kept).then_some(new));
        }
        oldest.zip(near.last()).inspect(|&(oldest, &newest)| self.done_with(oldest, newest));
        kept.extend(window.labels().chain(survivors).chain(far.iter().copied()));
        kept
    }

    /// Moves what is out of the reach of `new` from `window` to `kept`, and sets `new` against the rest,
    /// nearest first. Of a pair over the limit the rarer goes, or the later if they are as common.
    fn survives(
        &self,
        new: Candidate,
        calls: &Loaded,
        window: &mut Neighbours<Candidate>,
        kept: &mut Vec<Candidate>,
    ) -> bool {
        while let Some(old) = window.oldest().filter(|&old| !self.are_near(old, new)) {
            kept.push(old);
            window.remove(window.slots().start);
        }
        let frequency = |candidate: Candidate| self.frequencies[candidate.variant].minor_frequency();
        let mut unseen = window.slots().end;
        while let Some((slot, linked)) = window.last_linked(calls, unseen, self.limit) {
            if frequency(new) <= frequency(linked) {
                return false;
            }
            window.remove(slot);
            unseen = slot;
        }
        true
    }

    fn done_with(&self, oldest: Candidate, newest: Candidate) {
        self.genotypes.done_with(oldest.variant.min(newest.variant)..newest.variant + 1);
    }
}
