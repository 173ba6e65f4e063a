use std::path::PathBuf;

use ndarray::{ArrayView2, Axis, s};
use serde::{Deserialize, Serialize};

use super::notes;
use crate::{
    Error, Result,
    analysis::{genotypes::tell_reading, pca::Pcs},
    data::{Archive, Coding, Embedding, Features, Sheet, Table, pick},
    method::{
        embed::pca::{PcaModel, SPACE},
        project::{Placed, ProjectParams, Projector},
    },
    params::require,
    pipeline::{Context, Output, Stage, Taken, View},
    read::{
        self,
        genotypes::{ReadOptions, for_each_batch},
    },
    report::{
        Drawn,
        layout::cloud::{Cloud, Reference},
    },
};

/// The samples that could be placed, on the model's PCs. A model without PCs gives them no axes.
#[derive(Serialize, Deserialize)]
pub struct Projected {
    pcs: Pcs,
    reference: Option<Reference>,
}

impl Taken for Projected {
    const NOUN: &str = "projected PCs";
}

impl Output for Projected {
    fn views() -> Vec<View> {
        vec![
            View::new(|result: &Self| &result.pcs),
            View::new(|result: &Self| &result.pcs.0),
            View::new::<Self, [String]>(Drawn::samples),
            View::new::<Self, dyn Drawn>(|result| result),
        ]
    }
}

impl Drawn for Projected {
    fn samples(&self) -> &[String] {
        &self.pcs.0.samples
    }

    fn cloud<'a>(&'a self, stage: &'a str) -> Option<Cloud<'a>> {
        let (cloud, reference) = (Cloud::new(stage, &self.pcs.0), self.reference.as_ref());
        Some(Cloud {
            title: if reference.is_some() { "Projected samples" } else { cloud.title },
            reference,
            ..cloud
        })
    }
}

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
    type Inputs<'a> = (Option<&'a Features>, Option<&'a Sheet>);
    type Output = Projected;

    fn check(&self) -> Result<()> {
        require(!self.model.as_os_str().is_empty(), "model", "given")?;
        // What lies outside the regions would be taken for absent.
        let is_whole = !(self.params.absent_is_reference && self.options.has_regions());
        require(is_whole, "--absent-is-reference", "given without regions")?;
        self.params.check().and(self.options.check())
    }

    fn files(&self) -> Vec<PathBuf> {
        [vec![self.model.clone()], self.options.files(&self.paths)].concat()
    }

    fn run(&self, (table, sheet): Self::Inputs<'_>, context: &mut Context) -> Result<Projected> {
        let archive = read::model::read(&self.model)?;
        let projector = Projector::new(&archive, self.params.clone())
            .map_err(|error| Error::in_file(&self.model, error.to_string()))?;
        let placed = match table {
            Some(table) => projector.place_table_with(table, sheet)?,
            None => self.place_genotypes(&projector, context)?,
        };
        let saved = if projector.pca.is_some() { PcaModel::saved_axes(&archive)? } else { Vec::new() };
        let scores = placed.coordinates_in(&SPACE.id)?;
        let table = projected(&placed, scores, &projector, &saved);
        context.table("", &table)?;
        let status = placed.used.iter().map(|&used| (used == 0).then_some("no value that the model uses"));
        context.sample_columns(table.optional_text("status", status));
        notes::tell_placed(&placed, &projector, &self.params, &saved, context);
        let shown = projector.pca.as_ref().map_or(0, |pca| pca.shown);
        let reference = projector.groups.as_ref().map(|groups| Reference {
            groups: groups.names.iter().cloned().map(Some).collect(),
            centres: groups.centres.slice(s![.., ..shown]).to_owned(),
            spreads: groups.spreads.slice(s![.., ..shown]).to_owned(),
        });
        Ok(Projected { pcs: Pcs(embedding(&placed, scores, projector.pca.as_ref(), &saved)), reference })
    }
}

impl Project {
    fn place_genotypes(&self, projector: &Projector, context: &mut Context) -> Result<Placed> {
        require(!self.paths.is_empty(), "paths", "one file or more, unless the stage takes a table")?;
        let (placed, matches) = projector.place_genotypes(|take| {
            let mut coding = Coding::Packed;
            let tally = for_each_batch(&self.paths, &self.options, context.runtime.progress, &mut |batch| {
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
fn projected(placed: &Placed, scores: ArrayView2<f64>, projector: &Projector, saved: &[bool]) -> Table {
    let mut columns = Table::default();
    for (axis, &is_saved) in saved.iter().enumerate().take(projector.pca.as_ref().map_or(0, |pca| pca.shown))
    {
        let known = scores.column(axis).mapv(|score| if is_saved { score } else { f64::NAN });
        columns = columns.numbers(SPACE.axis_name(axis), known);
    }
    let mut table = Table::of_samples(&placed.samples);
    for (name, cells) in columns.columns.iter().chain(&placed.columns.columns) {
        let rows = (0..placed.samples.len()).map(|sample| (placed.used[sample] > 0).then_some(sample));
        table = table.with(name, cells.gather(rows));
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

fn embedding(placed: &Placed, scores: ArrayView2<f64>, pca: Option<&PcaModel>, saved: &[bool]) -> Embedding {
    let rows: Vec<usize> = (0..placed.samples.len()).filter(|&sample| placed.used[sample] > 0).collect();
    Embedding {
        space: SPACE,
        samples: pick(&placed.samples, &rows),
        coordinates: scores.select(Axis(0), &rows),
        shown: saved
            .iter()
            .rposition(|&saved| saved)
            .map_or(1, |last| last + 1)
            .min(pca.map_or(0, |pca| pca.shown)),
        informative: None,
        fitted: (0..rows.len()).collect(),
        regional: Vec::new(),
        regional_features: Vec::new(),
        variance_fractions: pca.map_or(Vec::new(), |pca| pca.variance_fractions.clone()),
        model: Archive::default(),
    }
}
