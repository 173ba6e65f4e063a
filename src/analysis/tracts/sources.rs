//! Which samples stand for each source, and which are painted.

use std::collections::HashMap;

use crate::{
    Error, Result,
    data::{Ancestry, Groups, Sheet, labels::members, wording::some_of},
    method::tracts::paint::{MIN_REFERENCES, Members},
};

/// The name of the samples that have no group.
const UNGROUPED: &str = "NA";

/// A sample with this much of one ancestry can stand for it.
pub const MIN_PURITY: f64 = 0.9;

/// The nearly unadmixed samples of each ancestry, among the unrelated ones that it was fitted on.
pub fn unadmixed(ancestry: &Ancestry, samples: &[String]) -> Result<Vec<Members>> {
    let places: HashMap<&String, usize> = samples.iter().zip(0..).collect();
    let source = |index: usize| {
        let pure =
            ancestry.fitted.iter().filter(|&&sample| ancestry.fractions[[sample, index]] >= MIN_PURITY);
        let samples = pure.filter_map(|&sample| places.get(&ancestry.samples[sample]).copied()).collect();
        Members { name: Ancestry::column(index), samples }
    };
    let sources: Vec<Members> = (0..ancestry.k()).map(source).collect();
    let lacking = some_of(
        sources.iter().filter(|source| source.samples.len() < MIN_REFERENCES).map(|source| &source.name),
    );
    if sources.len() < 2 {
        let cause =
            "the samples show one ancestry, so there are no sources to paint from; name some with --sources";
        return Err(Error::Unsuitable(cause.into()));
    } else if !lacking.is_empty() {
        return Err(Error::Unsuitable(format!(
            "of the {} ancestries, some have under {MIN_REFERENCES} nearly unadmixed samples to stand for them: {lacking}; \
             ask for fewer with -k, or name the sources with --sources",
            sources.len()
        )));
    }
    Ok(sources)
}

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
