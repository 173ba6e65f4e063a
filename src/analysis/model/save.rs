use serde::{Deserialize, Serialize};

use crate::{
    Result,
    analysis::{pca::Pcs, recipe::ModelPart, vae::LatentSpace},
    data::{Archive, Embedding, Sheet},
    method::{embed::pca::PcaModel, project::ReferenceGroups},
    pipeline::{Context, OneOfEach, Sources, Stage},
    write,
};

/// Saves what the other stages have fitted.
#[derive(Clone, Debug, Default, clap::Args, Serialize, Deserialize)]
pub struct SaveModel {}

impl Stage for SaveModel {
    const KIND: &str = "model";
    const ABOUT: &str = "Save what places new samples in the PCs, latent space, clusters and groups";
    const SUMS_UP: bool = true;
    type Inputs<'a> = (Option<&'a Pcs>, OneOfEach<&'a dyn ModelPart>, Option<&'a Sheet>);
    type Output = ();

    fn check_sources(sources: &Sources) -> std::result::Result<(), String> {
        sources.share::<&Pcs>(0..2)?;
        sources.share::<&LatentSpace>(0..2)
    }

    fn run(&self, (pcs, OneOfEach(mut parts), sheet): Self::Inputs<'_>, context: &mut Context) -> Result<()> {
        let (mut archive, mut spaces) = (Archive::default(), Vec::new());
        if let Some(Pcs(pcs)) = pcs {
            let saved = PcaModel::saved_axes(&pcs.model)?;
            if !saved.contains(&true) {
                context.finding("No model is saved: its PCs rest on so few samples that it would give their genotypes away.");
                return Ok(());
            }
            archive.merge(&pcs.model);
            spaces.push(&pcs.space);
            if let Some(groups) = sheet.and_then(|sheet| groups(pcs, &saved, sheet)) {
                groups.save(&mut archive);
            }
        }
        // A part is of use only beside the one that gives new samples the coordinates that it reads.
        while let Some(next) =
            parts.iter().position(|part| part.reads().is_none_or(|space| spaces.contains(&space)))
        {
            let part = parts.remove(next);
            if let Some(saved) = part.archive() {
                archive.merge(saved);
                spaces.extend(part.gives());
            }
        }
        if archive != Archive::default() {
            context.file("safetensors", |out| write::model::write(out, &archive))?;
        }
        Ok(())
    }
}

/// The sheet's groups, on the saved PCs that reflect structure.
fn groups(pcs: &Embedding, saved: &[bool], sheet: &Sheet) -> Option<ReferenceGroups> {
    let leading = 0..pcs.informative.unwrap_or(pcs.shown).max(1);
    let axes = leading.filter(|axis| saved[*axis] && !pcs.regional.contains(axis)).collect();
    ReferenceGroups::fit(pcs.coordinates.view(), &sheet.groups(&pcs.samples)?, axes)
}
