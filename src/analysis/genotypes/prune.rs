use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::Parts;
use crate::{
    Error, Result,
    data::{Genotypes, Removal, Unit, wording::count},
    method::prepare::genotypes::{Choice, PruneParams, Window, probes},
    pipeline::{Context, Stage},
    write::plink,
};

/// Keeps common variants that are not linked. A second input, the genotypes as read, is where the
/// correlation of distant variants is measured.
#[derive(Clone, Debug, Default, clap::Args, Serialize, Deserialize)]
pub struct Prune {
    /// The limits.
    #[command(flatten)]
    #[serde(flatten)]
    pub params: PruneParams,
    /// The files in which `popscape part` has already done the work
    #[arg(skip)]
    pub parts: Vec<PathBuf>,
}

impl Stage for Prune {
    const KIND: &str = "prune";
    const ABOUT: &str = "Keep common variants that are not linked";
    type Inputs<'a> = (&'a Genotypes, Option<&'a Genotypes>);
    type Output = Genotypes;

    fn check(&self) -> Result<()> {
        self.params.check()
    }

    fn files(&self) -> Vec<PathBuf> {
        self.parts.clone()
    }

    fn run(&self, (genotypes, as_read): Self::Inputs<'_>, context: &mut Context) -> Result<Genotypes> {
        let choice = if self.parts.is_empty() {
            let limit = self.params.limit(genotypes.samples(), &probes(as_read.unwrap_or(genotypes)))?;
            self.params.choose(genotypes, limit, context.runtime.progress)
        } else {
            Parts::shared(&self.parts, context)?.choice(&self.params, genotypes.variants().len())?
        };
        keep(context, &self.params, genotypes, &choice)
    }
}

/// Keeps the chosen variants, and tells of them.
fn keep(context: &mut Context, params: &PruneParams, all: &Genotypes, choice: &Choice) -> Result<Genotypes> {
    let pruned = params.keep(all, choice);
    let variants = pruned.variants();
    if variants.is_empty() {
        let samples = count(all.samples().len(), "sample");
        return Err(Error::Unsuitable(format!(
            "in {samples}, {}",
            pruned.removals.explain_nothing_left(Unit::Variant)
        )));
    }
    tell_choice(context, params, &pruned.removals.0[all.removals.0.len()..], choice);
    let unplaced = variants.iter().filter(|variant| variant.position == 0).count();
    if unplaced > 1 && choice.limit.is_some() && matches!(params.ld_window, Window::Bases(_)) {
        let unplaced = count(unplaced, "variant");
        context.warning(format!(
            "{unplaced} have no position and were not pruned; --ld-window 50snps goes by their order."
        ));
    }
    context.file("bim", |out| plink::write_bim(out, &pruned))?;
    super::write_filters(context, &pruned.removals)?;
    Ok(pruned)
}

fn tell_choice(context: &mut Context, params: &PruneParams, steps: &[Removal], choice: &Choice) {
    let kept = count(choice.kept.len(), "variant");
    let taken = super::phrases(steps).join(" and ");
    let mut method = format!("All {kept} were used for kinship and ordination.");
    if !taken.is_empty() {
        let text = format!("Set aside {taken}, leaving {kept} for axes and kinship.");
        context.decision(text, "--min-maf, --min-mac, --ld-r2, --no-prune");
        method = format!("For kinship and ordination, {taken} were set aside, leaving {kept}.");
    }
    let usual = PruneParams::USUAL_R2;
    if let Some(limit) = choice.limit.filter(|&limit| params.ld_r2.is_none() && limit > usual) {
        let change = match limit < 1.0 {
            true => format!("Raised the r² limit from {usual} to {limit}, which unlinked variants reach"),
            false => "Pruned nothing, since even unlinked variants reach an r² of 1".to_owned(),
        };
        context.decision(format!("{change} here through structure or few samples."), "--ld-r2");
        method +=
            &format!(" The r² limit for pruning, {limit}, was the 99.9th percentile among distant pairs.");
    }
    context.method(method, &[]);
}
