//! The finished clusters beside the sheet's groups.

use crate::{
    Result,
    data::{
        Sheet, Table,
        wording::{count, some_of},
    },
    method::cluster::{Analysis, CrossTable, suspects},
    pipeline::Context,
};

pub(super) fn compare(sheet: &Sheet, analysis: &Analysis, context: &mut Context) -> Result<()> {
    let clustering = &analysis.clustering;
    let groups = sheet.groups(&clustering.samples).filter(|groups| !groups.names.is_empty());
    let (Some(groups), Some(column)) = (groups, &sheet.group_by) else { return Ok(()) };
    let cross = CrossTable::of_groups(&groups, clustering);
    let counts = cross.0.mapv(|count| count as f64);
    let table = Table::default().text("group", &groups.names);
    context.table("groups", &table.matrix(counts.view(), |cluster| format!("cluster{}", cluster + 1)))?;
    if clustering.k > 1 {
        context.finding(format!(
        "Against the {} of `{column}`, the clusters have an adjusted Rand index of {:.3} (1 is the same division, 0 is chance).",
        count(groups.names.len(), "group"),
        cross.adjusted_rand_index() ));
    }

    let suspects = suspects(&groups, analysis);
    let samples = || suspects.iter().map(|suspect| &clustering.samples[suspect.sample]);
    let table = Table::default()
        .text("sample", samples())
        .text("group", suspects.iter().map(|suspect| &groups.names[suspect.group]))
        .counts("cluster", suspects.iter().map(|suspect| clustering.labels[suspect.sample] + 1))
        .text("resembles", suspects.iter().map(|suspect| &groups.names[suspect.resembles]));
    context.table("suspects", &table)?;
    if !suspects.is_empty() {
        context.warning(format!(
            "Check the labelling of {} found apart from the rest of the group: {}. See {}.suspects.tsv.",
            count(suspects.len(), "sample"),
            some_of(samples()),
            context.name()
        ));
    }
    Ok(())
}
