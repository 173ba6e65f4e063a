use serde::{Deserialize, Serialize};

use crate::{
    Result,
    data::{Features, wording::thousands},
    method::prepare::table::{GeneCount, most_variable, with_genes_recorded},
    pipeline::{Context, Inputs, Kind, Slot, Stage, Value},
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

impl Stage for TopGenes {
    const KIND: &str = "top-genes";
    const ABOUT: &str = "Keep the genes that vary most";
    const INPUTS: &[Slot] = &[Slot::one(&[Kind::Features])];
    const OUTPUT: Kind = Kind::Features;

    fn run(&self, inputs: &Inputs, context: &mut Context) -> Result<Value> {
        let table: &Features = inputs.get();
        let genes = most_variable(table, self.top_genes);
        if genes.len() < table.genes.len() {
            let (kept, all) = (thousands(genes.len()), thousands(table.genes.len()));
            let sentence = format!("Samples were compared on the {kept} most variable of {all} genes.");
            context.decision(&sentence, "--top-genes");
            context.method(sentence, &[]);
        }
        Ok(with_genes_recorded(table.select_genes(&genes)).into())
    }
}
