//! Checking the names that flags give as soon as the input is read, though they are used last.

use clap::ArgMatches;
use serde::{Deserialize, Serialize};

use crate::{
    Error, Result,
    data::{Features, Sheet, Table, wording::some_of},
    method::genes::GeneIndex,
    pipeline::{Context, Plan, Stage},
    report::{Styling, palette::levels},
};

/// Refuses a name that the sheet and the input lack. A gene that colours the samples becomes a
/// column of `samples.tsv`.
#[derive(clap::Args, Serialize, Deserialize, Clone, Debug, Default, PartialEq)]
#[serde(rename_all = "kebab-case")]
pub struct CheckNames {
    /// A column of the sheet, or a gene
    #[arg(skip)]
    pub color_by: Option<String>,
    /// A column of the sheet with few values
    #[arg(skip)]
    pub shape_by: Option<String>,
    /// Columns of the sheet
    #[arg(skip)]
    pub order_by: Vec<String>,
    /// Samples, or groups of the sheet
    #[arg(skip)]
    pub outgroup: Vec<String>,
    /// The columns that later stages will add, to suggest in place of a mistyped one
    #[arg(skip)]
    pub result_columns: Vec<String>,
}

impl CheckNames {
    /// Adds the stage to a finished plan, if a flag gives a name that it can check.
    /// `results` are the columns that its stages will add. Only in `run` is an outgroup sure to be samples or groups.
    pub fn add_to(plan: &mut Plan, given: &ArgMatches, results: &[&str], is_run: bool) {
        let values = |id: &str| -> Vec<String> {
            given.try_get_many(id).into_iter().flatten().flatten().cloned().collect()
        };
        let is_result = |name: &String| {
            let stem = name.trim_end_matches(|c: char| c.is_ascii_digit());
            let begins =
                |column: &&str| column.strip_suffix('*').is_some_and(|start| name.starts_with(start));
            results.contains(&&*if stem == name { name.clone() } else { format!("{stem}#") })
                || results.iter().any(begins)
        };
        let stage = Self {
            color_by: values("color_by").pop().filter(|name| !is_result(name)),
            shape_by: values("shape_by").pop().filter(|name| !is_result(name)),
            order_by: values("order_by"),
            outgroup: if is_run { values("outgroup") } else { Vec::new() },
            result_columns: Vec::new(),
        };
        if stage == Self::default() {
            return;
        }
        let result_columns = results.iter().map(|column| column.replace('#', "1")).collect();
        // The table as read, and then normalised.
        let tables = plan.giving::<Features>().take(2);
        let samples = plan.giving::<[String]>().next().filter(|_| !stage.outgroup.is_empty());
        let samples = samples.filter(|_| plan.giving::<Sheet>().next().is_none());
        let inputs: Vec<_> = plan.giving::<Sheet>().chain(tables).chain(samples).collect();
        plan.add("names", Self { result_columns, ..stage }, inputs);
    }

    fn no_column(&self, flag: &str, name: &str, sheet: &Sheet, symbols: Vec<&str>) -> Error {
        let columns = sheet.columns.columns.iter().map(|(column, _)| column).chain(&self.result_columns);
        let near = symbols.into_iter().filter(|symbol| strsim::damerau_levenshtein(symbol, name) <= 1);
        Styling::no_column(flag, name, columns.map(String::as_str).chain(near).collect())
    }

    /// Adds a gene's values in the last of `tables` to `samples.tsv`.
    fn add_gene(&self, name: &str, sheet: &Sheet, tables: &[&Features], context: &mut Context) -> Result<()> {
        let Some(table) = tables.last() else {
            return Err(self.no_column("--color-by", name, sheet, Vec::new()));
        };
        let index = GeneIndex::new(table);
        let Some(&gene) = index.find(name).first() else {
            return Err(match GeneIndex::new(tables[0]).find(name) {
                [] => self.no_column("--color-by", name, sheet, table.gene_symbols()),
                _ => {
                    Error::Data(format!("--color-by: the gene {name} does not vary, or a filter dropped it"))
                }
            });
        };
        if index.find(name).len() > 1 {
            context.warning(format!(
                "Several rows are called {name}; the samples are coloured by {}.",
                table.genes[gene]
            ));
        }
        context.sample_columns(
            Table::of_samples(&table.samples).numbers(name, table.values.column(gene).to_vec()),
        );
        Ok(())
    }

    fn check_outgroup(&self, samples: &[String], sheet: &Sheet) -> Result<()> {
        let groups = sheet.groups(samples).map(|groups| groups.names).unwrap_or_default();
        let mut known: Vec<&String> = groups.iter().chain(samples).collect();
        // The commas may be part of one name.
        let is_one_name = known.contains(&&self.outgroup.join(","));
        let Some(stray) = self.outgroup.iter().find(|name| !is_one_name && !known.contains(name)) else {
            return Ok(());
        };
        known.sort_by_cached_key(|name| strsim::levenshtein(name, stray));
        Err(Error::Data(format!(
            "--outgroup {stray} is neither a sample nor a group; the nearest names are {}",
            some_of(known)
        )))
    }
}

impl Stage for CheckNames {
    const KIND: &str = "names";
    const ABOUT: &str = "Check the names of columns, genes and samples that later stages will use";
    const CHECKS_INPUT: bool = true;
    type Inputs<'a> = (Option<&'a Sheet>, Vec<&'a Features>, Option<&'a [String]>);
    type Output = ();

    fn run(&self, (sheet, tables, samples): Self::Inputs<'_>, context: &mut Context) -> Result<()> {
        let no_sheet = Sheet::default();
        let sheet = sheet.unwrap_or(&no_sheet);
        let column =
            |name: &str| sheet.columns.column(name).or(sheet.columns.column(name.trim_end_matches("_sheet")));
        self.order_by.iter().try_for_each(|name| sheet.column_for("--order-by", name).map(drop))?;
        self.check_outgroup(samples.unwrap_or(&sheet.samples), sheet)?;
        if let Some(name) = &self.shape_by {
            let cells = column(name).ok_or_else(|| self.no_column("--shape-by", name, sheet, Vec::new()))?;
            Styling::check_shapes(levels(cells.as_text().unwrap_or_default()).len())?;
        }
        match &self.color_by {
            Some(name) if column(name).is_none() => self.add_gene(name, sheet, &tables, context),
            _ => Ok(()),
        }
    }
}
