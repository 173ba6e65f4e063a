//! The formats that declare their own rows and columns, each known by its signature.

use super::{Grid, layout::Layout};
use crate::{Error, Result, data::wording::count};

/// The layout that a file's format gives it, or else the plain one.
pub fn layout(grid: &Grid) -> Result<Layout> {
    if ["#1.2", "#1.3"].contains(&&*grid.cell(0, 0).replace(',', ".")) {
        gct(grid)
    } else if let Some(begin) = find_row(grid, "!series_matrix_table_begin") {
        series_matrix(grid, begin)
    } else {
        Ok(with_cluster_parts(grid, Layout::plain(grid)))
    }
}

/// The second line gives the numbers of genes and samples and, from 1.3 on, of their annotations.
fn gct(grid: &Grid) -> Result<Layout> {
    let sizes = (grid.len() > 2).then(|| grid.cells(1).map_while(|cell| cell.parse::<u32>().ok()));
    let sizes: Vec<usize> = sizes.into_iter().flatten().map(|size| size as usize).collect();
    let (genes, samples, about_genes, about_samples) = match sizes[..] {
        [genes, samples] => (genes, samples, 1, 0),
        [genes, samples, about_genes, about_samples] => (genes, samples, about_genes, about_samples),
        _ => {
            return Err(Error::at_line(
                grid.path(),
                2,
                "a GCT file gives its numbers of rows and columns here",
            ));
        }
    };
    let body = grid.len().min(3 + about_samples);
    let found = (grid.len() - body, grid.used_width(2).saturating_sub(1 + about_genes));
    if found != (genes, samples) {
        let cause = format!(
            "this promises {} and {}, but the file has {} and {}; it is cut short, or this line needs correcting",
            count(genes, "gene"),
            count(samples, "sample"),
            found.0,
            found.1
        );
        return Err(grid.error(1, cause));
    }
    let layout = Layout::with_rows(grid, Some(2), body..grid.len());
    Ok(Layout {
        ids: Some(0),
        first_data: Some(1 + about_genes),
        descriptions: (3..body).collect(),
        ..layout
    })
}

fn series_matrix(grid: &Grid, begin: usize) -> Result<Layout> {
    let end = find_row(grid, "!series_matrix_table_end").filter(|&end| end > begin).ok_or_else(|| {
        grid.error(grid.len() - 1, "the series matrix is cut short before its end line; download it again")
    })?;
    if end <= begin + 2 {
        let cause = "the table of this GEO series matrix is empty, as is usual for sequencing; \
                     use the counts among the series' supplementary files";
        return Err(grid.error(begin, cause));
    }
    let wanted = ["!Sample_title", "!Sample_source_name", "!Sample_characteristics"];
    let describes = |&row: &usize| wanted.iter().any(|start| grid.cell(row, 0).starts_with(start));
    let layout = Layout::with_rows(grid, Some(begin + 1), begin + 2..end);
    Ok(Layout {
        ids: Some(0),
        first_data: Some(1),
        descriptions: (0..begin).filter(describes).collect(),
        ..layout
    })
}

fn find_row(grid: &Grid, first: &str) -> Option<usize> {
    grid.cell(0, 0).starts_with('!').then(|| (0..grid.len()).find(|&row| grid.cell(row, 0) == first))?
}

/// PCL and CDT, the files of Cluster 3.0 and TreeView, have reserved rows below the header and
/// reserved columns before the data. Any of them may be absent.
fn with_cluster_parts(grid: &Grid, mut layout: Layout) -> Layout {
    let is_any = |name: &str, words: &[&str]| words.iter().any(|word| name.eq_ignore_ascii_case(word));
    let leading = &layout.names[..layout.names.len().saturating_sub(1).min(10)];
    let last = leading.iter().rposition(|name| is_any(name, &["GWEIGHT", "GORDER"]));
    // A gene may be called AID, but it has no node ids for values.
    let is_reserved = |&row: &usize| match &*grid.cell(row, 0) {
        "AID" => grid.number(&grid.cell(row, layout.width.saturating_sub(1))).is_none(),
        name => is_any(name, &["EWEIGHT", "EORDER", "FGCOLOR", "BGCOLOR"]),
    };
    let reserved = layout.body.iter().copied().take_while(is_reserved).count();
    if last.is_some() || reserved > 0 {
        layout.ids = Some(usize::from(is_any(layout.name(0), &["GID"]) && layout.width > 2));
        layout.first_data = last.map(|column| column + 1);
        let describes = |&row: &usize| is_any(&grid.cell(row, 0), &["EWEIGHT", "EORDER"]);
        layout.descriptions = layout.body.drain(..reserved).filter(describes).collect();
    }
    layout
}
