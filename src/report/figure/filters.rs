//! What each filter left.

use crate::{
    data::{Figure, wording::thousands},
    report::{
        Study,
        draw::{Area, Canvas, Text, text},
        layout::funnel,
        palette::{ACCENT, CONTRAST, MUTED, WHITE},
    },
};

const WIDTH: f64 = 150.0;
const ROW: f64 = 16.0;

/// One funnel each for samples, variants and genes, named after the first stage that filters.
pub fn figure(study: &Study) -> Option<Figure> {
    let first = study.results.records.iter().find(|record| !record.filters.is_empty())?;
    let mut canvas = Canvas::default();
    let mut y = 0.0;
    for (noun, title) in [("sample", "Samples"), ("variant", "Variants"), ("gene", "Genes")] {
        let steps = funnel::steps(study, noun);
        let Some(all) = steps.first().map(|(_, step)| step.before()) else { continue };
        let column = WIDTH + 8.0 + Text::new(&thousands(all)).width();
        let mut bar = |label: Text, kept: usize, removed: usize| {
            let [width, lost] = [kept, removed].map(|count| WIDTH * count as f64 / all.max(1) as f64);
            canvas.text([-6.0, y], label.ending());
            canvas.rectangle(Area::new(0.0, y - 5.5, width, 11.0), ACCENT);
            canvas.rectangle(Area::new(width, y - 5.5, lost, 11.0), CONTRAST.mix(WHITE, 0.55));
            canvas.text([column, y], Text::new(&thousands(kept)).ending());
            y += ROW;
        };
        bar(Text::new(&format!("{title} read")).size(text::LARGE), all, 0);
        let mut left = all;
        for (stage, step) in steps {
            // A plan may branch, and filter the same data in two ways.
            if step.before() != left {
                bar(Text::new(&format!("given to {stage}")), step.before(), 0);
            }
            let label = Text::new(&format!("less {} {}", thousands(step.removed), step.reason));
            bar(label.color(MUTED), step.remaining, step.removed);
            left = step.remaining;
        }
        y += 0.7 * ROW;
    }
    let caption = "What was left after each filter, in the order that they were applied.";
    Some(Figure::new(first.stage.clone(), "Filters", caption, canvas))
}
