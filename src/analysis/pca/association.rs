use serde::{Deserialize, Serialize};

use crate::{
    Result,
    data::{Embedding, Sheet, Table, stats::distinct, wording::some_of},
    method::association::{Association, Confounding, associations, confounding, followed},
    pipeline::{Context, Stage},
};

/// The leading axes whose columns the summary names. Of a later one, it names only new columns.
const TOLD: usize = 3;
/// The most columns named for an axis, and the most pairs of confounded ones.
const MAX_NAMED: usize = 4;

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
        let components = fits.iter().map(|fit| embedding.space.axis_name(fit.axis));
        context.table("", &association_table(Table::default().text("component", components), &fits))?;
        if !fits.is_empty() {
            context.chart(|stage| super::figures::association(stage, &embedding.space, &fits));
            let (summary, named) = summary(embedding, &fits);
            context.finding(summary);
            tell_confounding(embedding, sheet, &named, context);
            context.method(
                "The share of each component's variance explained by each sample attribute was found by \
                 one-way analysis of variance, or by linear regression for quantities.",
                &[],
            );
        }
        Ok(())
    }
}

/// Adds the columns of `fits` to a table that names their axes.
pub fn association_table(axes: Table, fits: &[Association]) -> Table {
    let numbers = |figure: fn(&Association) -> f64| fits.iter().map(figure);
    axes.text("column", fits.iter().map(|fit| &fit.column))
        .numbers("r2", numbers(|fit| fit.r2))
        .numbers("p_value", numbers(|fit| fit.p_value))
        .numbers("adjusted_r2", numbers(|fit| fit.adjusted_r2))
        .numbers("groups", numbers(|fit| fit.groups.map_or(f64::NAN, |groups| groups as f64)))
        .counts("samples", fits.iter().map(|fit| fit.samples))
}

/// What the axes follow, and the columns that this names.
fn summary<'a>(embedding: &Embedding, fits: &'a [Association]) -> (String, Vec<&'a str>) {
    let (mut sentences, mut named) = (Vec::new(), Vec::new());
    for axis in 0..embedding.informative.unwrap_or(0).max(TOLD).min(embedding.shown) {
        let (name, mut columns) = (embedding.space.axis_name(axis), followed(fits, axis));
        columns.retain(|fit| axis < TOLD || !named.contains(&fit.column.as_str()));
        columns.truncate(MAX_NAMED);
        named.extend(columns.iter().map(|fit| fit.column.as_str()));
        let columns: Vec<String> =
            columns.iter().map(|fit| format!("`{}` (r² = {:.2})", fit.column, fit.r2)).collect();
        match &columns[..] {
            [] if axis == 0 => sentences.push(format!("{name} clearly follows no column of the sheet.")),
            [] => {}
            [only] => sentences.push(format!("{name} follows {only}.")),
            [others @ .., last] => {
                sentences.push(format!("{name} follows {} and {last}.", others.join(", ")))
            }
        }
    }
    (sentences.join(" "), distinct(named).0)
}

/// Tells which of the columns that matter go together.
fn tell_confounding(embedding: &Embedding, sheet: &Sheet, named: &[&str], context: &mut Context) {
    let columns = distinct(named.iter().copied().chain(sheet.group_by.as_deref())).0;
    let pairs: Vec<[&str; 2]> = (0..columns.len())
        .flat_map(|b| (0..b).map(move |a| [a, b]))
        .map(|pair| pair.map(|at| columns[at]))
        .collect();
    let found = pairs.iter().filter_map(|&pair| confounding(sheet, &embedding.samples, pair, pairs.len()));
    // Subgroups are more often meant than not, so they are no cause for alarm.
    let (nested, crossed): (Vec<_>, Vec<_>) = found.partition(|pair| {
        pair.groups.is_some_and(|([finer, coarser], pure)| pure == finer && finer > coarser)
    });
    if !nested.is_empty() {
        let pairs =
            nested.iter().map(|Confounding { columns: [a, b], .. }| format!("`{a}` subdivides `{b}`"));
        context.finding(format!("Confounded by design: {}.", some_of(pairs)));
    }
    for Confounding { columns: [a, b], r2, groups } in crossed.into_iter().take(MAX_NAMED) {
        context.warning(match groups {
            Some(([groups, _], pure)) if pure == groups => {
                format!("`{a}` and `{b}` are confounded: they divide the samples alike, so their effects cannot be told apart.")
            }
            Some(([groups, _], pure @ 1..)) => format!(
                "`{a}` and `{b}` are partly confounded (r² = {r2:.2}): `{b}` does not vary within {pure} of the \
                 {groups} values of `{a}`."
            ),
            _ => format!("`{a}` and `{b}` are partly confounded (r² = {r2:.2})."),
        });
    }
}
