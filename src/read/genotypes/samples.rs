//! Choosing samples, and matching them between files.

use std::{collections::HashSet, io::Read, path::Path};

use super::{ReadOptions, Tally};
use crate::{
    Error, Result,
    data::{Unit, wording::some_of},
    params::require,
    read::open,
};

/// A small text file, with any byte that is not UTF-8 replaced.
pub(super) fn read_text(path: &Path) -> Result<String> {
    let mut bytes = Vec::new();
    open::text(path)?.read_to_end(&mut bytes).map_err(Error::io(path))?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

/// The first name that stands twice.
pub(super) fn repeated(names: &[String]) -> Option<&String> {
    let mut seen = HashSet::new();
    names.iter().find(|name| !seen.insert(*name))
}

/// Applies the keep and remove lists to the samples of a file.
pub(super) fn choose(names: &[String], options: &ReadOptions) -> Result<Tally> {
    let mut tally = Tally::default();
    let known: HashSet<&str> = names.iter().map(String::as_str).collect();
    let mut listed = |path: &Path| -> Result<HashSet<String>> {
        let (found, strays): (Vec<_>, _) =
            read_list(path, &known)?.into_iter().partition(|id| known.contains(id.as_str()));
        tally.strays.extend::<Vec<_>>(strays);
        Ok(found.into_iter().collect())
    };
    let keep = options.keep.as_deref().map(&mut listed).transpose()?;
    let remove = options.remove.as_deref().map(&mut listed).transpose()?.unwrap_or_default();
    if let Some(path) = options.keep.as_ref().filter(|_| keep.as_ref().is_some_and(HashSet::is_empty)) {
        return Err(Error::in_file(
            path,
            format!("it names none of the samples, which are {}", some_of(names)),
        ));
    }
    let is_kept =
        |name: &String| keep.as_ref().is_none_or(|keep| keep.contains(name)) && !remove.contains(name);
    tally.samples = names.iter().map(|name| (name.clone(), is_kept(name))).collect();
    if tally.kept().next().is_none() {
        return Err(tally.removals().nothing_left(Unit::Sample));
    }
    let ((batch, batches), kept) = (options.batch()?, tally.kept().count());
    require(batches <= kept, "the N of --sample-batch", &format!("at most the {kept} samples"))?;
    let run = batch * kept / batches..(batch + 1) * kept / batches;
    for (index, (_, kept)) in tally.samples.iter_mut().filter(|(_, kept)| *kept).enumerate() {
        *kept = run.contains(&index);
    }
    Ok(tally)
}

/// Chooses the `wanted` among the samples of a file.
pub(super) fn those_of(wanted: &[String], names: &[String]) -> Tally {
    let wanted: HashSet<&String> = wanted.iter().collect();
    let mut tally = Tally::default();
    tally.samples = names.iter().map(|name| (name.clone(), wanted.contains(name))).collect();
    tally
}

/// The ids of a list, in whichever of the usual layouts names the most samples.
pub fn read_list(path: &Path, known: &HashSet<&str>) -> Result<Vec<String>> {
    fn cells(line: &str) -> impl Iterator<Item = &str> {
        let separator =
            ['\t', ',', ';'].into_iter().find(|&separator| line.contains(separator)).unwrap_or(' ');
        line.split(separator).map(|cell| cell.trim().trim_matches('"')).filter(|cell| !cell.is_empty())
    }
    // Of layouts that do equally well, the last is taken.
    let layouts: [fn(&str) -> String; 4] = [
        |line| cells(line).take(2).collect::<Vec<_>>().join("_"),
        |line| cells(line).nth(1).unwrap_or(line).to_owned(),
        |line| cells(line).next().unwrap_or(line).to_owned(),
        str::to_owned,
    ];
    let text = read_text(path)?;
    let is_entry = |line: &&str| known.contains(line) || !(line.is_empty() || line.starts_with('#'));
    let lines = || text.split(['\n', '\r']).map(str::trim).filter(is_entry);
    let matches =
        |ids: &Vec<String>| ids.iter().filter(|id| known.contains(id.as_str())).collect::<HashSet<_>>().len();
    Ok(layouts
        .into_iter()
        .map(|layout| lines().map(layout).collect())
        .max_by_key(matches)
        .unwrap_or_default())
}
