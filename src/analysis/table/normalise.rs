use serde::{Deserialize, Serialize};

use crate::{
    Result,
    data::{Features, Sheet},
    method::prepare::table::{Batches, Normalisation},
    pipeline::{Context, Stage},
    write::features,
};

/// Normalises, filters and adjusts a table.
#[derive(clap::Args, Serialize, Deserialize, Clone, Debug)]
pub struct Normalise {
    /// How.
    #[command(flatten)]
    #[serde(flatten)]
    pub steps: Normalisation,
    /// Remove the effects of these columns of the sheet, such as batch or donor, and keep the groups' differences
    #[arg(long, value_name = "COLUMNS", value_delimiter = ',', action = clap::ArgAction::Set, help_heading = "Tables")]
    pub batch: Vec<String>,
}

impl Stage for Normalise {
    const KIND: &str = "normalise";
    const ABOUT: &str = "Normalise, filter and adjust a table";
    type Inputs<'a> = (&'a Features, Option<&'a Sheet>);
    type Output = Features;

    fn check(&self) -> Result<()> {
        self.steps.check()
    }

    fn run(&self, (read, sheet): Self::Inputs<'_>, context: &mut Context) -> Result<Features> {
        let no_sheet = Sheet::default();
        let sheet = sheet.unwrap_or(&no_sheet);
        self.batch.iter().try_for_each(|name| sheet.column_for("--batch", name).map(drop))?;
        let batches = (!self.batch.is_empty()).then_some(Batches { sheet, columns: &self.batch });
        let normalised = self.steps.apply_removing(read, batches)?;
        super::notes::tell(read, &normalised, sheet, context)?;
        if let steps @ [_, ..] = &self.steps.adjustments.steps()[..] {
            context.method(format!("Then {}.", steps.join(", and ")), &[]);
        }
        context.file("tsv", |out| features::write(out, &normalised.table))?;
        Ok(normalised.table)
    }
}
