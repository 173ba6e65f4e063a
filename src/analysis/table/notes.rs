//! What a normalisation tells the user.

use std::collections::HashSet;

use crate::{
    Result,
    data::{
        Features, FilterStep, Sheet, Table,
        wording::{count, some_of, thousands},
    },
    method::{
        association::confounding,
        prepare::table::{Curve, NormalisationMethod, Normalised, Scale, Transform, Zeros},
    },
    pipeline::Context,
};

const DESEQ2: &str = "Love MI, Huber W, Anders S (2014). Moderated estimation of fold change and dispersion \
                      for RNA-seq data with DESeq2. Genome Biology 15:550.";
const SIZE_FACTORS: &str = "Anders S, Huber W (2010). Differential expression analysis for sequence count data. Genome Biology 11:R106.";
const LIMMA: &str = "Ritchie ME, Phipson B, Wu D, Hu Y, Law CW, Shi W, Smyth GK (2015). limma powers differential \
                     expression analyses for RNA-sequencing and microarray studies. Nucleic Acids Research 43:e47.";
const TMM: &str = "Robinson MD, Oshlack A (2010). A scaling normalization method for differential expression \
                   analysis of RNA-seq data. Genome Biology 11:R25.";

pub(super) fn tell(
    read: &Features,
    normalised: &Normalised,
    sheet: &Sheet,
    context: &mut Context,
) -> Result<()> {
    tell_transform(normalised, context);
    tell_corrections(normalised, context);
    tell_batches(normalised, sheet, context);
    tell_samples(read, normalised, context);
    tell_genes(read, normalised, context)
}

fn tell_transform(Normalised { scale, transform, table, .. }: &Normalised, context: &mut Context) {
    let logarithm = match transform.curve {
        Curve::Log { offset, .. } if offset > 0.0 => format!("log2(x + {offset:.0})"),
        _ => "log2".to_owned(),
    };
    let (done, source, citations): (String, &str, &[&str]) = match transform.method {
        NormalisationMethod::Vst if transform.is_panel => {
            ("variance-stabilised".into(), " (Love et al. 2014)", &[DESEQ2])
        }
        NormalisationMethod::Vst => (
            "divided by size factors and variance-stabilised".into(),
            " as in DESeq2 (Anders and Huber 2010; Love et al. 2014)",
            &[SIZE_FACTORS, DESEQ2],
        ),
        NormalisationMethod::Tmm => (
            "scaled by TMM and turned into log2 counts per million".into(),
            " with a prior count of 2 (Robinson and Oshlack 2010)",
            &[TMM],
        ),
        NormalisationMethod::ScaledLog => (
            format!("divided by size factors and turned into {logarithm}"),
            " (Anders and Huber 2010)",
            &[SIZE_FACTORS],
        ),
        NormalisationMethod::Log => (format!("turned into {logarithm}"), "", &[]),
        NormalisationMethod::None => ("left as they are".into(), "", &[]),
    };
    let taken_for = match scale {
        Scale::Counts => "read counts",
        Scale::Linear => "linear intensities",
        Scale::Log if table.coordinates => "coordinates or plain measurements",
        Scale::Log => "logarithms or plain measurements",
    };
    context.decision(format!("The values were taken for {taken_for}, and {done}."), "--scale, --normalise");
    if transform.method != NormalisationMethod::None {
        context.method(format!("The {taken_for} were {done}{source}."), citations);
    }
    if transform.depths.as_ref().is_some_and(|depths| depths.weights.is_some()) {
        let text = "Few genes were free of zeros, so the size factors came from weighted totals rather than medians.";
        context.decision(text, "--normalise vst");
        context.method(text, &[]);
    }
    if transform.is_panel {
        context.warning(
            "The table has few genes and they move together, so size factors would remove what they share, \
             and none were used. If these genes were chosen from a larger table, give that with --genes FILE; \
             if the samples only differ in depth, give --normalise vst or scaled-log.",
        );
    }
}

fn tell_corrections(Normalised { zeros, corrections, .. }: &Normalised, context: &mut Context) {
    let mut tell = |text: &str, flag: &str| {
        context.decision(text, flag);
        context.method(text, &[]);
    };
    if *zeros == Zeros::Missing {
        tell("Zeros were taken for missing values.", "--zeros");
    }
    if let filled @ 1.. = corrections.filled_genes() {
        let text = format!(
            "In {} with more gaps than chance explains, those were taken for absence and set to the limit of detection.",
            count(filled, "gene")
        );
        tell(&text, "--gaps");
    }
    if corrections.has_depth_trend() {
        tell(
            "Low counts still followed depth, so the trend that genes of similar mean share was removed.",
            "--normalise vst",
        );
    }
}

fn tell_batches(normalised: &Normalised, sheet: &Sheet, context: &mut Context) {
    let columns = normalised.corrections.batch_columns();
    if columns.is_empty() {
        return;
    }
    let removed =
        some_of(columns.iter().map(|(column, levels)| format!("`{column}` ({})", count(*levels, "value"))));
    let kept = sheet
        .group_by
        .as_ref()
        .map(|groups| format!(", keeping the differences between the groups of `{groups}`"));
    let kept = kept.unwrap_or_default();
    context.decision(format!("Removed the effect of {removed}{kept}."), "--batch, --group-by");
    context.method(
        format!(
            "The effect of {removed} was removed by a linear model as in limma (Ritchie et al. 2015){kept}."
        ),
        &[LIMMA],
    );
    let Some(groups) = &sheet.group_by else { return };
    for (column, _) in columns {
        if confounding(sheet, &normalised.table.samples, [column, groups], 1).is_some() {
            context.warning(format!(
                "The groups of `{groups}` are spread unevenly over `{column}`. Keeping their differences then \
                 overstates them, so do not take the groups' separation as evidence."
            ));
        }
    }
}

fn tell_genes(read: &Features, normalised: &Normalised, context: &mut Context) -> Result<()> {
    let dropped: Vec<usize> =
        (0..read.genes.len()).filter(|&gene| normalised.dropped[gene].is_some()).collect();
    let reasons = Table::default().text("reason", normalised.dropped.iter().flatten());
    let list = read.gene_table(Table::default(), &dropped, reasons);
    context.table("dropped", &list)?;
    let losses = normalised.losses();
    context.filters(losses.iter().scan(read.genes.len(), |left, &(reason, removed)| {
        *left -= removed;
        Some(FilterStep { noun: "gene".to_owned(), reason: reason.to_owned(), removed, remaining: *left })
    }));
    if !losses.is_empty() {
        let losses: Vec<String> =
            losses.iter().map(|(why, genes)| format!("{why}: {}", thousands(*genes))).collect();
        let (dropped, left) = (count(list.rows(), "gene"), thousands(normalised.table.genes.len()));
        context
            .decision(format!("Dropped {dropped} ({}), which leaves {left}.", losses.join("; ")), "--as-is");
    }
    Ok(())
}

fn tell_samples(read: &Features, normalised: &Normalised, context: &mut Context) {
    let kept: HashSet<&String> = normalised.table.samples.iter().collect();
    let empty: Vec<String> = read.samples.iter().filter(|sample| !kept.contains(sample)).cloned().collect();
    if !empty.is_empty() {
        context.warning(format!(
            "Left out {} with no values: {}.",
            count(empty.len(), "sample"),
            some_of(&empty)
        ));
        context.sample_columns(Table::of_samples(&empty).text("status", empty.iter().map(|_| "no values")));
    }
    let Transform { depths, libraries, tmm_factors, .. } = &normalised.transform;
    let figures = [
        ("library_size", libraries.as_ref()),
        ("size_factor", depths.as_ref().map(|depths| &depths.factors)),
        ("tmm_factor", tmm_factors.as_ref()),
    ];
    let mut columns = Table::of_samples(&normalised.table.samples);
    for (name, values) in figures.into_iter().filter_map(|(name, values)| Some((name, values?))) {
        columns = columns.numbers(name, values.iter().copied());
    }
    context.sample_columns(columns);
}
