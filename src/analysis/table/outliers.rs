use serde::{Deserialize, Serialize};

use crate::{
    Result,
    data::{
        Features, Table,
        wording::{count, some_of},
    },
    method::profiles::{Isolation, Profiles},
    pipeline::{Context, Stage},
};

/// Marks the samples of a table that are unlike all the others.
#[derive(clap::Args, Serialize, Deserialize, Clone, Debug, Default)]
pub struct MarkOutliers {}

impl Stage for MarkOutliers {
    const KIND: &str = "outliers";
    const ABOUT: &str = "Mark the samples of a table that are unlike all the others";
    type Inputs<'a> = (&'a Features,);
    type Output = ();

    fn run(&self, (table,): Self::Inputs<'_>, context: &mut Context) -> Result<()> {
        let Some(Isolation { ratios, outlying }) = Profiles::of_samples(table).isolation() else {
            return Ok(());
        };
        let mut outliers: Vec<usize> = (0..ratios.len()).filter(|&sample| outlying[sample]).collect();
        outliers.sort_by(|&a, &b| ratios[b].total_cmp(&ratios[a]));
        if !outliers.is_empty() {
            let names = outliers.iter().map(|&sample| {
                format!("{} ({:.1} times the usual distance)", table.samples[sample], ratios[sample])
            });
            context.warning(format!(
                "Marked as outlying, but kept, {} far from all others: {}.",
                count(outliers.len(), "sample"),
                some_of(names)
            ));
        }
        context.sample_columns(
            Table::of_samples(&table.samples).numbers("isolation", ratios).text("outlying", outlying),
        );
        Ok(())
    }
}
