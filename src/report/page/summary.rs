//! What the page says in words.

use serde::Serialize;

use crate::{
    data::{Cells, Note, Topic, wording::thousands},
    report::{Study, layout::funnel},
};

/// A figure in large type.
#[derive(Serialize)]
struct Headline {
    number: String,
    label: String,
}

#[derive(Serialize)]
pub struct Summary<'a> {
    headlines: Vec<Headline>,
    pub findings: Vec<&'a str>,
    pub warnings: Vec<&'a str>,
    decisions: Vec<&'a Note>,
    /// Each stage that was skipped, and why.
    skipped: Vec<[&'a str; 2]>,
    methods: String,
    citations: Vec<&'a str>,
}

impl<'a> Summary<'a> {
    pub fn of(study: &'a Study) -> Self {
        let records = &study.results.records;
        let notes = |topic: Topic| {
            let mut notes: Vec<&Note> = Vec::new();
            for note in records.iter().flat_map(|record| &record.notes) {
                if note.topic == topic && !notes.contains(&note) {
                    notes.push(note);
                }
            }
            notes
        };
        let texts = |topic| notes(topic).into_iter().map(|note| note.text.as_str()).collect::<Vec<_>>();
        let mut citations = texts(Topic::Citation);
        citations.sort_unstable();
        let skipped =
            records.iter().filter_map(|record| Some([record.stage.as_str(), record.skipped.as_ref()?]));
        let version = env!("CARGO_PKG_VERSION");
        Self {
            headlines: headlines(study),
            findings: texts(Topic::Finding),
            warnings: texts(Topic::Warning),
            decisions: notes(Topic::Decision),
            skipped: skipped.collect(),
            methods: format!(
                "The data were analysed with popscape {version}. {}",
                texts(Topic::Method).join(" ")
            ),
            citations,
        }
    }
}

fn headlines(study: &Study) -> Vec<Headline> {
    let results = &study.results;
    let headline = |count: usize, noun: &str, rest: &str| Headline {
        number: thousands(count),
        label: format!("{noun}{} {rest}", if count == 1 { "" } else { "s" }),
    };
    let kept = |count: usize, noun: &str, all: usize| match all - count {
        0 => headline(count, noun, ""),
        _ => headline(count, noun, &format!("kept of {}", thousands(all))),
    };
    let statuses = study.table.column("status").and_then(Cells::as_text).unwrap_or_default();
    let dropped = statuses.iter().filter(|status| status.as_deref() != Some("used")).count();
    let informative = results.embeddings.iter().find_map(|(_, embedding)| embedding.informative);
    let modules = results.heatmaps.first().and_then(|(_, heatmap)| *heatmap.modules.iter().max()?);
    [
        (study.table.rows() > 0).then(|| kept(study.table.rows() - dropped, "sample", study.table.rows())),
        filtered(study, "variants").map(|[count, all]| kept(count, "variant", all)),
        filtered(study, "genes")
            .map(|[count, all]| kept(count, "gene", all))
            .or_else(|| Some(headline(results.heatmaps.first()?.1.values.nrows(), "gene", "clustered"))),
        informative.map(|count| headline(count, "PC", "with structure")),
        results.clusterings.first().map(|(_, clustering)| headline(clustering.k, "cluster", "")),
        modules.map(|count| headline(count, "gene module", "")),
    ]
    .into_iter()
    .flatten()
    .collect()
}

/// How many of a unit the first stage that filters it left, and how many it was given.
fn filtered(study: &Study, unit: &str) -> Option<[usize; 2]> {
    let steps = funnel::steps(study, unit);
    let first = steps.first()?;
    Some([steps.iter().rfind(|step| step.stage == first.stage)?.remaining, first.before()])
}
