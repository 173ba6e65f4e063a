//! One file to one table of measurements.

use std::borrow::Cow;

use ndarray::{Array2, Axis};

use super::{Grid, Orientation, Remarks, TableFormat, columns, is_missing, layout::Layout};
use crate::{
    Error, Result,
    data::{Features, Table, gather, pick},
};

/// Samples in rows with fewer columns than this are points, not expression profiles.
const FEW_FEATURES: usize = 50;

/// The table in `grid`. A file that does not name its sample gives it the name `stem`.
pub fn read(grid: &Grid, format: &TableFormat, stem: &str, remarks: &mut Remarks) -> Result<Features> {
    let layout = Layout::of(grid)?;
    let numbers = columns::parse(grid, &layout)?;
    let names = layout.names.as_deref().unwrap_or_default();
    let is_ours = names.first().is_some_and(|name| name.eq_ignore_ascii_case("sample"));
    let by_sample = format.samples_in.map_or(is_ours, |given| given == Orientation::Rows);
    let (quantity, axes) = (columns::quantity(names), columns::axis_stem(names).filter(|_| by_sample));
    let is_annotation = |name: &str| {
        format.annotations.iter().any(|given| given == name)
            || (!by_sample && columns::describes_genes(name))
            || quantity.is_some_and(|quantity| name != quantity)
            || axes
                .is_some_and(|stem| name.strip_prefix(stem).is_none_or(|axis| axis.parse::<u32>().is_err()))
    };
    let has_ids = !columns::lacks_ids(&layout, &numbers);
    let first = if has_ids { layout.ids + 1 } else { 0 };
    let mut data = columns::data_columns(grid, &layout, &numbers, first, is_annotation)?;
    if data.is_empty() {
        let cause = "no column holds numbers; if this is a sample sheet, give it with --samples";
        return Err(Error::in_file(grid.path(), cause));
    }
    let mut others: Vec<usize> = (first..layout.width).filter(|c| data.binary_search(c).is_err()).collect();
    if names.is_empty() && data.len() == 3 && layout.summaries.iter().any(|name| name == "N_unmapped") {
        let (column, strandedness) = star_column(&numbers, &data);
        remarks.strandedness.push(strandedness);
        data = vec![column];
    }
    if quantity.is_some() {
        others.clear();
    }

    let column_names = match (names.is_empty() || quantity.is_some(), data.len()) {
        (true, 1) => vec![stem.to_owned()],
        (true, columns) => (1..=columns).map(|column| format!("{stem}_{column}")).collect(),
        (false, _) => pick(names, &data),
    };
    let name_row = |(index, &row): (usize, &usize)| {
        if has_ids { grid.cell(row, layout.ids).into_owned() } else { (index + 1).to_string() }
    };
    let row_names: Vec<String> = layout.body.iter().enumerate().map(name_row).collect();
    let (about_rows, row_weights) = annotations(grid, &layout, &others)?;
    let (about_columns, column_weights) = descriptions(grid, &layout, &data)?;
    remarks.note_layout(&layout, by_sample, &about_rows);

    let rows: Vec<usize> = (0..numbers.nrows()).collect();
    let features = if by_sample {
        Features {
            sample_annotations: about_rows,
            gene_annotations: about_columns,
            sample_weights: row_weights,
            gene_weights: column_weights,
            ..Features::new(row_names, column_names, gather(numbers.view(), &rows, &data))
        }
    } else {
        Features {
            gene_annotations: about_rows,
            sample_annotations: about_columns,
            gene_weights: row_weights,
            sample_weights: column_weights,
            ..Features::new(column_names, row_names, gather(numbers.t(), &data, &rows))
        }
    };
    match features.samples.iter().position(String::is_empty) {
        Some(sample) if by_sample => Err(grid.error(layout.body[sample], "this sample has no name")),
        Some(sample) => Err(Error::in_file(
            grid.path(),
            format!("column {} holds numbers but has no name", data[sample] + 1),
        )),
        None => Ok(Features {
            coordinates: axes.is_some() || (by_sample && data.len() < FEW_FEATURES),
            ..features
        }),
    }
}

/// STAR counts reads without regard to strand, on the gene's strand, and on the other.
fn star_column(numbers: &Array2<f64>, data: &[usize]) -> (usize, &'static str) {
    let total = |index: usize| numbers.index_axis(Axis(1), data[index]).sum();
    match total(1) / (total(1) + total(2)) {
        0.8.. => (data[1], "forward-stranded"),
        ..0.2 => (data[2], "reverse-stranded"),
        _ => (data[0], "unstranded"),
    }
}

type Described = (Table, Option<Vec<f64>>);

/// The text of the columns that are not data, and the rows' weights.
fn annotations(grid: &Grid, layout: &Layout, columns: &[usize]) -> Result<Described> {
    let mut texts = vec![Vec::with_capacity(layout.body.len()); columns.len()];
    for &row in &layout.body {
        texts.iter_mut().zip(grid.cells_at(row, columns)).for_each(|(texts, cell)| texts.push(cell));
    }
    let mut described = Described::default();
    for (&column, cells) in columns.iter().zip(texts) {
        let name = layout.names.as_ref().map_or("name", |names| &names[column]);
        describe(grid, &mut described, name, cells, |index| layout.body[index])?;
    }
    Ok(described)
}

/// The text of the rows that describe the data columns, and the columns' weights.
fn descriptions(grid: &Grid, layout: &Layout, data: &[usize]) -> Result<Described> {
    let mut described = Described::default();
    for &row in &layout.descriptions {
        let mut cells: Vec<Cow<str>> = grid.cells(row).collect();
        cells.resize(layout.width, Cow::default());
        let (label, mut cells) = (cells[0].clone(), pick(&cells, data));
        let mut name = label.trim_start_matches("!Sample_").trim_end_matches("_ch1").to_owned();
        // GEO writes each characteristic as `key: value`.
        let key = cells[0].split_once(": ").map(|(key, _)| format!("{key}: "));
        if let Some(key) = key
            .filter(|key| label.starts_with('!') && cells.iter().all(|c| c.is_empty() || c.starts_with(key)))
        {
            cells.iter_mut().for_each(|cell| *cell = cell.replacen(&key, "", 1).into());
            name = key.trim_end_matches(": ").to_owned();
        }
        describe(grid, &mut described, &name, cells, |_| row)?;
    }
    Ok(described)
}

fn describe(
    grid: &Grid,
    (table, weights): &mut Described,
    name: &str,
    cells: Vec<Cow<str>>,
    row_of: impl Fn(usize) -> usize,
) -> Result<()> {
    if ["GWEIGHT", "EWEIGHT"].iter().any(|weight| name.eq_ignore_ascii_case(weight)) {
        let weight = |(index, cell): (usize, &Cow<str>)| match grid.number(cell) {
            Some(weight) if weight.is_nan() => Ok(1.0),
            Some(weight) if weight >= 0.0 => Ok(weight),
            _ => Err(grid.error(row_of(index), format!("the {name} `{cell}` is not a number of 0 or more"))),
        };
        *weights = Some(cells.iter().enumerate().map(weight).collect::<Result<_>>()?);
    } else if cells.iter().any(|cell| !is_missing(cell)) {
        let cells = cells.into_iter().map(|cell| (!is_missing(&cell)).then_some(cell));
        let name = table.unused_name(if name.is_empty() { "note" } else { name });
        *table = std::mem::take(table).optional_text(name, cells);
    }
    Ok(())
}
