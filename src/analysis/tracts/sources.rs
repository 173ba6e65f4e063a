//! Which samples stand for each source, and which are painted.

use crate::{
    Error, Result,
    data::{Groups, Sheet, labels::members, wording::some_of},
    method::tracts::paint::Members,
};

/// The name of the samples that have no group.
const UNGROUPED: &str = "NA";

/// The groups of the sheet that `names` asks for.
pub fn named(names: &[String], sheet: Option<&Sheet>, samples: &[String]) -> Result<Vec<Members>> {
    let groups = sheet.and_then(|sheet| sheet.groups(samples)).ok_or_else(|| {
        Error::Usage(
            "--sources names groups of a sheet; give it with --samples, and its column with --group-by"
                .into(),
        )
    })?;
    let all = members(&groups.labels, groups.names.len());
    let source = |name: &String| match groups.names.iter().position(|known| known == name) {
        Some(group) => Ok(Members { name: name.clone(), samples: all[group].clone() }),
        None => {
            let mut known = groups.names.clone();
            known.sort_by_key(|known| strsim::levenshtein(known, name));
            Err(Error::Usage(format!(
                "--sources: no sample is in a group `{name}`; the groups are {}",
                some_of(known)
            )))
        }
    };
    names.iter().map(source).collect()
}

/// The source that each sample stands for, if it does.
pub fn source_of_each(sources: &[Members], samples: usize) -> Vec<Option<&str>> {
    let mut names = vec![None; samples];
    for source in sources {
        source.samples.iter().for_each(|&sample| names[sample] = Some(source.name.as_str()));
    }
    names
}

/// The samples that stand for no source, by group.
pub fn to_paint(sources: &[Members], sheet: Option<&Sheet>, samples: &[String]) -> Vec<Members> {
    let Groups { mut names, labels } = sheet
        .and_then(|sheet| sheet.groups(samples))
        .unwrap_or_else(|| Groups::from_cells(&vec![None; samples.len()]));
    let label = |(label, source): (Option<usize>, Option<&str>)| {
        source.is_none().then_some(label.unwrap_or(names.len()))
    };
    let labels: Vec<Option<usize>> =
        labels.into_iter().zip(source_of_each(sources, samples.len())).map(label).collect();
    names.push(if names.is_empty() { "all" } else { UNGROUPED }.to_owned());
    let groups = members(&labels, names.len()).into_iter().zip(names);
    groups
        .filter(|(samples, _)| !samples.is_empty())
        .map(|(samples, name)| Members { name, samples })
        .collect()
}
