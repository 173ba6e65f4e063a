use serde::{Deserialize, Serialize};

use crate::{
    Result,
    pipeline::{Context, Stage},
    report::{Styling, multiqc, page},
};

/// Writes the HTML report, and a section for MultiQC.
#[derive(Clone, Debug, Default, clap::Args, Serialize, Deserialize)]
pub struct Report {
    /// What colours stand for when the page opens.
    #[command(flatten)]
    #[serde(flatten)]
    pub styling: Styling,
}

impl Stage for Report {
    const KIND: &str = "report";
    const ABOUT: &str = "Write the HTML report, and a section for MultiQC";
    const SUMS_UP: bool = true;
    type Inputs<'a> = super::Shown<'a>;
    type Output = ();

    fn run(&self, shown: Self::Inputs<'_>, context: &mut Context) -> Result<()> {
        let name = context.name().to_owned();
        super::with_study(shown, &self.styling, context, |study, context| {
            context.file("html", |out| page::write(out, study))?;
            // MultiQC knows its files by this ending.
            context.file_at(&format!("{name}_mqc.json"), |out| multiqc::write(out, study, &name))
        })
    }
}
