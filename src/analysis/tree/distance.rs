use serde::{Deserialize, Serialize};

use super::{
    inputs::{self, Compared},
    notes,
};
use crate::{
    Error, Result,
    data::{Distances, Leaves, wording::thousands},
    method::tree::{DistanceSource, MeasureParams, TreeMethod, TreeParams},
    pipeline::{Context, Stage},
    write::tree::phylip,
};

/// At this many rows the file is 250 MB, which is as much as should be written unasked.
const MAX_ROWS_UNASKED: usize = 5_000;

/// Measures the distances between samples, genes or groups.
#[derive(Clone, Debug, clap::Args, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[command(next_help_heading = "Distances")]
pub struct MeasureDistances {
    /// What to compare
    #[arg(long, value_name = "ITEMS", default_value = "samples")]
    pub of: Leaves,
    /// The matrix is for two trees: leave memory for them, and write it only up to 5,000 rows
    #[arg(long, hide = true)]
    pub for_trees: bool,
    /// How to measure
    #[command(flatten)]
    #[serde(flatten)]
    pub measure: MeasureParams,
}

impl Stage for MeasureDistances {
    const KIND: &str = "distance";
    const ABOUT: &str = "Measure the distances between samples, genes or groups";
    const DEPENDS_ON_MEMORY: bool = true;
    type Inputs<'a> = Compared<'a>;
    type Output = Distances;

    fn check(&self) -> Result<()> {
        self.measure.check()
    }

    fn run(&self, inputs: Self::Inputs<'_>, context: &mut Context) -> Result<Distances> {
        self.measure_and_write(inputs, context).map_err(inputs::skip_if_too_large)
    }
}

impl MeasureDistances {
    fn measure_and_write(&self, inputs: Compared, context: &mut Context) -> Result<Distances> {
        // In a tree's blocks, so that both stages round their sums alike.
        let data = inputs.0.input(self.of, TreeParams::default().bootstrap_blocks)?;
        let groups = (self.of == Leaves::Groups).then(|| inputs::groups(inputs, 2, context)).transpose()?;
        let source = DistanceSource::new(
            data,
            groups.as_ref(),
            &self.measure,
            context.runtime.memory,
            context.runtime.progress,
        )?;
        if self.for_trees {
            source.require(2.0 * TreeMethod::Nj.matrices() - 1.0)?;
        }
        let distances = source.distances(context.runtime.progress)?.into_owned();
        if let Some((a, b)) = distances.undefined_pair() {
            return Err(Error::Data(format!(
                "the distance between {a} and {b} is undefined or too great; look for huge values in the input"
            )));
        }
        notes::measure(&source, &self.measure, context);
        if groups.is_some() {
            notes::group_distances(&distances, source.measure, context);
        }
        if self.for_trees && distances.names.len() > MAX_ROWS_UNASKED {
            let most = thousands(MAX_ROWS_UNASKED);
            context.decision(
                format!("The distances of over {most} samples are not written."),
                "popscape distance",
            );
        } else {
            context.file("phy", |out| phylip::write(out, &distances))?;
        }
        Ok(distances)
    }
}
