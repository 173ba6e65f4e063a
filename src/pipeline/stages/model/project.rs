use std::path::PathBuf;

use ndarray::{ArrayView2, Axis, s};
use serde::{Deserialize, Serialize};

use super::notes;
use crate::{
    Error, Result,
    data::{Archive, Coding, Embedding, Features, Space, Table, pick},
    method::{
        embed::pca::PcaModel,
        project::{Placed, ProjectParams, Projector, ReferenceGroups},
    },
    params::require,
    pipeline::{Context, Inputs, Kind, Slot, Stage, Value, stages::genotypes::tell_reading},
    read::{
        self,
        genotypes::{ReadOptions, for_each_batch},
    },
    write::tsv,
};

/// Places new samples on a saved model. It reads genotypes itself, so as never to hold them all.
#[derive(Clone, Debug, clap::Args, Serialize, Deserialize)]
#[command(next_help_heading = "Projection")]
pub struct Project {
    /// The model.safetensors that `run`, `pca`, `vae` or `cluster` wrote
    #[arg(skip)]
    pub model: PathBuf,
    /// The genotype files; none if the stage takes a table
    #[arg(skip)]
    pub paths: Vec<PathBuf>,
    /// How samples are placed.
    #[command(flatten)]
    #[serde(flatten)]
    pub params: ProjectParams,
    /// What to read of the genotype files.
    #[command(flatten)]
    #[serde(flatten)]
    pub options: ReadOptions,
}

impl Stage for Project {
    const KIND: &str = "project";
    const ABOUT: &str = "Place new samples on a saved model";
    const INPUTS: &[Slot] = &[Slot::optional(&[Kind::Features])];
    const OUTPUT: Kind = Kind::Pca;

    fn check(&self) -> Result<()> {
        require(!self.model.as_os_str().is_empty(), "model", "given")?;
        self.params.check().and(self.options.check())
    }

    fn files(&self) -> Vec<PathBuf> {
        [vec![self.model.clone()], self.options.files(&self.paths)].concat()
    }

    fn run(&self, inputs: &Inputs, context: &mut Context) -> Result<Value> {
        let archive = read::model::read(&self.model)?;
        let projector = Projector::new(&archive, self.params.clone())
            .map_err(|error| Error::in_file(&self.model, error.to_string()))?;
        let placed = match inputs.find::<Features>() {
            Some(table) => projector.place_table(table)?,
            None => self.place_genotypes(&projector, context)?,
        };
        let saved = if projector.pca.is_some() { PcaModel::saved_axes(&archive)? } else { Vec::new() };
        let table = projected(&placed, &projector, &saved);
        context.file("tsv", |out| tsv::write(out, &table))?;
        let status = placed.used.iter().map(|&used| (used == 0).then_some("no value that the model uses"));
        context.sample_columns(table.optional_text("status", status));
        notes::tell_placed(&placed, &projector, &self.params, &saved, context);
        let Some(pca) = &projector.pca else { return Ok(Value::Nothing) };
        if let Some(groups) = &projector.groups {
            context.keep_table("reference", reference(groups, pca.shown));
        }
        Ok(embedding(&placed, pca, &saved).into())
    }
}

impl Project {
    fn place_genotypes(&self, projector: &Projector, context: &mut Context) -> Result<Placed> {
        require(!self.paths.is_empty(), "paths", "one file or more, unless the stage takes a table")?;
        let (placed, matches) = projector.place_genotypes(|take| {
            let mut coding = Coding::Packed;
            let tally = for_each_batch(&self.paths, &self.options, context.progress, &mut |batch| {
                coding = if batch.coding() == Coding::Bytes { Coding::Bytes } else { coding };
                take(batch)
            })?;
            tell_reading(context, &tally, coding);
            Ok(())
        })?;
        notes::tell_matches(&matches, placed.wanted, &self.params, context);
        Ok(placed)
    }
}

/// The content of `projected.tsv`. Whatever is not known is missing.
fn projected(placed: &Placed, projector: &Projector, saved: &[bool]) -> Table {
    let rows = || (0..placed.samples.len()).map(|sample| (placed.used[sample] > 0).then_some(sample));
    let numbers =
        |of: &dyn Fn(usize) -> f64| rows().map(|sample| sample.map_or(f64::NAN, of)).collect::<Vec<_>>();
    let axes = |table: Table, space: Space, values: ArrayView2<f64>, is_known: &dyn Fn(usize) -> bool| {
        (0..values.ncols()).fold(table, |table, axis| {
            let value = |sample| if is_known(axis) { values[[sample, axis]] } else { f64::NAN };
            table.numbers(space.axis_name(axis), numbers(&value))
        })
    };
    let shown = placed.scores.slice(s![.., ..projector.pca.as_ref().map_or(0, |pca| pca.shown)]);
    let mut table = axes(Table::of_samples(&placed.samples), Space::Pca, shown, &|axis| saved[axis]);
    if let Some(latent) = &placed.latent {
        table = axes(table, Space::Vae, latent.view(), &|_| true);
    }
    if let Some(clusters) = &placed.clusters {
        table = table.numbers("cluster", numbers(&|sample| (clusters.labels[sample] + 1) as f64)).numbers(
            "cluster_probability",
            numbers(&|sample| clusters.memberships[[sample, clusters.labels[sample]]]),
        );
    }
    if let Some(groups) = &projector.groups {
        let names =
            placed.groups.iter().map(|best| best.map_or("unassigned", |(group, _)| &groups.names[group]));
        let probabilities =
            placed.groups.iter().map(|best| best.map_or(f64::NAN, |(_, probability)| probability));
        table = table.text("group", names).numbers("group_probability", probabilities);
    }
    table.counts("variants_used", placed.used.iter().copied())
}

fn reference(groups: &ReferenceGroups, shown: usize) -> Table {
    Table::default()
        .text("group", &groups.names)
        .matrix(groups.centres.slice(s![.., ..shown]), |axis| Space::Pca.axis_name(axis))
        .matrix(groups.spreads.slice(s![.., ..shown]), |axis| format!("sd{}", axis + 1))
}

/// The samples that could be placed.
fn embedding(placed: &Placed, pca: &PcaModel, saved: &[bool]) -> Embedding {
    let rows: Vec<usize> = (0..placed.samples.len()).filter(|&sample| placed.used[sample] > 0).collect();
    Embedding {
        space: Space::Pca,
        samples: pick(&placed.samples, &rows),
        coordinates: placed.scores.select(Axis(0), &rows),
        shown: saved.iter().rposition(|&saved| saved).map_or(1, |last| last + 1).min(pca.shown),
        informative: None,
        variance_fractions: pca.variance_fractions.clone(),
        model: Archive::default(),
    }
}
