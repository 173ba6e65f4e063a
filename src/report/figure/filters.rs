//! What each filter left.

use super::{Figure, distinct, numbers, texts};
use crate::{
    data::{Table, wording::thousands},
    report::{
        draw::{Area, Canvas, Text, text},
        palette::{ACCENT, CONTRAST, MUTED, WHITE},
    },
};

const WIDTH: f64 = 190.0;
const ROW: f64 = 16.0;

/// One funnel for each unit: samples, variants or genes.
pub fn funnel(stage: &str, table: &Table) -> Option<Figure> {
    let (steps, units) = (texts(table, "step")?, texts(table, "unit")?);
    let (removed, remaining) = (numbers(table, "removed")?, numbers(table, "remaining")?);
    let (names, codes) = distinct(&units);
    let mut canvas = Canvas::default();
    let mut y = 0.0;
    for (unit, name) in names.iter().enumerate() {
        let rows: Vec<usize> = (0..table.rows()).filter(|&row| codes[row] == unit).collect();
        let all = removed[rows[0]] + remaining[rows[0]];
        canvas.text([0.0, y], Text::new(&capitalised(name)).size(text::LARGE));
        let bars = rows.iter().map(|&row| (steps[row].as_str(), remaining[row], removed[row]));
        let bars = bars.skip(usize::from(removed[rows[0]] == 0.0 && steps[rows[0]].contains("read")));
        for (step, kept, lost) in [("read", all, 0.0)].into_iter().chain(bars) {
            y += ROW;
            let [kept_width, lost_width] = [kept, lost].map(|count| WIDTH * count / all.max(1.0));
            canvas.text([-6.0, y], Text::new(step).ending());
            canvas.rectangle(Area::new(0.0, y - 5.5, kept_width, 11.0), ACCENT);
            canvas.rectangle(Area::new(kept_width, y - 5.5, lost_width, 11.0), CONTRAST.mix(WHITE, 0.55));
            let column = WIDTH + 8.0 + Text::new(&thousands(all as usize)).width();
            canvas.text([column, y], Text::new(&thousands(kept as usize)).ending());
            if lost > 0.0 {
                canvas.text(
                    [column + 8.0, y],
                    Text::new(&format!("−{}", thousands(lost as usize))).color(MUTED),
                );
            }
        }
        y += 1.7 * ROW;
    }
    let caption = "What was left after each filter, in the order that they were applied.";
    Some(Figure::new(stage.to_owned(), "Filters", caption, canvas))
}

fn capitalised(word: &str) -> String {
    word.chars().take(1).flat_map(char::to_uppercase).chain(word.chars().skip(1)).collect()
}
