use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use super::Table;

/// What the user knows about the samples. It colours and checks results; no method is fitted on it.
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
