//! A run's results, joined by sample.

use std::{
    any::Any,
    collections::{HashMap, HashSet},
    sync::Arc,
};

use serde::{Deserialize, Serialize};

use super::{Drawn, coloring::Coloring, layout::cloud::Cloud, palette};
use crate::{
    Error, Result,
    data::{Cells, Clustering, Record, Sheet, Table, wording::some_of},
};

/// A sheet's column of numbers with more distinct values than this is a measurement, not a set of codes.
const MAX_CODES: usize = 12;
/// Small columns take turns at this many leading colours, so that their strips differ.
const SHARED_COLORS: usize = 10;
const MAX_SHEET_STRIPS: usize = 2;
/// Beside more samples than this, a column that does not follow their order is only noise.
const MAX_IN_ANY_STRIP: usize = 100;
const MIN_CLUMPING: f64 = 0.2;

/// What the colours and shapes of samples stand for.
#[derive(Clone, Debug, Default, clap::Args, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[command(next_help_heading = "Figures")]
pub struct Styling {
    /// Colour samples by this column of samples.tsv, or by a gene [default: their groups, or else their clusters]
    #[arg(long, value_name = "COLUMN", alias = "colour-by")]
    pub color_by: Option<String>,
    /// In scatter plots, give each value of this column its own shape
    #[arg(long, value_name = "COLUMN")]
    pub shape_by: Option<String>,
    /// Draw heatmaps in Eisen's green, black and red, which many readers cannot tell apart
    #[arg(long)]
    pub red_green: bool,
}

impl Styling {
    /// The error for a column that is not among the `known`, which lists the nearest of those.
    pub fn no_column(flag: &str, column: &str, mut known: Vec<&str>) -> Error {
        known.sort_by_key(|name| strsim::levenshtein(name, column));
        Error::Usage(format!("{flag}: there is no column `{column}`; there are {}", some_of(known)))
    }

    /// Refuses a column with more values than there are shapes.
    pub fn check_shapes(values: usize) -> Result<()> {
        let most = palette::SHAPES.len();
        (values <= most)
            .then_some(())
            .ok_or_else(|| Error::Usage(format!("--shape-by needs a column with at most {most} values")))
    }
}

/// What the stages gave, each result with its stage's name. Any of it may be absent.
pub struct Results<'a> {
    pub records: &'a [Arc<Record>],
    pub sheet: Option<(&'a str, &'a Sheet)>,
    pub drawn: Vec<(&'a str, &'a dyn Drawn)>,
}

impl Results<'_> {
    /// The samples that a result shows and that `table` has no row for.
    pub fn samples_not_in(&self, table: &Table) -> Vec<String> {
        let known: HashSet<&str> = names(table).collect();
        let shown = self.drawn.iter().flat_map(|(_, drawn)| drawn.samples());
        shown.filter(|name| !known.contains(name.as_str())).cloned().collect()
    }
}

fn names(table: &Table) -> impl Iterator<Item = &str> {
    let names = table.column("sample").and_then(Cells::as_text).unwrap_or_default();
    names.iter().map(|name| name.as_deref().unwrap_or_default())
}

/// Everything that the figures and the page show.
pub struct Study<'a> {
    pub results: Results<'a>,
    /// The results that divide the samples, and so can colour them in any figure.
    pub clusterings: Vec<(&'a str, &'a Clustering)>,
    /// The content of `samples.tsv`.
    pub table: &'a Table,
    rows: HashMap<&'a str, usize>,
    /// The distinct values of the sheet's columns of groups, and where in the palette each starts.
    groupings: Vec<(&'a str, Vec<&'a str>, usize)>,
    /// What colours samples unless a figure says otherwise.
    pub colors: Coloring,
    pub shapes: Option<Coloring>,
    pub red_green: bool,
}

impl<'a> Study<'a> {
    /// Joins `results` to `table`, which is led by `sample` and has a row for each sample in them.
    pub fn new(results: Results<'a>, table: &'a Table, styling: &Styling) -> Result<Self> {
        let rows = names(table).zip(0..).collect();
        let clustering =
            |&(stage, drawn): &(_, &'a dyn Drawn)| Some((stage, (drawn as &dyn Any).downcast_ref()?));
        let clusterings = results.drawn.iter().filter_map(clustering).collect();
        let groupings = results.sheet.map(|(_, sheet)| groupings(sheet, table)).unwrap_or_default();
        let colors = Coloring::plain(table.rows());
        let mut study = Self {
            results,
            clusterings,
            table,
            rows,
            groupings,
            colors,
            shapes: None,
            red_green: styling.red_green,
        };
        let chosen = styling.color_by.as_ref().map(|name| study.asked(name, "--color-by")).transpose()?;
        let fallback =
            || study.groups().or_else(|| study.coloring("group")).or_else(|| study.coloring("cluster"));
        if let Some(colors) = chosen.or_else(fallback) {
            study.colors = colors;
        }
        study.shapes = styling.shape_by.as_ref().map(|name| study.asked(name, "--shape-by")).transpose()?;
        study.shapes.iter().try_for_each(|shapes| Styling::check_shapes(shapes.missing()))?;
        Ok(study)
    }

    fn asked(&self, column: &str, flag: &str) -> Result<Coloring> {
        let known = || self.table.columns.iter().map(|(name, _)| name.as_str()).collect();
        self.coloring(column).ok_or_else(|| Styling::no_column(flag, column, known()))
    }

    /// The results that are points.
    pub fn clouds(&self) -> impl Iterator<Item = Cloud<'a>> {
        let clouds = self.results.drawn.iter().filter_map(|&(stage, drawn)| drawn.cloud(stage));
        clouds.filter(|cloud| cloud.embedding.shown > 0)
    }

    /// The row of each of `samples`.
    pub fn rows(&self, samples: &[String]) -> Vec<usize> {
        samples.iter().map(|name| self.rows[name.as_str()]).collect()
    }

    /// The name in a row.
    pub fn name(&self, row: usize) -> &str {
        self.table.columns[0].1.as_text().and_then(|names| names[row].as_deref()).unwrap_or_default()
    }

    /// The samples coloured by their groups, if the sheet gives some.
    pub fn groups(&self) -> Option<Coloring> {
        self.sheet_coloring(self.results.sheet?.1.group_by.as_ref()?)
    }

    /// The samples coloured by one of the clusterings.
    pub fn clusters(&self, index: usize) -> Coloring {
        let (_, clustering) = self.clusterings[index];
        let mut labels = vec![None; self.table.rows()];
        for (row, &label) in self.rows(&clustering.samples).into_iter().zip(&clustering.labels) {
            labels[row] = Some(label);
        }
        Coloring::of_clusters(&self.cluster_column(index), labels)
    }

    /// The table's name for a clustering's labels.
    pub fn cluster_column(&self, index: usize) -> String {
        if index == 0 { "cluster".into() } else { format!("{}.cluster", self.clusterings[index].0) }
    }

    /// The clustering that a colouring shows, if it shows one.
    pub fn clustering_behind(&self, coloring: &Coloring) -> Option<&Clustering> {
        let index = (0..self.clusterings.len()).find(|&index| self.cluster_column(index) == coloring.name);
        Some(self.clusterings[index?].1)
    }

    /// The samples coloured by a column of the table.
    pub fn coloring(&self, column: &str) -> Option<Coloring> {
        let cells = self.table.column(column)?;
        if let Some((_, groups, offset)) = self.groupings.iter().find(|(name, ..)| *name == column) {
            return Some(Coloring::of_groups(column, groups, *offset, cells.as_text()?));
        }
        Some(match (numbers(cells), cells) {
            (Some(labels), _)
                if column.rsplit('.').next() == Some("cluster") && self.are_clusters(&labels) =>
            {
                Coloring::of_clusters(column, labels.iter().map(|&n| (n as usize).checked_sub(1)).collect())
            }
            (_, Cells::Text(cells)) if column == "group" => {
                let known = self.clouds().find_map(|cloud| Some(&cloud.reference?.groups));
                Coloring::of_groups(column, &palette::levels(known.unwrap_or(cells)), 0, cells)
            }
            (Some(values), _) => Coloring::of_numbers(column, &values),
            (None, _) => Coloring::of_groups(column, &palette::levels(cells.as_text()?), 0, cells.as_text()?),
        })
    }

    fn are_clusters(&self, labels: &[f64]) -> bool {
        let most = self.table.rows().max(1000) as f64;
        labels.iter().all(|label| label.is_nan() || (label.fract() == 0.0 && *label <= most))
    }

    /// The samples coloured by a column of the sheet, under whatever name the table has it.
    pub fn sheet_coloring(&self, column: &str) -> Option<Coloring> {
        self.coloring(column_in(self.table, column)?)
    }

    /// What to mark beside the samples of a tree or heatmap, whose `rows` are in the order of display:
    /// their colours, the sheet's small groupings that best follow that order, and their clusters.
    pub fn strips(&self, rows: &[usize]) -> Vec<Coloring> {
        self.strips_after(None, rows)
    }

    /// As [`Self::strips`], led by the colourings that the samples are sorted by.
    pub fn strips_after(
        &self,
        sorted_by: impl IntoIterator<Item = Coloring>,
        rows: &[usize],
    ) -> Vec<Coloring> {
        let is_small = |groups: &[&str]| groups.len() <= 8 && groups.len() * 2 <= rows.len();
        let small =
            self.groupings.iter().filter(|(name, groups, _)| *name != self.colors.name && is_small(groups));
        let mut sheet: Vec<(f64, Coloring)> = small
            .filter_map(|(name, ..)| self.coloring(name))
            .map(|coloring| (coloring.of(rows).clumping(), coloring))
            .filter(|&(clumping, _)| rows.len() <= MAX_IN_ANY_STRIP || clumping > MIN_CLUMPING)
            .collect();
        sheet.sort_by(|a, b| b.0.total_cmp(&a.0));
        let sheet = sheet.into_iter().map(|(_, coloring)| coloring).take(MAX_SHEET_STRIPS);
        let clusters = (!self.clusterings.is_empty()).then(|| self.clusters(0));
        let mut strips: Vec<Coloring> = Vec::new();
        for coloring in sorted_by.into_iter().chain([self.colors.clone()]).chain(sheet).chain(clusters) {
            let strip = coloring.of(rows);
            if strip.present().len() > 1 && strips.iter().all(|known| known.name != strip.name) {
                strips.push(strip);
            }
        }
        strips
    }
}

/// A column as numbers, if each of its cells is one or is missing.
pub fn numbers(cells: &Cells) -> Option<Vec<f64>> {
    match cells {
        Cells::Numbers(numbers) => Some(numbers.clone()),
        Cells::Text(cells) => {
            cells.iter().map(|cell| cell.as_ref().map_or(Some(f64::NAN), |text| text.parse().ok())).collect()
        }
    }
}

/// The name that a sheet's column has in the table, where it may have made way for one of ours.
fn column_in<'a>(table: &'a Table, column: &str) -> Option<&'a str> {
    let mut names = table.columns.iter().skip(1).map(|(name, _)| name.as_str());
    names.find(|name| name.trim_end_matches("_sheet") == column.trim_end_matches("_sheet"))
}

fn groupings<'a>(sheet: &'a Sheet, table: &'a Table) -> Vec<(&'a str, Vec<&'a str>, usize)> {
    let is_main = |name: &String| sheet.group_by.as_ref() == Some(name);
    let mut columns: Vec<_> = sheet.columns.columns.iter().collect();
    columns.sort_by_key(|(name, _)| !is_main(name));
    let (mut next_color, mut main_colors) = (0, 0);
    let grouping = |(name, cells): &'a (String, Cells)| {
        let groups = palette::levels(cells.as_text()?);
        if groups.len() > MAX_CODES && !is_main(name) && numbers(cells).is_some() {
            return None;
        }
        // Once the leading colours are used up, a column at least keeps clear of the main groups'.
        let offset =
            [next_color, main_colors].into_iter().find(|start| start + groups.len() <= SHARED_COLORS);
        next_color = offset.map_or(next_color, |offset| offset + groups.len());
        main_colors = if is_main(name) { next_color } else { main_colors };
        Some((column_in(table, name)?, groups, offset.unwrap_or(0)))
    };
    columns.into_iter().filter_map(grouping).collect()
}
