use serde::{Deserialize, Serialize};

use crate::{
    Result,
    data::{Embedding, Sheet, Table},
    method::association::{Association, associations, followed},
    pipeline::{Context, Stage},
};

/// The leading axes that the summary speaks of.
const TOLD: usize = 3;

/// Measures how strongly each PC follows each column of the sheet.
#[derive(clap::Args, Serialize, Deserialize, Clone, Debug, Default)]
pub struct Associate {}

impl Stage for Associate {
    const KIND: &str = "association";
    const ABOUT: &str = "Measure how strongly each PC follows each column of the sheet";
    type Inputs<'a> = (&'a Embedding, &'a Sheet);
    type Output = ();

    fn run(&self, (embedding, sheet): Self::Inputs<'_>, context: &mut Context) -> Result<()> {
        let fits = associations(embedding, sheet);
        let numbers = |figure: fn(&Association) -> f64| fits.iter().map(figure);
        let table = Table::default()
            .text("component", fits.iter().map(|fit| embedding.space.axis_name(fit.axis)))
            .text("column", fits.iter().map(|fit| &fit.column))
            .numbers("r2", numbers(|fit| fit.r2))
            .numbers("p_value", numbers(|fit| fit.p_value))
            .numbers("adjusted_r2", numbers(|fit| fit.adjusted_r2))
            .numbers("groups", numbers(|fit| fit.groups.map_or(f64::NAN, |groups| groups as f64)))
            .counts("samples", fits.iter().map(|fit| fit.samples));
        context.table("", &table)?;
        if !fits.is_empty() {
            context.chart(|stage| super::figures::association(stage, &embedding.space, &fits));
            context.finding(summary(embedding, &fits));
            context.method(
                "The share of each component's variance explained by each sample attribute was found by \
                 one-way analysis of variance, or by linear regression for quantities.",
                &[],
            );
        }
        Ok(())
    }
}

fn summary(embedding: &Embedding, fits: &[Association]) -> String {
    let describe = |axis: usize| {
        let name = embedding.space.axis_name(axis);
        let columns: Vec<String> = followed(fits, axis)
            .iter()
            .take(3)
            .map(|fit| format!("`{}` (r² = {:.2})", fit.column, fit.r2))
            .collect();
        match columns[..] {
            [] => (axis == 0).then(|| format!("{name} clearly follows no column of the sheet.")),
            _ => Some(format!("{name} follows {}.", columns.join(" and equally "))),
        }
    };
    (0..embedding.shown.min(TOLD)).filter_map(describe).collect::<Vec<_>>().join(" ")
}
