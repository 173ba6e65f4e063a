use serde::{Deserialize, Serialize};

use super::{Ancestries, figures, files, notes};
use crate::{
    Error, Result,
    analysis::{
        tree::skip_if_too_large,
        {pca::Pcs, recipe::Matrix},
    },
    data::{Ancestry, Genotypes, Groups, Kinship, Sheet},
    method::ancestry::{AncestryModel, AncestryParams, Cohort, residual_correlations},
    params::{default_from_flags, require},
    pipeline::{Context, Sources, Stage},
};

/// Estimates each sample's ancestry fractions.
#[derive(Clone, Debug, clap::Args, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[command(next_help_heading = "Ancestry")]
pub struct FitAncestry {
    /// The method's parameters
    #[command(flatten)]
    #[serde(flatten)]
    pub params: AncestryParams,
    /// Take the sheet's groups as the ancestries, and estimate the samples that have no group
    #[arg(long)]
    pub supervised: bool,
}
default_from_flags!(FitAncestry);

impl Stage for FitAncestry {
    const KIND: &str = "ancestry";
    const ABOUT: &str = "Estimate ancestry fractions, and choose the number of ancestries";
    const DEPENDS_ON_MEMORY: bool = true;
    const NAMES_FILES: bool = true;
    type Inputs<'a> = (&'a Genotypes, &'a Pcs, Option<&'a Kinship>, Option<&'a Sheet>);
    type Output = Ancestries;

    fn check(&self) -> Result<()> {
        let is_searched = self.params.k.is_some() || self.params.restarts.is_some();
        require(
            !(self.supervised && is_searched),
            "--supervised",
            "given without a K or restarts: each group is an ancestry",
        )?;
        self.params.check()
    }

    fn check_sources(sources: &Sources) -> std::result::Result<(), String> {
        sources.share::<Matrix>(0..2)
    }

    fn run(
        &self,
        (genotypes, Pcs(pcs), kinship, sheet): Self::Inputs<'_>,
        context: &mut Context,
    ) -> Result<Ancestries> {
        let cohort = Cohort { genotypes, pcs, kinship, spill: context.spill_policy() };
        let groups = sheet.and_then(|sheet| sheet.groups(genotypes.samples()));
        let sources = self.sources(groups.as_ref())?;
        let fits = match sources {
            Some(sources) => self.params.fit_to_sources(&cohort, sources),
            None => self.params.fit(&cohort, context.runtime),
        };
        let fits = fits.map_err(skip_if_too_large)?;
        let fractions = Ancestry::rounded(fits.chosen().fractions.mapv(f64::from));
        let chosen =
            Ancestry { samples: genotypes.samples().to_vec(), fractions, fitted: fits.fitted.clone() };

        context.table("", &chosen.table())?;
        context.sample_columns(chosen.table());
        files::write(&fits, genotypes, groups.as_ref(), context)?;
        context.chart(|stage| figures::selection(stage, &fits));
        match sources {
            Some(sources) => notes::tell_supervised(sources, context),
            None => notes::tell_search(&fits, &cohort, context),
        }
        if let Some(correlations) = residual_correlations(&cohort, &fits) {
            context.table("residuals", &files::residuals(&chosen.samples, &correlations))?;
            notes::tell_poor_fit(&chosen, &correlations, groups.as_ref(), context);
        }
        let sources = sources.map_or(Vec::new(), |sources| sources.names.clone());
        let model = AncestryModel::archive(&cohort, &fits, &sources);
        if model.is_none() {
            context.finding("The model gives new samples no ancestry fractions: an ancestry rests on so few samples that its frequencies would give their genotypes away.");
        }
        // One ancestry makes a blank figure, which is worth drawing only if that is the answer.
        let drawn = fits.by_k.into_iter().filter(|fit| fit.k() > 1 || chosen.k() == 1);
        Ok(Ancestries { by_k: drawn.map(|fit| fit.fractions).collect(), chosen, sources, model })
    }
}

impl FitAncestry {
    fn sources<'a>(&self, groups: Option<&'a Groups>) -> Result<Option<&'a Groups>> {
        if self.supervised && groups.is_none() {
            let cause = "--supervised needs a sample sheet whose groups are the sources; give it with --samples, and its column with --group-by";
            return Err(Error::Usage(cause.into()));
        }
        Ok(groups.filter(|_| self.supervised))
    }
}
