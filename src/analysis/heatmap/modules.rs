//! What the modules are: the gene sets that they hold, and the sheet's columns that they follow.

use crate::{
    Result,
    analysis::{genes::write_enrichment, pca::association_table},
    data::{
        Groups, ModuleSummary, Sheet, Table,
        labels::members,
        pick,
        stats::{ascending, distinct, mean},
        wording::{count, thousands},
    },
    method::{
        association::{associations_of, followed},
        genes::GeneSets,
        profiles::Clustered,
    },
    pipeline::Context,
};

/// How many modules the summary describes.
const TOLD: usize = 6;

/// Completes the modules' summaries, and writes their tables.
pub(super) fn describe(
    clustered: &Clustered,
    summaries: &mut [ModuleSummary],
    (sheet, sets): (Option<&Sheet>, Option<&GeneSets>),
    context: &mut Context,
) -> Result<()> {
    let Clustered { table, modules, .. } = clustered;
    if let Some(sets) = sets {
        let numbers: Vec<String> = (1..=summaries.len()).map(|number| number.to_string()).collect();
        let path = super::stage::plain_path("enrichment.tsv", context);
        let best =
            write_enrichment(sets, table, ("module", &numbers), &clustered.module_members(), &path, context)?;
        summaries.iter_mut().zip(best).for_each(|(summary, best)| summary.gene_set = best);
    }
    let fits =
        sheet.map(|sheet| associations_of(modules.profiles.t(), &table.samples, sheet)).unwrap_or_default();
    if !fits.is_empty() {
        let numbers = Table::default().counts("module", fits.iter().map(|fit| fit.axis + 1));
        context.table("association", &association_table(numbers, &fits))?;
    }
    for (module, summary) in summaries.iter_mut().enumerate() {
        let Some((fit, sheet)) = followed(&fits, module).first().copied().zip(sheet) else { continue };
        summary.follows = Some((fit.column.clone(), fit.r2));
        let cells = fit.groups.and_then(|_| sheet.cells(&fit.column, &table.samples));
        summary.highest_in =
            cells.and_then(|cells| highest_group(&summary.profile, Groups::from_cells(&cells)));
    }

    let sizes = Table::default().counts("module", 1..=summaries.len()).counts("genes", modules.sizes.clone());
    context.table(
        "modules",
        &sizes.clone().matrix(modules.profiles.view(), |sample| table.samples[sample].clone()),
    )?;
    context.table("summary", &with_summaries(sizes, summaries))?;
    tell(clustered, summaries, context);
    Ok(())
}

fn highest_group(profile: &[f64], Groups { names, labels }: Groups) -> Option<String> {
    let means: Vec<f64> =
        members(&labels, names.len()).iter().map(|samples| mean(pick(profile, samples))).collect();
    ascending(&means).last().map(|&group| names[group].clone())
}

/// The modules that are named after a gene set, from 0, the most significant first.
pub(super) fn best_named(summaries: &[ModuleSummary]) -> Vec<usize> {
    ascending(&Vec::from_iter(
        summaries.iter().map(|summary| summary.gene_set.as_ref().map_or(f64::NAN, |set| set.1)),
    ))
}

fn with_summaries(table: Table, summaries: &[ModuleSummary]) -> Table {
    let with_pair =
        |table: Table, [name, figure]: [&str; 2], of: fn(&ModuleSummary) -> &Option<(String, f64)>| {
            let pairs = || summaries.iter().map(|summary| of(summary).as_ref());
            let named = table.optional_text(name, pairs().map(|pair| Some(&pair?.0)));
            named.numbers(figure, pairs().map(|pair| pair.map_or(f64::NAN, |pair| pair.1)))
        };
    let table = with_pair(table, ["set", "fdr"], |summary| &summary.gene_set);
    let table = with_pair(table, ["follows", "r2"], |summary| &summary.follows);
    table
        .optional_text("highest_in", summaries.iter().map(|summary| summary.highest_in.as_ref()))
        .text("leading_genes", summaries.iter().map(|summary| summary.leading_genes.join(",")))
}

fn tell(clustered: &Clustered, summaries: &[ModuleSummary], context: &mut Context) {
    if summaries.is_empty() {
        let least = clustered.min_module_size;
        return context.finding(format!("No module of {least} or more genes moves together beyond chance."));
    }
    context.finding(format!(
        "{} of the genes fall into {}, which {}.summary.tsv describes.",
        thousands(clustered.modules.sizes.iter().sum()),
        count(summaries.len(), "module"),
        context.name()
    ));
    for module in
        distinct(best_named(summaries).into_iter().chain(0..summaries.len())).0.into_iter().take(TOLD)
    {
        let ModuleSummary { genes, leading_genes, gene_set, follows, highest_in, .. } = &summaries[module];
        let leading = leading_genes[..leading_genes.len().min(4)].join(", ");
        let mut text = format!("Module {} has {}, led by {leading}", module + 1, count(*genes, "gene"));
        if let Some((name, fdr)) = gene_set {
            text += &format!("; it is enriched in {name} (FDR {fdr:.0e})");
        }
        if let Some((column, r2)) = follows {
            text += &format!("; it follows `{column}` (r² = {r2:.2})");
        }
        if let Some(group) = highest_in {
            text += &format!(" and is highest in {group}");
        }
        context.finding(text + ".");
    }
}
