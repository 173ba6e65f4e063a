use serde::{Deserialize, Serialize};

use crate::{
    Result,
    analysis::recipe::Source,
    data::{Features, wording::thousands},
    method::prepare::table::{GeneCount, most_variable, with_genes_recorded},
    pipeline::{Context, Plan, Stage, StageId},
};

/// Keeps the genes that vary most.
#[derive(clap::Args, Serialize, Deserialize, Clone, Debug)]
#[serde(rename_all = "kebab-case")]
#[command(next_help_heading = "Tables")]
pub struct TopGenes {
    /// How many of the most variable genes the samples are compared on
    #[arg(long, value_name = "all|N", default_value = "500")]
    pub top_genes: GeneCount,
}

impl TopGenes {
    /// Adds the stage to a table's plan, and gives the genes on which samples are compared.
    pub fn add_to(&self, plan: &mut Plan, source: &Source) -> StageId {
        if source.as_is { source.data } else { plan.add("top-genes", self.clone(), [source.data]) }
    }
}

impl Stage for TopGenes {
    const KIND: &str = "top-genes";
    const ABOUT: &str = "Keep the genes that vary most";
    type Inputs<'a> = (&'a Features,);
    type Output = Features;

    fn run(&self, (table,): Self::Inputs<'_>, context: &mut Context) -> Result<Features> {
        let genes = most_variable(table, self.top_genes, 0);
        if genes.len() < table.genes.len() {
            let (kept, all) = (thousands(genes.len()), thousands(table.genes.len()));
            let sentence = format!("Samples were compared on the {kept} most variable of {all} genes.");
            context.decision(&sentence, "--top-genes");
            context.method(sentence, &[]);
        }
        Ok(with_genes_recorded(table.select_genes(&genes)))
    }
}
