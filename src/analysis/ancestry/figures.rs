//! How the number of ancestries was chosen.

use crate::{
    data::Figure,
    method::ancestry::Fits,
    report::{
        draw::{
            Area, Canvas, Pen, Text,
            axes::{Axis, Frame},
        },
        palette::{ACCENT, MUTED},
    },
};

/// The first values of K are left out of a second panel if the rest span less than this share of the first.
const MIN_VISIBLE_SHARE: f64 = 0.1;

/// The held-out error against K.
pub fn selection(stage: &str, fits: &Fits) -> Option<Figure> {
    let all: Vec<[f64; 2]> = fits.by_k.iter().map(|fit| [fit.k() as f64, fit.held_out_error]).collect();
    let [k, least] = all.get(1).and(all.get(fits.chosen)).copied()?;
    let near = all.iter().position(|[_, error]| error - least < MIN_VISIBLE_SHARE * (all[0][1] - least));
    let close_up = near.map(|first| &all[first..]).filter(|rest| rest.len() > 2);
    let (mut canvas, mut edge) = (Canvas::default(), 0.0);
    for (pairs, title) in
        [(&all[..], "Held-out error")].into_iter().chain(close_up.zip(Some("The same, enlarged")))
    {
        let [x, y] = [(0, "Ancestries (K)"), (1, title)]
            .map(|(side, title)| Axis::around(title, pairs.iter().map(|pair| pair[side])));
        let frame = Frame { area: Area::new(0.0, 0.0, 180.0, 150.0), x: x.whole(), y }.starting_at(edge);
        frame.draw(&mut canvas);
        canvas.dashed(&frame.upright(k), Pen(MUTED, 0.6));
        canvas.text([frame.at([k, 0.0])[0], -8.0], Text::new(&format!("K = {k}")).centered().color(MUTED));
        canvas.stroke(&frame.curve(pairs.iter().copied()), Pen(ACCENT, 1.0));
        pairs.iter().for_each(|&pair| canvas.circle(frame.at(pair), 1.8, ACCENT));
        edge = canvas.bounds().right + 14.0;
    }
    let caption =
        "How well each number of ancestries predicts calls that were held out of its fit. Lower is better.";
    Some(Figure::new(format!("{stage}.selection"), "Number of ancestries", caption, canvas))
}
