use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use super::Table;
use crate::{Error, Result};

/// What the user knows about the samples. It colours and checks results; only a flag such as `--batch` fits on it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Sheet {
    /// The samples.
    pub samples: Vec<String>,
    /// The other columns, as text, one row a sample.
    pub columns: Table,
    /// The column that gives each sample's group.
    pub group_by: Option<String>,
}

impl Sheet {
    /// A column's cell for each of `samples`; `None` if there is no such column.
    pub fn cells(&self, column: &str, samples: &[String]) -> Option<Vec<Option<&str>>> {
        let cells = self.columns.column(column)?.as_text()?;
        let rows: HashMap<&String, usize> = self.samples.iter().zip(0..).collect();
        Some(samples.iter().map(|sample| cells[*rows.get(sample)?].as_deref()).collect())
    }

    /// The column that `flag` means by `name`, which may be in another case.
    pub fn column_for(&self, flag: &str, name: &str) -> Result<&str> {
        let names: Vec<&str> = self.columns.columns.iter().map(|(name, _)| name.as_str()).collect();
        let exact = names.iter().find(|column| **column == name);
        match exact.or_else(|| names.iter().find(|column| column.eq_ignore_ascii_case(name))) {
            Some(column) => Ok(column),
            None if names.is_empty() => Err(Error::Usage(format!(
                "{flag} needs a sample sheet with that column; give it with --samples"
            ))),
            None => Err(Error::Data(format!(
                "the sheet has no column `{name}` for {flag}; it has {}",
                names.join(", ")
            ))),
        }
    }

    /// The column that most likely gives groups: of those whose values repeat, one with a telling
    /// name, else the first of text, else the first of a few numbers.
    pub fn likely_group_column(&self) -> Option<&str> {
        const TELLING: [&str; 6] = ["group", "population", "pop", "condition", "treatment", "species"];
        let rank = |(name, cells): &(String, super::Cells)| {
            let cells: Vec<Option<&str>> = cells.as_text()?.iter().map(Option::as_deref).collect();
            let (groups, known) = (Groups::from_cells(&cells).names, cells.iter().flatten().count());
            let is_numeric = groups.iter().all(|group| group.parse::<f64>().is_ok());
            match TELLING.iter().position(|telling| name.eq_ignore_ascii_case(telling)) {
                _ if groups.len() < 2 || groups.len() == known => None,
                Some(place) => Some(place),
                None if 3 * groups.len() > 2 * known => None,
                None if TELLING.iter().any(|telling| name.to_lowercase().contains(telling)) => {
                    Some(TELLING.len())
                }
                None if !is_numeric => Some(TELLING.len() + 1),
                None => (groups.len() <= 12).then_some(TELLING.len() + 2),
            }
        };
        let ranked = self.columns.columns.iter().filter_map(|column| Some((rank(column)?, &column.0)));
        ranked.min_by_key(|&(rank, _)| rank).map(|(_, name)| name.as_str())
    }

    /// The groups of `samples`, if a column gives them.
    pub fn groups(&self, samples: &[String]) -> Option<Groups> {
        self.cells(self.group_by.as_ref()?, samples).map(|cells| Groups::from_cells(&cells))
    }
}

/// Samples labelled by group.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Groups {
    /// The groups, sorted.
    pub names: Vec<String>,
    /// Each sample's index into `names`, if it has a group.
    pub labels: Vec<Option<usize>>,
}

impl Groups {
    /// Numbers the distinct values of `cells`.
    pub fn from_cells(cells: &[Option<&str>]) -> Self {
        let mut names: Vec<&str> = cells.iter().flatten().copied().collect();
        names.sort_unstable();
        names.dedup();
        let labels = cells.iter().map(|cell| names.binary_search(&(*cell)?).ok()).collect();
        Self { names: names.into_iter().map(str::to_owned).collect(), labels }
    }
}
