use clap::Args;

use crate::pipeline::{
    Kind, Plan, StageId,
    stages::{
        Samples,
        report::{DRAWN, Figures, Report},
    },
};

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

    /// Ends a plan with `samples.tsv`, the figures and the report.
    pub fn add_with_report(&self, plan: &mut Plan) {
        self.add_to(plan);
        plan.add("report", Report { styling: self.figures.styling.clone() }, drawn(plan));
    }
}

fn drawn(plan: &Plan) -> Vec<StageId> {
    [plan.giving(&[Kind::Sheet]), plan.giving(DRAWN)].concat()
}
