use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{
    Result,
    params::default_from_flags,
    pipeline::{Context, Stage},
    report::{self, FigureFormat, Styling},
};

/// Draws each stage's figures into `figures/`.
#[derive(Clone, Debug, clap::Args, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[command(next_help_heading = "Figures")]
pub struct Figures {
    /// What colours and shapes stand for.
    #[command(flatten)]
    #[serde(flatten)]
    pub styling: Styling,
    /// The figures' file formats, such as svg,png,pdf
    #[arg(long, value_name = "LIST", value_delimiter = ',', default_value = "svg", action = clap::ArgAction::Set)]
    pub figure_formats: Vec<FigureFormat>,
}
default_from_flags!(Figures);

impl Stage for Figures {
    const KIND: &str = "figures";
    const ABOUT: &str = "Draw each stage's figures";
    const SUMS_UP: bool = true;
    type Inputs<'a> = super::Shown<'a>;
    type Output = ();

    fn run(&self, shown: Self::Inputs<'_>, context: &mut Context) -> Result<()> {
        let figures =
            super::with_study(shown, &self.styling, context, |study, _| Ok(report::figures(study)))?;
        let formats = <FigureFormat as clap::ValueEnum>::value_variants();
        for format in formats.iter().filter(|format| self.figure_formats.contains(format)) {
            let files: Vec<_> = figures.par_iter().map(|figure| format.convert(&figure.svg)).collect();
            for (figure, file) in figures.iter().zip(files) {
                let path = format!("figures/{}.{}", figure.name, format.extension());
                context.file_at(&path, |out| out.write_all(&file?))?;
            }
        }
        Ok(())
    }
}
