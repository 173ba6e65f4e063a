//! What the page says in words.

use std::collections::HashSet;

use serde::Serialize;

use crate::{
    data::{Cells, Note, Topic, wording::thousands},
    report::{Headline, Study, layout::funnel},
};

/// A [`Headline`] in words.
#[derive(Serialize)]
struct Tile {
    number: String,
    label: String,
}

#[derive(Serialize)]
pub struct Summary<'a> {
    headlines: Vec<Tile>,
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
        let records = study.results.records;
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

fn headlines(study: &Study) -> Vec<Tile> {
    let kept = |noun, [count, all]: [usize; 2]| {
        Headline::size(
            count,
            noun,
            &if count < all { format!("kept of {}", thousands(all)) } else { String::new() },
        )
    };
    let statuses = study.table.column("status").and_then(Cells::as_text).unwrap_or_default();
    let used = statuses.iter().filter(|status| status.as_deref() == Some("used")).count();
    let samples = (!statuses.is_empty()).then(|| kept("sample", [used, statuses.len()]));
    let features =
        ["variant", "gene"].into_iter().filter_map(|noun| Some(kept(noun, filtered(study, noun)?)));
    let mut all: Vec<Headline> = samples.into_iter().chain(features).collect();
    all.extend(study.clouds().filter_map(|cloud| cloud.headline()));
    all.extend(study.results.drawn.iter().flat_map(|(_, drawn)| drawn.headlines()));
    all.sort_by_key(|headline| !headline.is_size);
    let mut nouns = HashSet::new();
    all.retain(|headline| nouns.insert(headline.noun));
    let tile = |Headline { count, noun, rest, .. }| Tile {
        number: thousands(count),
        label: format!("{noun}{} {rest}", if count == 1 { "" } else { "s" }),
    };
    all.into_iter().map(tile).collect()
}

/// How many of a kind the first stage that filters it left, and how many it was given.
fn filtered(study: &Study, noun: &str) -> Option<[usize; 2]> {
    let steps = funnel::steps(study, noun);
    let (first_stage, first) = steps.first()?;
    Some([steps.iter().rfind(|(stage, _)| stage == first_stage)?.1.remaining, first.before()])
}
