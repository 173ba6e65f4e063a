//! What the page's script is given. `types.d.ts` describes it for that side.

use base64::prelude::*;
use ndarray::{Array2, Axis};
use serde_json::json;

use super::Ancestries;
use crate::{
    data::pick,
    report::{Panel, Study},
};

/// The byte of a fraction of 1.
const WHOLE: f32 = 200.0;

pub fn panel(study: &Study, stage: &str, result: &Ancestries) -> Panel {
    let blocks = result.blocks(study);
    let order: Vec<usize> = blocks.iter().flat_map(|block| &block.samples).copied().collect();
    let fit = |fractions: &Array2<f32>| {
        let bytes: Vec<u8> =
            fractions.select(Axis(0), &order).iter().map(|share| (share * WHOLE).round() as u8).collect();
        json!({ "levels": result.levels(fractions.ncols()), "fractions": BASE64_STANDARD.encode(bytes) })
    };
    let data = json!({
        "stage": stage,
        "rows": pick(&study.rows(&result.chosen.samples), &order),
        "blocks": blocks.iter().map(|block| (&block.label, block.samples.len())).collect::<Vec<_>>(),
        "fits": result.by_k.iter().map(fit).collect::<Vec<_>>(),
        "chosen": result.chosen.k() - result.by_k[0].ncols(),
        "whole": WHOLE,
    });
    Panel { name: "ancestry", script: include_str!("panel.js"), data }
}
