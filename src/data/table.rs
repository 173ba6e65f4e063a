use ndarray::ArrayView2;
use serde::{Deserialize, Serialize};

/// The items at `indexes`, in that order.
pub fn pick<T: Clone>(items: &[T], indexes: &[usize]) -> Vec<T> {
    indexes.iter().map(|&index| items[index].clone()).collect()
}

/// Named columns of one length.
///
/// ```
/// use popscape::data::Table;
///
/// let table = Table::default().text("gene", ["TP53", "MYC"]).numbers("mean", [1.5, f64::NAN]);
/// assert_eq!(table.rows(), 2);
/// ```
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Table {
    /// Each column's name and cells.
    pub columns: Vec<(String, Cells)>,
}

/// The cells of one column.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Cells {
    /// Text; `None` where missing.
    Text(Vec<Option<String>>),
    /// Numbers; NaN where missing.
    Numbers(Vec<f64>),
}

impl Cells {
    /// The cells, if they are text.
    pub fn as_text(&self) -> Option<&[Option<String>]> {
        match self {
            Self::Text(cells) => Some(cells),
            Self::Numbers(_) => None,
        }
    }

    /// The cells, if they are numbers.
    pub fn as_numbers(&self) -> Option<&[f64]> {
        match self {
            Self::Numbers(cells) => Some(cells),
            Self::Text(_) => None,
        }
    }

    /// The cells at `rows`, with a missing one for each `None`.
    pub fn gather(&self, rows: impl Iterator<Item = Option<usize>>) -> Self {
        match self {
            Self::Text(cells) => Self::Text(rows.map(|row| cells[row?].clone()).collect()),
            Self::Numbers(cells) => {
                Self::Numbers(rows.map(|row| row.map_or(f64::NAN, |row| cells[row])).collect())
            }
        }
    }

    fn len(&self) -> usize {
        match self {
            Self::Text(cells) => cells.len(),
            Self::Numbers(cells) => cells.len(),
        }
    }
}

impl Table {
    /// A table whose one column is `sample`.
    pub fn of_samples(samples: &[String]) -> Self {
        Self::default().text("sample", samples)
    }

    /// Adds a column.
    pub fn with(mut self, name: impl Into<String>, cells: Cells) -> Self {
        assert!(self.columns.is_empty() || cells.len() == self.rows(), "columns differ in length");
        self.columns.push((name.into(), cells));
        self
    }

    /// Adds a column of text.
    pub fn text(self, name: impl Into<String>, cells: impl IntoIterator<Item: ToString>) -> Self {
        self.optional_text(name, cells.into_iter().map(Some))
    }

    /// Adds a column of text with missing cells.
    pub fn optional_text<T: ToString>(
        self,
        name: impl Into<String>,
        cells: impl IntoIterator<Item = Option<T>>,
    ) -> Self {
        self.with(
            name,
            Cells::Text(cells.into_iter().map(|cell| cell.map(|cell| cell.to_string())).collect()),
        )
    }

    /// Adds a column of numbers; NaN is missing.
    pub fn numbers(self, name: impl Into<String>, cells: impl IntoIterator<Item = f64>) -> Self {
        self.with(name, Cells::Numbers(cells.into_iter().collect()))
    }

    /// Adds a column of whole numbers.
    pub fn counts(self, name: impl Into<String>, cells: impl IntoIterator<Item = usize>) -> Self {
        self.numbers(name, cells.into_iter().map(|count| count as f64))
    }

    /// Adds each column of `matrix`, named from its index.
    pub fn matrix(self, matrix: ArrayView2<f64>, name: impl Fn(usize) -> String) -> Self {
        let columns = matrix.columns().into_iter().enumerate();
        columns.fold(self, |table, (index, column)| table.numbers(name(index), column.iter().copied()))
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.columns.first().map_or(0, |(_, cells)| cells.len())
    }

    /// The column of this name.
    pub fn column(&self, name: &str) -> Option<&Cells> {
        self.columns.iter().find(|(column, _)| column == name).map(|(_, cells)| cells)
    }

    /// `name`, with a number behind it if a column already has that name.
    pub fn unused_name(&self, name: &str) -> String {
        let is_taken = |name: &str| self.column(name).is_some();
        let mut numbered = (self.columns.iter().filter(|(other, _)| other.starts_with(name)).count() + 1..)
            .map(|number| format!("{name}_{number}"));
        if is_taken(name) {
            numbered.find(|name| !is_taken(name)).unwrap_or_default()
        } else {
            name.to_owned()
        }
    }

    /// The given rows, in the given order.
    pub fn select_rows(&self, rows: &[usize]) -> Self {
        let select =
            |(name, cells): &(String, Cells)| (name.clone(), cells.gather(rows.iter().copied().map(Some)));
        Self { columns: self.columns.iter().map(select).collect() }
    }
}

/// Whether a spreadsheet would take this text for a formula. Such a cell is written behind an
/// apostrophe, which our readers take off again. A number or a lone sign stays as it is.
pub fn looks_like_formula(text: &str) -> bool {
    // Text that only looks guarded is guarded too, so that it is read back with its apostrophe.
    let text = text.trim_start_matches('\'');
    text.starts_with(['=', '+', '-', '@']) && text.len() > 1 && !text.parse().is_ok_and(f64::is_finite)
}
