use std::collections::HashSet;

use serde::{Deserialize, Serialize};

use crate::{
    Result,
    data::{
        Features, FilterStep, Table,
        wording::{count, some_of, thousands},
    },
    method::prepare::table::{
        Curve, Normalisation, NormalisationMethod, Normalised, Scale, Transform, Zeros,
    },
    pipeline::{Context, Stage},
    write::features,
};

const DESEQ2: &str = "Love MI, Huber W, Anders S (2014). Moderated estimation of fold change and dispersion \
                      for RNA-seq data with DESeq2. Genome Biology 15:550.";
const SIZE_FACTORS: &str = "Anders S, Huber W (2010). Differential expression analysis for sequence count data. Genome Biology 11:R106.";
const TMM: &str = "Robinson MD, Oshlack A (2010). A scaling normalization method for differential expression \
                   analysis of RNA-seq data. Genome Biology 11:R25.";

/// Normalises, filters and adjusts a table.
#[derive(clap::Args, Serialize, Deserialize, Clone, Debug)]
pub struct Normalise {
    /// How.
    #[command(flatten)]
    #[serde(flatten)]
    pub steps: Normalisation,
}

impl Stage for Normalise {
    const KIND: &str = "normalise";
    const ABOUT: &str = "Normalise, filter and adjust a table";
    type Inputs<'a> = (&'a Features,);
    type Output = Features;

    fn check(&self) -> Result<()> {
        self.steps.check()
    }

    fn run(&self, (read,): Self::Inputs<'_>, context: &mut Context) -> Result<Features> {
        let normalised = self.steps.apply(read)?;
        tell_transform(&normalised, context);
        tell_corrections(&normalised, context);
        tell_genes(read, &normalised, context)?;
        tell_samples(read, &normalised, context);
        if let steps @ [_, ..] = &self.steps.adjustments.steps()[..] {
            context.method(format!("Then {}.", steps.join(", and ")), &[]);
        }
        context.file("tsv", |out| features::write(out, &normalised.table))?;
        Ok(normalised.table)
    }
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

fn tell_genes(read: &Features, normalised: &Normalised, context: &mut Context) -> Result<()> {
    let dropped =
        || read.genes.iter().zip(&normalised.dropped).filter_map(|(gene, why)| Some((gene, (*why)?)));
    let list = Table::default()
        .text("gene", dropped().map(|pair| pair.0))
        .text("reason", dropped().map(|pair| pair.1));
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
