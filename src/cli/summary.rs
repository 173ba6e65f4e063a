//! The closing summary: what was decided, what was found, and where it is.

use std::path::Path;

use crate::{
    data::{
        Topic,
        wording::{count, some_of},
    },
    pipeline::{EarlierFiles, Run},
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
        section("Earlier results in this folder", earlier_files(&run.earlier, out)),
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

fn earlier_files(earlier: &EarlierFiles, out: &Path) -> Vec<String> {
    let listed = |files: &[String]| {
        // Figures come last, since few names are shown.
        let (figures, others): (Vec<_>, Vec<_>) = files.iter().partition(|file| file.contains('/'));
        some_of(others.into_iter().chain(figures))
    };
    let mut lines = Vec::new();
    if let Some(folder) = &earlier.set_aside_in {
        lines.push(format!(
            "Set aside in {}, being edited or another command's: {}",
            out.join(folder).display(),
            listed(&earlier.set_aside)
        ));
    }
    if earlier.set_aside.iter().any(|file| file.ends_with(".html")) && !earlier.kept.is_empty() {
        lines.push("For a report of the whole folder, repeat `popscape run` with the new flags.".to_owned());
    }
    if !earlier.kept.is_empty() {
        lines.push(format!("Kept, though they may not match the new results: {}", listed(&earlier.kept)));
    }
    if !earlier.removed.is_empty() {
        lines.push(format!("Removed what this command no longer writes: {}", listed(&earlier.removed)));
    }
    lines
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
    if let Some(trouble) = &run.cache_trouble {
        text += &format!("\nThe cache was left out: {trouble}");
    }
    text
}
