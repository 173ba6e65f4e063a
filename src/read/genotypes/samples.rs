//! Choosing samples, and matching them between files.

use std::{
    collections::{HashMap, HashSet},
    io::Read,
    path::Path,
};

use super::{ReadOptions, Tally};
use crate::{
    Error, Result,
    data::{Families, Unit, wording::some_of},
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

/// The samples of a file.
#[derive(Default)]
pub(super) struct Samples {
    pub names: Vec<String>,
    pub families: Families,
}

impl Samples {
    /// Samples that have no families.
    pub fn named(names: Vec<String>) -> Self {
        Self { names, families: Families::default() }
    }

    /// Samples named by their IIDs, or by `FID_IID` if those repeat.
    pub fn of_ids(ids: Vec<[String; 2]>) -> Self {
        let mut names: Vec<String> = ids.iter().map(|[_, individual]| individual.clone()).collect();
        if repeated(&names).is_some() && ids.iter().any(|[family, _]| family != "0") {
            names = ids.iter().map(|pair| pair.join("_")).collect();
        }
        Self { families: Families::new(&names, ids), names }
    }

    /// The names in a list of FIDs and IIDs; `None` if the list is not one.
    fn in_pairs(&self, list: &str) -> Option<Vec<String>> {
        let known: HashMap<[&str; 2], &String> =
            self.names.iter().map(|name| (self.families.ids(name), name)).collect();
        // A family named after its only member does not show which column is meant.
        let families: HashSet<&str> = known.keys().filter(|ids| ids[0] != ids[1]).map(|ids| ids[0]).collect();
        let pairs = entries(list).filter(|line| !line.starts_with('#')).map(|line| {
            let mut cells = cells(line);
            Some([cells.next()?, cells.next()?]).filter(|_| !line.contains([',', ';']))
        });
        let pairs: Vec<[&str; 2]> = pairs.collect::<Option<_>>()?;
        let fits = pairs.iter().any(|pair| known.contains_key(pair))
            || pairs.iter().all(|pair| families.contains(pair[0]));
        let name = |pair: &[&str; 2]| known.get(pair).map_or_else(|| pair.join(" "), |&name| name.clone());
        (fits && !self.families.is_empty()).then(|| pairs.iter().map(name).collect())
    }
}

/// Applies the keep and remove lists to the samples of a file.
pub(super) fn choose(samples: &Samples, options: &ReadOptions) -> Result<Tally> {
    let (names, mut tally) = (&samples.names, Tally::default());
    tally.families = samples.families.clone();
    let known: HashSet<&str> = names.iter().map(String::as_str).collect();
    let mut listed = |path: &Path| -> Result<HashSet<String>> {
        let list = read_text(path)?;
        let ids = samples.in_pairs(&list).unwrap_or_else(|| ids_in(&list, &known));
        let (found, strays): (Vec<_>, _) = ids.into_iter().partition(|id| known.contains(id.as_str()));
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
    Ok(ids_in(&read_text(path)?, known))
}

fn entries(list: &str) -> impl Iterator<Item = &str> {
    list.split(['\n', '\r']).map(str::trim).filter(|line| !line.is_empty())
}

fn cells(line: &str) -> impl Iterator<Item = &str> {
    let separator = ['\t', ',', ';'].into_iter().find(|&separator| line.contains(separator)).unwrap_or(' ');
    line.split(separator).map(|cell| cell.trim().trim_matches('"')).filter(|cell| !cell.is_empty())
}

fn ids_in(list: &str, known: &HashSet<&str>) -> Vec<String> {
    // Of layouts that do equally well, the last is taken.
    let mut layouts: [fn(&str) -> String; 4] = [
        |line| cells(line).take(2).collect::<Vec<_>>().join("_"),
        |line| cells(line).next().unwrap_or(line).to_owned(),
        |line| cells(line).nth(1).unwrap_or(line).to_owned(),
        str::to_owned,
    ];
    // A CSV is a sheet, whose id comes first; PLINK's comes second.
    if list.contains([',', ';']) {
        layouts.swap(1, 2);
    }
    let lines = || entries(list).filter(|line| known.contains(line) || !line.starts_with('#'));
    let matches =
        |ids: &Vec<String>| ids.iter().filter(|id| known.contains(id.as_str())).collect::<HashSet<_>>().len();
    layouts.into_iter().map(|layout| lines().map(layout).collect()).max_by_key(matches).unwrap_or_default()
}
