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
        Slot::one(&[Kind::Pca]),
        Slot::optional(&[Kind::Vae]),
        Slot::optional(&[Kind::Clustering]),
        Slot::optional(&[Kind::Sheet]),
    ];
    const OUTPUT: Kind = Kind::Nothing;
    const SUMS_UP: bool = true;

    fn run(&self, inputs: &Inputs, context: &mut Context) -> Result<Value> {
        let embeddings = || inputs.all::<Embedding>().map(|(_, embedding)| embedding);
        let pcs = embeddings().find(|embedding| embedding.space == Space::Pca).expect("the first slot");
        let saved = PcaModel::saved_axes(&pcs.model)?;
        if !saved.contains(&true) {
            context.finding("No model is saved: with so few samples it would give their genotypes away.");
            return Ok(Value::Nothing);
        }
        let mut archive = Archive::default();
        embeddings().for_each(|embedding| archive.merge(&embedding.model));
        if let Some(clusters) = inputs.find::<Clustering>().filter(|c| c.space != Some(Space::Tsne)) {
            archive.merge(&clusters.model);
        }
        if let Some(groups) = inputs.find::<Sheet>().and_then(|sheet| sheet.groups(&pcs.samples)) {
            let compared = 0..pcs.informative.unwrap_or(pcs.shown).max(1);
            let axes = compared.filter(|&axis| saved[axis]).collect();
            let groups = ReferenceGroups::fit(pcs.coordinates.view(), &groups, axes);
            groups.iter().for_each(|groups| groups.save(&mut archive));
        }
        context.file("safetensors", |out| write::model::write(out, &archive))?;
        Ok(Value::Nothing)
    }
}
