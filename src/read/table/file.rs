//! One file to one table of measurements.

use std::borrow::Cow;

use super::{
    Grid, Orientation, Remarks, TableFormat,
    choice::{Choice, Parsed, is_named},
    columns, formats, is_missing,
    layout::Layout,
    tools,
};
use crate::{
    Error, Result,
    data::{Features, Table, gather, pick},
};

/// Samples in rows with fewer columns than this are points, not expression profiles.
const FEW_FEATURES: usize = 50;

/// The table in `grid`. A file that does not name its sample gives it the name `stem`.
pub fn read(grid: &Grid, format: &TableFormat, stem: &str, remarks: &mut Remarks) -> Result<Features> {
    let mut layout = formats::layout(grid)?;
    let is_ours = layout.name(0).eq_ignore_ascii_case("sample");
    let by_sample = format.samples_in.map_or(is_ours, |given| given == Orientation::Rows);
    let is_plain = !by_sample && layout.first_data.is_none();
    let tools: Vec<_> = tools::recognise(if is_plain { &layout.names } else { &[] }).collect();
    remarks.decoys += tools.iter().map(|tool| tool.drop_marked_rows(grid, &mut layout)).sum::<usize>();
    if layout.body.is_empty() || layout.width == 0 {
        return Err(Error::in_file(grid.path(), "the table has no rows of data"));
    }
    let numbers = columns::parse(grid, &layout)?;
    let is_data = format.sample_columns.iter().any(|given| given == layout.name(0));
    let has_ids = || is_ours || !(is_data || columns::lacks_ids(&layout, &numbers));
    let ids = layout.ids.or_else(|| has_ids().then_some(0));
    let first = ids.map_or(0, |column| column + 1);
    let parsed = Parsed { grid, layout: &layout, numbers: &numbers, tools: &tools, first, by_sample, stem };
    let Choice { data, names: column_names, annotations: others } = parsed.choose(format, remarks)?;

    let name_row = |(index, &row): (usize, &usize)| {
        ids.map_or_else(|| (index + 1).to_string(), |column| grid.cell(row, column).into_owned())
    };
    let row_names: Vec<String> = layout.body.iter().enumerate().map(name_row).collect();
    let (about_rows, row_weights) = annotations(grid, &layout, &others)?;
    let (about_columns, column_weights) = descriptions(grid, &layout, &data)?;
    remarks.note_layout(&layout, by_sample, &about_rows);
    remarks.tools = tools.iter().map(|tool| tool.name).collect();
    remarks.tools.dedup();
    remarks.unknown_annotations.retain(|given| !layout.names.iter().any(|name| is_named(given, name)));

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
            counted: format.sample_columns.is_empty() && tools.iter().any(|tool| tool.gives_counts()),
            coordinates: parsed.axis_stem().is_some() || (by_sample && data.len() < FEW_FEATURES),
            ..features
        }),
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
        let name = layout.names.get(column).map_or("name", String::as_str);
        describe(grid, &mut described, name, cells, |index| layout.body[index])?;
    }
    Ok(described)
}

/// The text of the rows that describe the data columns, and the columns' weights.
fn descriptions(grid: &Grid, layout: &Layout, data: &[usize]) -> Result<Described> {
    let mut described = Described::default();
    let mut characteristics: Vec<(String, Vec<Cow<str>>)> = Vec::new();
    for &row in &layout.descriptions {
        let mut cells: Vec<Cow<str>> = grid.cells(row).collect();
        cells.resize(layout.width, Cow::default());
        let (label, mut cells) = (cells[0].clone(), pick(&cells, data));
        // GEO writes `key: value`, and moves a sample's later keys up where it lacks one.
        for (sample, cell) in
            cells.iter_mut().enumerate().filter(|_| label.starts_with("!Sample_characteristics"))
        {
            let Some((key, value)) = cell.split_once(':') else { continue };
            let key =
                if label.ends_with("_ch2") { format!("{}_ch2", key.trim()) } else { key.trim().to_owned() };
            let free =
                characteristics.iter().position(|(known, cells)| *known == key && cells[sample].is_empty());
            let place = free.unwrap_or(characteristics.len());
            if free.is_none() {
                columns::check_annotations(grid, place + 1)?;
                characteristics.push((key, vec![Cow::default(); data.len()]));
            }
            characteristics[place].1[sample] = value.trim().to_owned().into();
            *cell = Cow::default();
        }
        describe(
            grid,
            &mut described,
            label.trim_start_matches("!Sample_").trim_end_matches("_ch1"),
            cells,
            |_| row,
        )?;
    }
    for (key, cells) in characteristics {
        describe(grid, &mut described, &key, cells, |_| layout.descriptions[0])?;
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
