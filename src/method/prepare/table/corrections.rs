//! What is done to each gene after the transform: absences are filled, then depth and batches taken out.

use ndarray::{Array1, Array2, Ix1, Ix2};

use super::{
    Gaps, absence,
    batch::{BatchEffects, Batches, Factor},
    depth_trend::DepthTrend,
    is_centred,
};
use crate::{
    Result,
    data::{Archive, Features, Sheet},
};

const ABSENT: &str = "table.absent_levels";
const DEPTH_TREND: &str = "table.depth_trend";
const DEPTH_RANGE: &str = "table.depth_range";
const BATCHES: &str = "table.batches";
const BATCH_EFFECTS: &str = "table.batch_effects";

/// The corrections that a table needed, each with a number or a few for every gene.
#[derive(Clone, Debug, Default)]
pub struct Corrections {
    absent_levels: Option<Array1<f64>>,
    depth: Option<DepthTrend>,
    batches: Option<BatchEffects>,
}

impl Corrections {
    /// Fits each to what those before it leave, and applies it. `factors` are given for counts.
    pub(super) fn fit(
        table: &mut Features,
        gaps: Option<Gaps>,
        factors: Option<&[f64]>,
        batches: Option<Batches>,
    ) -> Result<Self> {
        // Neither counts nor ratios have a limit of detection.
        let has_limit = gaps.is_some() || !(table.counted || table.coordinates || is_centred(table));
        let absent_levels = has_limit.then(|| absence::levels(table.values.view(), gaps)).flatten();
        if let Some(levels) = &absent_levels {
            let present =
                table.values.rows().into_iter().map(|row| row.iter().filter(|x| !x.is_nan()).count());
            table.depths = Some(present.map(|values| values as f64).collect());
            absence::fill(&mut table.values, levels);
        }
        let depth = factors.and_then(|factors| {
            DepthTrend::fit(table.values.view(), factors)
                .inspect(|trend| trend.remove(&mut table.values, factors))
        });
        let remove = |batches: Batches| {
            let effects = BatchEffects::fit(table.values.view(), &table.samples, batches)?;
            effects.remove(&mut table.values, &table.samples, batches.sheet)?;
            // The counts still hold the batches.
            table.counts = None;
            table.removed_freedom = effects.effects.nrows() - effects.factors.len();
            Ok::<_, crate::Error>(effects)
        };
        Ok(Self { absent_levels, depth, batches: batches.map(remove).transpose()? })
    }

    /// Applies them to new samples, whose sheet gives their batches. Where a gene is not
    /// `listed` in their table at all, it stays missing.
    pub(super) fn apply(
        &self,
        table: &mut Features,
        listed: &[bool],
        factors: Option<&[f64]>,
        sheet: Option<&Sheet>,
    ) -> Result<()> {
        if let Some(levels) = &self.absent_levels {
            let levels =
                levels.iter().zip(listed).map(|(&level, &is)| if is { level } else { f64::INFINITY });
            absence::fill(&mut table.values, &levels.collect());
        }
        if let Some((trend, factors)) = self.depth.as_ref().zip(factors) {
            trend.remove(&mut table.values, factors);
        }
        let Some(batches) = &self.batches else { return Ok(()) };
        batches.remove(&mut table.values, &table.samples, sheet.unwrap_or(&Sheet::default()))
    }

    /// How many genes had their gaps filled.
    pub fn filled_genes(&self) -> usize {
        self.absent_levels.iter().flatten().filter(|level| level.is_finite()).count()
    }

    /// Whether a trend with depth was taken out.
    pub fn has_depth_trend(&self) -> bool {
        self.depth.is_some()
    }

    /// Each column of batches that was removed, and how many values it has.
    pub fn batch_columns(&self) -> Vec<(&str, usize)> {
        let factors = self.batches.iter().flat_map(|batches| &batches.factors);
        factors.map(|factor| (factor.column.as_str(), factor.levels.len())).collect()
    }

    pub(super) fn is_empty(&self) -> bool {
        self.absent_levels.is_none() && self.depth.is_none() && self.batches.is_none()
    }

    pub(super) fn save(&self, model: &mut Archive) {
        if let Some(levels) = &self.absent_levels {
            model.put(ABSENT, levels.clone());
        }
        if let Some(trend) = &self.depth {
            model.put_setting(DEPTH_RANGE, &trend.range);
            model.put(DEPTH_TREND, trend.coefficients.clone());
        }
        if let Some(batches) = &self.batches {
            model.put_setting(BATCHES, &batches.factors);
            model.put(BATCH_EFFECTS, batches.effects.clone());
        }
    }

    /// What [`Self::save`] stored for so many genes.
    pub(super) fn load(model: &Archive, genes: usize) -> Result<Self> {
        let matrix = |name: &str, rows: usize| -> Result<Array2<f64>> {
            let matrix = Some(model.get::<f64, Ix2>(name)?);
            matrix.filter(|matrix| matrix.dim() == (rows, genes)).ok_or_else(|| Archive::damaged(name))
        };
        let mut saved = Self::default();
        if model.has(ABSENT) {
            let levels = Some(model.get::<f64, Ix1>(ABSENT)?).filter(|levels| levels.len() == genes);
            saved.absent_levels = Some(levels.ok_or_else(|| Archive::damaged(ABSENT))?);
        }
        if model.has(DEPTH_TREND) {
            saved.depth = Some(DepthTrend {
                range: model.setting(DEPTH_RANGE)?,
                coefficients: matrix(DEPTH_TREND, 3)?,
            });
        }
        if model.has(BATCHES) {
            let factors: Vec<Factor> = model.setting(BATCHES)?;
            let effects = matrix(BATCH_EFFECTS, factors.iter().map(|factor| factor.levels.len()).sum())?;
            saved.batches = Some(BatchEffects { factors, effects });
        }
        Ok(saved)
    }
}
