use serde::{Deserialize, Serialize};

use super::{figures, groups, heatmap, notes, tables};
use crate::{
    Error, Result,
    analysis::tree::BuiltTree,
    data::{Clustering, Genotypes, Groups, Sheet},
    method::stats::{GroupStats, StatsParams},
    pipeline::{Context, Stage},
};

/// Estimates the diversity of groups and compares them. A tree of the groups sets the figures' order.
#[derive(Clone, Debug, clap::Args, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub struct CompareGroups {
    /// How to estimate
    #[command(flatten)]
    #[serde(flatten)]
    pub params: StatsParams,
    /// The groups or samples that f4 and D are measured against
    #[arg(skip)]
    pub outgroup: Vec<String>,
    /// Whether data that give no statistics end the run, even if it skips other stages
    #[arg(skip)]
    pub is_required: bool,
}

/// Groups of samples, and their statistics.
#[derive(Serialize, Deserialize)]
pub struct Compared {
    pub samples: Vec<String>,
    pub groups: Groups,
    pub stats: GroupStats,
}

impl Stage for CompareGroups {
    const KIND: &str = "stats";
    const ABOUT: &str = "Give the diversity of groups, and their Fst, f3 and D";
    const DEPENDS_ON_MEMORY: bool = true;
    type Inputs<'a> = (&'a Genotypes, Option<&'a Sheet>, Option<&'a Clustering>, Option<&'a BuiltTree>);
    type Output = Compared;

    fn check(&self) -> Result<()> {
        self.params.check()
    }

    fn run(
        &self,
        (genotypes, sheet, clustering, tree): Self::Inputs<'_>,
        context: &mut Context,
    ) -> Result<Compared> {
        let (groups, outgroups) = groups::choose(genotypes, sheet, clustering, &self.outgroup, context)?;
        let stats = self.params.estimate(genotypes, &groups, &outgroups, context.runtime).map_err(
            |error| match error {
                Error::Unsuitable(reason) if self.is_required => Error::Data(reason),
                Error::TooLarge { .. } if !self.is_required => Error::Unsuitable(error.to_string()),
                error => error,
            },
        )?;
        tables::write(&stats, context)?;
        notes::tell(&stats, &self.params, &outgroups, context);

        let order = groups::order(&stats, &outgroups, tree)?;
        context.chart(|stage| figures::diversity(stage, &stats, &order));
        context.chart(|stage| heatmap::fst(stage, &stats, &order));
        context.chart(|stage| figures::admixture(stage, &stats));
        context.chart(|stage| heatmap::gene_flow(stage, &stats, &order));
        Ok(Compared { samples: genotypes.samples().to_vec(), groups, stats })
    }
}
