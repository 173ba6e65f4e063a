use serde::{Deserialize, Serialize};

use crate::{
    Result,
    data::{
        Genotypes, Kinship, RelatedPair, Table,
        wording::{count, some_of},
    },
    method::pairs::{KinshipParams, Relatives, SampleVariance, Verdict, relatives},
    pipeline::{Context, Stage},
};

const KING: &str = "Manichaikul A, Mychaleckyj JC, Rich SS, Daly K, Sale M, Chen WM (2010). Robust relationship \
                    inference in genome-wide association studies. Bioinformatics 26:2867-2873.";

/// An inbreeding coefficient must be at least this far from the median to be pointed out.
const MIN_UNUSUAL_INBREEDING: f64 = 0.25;

/// Lists duplicates and close relatives, and chooses an unrelated set.
#[derive(Clone, Debug, Default, clap::Args, Serialize, Deserialize)]
pub struct FindRelatives {
    /// The cutoff.
    #[command(flatten)]
    #[serde(flatten)]
    pub params: KinshipParams,
}

impl Stage for FindRelatives {
    const KIND: &str = "kinship";
    const ABOUT: &str = "List duplicates and close relatives, and choose an unrelated set";
    type Inputs<'a> = (&'a Genotypes,);
    type Output = Kinship;

    fn check(&self) -> Result<()> {
        self.params.check()
    }

    fn run(&self, (genotypes,): Self::Inputs<'_>, context: &mut Context) -> Result<Kinship> {
        let found = relatives(genotypes, &self.params, context.runtime.memory, context.runtime.progress)?;
        let (names, pairs) = (genotypes.samples(), &found.kinship.pairs);
        let table = Table::default()
            .text("sample1", pairs.iter().map(|pair| &names[pair.samples[0]]))
            .text("sample2", pairs.iter().map(|pair| &names[pair.samples[1]]))
            .numbers("kinship", pairs.iter().map(|pair| pair.king))
            .numbers("ibs0", pairs.iter().map(|pair| pair.ibs0))
            .counts("variants", pairs.iter().map(|pair| pair.variants))
            .text("relationship", pairs.iter().map(RelatedPair::relationship))
            .numbers("adjusted_kinship", pairs.iter().map(|pair| pair.kinship));
        context.table("", &table)?;
        let mut columns = Table::of_samples(names)
            .numbers("inbreeding", found.samples.iter().map(|sample| sample.inbreeding));
        if matches!(found.verdict, Verdict::Separated | Verdict::TooFewUnrelated) {
            let (mut counts, mut families) = (vec![0; names.len()], vec![None; names.len()]);
            pairs.iter().flat_map(|pair| pair.samples).for_each(|sample| counts[sample] += 1);
            for (family, number) in found.kinship.families().into_iter().zip(1..) {
                family.into_iter().for_each(|sample| families[sample] = Some(format!("family{number}")));
            }
            columns = columns.counts("relatives", counts).optional_text("family", families);
            self.tell_pairs(context, &found, names)?;
        }
        context.sample_columns(columns);
        if let aside @ 1.. = found.kinship.unrelated.iter().filter(|&&unrelated| !unrelated).count() {
            let aside = count(aside, "sample");
            let text = format!(
                "Left {aside} out of the fit, as related, perhaps related or mixed. They are placed afterwards."
            );
            context.decision(text, "--fit-on, --no-kinship");
            context.method(format!("An unrelated set was formed by leaving out {aside}."), &[]);
        }
        tell_heterozygosity(context, &found);
        tell_verdict(context, &found);
        Ok(found.kinship)
    }
}

impl FindRelatives {
    fn tell_pairs(&self, context: &mut Context, found: &Relatives, names: &[String]) -> Result<()> {
        let (pairs, cutoff) = (&found.kinship.pairs, (found.cutoff * 1e4).round() / 1e4);
        if self.params.min_kinship.is_none() && found.cutoff > RelatedPair::SECOND_DEGREE {
            let text = format!(
                "Raised the kinship cutoff to {cutoff}, since these variants are too few or too linked to tell more distant relatives."
            );
            context.decision(text, "--min-kinship");
        }
        let related = count(pairs.len(), "pair");
        let named = |joint: &str, above: f64| {
            let close = pairs.iter().filter(|pair| pair.kinship > above);
            some_of(close.map(|pair| pair.samples.map(|sample| &*names[sample]).join(joint)))
        };
        // Each pair's cutoff follows its own calls, so some lie under the typical one.
        let lowest = pairs.iter().map(|pair| (pair.kinship * 1e4).floor() / 1e4).fold(cutoff, f64::min);
        let method = format!(
            "Kinship was estimated as by KING-robust (Manichaikul et al. 2010), with the distance to its nearest \
             unrelated neighbours in place of a sample's heterozygosity where the two disagreed. It was {lowest} \
             or more in {related} of samples."
        );
        if !pairs.is_empty() {
            let named = named(" with ", f64::MIN);
            context.warning(format!("Found {related} of relatives (kinship of {lowest} or more): {named}."));
        }
        let duplicates = named(" = ", RelatedPair::DUPLICATE);
        if !duplicates.is_empty() {
            let kept = names.iter().zip(found.kinship.one_of_each_clone()).filter(|(_, kept)| *kept);
            context
                .file("keep.txt", |out| kept.into_iter().try_for_each(|(name, _)| writeln!(out, "{name}")))?;
            context.warning(format!(
                "These look like duplicates, twins or clones: {duplicates}. To analyse one of each, give --keep {}.keep.txt.",
                context.name()
            ));
        }
        context.method(method, &[KING]);
        Ok(())
    }
}

/// Points out the samples whose heterozygosity is unlike that of the others.
fn tell_heterozygosity(context: &mut Context, found: &Relatives) {
    let (typical, usual) = (found.inbreeding, found.spread.max(MIN_UNUSUAL_INBREEDING));
    let mut tell = |is_meant: &dyn Fn(&SampleVariance) -> bool, what: &str| {
        let mut meant: Vec<_> =
            found.samples.iter().zip(&found.kinship.samples).filter(|(sample, _)| is_meant(sample)).collect();
        meant.sort_by(|a, b| (b.0.inbreeding - typical).abs().total_cmp(&(a.0.inbreeding - typical).abs()));
        let names =
            some_of(meant.iter().map(|(sample, name)| format!("{name} (F = {:.2})", sample.inbreeding)));
        if !meant.is_empty() {
            context.warning(format!("{what}, in {}: {names}.", count(meant.len(), "sample")));
        }
    };
    tell(&|sample| sample.is_mixed, "Heterozygosity is as high as when individuals are mixed in one tube");
    tell(
        &|sample| !sample.is_mixed && sample.inbreeding < typical - usual,
        "Heterozygosity is unusually high, as from contamination or outcrossing",
    );
    tell(
        &|sample| sample.inbreeding > typical + usual,
        "Heterozygosity is unusually low, as from inbreeding, low coverage or a small, isolated population",
    );
    if typical.abs() > MIN_UNUSUAL_INBREEDING {
        let cause = match typical > 0.0 {
            true => "as from selfing, haploidy, lost alleles or many small populations",
            false => "as in one family or cross, or where paralogues or polyploids were called as diploids",
        };
        context
            .finding(format!("The typical sample has an inbreeding coefficient of {typical:.2}, {cause}."));
    }
}

fn tell_verdict(context: &mut Context, found: &Relatives) {
    match found.verdict {
        Verdict::Separated => {}
        Verdict::TooFewVariants => context.warning("The variants are too few to tell relatives, or even duplicates, from chance."),
        Verdict::TooManySamples => context.decision("Relatives were not looked for, which is slow among so many polyploids or dosages.", "--exact-kinship"),
        Verdict::TooFewUnrelated => context.decision(
            "Too few samples are unrelated to set the relatives aside, so all are used alike.",
            "--min-kinship",
        ),
        Verdict::TooManyPairs => context.decision(
            "So many pairs look related, as in a clonal collection, that they are not listed and all samples are used alike.",
            "--min-kinship, --exact-kinship",
        ),
    }
}
