use serde::{Deserialize, Serialize};

use crate::{
    Result,
    data::{Archive, Clustering, Embedding, Sheet, Space},
    method::{embed::pca::PcaModel, project::ReferenceGroups},
    pipeline::{Context, Inputs, Kind, Slot, Stage, Value},
    write,
};

/// Saves what the other stages have fitted.
#[derive(Clone, Debug, Default, clap::Args, Serialize, Deserialize)]
pub struct SaveModel {}

impl Stage for SaveModel {
    const KIND: &str = "model";
    const ABOUT: &str = "Save what places new samples in the PCs, latent space, clusters and groups";
    const INPUTS: &[Slot] = &[
        Slot::optional(&[Kind::Pca]),
        Slot::optional(&[Kind::Vae]),
        Slot::optional(&[Kind::Clustering]),
        Slot::optional(&[Kind::Sheet]),
    ];
    const OUTPUT: Kind = Kind::Nothing;
    const SUMS_UP: bool = true;

    fn run(&self, inputs: &Inputs, context: &mut Context) -> Result<Value> {
        let embeddings = || inputs.all::<Embedding>().map(|(_, embedding)| embedding);
        let pcs = embeddings().find(|embedding| embedding.space == Space::Pca);
        let mut archive = Archive::default();
        if let Some(pcs) = pcs {
            let saved = PcaModel::saved_axes(&pcs.model)?;
            if !saved.contains(&true) {
                context.finding("No model is saved: its PCs rest on so few samples that it would give their genotypes away.");
                return Ok(Value::Nothing);
            }
            embeddings().for_each(|embedding| archive.merge(&embedding.model));
            inputs
                .find::<Sheet>()
                .and_then(|sheet| groups(pcs, &saved, sheet))
                .inspect(|groups| groups.save(&mut archive));
        }
        // New samples have no place on a t-SNE map, and the mean dosages of a small cluster are genotypes.
        let can_assign = |clusters: &&Clustering| match clusters.space {
            Some(space) => pcs.is_some() && embeddings().any(|embedding| embedding.space == space),
            None => clusters.model.has("cluster.genes"),
        };
        if let Some(clusters) = inputs.find::<Clustering>().filter(can_assign) {
            archive.merge(&clusters.model);
        }
        if archive != Archive::default() {
            context.file("safetensors", |out| write::model::write(out, &archive))?;
        }
        Ok(Value::Nothing)
    }
}

/// The sheet's groups, on the saved PCs that reflect structure.
fn groups(pcs: &Embedding, saved: &[bool], sheet: &Sheet) -> Option<ReferenceGroups> {
    let regional = pcs.regional();
    let leading = 0..pcs.informative.unwrap_or(pcs.shown).max(1);
    let axes = leading.filter(|axis| saved[*axis] && !regional.contains(axis)).collect();
    ReferenceGroups::fit(pcs.coordinates.view(), &sheet.groups(&pcs.samples)?, axes)
}
