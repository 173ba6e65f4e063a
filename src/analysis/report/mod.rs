//! What sums up a run: `samples.tsv`, the figures and the report.

mod figures;
mod page;
mod samples;

use clap::Args;
pub use samples::Samples;

use self::{figures::Figures, page::Report};
use super::recipe::{Analysis, InRun, RunPart, Source};
use crate::{
    Result,
    data::{Record, Sheet, Table},
    pipeline::{Context, Named, Plan, StageId, StageKind, Taken},
    report::{Drawn, Results, Study, Styling},
};

pub const ANALYSIS: Analysis = Analysis {
    stages: &[StageKind::of::<Samples>(), StageKind::of::<Figures>(), StageKind::of::<Report>()],
    in_run: RunPart::of::<FigureOptions>(),
    columns: &[("samples", &["sample", "status"])],
    ..Analysis::NONE
};

impl Taken for dyn Drawn {
    const NOUN: &str = "any result that is drawn";
}

type Shown<'a> = (Option<Named<'a, Sheet>>, Vec<Named<'a, dyn Drawn>>);

/// Joins a stage's inputs to the table of samples, and hands them to `draw`.
fn with_study<T>(
    (sheet, drawn): Shown,
    styling: &Styling,
    context: &mut Context,
    draw: impl FnOnce(&Study, &mut Context) -> Result<T>,
) -> Result<T> {
    let results = Results { records: context.records, sheet, drawn };
    let mut table = samples::table(context)?;
    let strays = results.samples_not_in(&table);
    if !strays.is_empty() {
        let others = Record { sample_columns: vec![Table::of_samples(&strays)], ..Record::default() };
        table = samples::join(context.records.iter().map(AsRef::as_ref).chain([&others])).into();
    }
    draw(&Study::new(results, &table, styling)?, context)
}

/// How a command's results are summed up.
#[derive(Args, Clone, Debug)]
#[command(next_help_heading = "Figures")]
pub struct FigureOptions {
    #[command(flatten)]
    figures: Figures,
    /// Write no figures
    #[arg(long)]
    no_figures: bool,
}

impl FigureOptions {
    /// Ends a plan with `samples.tsv` and the figures of its stages.
    pub fn add_to(&self, plan: &mut Plan) {
        plan.add("samples", Samples {}, []);
        if !self.no_figures {
            plan.add("figures", self.figures.clone(), drawn(plan));
        }
    }
}

impl InRun for FigureOptions {
    fn add_to_run(&self, plan: &mut Plan, _: &Source) -> Result<()> {
        self.add_to(plan);
        plan.add("report", Report { styling: self.figures.styling.clone() }, drawn(plan));
        Ok(())
    }
}

fn drawn(plan: &Plan) -> Vec<StageId> {
    plan.giving::<Sheet>().chain(plan.giving::<dyn Drawn>()).collect()
}
