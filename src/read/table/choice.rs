//! Which columns are data. The flags decide first, then a named format, then the values.

use ndarray::Array2;

use super::{
    Grid, Remarks, TableFormat, columns,
    layout::Layout,
    samples,
    tools::{self, Columns, Tool},
};
use crate::{Error, Result, data::wording::some_of};

/// The columns of data and of annotations.
pub struct Choice {
    pub data: Vec<usize>,
    /// The name of each column of data.
    pub names: Vec<String>,
    pub annotations: Vec<usize>,
}

/// A table whose cells are parsed.
pub struct Parsed<'a> {
    pub grid: &'a Grid,
    pub layout: &'a Layout,
    pub numbers: &'a Array2<f64>,
    pub tools: &'a [&'static Tool],
    /// The first column after the ids.
    pub first: usize,
    pub by_sample: bool,
    /// The name of a sample that the file does not name.
    pub stem: &'a str,
}

impl Parsed<'_> {
    pub fn choose(&self, format: &TableFormat, remarks: &mut Remarks) -> Result<Choice> {
        let layout = self.layout;
        let is_open =
            |&column: &usize| !format.annotations.iter().any(|given| is_named(given, layout.name(column)));
        let open: Vec<usize> = (self.first..layout.width).filter(is_open).collect();
        let by_tool =
            self.tools.iter().find_map(|tool| Some((tool, tool.samples(&layout.names, self.stem)?)));
        let is_declared = !format.sample_columns.is_empty() || by_tool.is_some();
        let mut choice = if !format.sample_columns.is_empty() {
            self.choice(self.given(&format.sample_columns, open)?)
        } else if let Some((tool, mut samples)) = by_tool {
            samples.retain(|(column, _)| open.contains(column));
            let (data, names) = samples.into_iter().unzip();
            let mut choice = Choice { names, ..self.choice(data) };
            choice.annotations.retain(|_| !matches!(tool.columns, Columns::OneSample));
            choice
        } else if let Some(first) = layout.first_data {
            let declared: Vec<usize> = open.into_iter().filter(|&column| column >= first).collect();
            self.choice(self.numeric(declared)?)
        } else {
            self.choice(self.by_values(open, remarks)?)
        };
        if choice.data.is_empty() {
            let cause = match self.tools.last() {
                Some(tool) => {
                    format!("this table of {} has no column of a sample; give the counts", tool.name)
                }
                None => {
                    "no column holds numbers; if this is a sample sheet, give it with --samples".to_owned()
                }
            };
            return Err(Error::in_file(self.grid.path(), cause));
        }
        if is_declared {
            columns::check_data(self.grid, layout, self.numbers, &choice.data)?;
        }
        choice.annotations.retain(|_| !self.is_star());
        columns::check_annotations(self.grid, layout.first_data.unwrap_or(0).max(layout.descriptions.len()))?;
        // Past this many they are samples that were not chosen, and their text would be large.
        choice.annotations.truncate(columns::MAX_ANNOTATIONS);
        Ok(choice)
    }

    fn choice(&self, data: Vec<usize>) -> Choice {
        let names = match (self.layout.names.is_empty(), data.len()) {
            (true, 1) => vec![self.stem.to_owned()],
            (true, columns) => (1..=columns).map(|column| format!("{}_{column}", self.stem)).collect(),
            (false, _) => data.iter().map(|&column| self.layout.name(column).to_owned()).collect(),
        };
        let annotations =
            (self.first..self.layout.width).filter(|c| data.binary_search(c).is_err()).collect();
        Choice { data, names, annotations }
    }

    /// The columns that `--sample-columns` names. A `*` passes over columns of text.
    fn given(&self, patterns: &[String], open: Vec<usize>) -> Result<Vec<usize>> {
        let mut data = Vec::new();
        for pattern in patterns {
            let fitting = open.iter().copied().filter(|&column| is_named(pattern, self.layout.name(column)));
            let fitting: Vec<usize> = fitting.collect();
            if fitting.is_empty() {
                let names = some_of(open.iter().map(|&column| self.layout.name(column)));
                let cause = format!("--sample-columns names `{pattern}`, but the columns are {names}");
                return Err(Error::in_file(self.grid.path(), cause));
            }
            data.extend(if pattern.contains('*') { self.numeric(fitting)? } else { fitting });
        }
        data.sort_unstable();
        data.dedup();
        Ok(data)
    }

    fn numeric(&self, open: Vec<usize>) -> Result<Vec<usize>> {
        columns::numeric(self.grid, self.layout, self.numbers, open)
    }

    fn by_values(&self, mut open: Vec<usize>, remarks: &mut Remarks) -> Result<Vec<usize>> {
        let layout = self.layout;
        open.retain(|&column| !self.tools.iter().any(|tool| tool.excludes(layout.name(column))));
        if let Some(stem) = self.axis_stem() {
            let axis = |column| layout.name(column).strip_prefix(stem)?.parse::<u32>().ok();
            open.retain(|&column| axis(column).is_some());
        }
        let data = self.numeric(open)?;
        if let (true, &[unstranded, forward, reverse]) = (self.is_star(), &data[..]) {
            let total = |column| self.numbers.column(column).sum();
            let (column, strandedness) = match total(forward) / (total(forward) + total(reverse)) {
                0.8.. => (forward, "forward-stranded"),
                ..0.2 => (reverse, "reverse-stranded"),
                _ => (unstranded, "unstranded"),
            };
            remarks.strandedness.push(strandedness);
            return Ok(vec![column]);
        }
        if holds_genotypes(self.numbers, &data) {
            let cause = "the values are only codes such as 0, 1 and 2, so these look like genotypes; give them as \
                         VCF, a PLINK fileset or PLINK's .raw. If they are measurements, give --sample-columns '*'";
            return Err(Error::in_file(self.grid.path(), cause));
        }
        if self.by_sample || layout.names.is_empty() {
            return Ok(data);
        }
        samples::among(layout, self.numbers, data).map_err(|cause| Error::in_file(self.grid.path(), cause))
    }

    /// STAR has no header, and counts reads without regard to strand, on the gene's strand, and on the other.
    fn is_star(&self) -> bool {
        self.layout.names.is_empty() && self.layout.summaries.iter().any(|name| name == "N_unmapped")
    }

    /// The stem of the axes, if this is one of our own tables of coordinates.
    pub fn axis_stem(&self) -> Option<&'static str> {
        let has_axis = |stem: &&str| self.by_sample && self.layout.names.contains(&format!("{stem}1"));
        ["PC", "mean", "vae", "tsne"].into_iter().find(has_axis)
    }
}

/// Whether a flag's name, which may hold `*`, is that of a column.
pub fn is_named(given: &str, name: &str) -> bool {
    given == name || (given.contains('*') && tools::fit(given, name).is_some())
}

/// Whether all but a few columns, which may be positions, hold only genotype codes. -1, 9 and -9 are
/// the usual codes for no call. Zeros and ones alone are as likely to be presence and absence.
fn holds_genotypes(numbers: &Array2<f64>, data: &[usize]) -> bool {
    let (mut coded, mut has_dosage) = (data.to_vec(), vec![false; numbers.ncols()]);
    for row in numbers.rows() {
        coded.retain(|&column| {
            row[column].is_nan() || [0.0, 1.0, 2.0, -1.0, 9.0, -9.0].contains(&row[column])
        });
        if data.len() - coded.len() > (data.len() / 4).min(6) {
            return false;
        }
        coded.iter().for_each(|&column| has_dosage[column] |= row[column] == 2.0 || row[column] == -1.0);
    }
    numbers.nrows() * coded.len() >= 20 && coded.iter().any(|&column| has_dosage[column])
}
