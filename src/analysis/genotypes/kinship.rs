use serde::{Deserialize, Serialize};

use crate::{
    Result,
    data::{
        Genotypes, Kinship, RelatedPair, Table,
        wording::{count, some_of},
    },
    method::pairs::{KinshipParams, Relatives, Verdict, relatives},
    pipeline::{Context, Stage},
};

const KING: &str = "Manichaikul A, Mychaleckyj JC, Rich SS, Daly K, Sale M, Chen WM (2010). Robust relationship \
                    inference in genome-wide association studies. Bioinformatics 26:2867-2873.";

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
            .numbers("kinship", pairs.iter().map(|pair| pair.kinship))
            .numbers("ibs0", pairs.iter().map(|pair| pair.ibs0))
            .counts("variants", pairs.iter().map(|pair| pair.variants))
            .text("relationship", pairs.iter().map(RelatedPair::relationship));
        context.table("", &table)?;
        if matches!(found.verdict, Verdict::Separated | Verdict::TooFewUnrelated) {
            let mut counts = vec![0; names.len()];
            pairs.iter().flat_map(|pair| pair.samples).for_each(|sample| counts[sample] += 1);
            context.sample_columns(Table::of_samples(names).counts("relatives", counts));
            self.tell_pairs(context, &found, names);
        }
        tell_verdict(context, &found);
        Ok(found.kinship)
    }
}

impl FindRelatives {
    fn tell_pairs(&self, context: &mut Context, found: &Relatives, names: &[String]) {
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
        let mut method = format!(
            "KING-robust kinship (Manichaikul et al. 2010) was above {cutoff} in {related} of samples."
        );
        if !pairs.is_empty() {
            let mut text = format!(
                "Found {related} of relatives (kinship over {cutoff}): {}.",
                named(" with ", f64::MIN)
            );
            let aside = found.kinship.unrelated.iter().filter(|&&unrelated| !unrelated).count();
            if aside > 0 {
                let aside = count(aside, "sample");
                text += &format!(" PCA fits its axes without {aside} of these, and then places them.");
                method += &format!(" An unrelated set was formed by leaving out {aside}.");
            }
            context.warning(text);
        }
        let duplicates = named(" = ", RelatedPair::DUPLICATE);
        if !duplicates.is_empty() {
            context.warning(format!("These look like duplicates, twins or clones: {duplicates}."));
        }
        context.method(method, &[KING]);
    }
}

fn tell_verdict(context: &mut Context, found: &Relatives) {
    match found.verdict {
        Verdict::Separated => {}
        Verdict::NotDiploid => context.finding("Relatives were not looked for, since that needs diploid calls."),
        Verdict::NoHeterozygotes => {
            context.finding("Relatives were not looked for, since no call is heterozygous.");
        }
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
