//! New genotypes, taken a batch of variants at a time.

use ndarray::{Array2, ArrayView2, Axis, Zip, concatenate, s};

use super::{
    MatchBy, Matches, Measured, Placed, Projector, Reads,
    matching::{Match, Matcher},
    sums::{Sums, Weights},
};
use crate::{
    Error, Result,
    data::{Coding, Genotypes, wording::thousands},
    method::embed::pca::{PcaModel, calls::variant_shares, matrix::coverage},
};

/// What takes each batch of variants. Every batch has the same samples.
pub type Take<'a> = dyn FnMut(Genotypes) -> Result<()> + Send + 'a;

/// So many expected calls of 0/0 are not all absent by chance.
const EXPECTED_REFERENCE_CALLS: f64 = 30.0;

impl Projector<'_> {
    /// Places the samples whose genotypes `read` hands over. No batch is kept.
    pub fn place_genotypes(&self, read: impl FnOnce(&mut Take) -> Result<()>) -> Result<(Placed, Matches)> {
        let Some(pca) = self.pca.as_ref().filter(|_| self.takes_genotypes()) else {
            return Err(Error::Data("the model was fitted on a table, and this input is genotypes".into()));
        };
        let variants = PcaModel::variants(self.archive, pca.loadings.nrows())?;
        let weights = self.weights(pca);
        let matcher =
            Matcher::new(&variants, |variant| pca.scaling.scales[variant] > 0.0, self.params.match_by);
        let mut stream = Stream {
            pca,
            weights: &weights,
            matcher,
            samples: Vec::new(),
            sums: Vec::new(),
            unseen: Some(0.0),
        };
        read(&mut |batch| {
            stream.take(&batch);
            Ok(())
        })?;
        let matches = stream.matcher.matches;
        self.check_overlap(&matches, pca.varying())?;
        if self.params.absent_is_reference {
            stream.fill_absent();
        } else if stream.unseen.is_some_and(|expected| expected > EXPECTED_REFERENCE_CALLS) {
            return Err(Error::Data(
                "no call at the model's variants is 0/0, so the input seems to list only the sites where a \
                 sample differs from the reference; call genotypes at all sites, or give --absent-is-reference"
                    .into(),
            ));
        }
        Ok((self.place(stream.finish(self))?, matches))
    }

    /// The weights of the scores; of each axis's coverage, then the count; and of the placers' sums.
    fn weights(&self, pca: &PcaModel) -> Vec<Weights> {
        let scales = pca.scaling.scales.view().insert_axis(Axis(1));
        let shares = variant_shares(pca.loadings.view(), &pca.scaling.call_rates);
        let mut weights = vec![
            Weights { weights: &pca.loadings * &scales * pca.unit, centres: Some(pca.centres().clone()) },
            Weights { weights: concatenate![Axis(1), shares, Array2::ones(scales.dim())], centres: None },
        ];
        for placer in &self.placers {
            if let Some(Reads::Sums(centres, wide) | Reads::Scores(centres, wide, _)) = placer.reads() {
                weights.push(Weights { weights: wide.mapv(f64::from), centres: Some(centres.to_owned()) });
            }
            if let Some(Reads::Scores(.., shares)) = placer.reads() {
                weights.push(Weights { weights: shares.mapv(f64::from), centres: None });
            }
        }
        weights
    }

    fn check_overlap(&self, matches: &Matches, wanted: usize) -> Result<()> {
        let enough = |found: usize| found > 0 && found as f64 >= self.params.min_overlap * wanted as f64;
        if enough(matches.used()) {
            return Ok(());
        }
        let advice = match self.params.match_by {
            _ if enough(matches.other_alleles) => {
                "many more are there with other alleles; check how the alleles are coded"
            }
            MatchBy::Position if enough(matches.same_id) => {
                "the ids agree but the positions do not, so it is probably on another genome build; give --match-by id"
            }
            MatchBy::Position => {
                "it may be on another genome build or name its contigs otherwise; lift it over, try --match-by id \
                 or lower --min-overlap"
            }
            MatchBy::Id => {
                "its ids may be absent or of another kind; try --match-by position or lower --min-overlap"
            }
        };
        let (used, wanted) = (thousands(matches.used()), thousands(wanted));
        Err(Error::Data(format!(
            "poor overlap: the input has only {used} of the model's {wanted} variants; {advice}"
        )))
    }
}

struct Stream<'a> {
    pca: &'a PcaModel,
    weights: &'a [Weights],
    matcher: Matcher<'a>,
    samples: Vec<String>,
    /// Of the plain variants, and of the palindromic ones, whose fate is known only at the end.
    sums: Vec<Sums<'a>>,
    /// Until a call of 0/0 is met, how many a typical sample would have had by now.
    unseen: Option<f64>,
}

impl Stream<'_> {
    fn take(&mut self, batch: &Genotypes) {
        if self.sums.is_empty() {
            self.samples = batch.samples().to_vec();
            self.sums.resize_with(2, || Sums::new(self.weights, batch.samples().len()));
        }
        for (index, found) in self.matcher.find_all(batch.variants()) {
            self.sums[usize::from(found.palindromic)].add(found, batch.coding(), batch.row(index));
            // A PLINK fileset's second allele need not be the reference, so swapped sites say nothing.
            if let (Some(expected), false) = (self.unseen, found.swapped) {
                let chance = (1.0 - self.pca.centres()[found.variant] / 2.0).powi(2);
                let is_called = batch.dosages(index).any(|dosage| !dosage.is_nan());
                let is_seen = batch.dosages(index).any(|dosage| dosage < 0.25);
                self.unseen = (!is_seen).then_some(expected + if is_called { chance } else { 0.0 });
            }
        }
    }

    /// Adds calls of 0/0 for the model's variants at which the input has no record.
    fn fill_absent(&mut self) {
        let calls = vec![0xff; Coding::Packed.row_bytes(self.samples.len())];
        for variant in (0..self.matcher.listed.len())
            .filter(|&v| !self.matcher.listed[v] && self.pca.scaling.scales[v] > 0.0)
        {
            self.sums[0].add(Match { variant, swapped: false, palindromic: false }, Coding::Packed, &calls);
        }
    }

    fn finish(mut self, projector: &Projector) -> Measured {
        let palindromic = self.sums.pop().filter(|_| self.matcher.matches.is_one_strand());
        let mut totals = self.sums.remove(0).finish();
        for (total, more) in totals.iter_mut().zip(palindromic.map(Sums::finish).unwrap_or_default()) {
            *total += &more;
        }
        let mut totals = totals.into_iter();
        let (scores, covered) = totals.next().zip(totals.next()).expect("two weights at least");
        let (wanted, used) = (self.pca.varying(), covered.slice(s![.., -1..]).mapv(f64::round));
        let rates = used.mapv(|used| used.max(1.0) / wanted as f64);
        let allow_for_gaps = |scores: Array2<f64>, covered: ArrayView2<f64>| {
            let gaps = Zip::from(&scores).and(covered).and_broadcast(&rates);
            gaps.map_collect(|score, covered, &rate| score / coverage(1.0 - covered, rate))
        };
        let scores = allow_for_gaps(scores, covered.slice(s![.., ..-1]));
        let read = projector.placers.iter().map(|placer| match placer.reads()? {
            Reads::Sums(..) => Some(totals.next()? / &rates),
            Reads::Scores(..) => Some(allow_for_gaps(totals.next()?, totals.next()?.view())),
            Reads::Genes(_) => None,
        });
        Measured {
            samples: self.samples,
            used: used.iter().map(|&used| used as usize).collect(),
            wanted,
            scores,
            read: read.collect(),
        }
    }
}
