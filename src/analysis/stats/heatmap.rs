//! Groups against groups, in the order of their tree: Fst and D.

use ndarray::Array2;

use crate::{
    data::{Figure, pick},
    method::stats::GroupStats,
    report::{
        draw::{Area, Canvas, Path, Pen, Text, legend, raster, text},
        palette::{Color, INK, MISSING, MUTED, Ramp, WHITE},
    },
};

/// The most groups whose cells hold their numbers, and the most that are named.
const MAX_NUMBERED: usize = 14;
const MAX_NAMED: usize = 100;

pub fn fst(stage: &str, stats: &GroupStats, order: &[usize]) -> Option<Figure> {
    let cell = |(row, column): (usize, usize)| {
        (row != column).then(|| stats.between(order[row], order[column]).fst.value as f32)
    };
    let canvas =
        draw(&pick(&stats.names, order), &Array2::from_shape_fn((order.len(), order.len()), cell), "Fst")?;
    let caption = "Hudson's Fst, with the groups in the order of their tree. Grey pairs have no estimate.";
    Some(Figure::new(format!("{stage}.fst"), "Fst between groups", caption, canvas))
}

/// For each two groups, the greatest significant D by which one is closer to the other than its sister is.
pub fn gene_flow(stage: &str, stats: &GroupStats, order: &[usize]) -> Option<Figure> {
    let tests = &stats.gene_flow.rows;
    let mut is_outgroup = vec![false; order.len()];
    tests.iter().for_each(|test| is_outgroup[test.groups[3]] = true);
    tests.iter().find(|test| test.is_significant)?;
    let order: Vec<usize> = order.iter().copied().filter(|&group| !is_outgroup[group]).collect();
    let mut rows = vec![0; stats.names.len()];
    order.iter().enumerate().for_each(|(row, &group)| rows[group] = row);
    let mut cells = Array2::from_elem((order.len(), order.len()), None);
    for test in tests.iter().filter(|test| test.is_significant) {
        let [p1, p2, p3, _] = test.groups.map(|group| rows[group]);
        let closer = if test.d.value > 0.0 { p2 } else { p1 };
        for at in [[closer, p3], [p3, closer]] {
            cells[at] = Some((test.d.value.abs() as f32).max(cells[at].unwrap_or(0.0)));
        }
    }
    let caption = "The greatest significant D by which two groups share more than a sister of one of them does. One \
                   event of gene flow marks the relatives of both groups too.";
    Some(Figure::new(
        format!("{stage}.d"),
        "Gene flow by D",
        caption,
        draw(&pick(&stats.names, &order), &cells, "D")?,
    ))
}

/// Draws a square of cells, which are blank if `None` and grey if NaN; `None` if none holds a number.
fn draw(names: &[String], cells: &Array2<Option<f32>>, unit: &str) -> Option<Canvas> {
    const SHADES: usize = 254;
    let size = names.len();
    let greatest =
        cells.iter().flatten().copied().filter(|value| !value.is_nan()).reduce(f32::max)?.max(1e-4);
    let shade = |cell: &Option<f32>| match cell {
        None => SHADES,
        Some(value) if value.is_nan() => SHADES + 1,
        Some(value) => (value / greatest * (SHADES - 1) as f32).round() as usize,
    };
    let colors: Vec<Color> = Ramp::SHARE.steps(SHADES).chain([WHITE, MISSING]).collect();
    let pixels: Vec<u8> = cells.iter().map(|cell| shade(cell) as u8).collect();
    let side = match size {
        ..=MAX_NUMBERED => 28.0,
        _ if size <= MAX_NAMED => (340.0 / size as f64).max(7.0),
        _ => 400.0 / size as f64,
    };
    let (mut canvas, area) = (Canvas::default(), Area::new(0.0, 0.0, side * size as f64, side * size as f64));
    canvas.image(area, &raster::png(&pixels, [size, size], Some(&colors)), true);
    canvas.stroke(Path::default().rectangle(area), Pen(MUTED, 0.4));
    let middle = |index: usize| (index as f64 + 0.5) * side;
    for ((row, column), cell) in cells.indexed_iter().filter(|_| size <= MAX_NUMBERED) {
        let Some(value) = cell else { continue };
        let label = if value.is_nan() { "NA".to_owned() } else { format!("{value:.3}").replace('-', "−") };
        let ink = if value / greatest > 0.5 { WHITE } else { INK };
        canvas.text([middle(column), middle(row)], Text::new(&label).size(text::SMALL).centered().color(ink));
    }
    for (index, name) in names.iter().enumerate().filter(|_| size <= MAX_NAMED) {
        let name = Text::new(name).size((0.85 * side).min(text::NORMAL)).ending();
        canvas.text([-4.0, middle(index)], name.clone());
        canvas.text([middle(index), area.bottom + 4.0], name.turned(-90.0));
    }
    legend::color_bar(&mut canvas, [area.right + 14.0, 0.0], unit, Ramp::SHARE, [0.0, greatest.into()]);
    Some(canvas)
}
