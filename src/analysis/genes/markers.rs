use serde::{Deserialize, Serialize};

use super::{figure::LeadingMarkers, write_enrichment};
use crate::{
    Result,
    data::{Clustering, Features, Groups, Sheet, Table},
    method::genes::{GeneSets, Marker, markers},
    params::require,
    pipeline::{Context, Stage, one_of},
    report::palette,
};

/// How many groups the summary gives markers for, and how many for each.
const TOLD: [usize; 2] = [12, 4];

one_of! {
    /// What divides the samples.
    pub enum Division { Clusters(Clustering), Groups(Sheet) }
}

/// Finds the genes that are higher in each cluster, or in each of a sheet's groups, than in the other samples.
#[derive(clap::Args, Serialize, Deserialize, Clone, Debug)]
#[command(next_help_heading = "Gene sets and markers")]
pub struct FindMarkers {
    /// The most marker genes to list for each cluster or group
    #[arg(long, value_name = "N", default_value_t = 100)]
    pub markers: usize,
}

impl Stage for FindMarkers {
    const KIND: &str = "markers";
    const ABOUT: &str = "Find the genes that are higher in each cluster or group than in the other samples";
    type Inputs<'a> = (&'a Features, Division<'a>, Option<&'a GeneSets>);
    type Output = LeadingMarkers;

    fn check(&self) -> Result<()> {
        require(self.markers >= 1, "--markers", "at least 1")
    }

    fn run(
        &self,
        (table, division, sets): Self::Inputs<'_>,
        context: &mut Context,
    ) -> Result<LeadingMarkers> {
        let Some(groups) = division.groups(&table.samples) else { return Ok(LeadingMarkers::default()) };
        let k = groups.names.len();
        context.runtime.memory.require((16 * k * table.genes.len()) as u64, "the search for markers")?;
        let found = markers(table.values.view(), &groups.labels, k, self.markers);
        context.table("", &marker_table(table, division.noun(), &groups.names, &found))?;

        let lists: Vec<Vec<usize>> =
            found.iter().map(|list| list.iter().map(|marker| marker.gene).collect()).collect();
        let mut best_sets = vec![None; k];
        if let Some(sets) = sets {
            let path = format!("{}.enrichment.tsv", context.name());
            best_sets =
                write_enrichment(sets, table, (division.noun(), &groups.names), &lists, &path, context)?;
        }
        if lists.iter().any(|list| !list.is_empty()) {
            tell(table, division, &groups, &lists, &best_sets, context);
        }
        Ok(LeadingMarkers::new(table, division.column(), &groups, &lists))
    }
}

impl<'a> Division<'a> {
    fn noun(self) -> &'static str {
        if self.column().is_some() { "group" } else { "cluster" }
    }

    /// The sheet's column that gives the groups.
    fn column(self) -> Option<&'a str> {
        if let Self::Groups(sheet) = self { sheet.group_by.as_deref() } else { None }
    }

    /// The groups of `samples` in the order of a legend; `None` if the sheet gives none.
    fn groups(self, samples: &[String]) -> Option<Groups> {
        let (sheet, column) = match self {
            Self::Groups(sheet) => (sheet, sheet.group_by.as_deref()?),
            Self::Clusters(clustering) => {
                let columns =
                    Table::default().text("cluster", clustering.labels.iter().map(|label| label + 1));
                (&Sheet { samples: clustering.samples.clone(), columns, group_by: None }, "cluster")
            }
        };
        let cells: Vec<Option<String>> =
            sheet.cells(column, samples)?.iter().map(|cell| cell.map(str::to_owned)).collect();
        let names = palette::levels(&cells);
        let labels = cells.iter().map(|cell| names.iter().position(|name| Some(*name) == cell.as_deref()));
        Some(Groups { labels: labels.collect(), names: names.iter().map(|&name| name.to_owned()).collect() })
    }
}

fn marker_table(table: &Features, noun: &str, names: &[String], found: &[Vec<Marker>]) -> Table {
    let owners = found.iter().zip(names).flat_map(|(list, name)| list.iter().map(move |_| name));
    let all = || found.iter().flatten();
    let sizes = Table::default()
        .numbers("log2_fold_change", all().map(|marker| marker.difference))
        .numbers("auc", all().map(|marker| marker.auc));
    table.gene_table(
        Table::default().text(noun, owners),
        &Vec::from_iter(all().map(|marker| marker.gene)),
        sizes,
    )
}

fn tell(
    table: &Features,
    division: Division,
    groups: &Groups,
    lists: &[Vec<usize>],
    best_sets: &[Option<(String, f64)>],
    context: &mut Context,
) {
    let symbols = table.gene_symbols();
    let describe = |group: usize| {
        let leading: Vec<&str> = lists[group].iter().take(TOLD[1]).map(|&gene| symbols[gene]).collect();
        let set = best_sets[group].as_ref().map(|(name, _)| format!(" ({name})")).unwrap_or_default();
        format!("{}: {}{set}", groups.names[group], leading.join(", "))
    };
    let marked = (0..lists.len()).filter(|&group| !lists[group].is_empty());
    let described: Vec<String> = marked.clone().take(TOLD[0]).map(describe).collect();
    let owner = division.column().map_or_else(|| "cluster".to_owned(), |column| format!("`{column}`"));
    let rest = if marked.count() > TOLD[0] {
        format!(" {}.tsv has the others.", context.name())
    } else {
        String::new()
    };
    context.finding(format!("Leading markers, by {owner}. {}.{rest}", described.join("; ")));
    context.method(
        format!(
            "The markers of each {} were ranked by their difference in mean from all other samples, weighted by the \
             area under the ROC curve.",
            division.noun()
        ),
        &[],
    );
}
