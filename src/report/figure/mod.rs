//! The figures of a study: those that any analysis may have, and each result's own.

mod filters;
mod scatter;

use std::collections::HashSet;

use super::{Study, draw::Canvas};
use crate::data::Figure;

impl Figure {
    pub(crate) fn new(name: String, title: &str, caption: &str, canvas: Canvas) -> Self {
        Self { name, title: title.into(), caption: caption.into(), svg: canvas.into_svg(title), leads: false }
    }
}

/// Every figure that the results allow.
pub fn figures(study: &Study) -> Vec<Figure> {
    let (mut figures, charts) = rayon::join(|| views(study), || charts(study));
    figures.extend(charts);
    // A stage can be given a name, such as `scree`, that leads to another figure's.
    let mut names = HashSet::new();
    figures.retain(|figure| names.insert(figure.name.clone()));
    figures
}

/// The figures that the page draws for itself, linked by sample.
fn views(study: &Study) -> Vec<Figure> {
    (study.clouds().flat_map(|cloud| scatter::figures(study, &cloud)))
        .chain(scatter::maps(study))
        .chain(study.results.drawn.iter().flat_map(|(stage, drawn)| drawn.panel_figures(stage, study)))
        .collect()
}

/// The figures that the page shows as they are.
pub(super) fn charts(study: &Study) -> Vec<Figure> {
    let mut charts = Vec::new();
    for record in study.results.records {
        charts.extend(record.charts.iter().cloned());
        if let Some((stage, drawn)) = study.results.drawn.iter().find(|(stage, _)| *stage == record.stage) {
            charts.extend(drawn.charts(stage, study));
        }
    }
    charts.extend(filters::figure(study));
    charts.sort_by_key(|chart| !chart.leads);
    charts
}
