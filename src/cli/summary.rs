//! The closing summary: what was decided, what was found, and where it is.

use std::path::Path;

use crate::{
    data::{
        Topic,
        wording::{count, some_of},
    },
    pipeline::Run,
};

pub fn summary(run: &Run, out: &Path) -> String {
    let records = || run.stages.iter().map(|stage| &stage.record);
    let notes = |topic: Topic| {
        let notes = records().flat_map(|record| &record.notes).filter(|note| note.topic == topic);
        let lines = notes.map(|note| match &note.flag {
            Some(flag) => format!("{} [{flag}]", note.text),
            None => note.text.clone(),
        });
        lines.collect()
    };
    let skipped =
        records().filter_map(|record| Some(format!("{}: {}", record.stage, record.skipped.as_ref()?)));
    [
        section("Decided for you", notes(Topic::Decision)),
        section("Found", notes(Topic::Finding)),
        section("Worth a look", notes(Topic::Warning)),
        section("Skipped", skipped.collect()),
        files(run, out),
    ]
    .concat()
}

fn section(title: &str, lines: Vec<String>) -> String {
    let is_first = |&(index, line): &(usize, &String)| !lines[..index].contains(line);
    let items: String =
        lines.iter().enumerate().filter(is_first).map(|(_, line)| format!("  - {line}\n")).collect();
    if items.is_empty() { items } else { format!("{title}\n{items}\n") }
}

fn files(run: &Run, out: &Path) -> String {
    let mut text =
        format!("Wrote {} to {} in {:.1} s", count(run.files.len(), "file"), out.display(), run.seconds);
    let cached = run.stages.iter().filter(|stage| stage.cached).count();
    if cached > 0 {
        text += &format!(" ({cached} of {} from the cache)", count(run.stages.len(), "stage"));
    }
    let (figures, others): (Vec<&str>, Vec<&str>) =
        run.files.iter().map(String::as_str).partition(|file| file.contains('/'));
    match others.iter().find(|file| file.ends_with(".html")) {
        Some(report) => text += &format!(". Start with {}", out.join(report).display()),
        None if figures.is_empty() => text += &format!(": {}", others.join(", ")),
        None => text += &format!(": {}, figures/", others.join(", ")),
    }
    if !run.removed.is_empty() {
        text += &format!("\nRemoved what an earlier run left there: {}", some_of(&run.removed));
    }
    if let Some(trouble) = &run.cache_trouble {
        text += &format!("\nThe cache was left out: {trouble}");
    }
    text
}
