//! Estimates with their intervals, one row a group: diversity and f3.

use crate::{
    data::{Figure, wording::count},
    method::stats::{Admixture, Diversity, Estimate, GroupStats},
    report::{
        draw::{Area, Canvas, Path, Pen, Text, axes::Axis},
        palette::{ACCENT, CONTRAST, Color, FAINT, MUTED},
    },
};

/// More rows could not be read; the tables have them all.
const MAX_ROWS: usize = 100;
const ROW: f64 = 13.0;
const GAP: f64 = 20.0;

fn middle_of(row: usize) -> f64 {
    (row as f64 + 0.5) * ROW
}

/// Draws estimates, each in a row and a colour, over an axis that starts at `left`.
fn panel(
    canvas: &mut Canvas,
    [left, width]: [f64; 2],
    rows: usize,
    axis: &Axis,
    marks: &[(usize, Estimate, Color)],
) {
    let area = Area::new(left, 0.0, width, rows as f64 * ROW + 2.0);
    let x = |value: f64| left + axis.share(value) * width;
    let mut guides = Path::default();
    for row in 0..rows {
        guides.line([[area.left, middle_of(row)], [area.right, middle_of(row)]]);
    }
    canvas.stroke(&guides, Pen(FAINT, 0.5));
    if (0.0..=1.0).contains(&axis.share(0.0)) {
        canvas.dashed(&Path::through([[x(0.0), area.top], [x(0.0), area.bottom]]), Pen(MUTED, 0.6));
    }
    for &(row, estimate, color) in marks.iter().filter(|(_, estimate, _)| !estimate.value.is_nan()) {
        if !estimate.se.is_nan() {
            canvas.stroke(
                &Path::through(estimate.interval().map(|end| [x(end), middle_of(row)])),
                Pen(color, 1.0),
            );
        }
        canvas.circle([x(estimate.value), middle_of(row)], 2.5, color);
    }
    axis.draw_below(canvas, area);
}

/// An axis that holds the marks with their intervals, and `also`.
fn axis_for(title: &str, marks: &[(usize, Estimate, Color)], also: Option<f64>) -> Axis {
    let values =
        marks.iter().flat_map(|(_, estimate, _)| estimate.interval().into_iter().chain([estimate.value]));
    Axis::around(title, values.chain(also))
}

pub fn diversity(stage: &str, stats: &GroupStats, order: &[usize]) -> Option<Figure> {
    const WIDTH: f64 = 100.0;
    if order.len() > MAX_ROWS {
        return None;
    }
    let marks = |of: fn(&Diversity) -> Estimate, color: Color| {
        Vec::from_iter(
            order.iter().enumerate().map(|(row, &group)| (row, of(&stats.diversity[group]), color)),
        )
    };
    let panels = [
        ("Heterozygosity", [marks(|own| own.ho, CONTRAST), marks(|own| own.he, ACCENT)].concat(), None),
        ("Fis", marks(|own| own.fis, ACCENT), Some(0.0)),
        ("Allelic richness", marks(|own| own.allelic_richness, ACCENT), None),
        ("Private alleles", marks(|own| own.private_alleles, ACCENT), Some(0.0)),
    ];
    let mut canvas = Canvas::default();
    let filled =
        panels.iter().filter(|(_, marks, _)| marks.iter().any(|(_, estimate, _)| !estimate.value.is_nan()));
    for (index, (title, marks, also)) in filled.enumerate() {
        panel(
            &mut canvas,
            [index as f64 * (WIDTH + GAP), WIDTH],
            order.len(),
            &axis_for(title, marks, *also),
            marks,
        );
    }
    for (row, &group) in order.iter().enumerate() {
        let label = format!("{} ({})", stats.names[group], stats.diversity[group].samples);
        canvas.text([-6.0, middle_of(row)], Text::new(&label).ending());
    }
    let observed = canvas.text([0.0, -7.0], Text::new("observed").color(CONTRAST));
    canvas.text([observed.right + 8.0, -7.0], Text::new("expected").color(ACCENT));
    let caption = format!(
        "Each group, with its number of samples and 95% intervals. These are over {}, not per base. Richness and \
         private alleles are rarefied to {} alleles.",
        count(stats.variants, "variant"),
        stats.rarefied_to
    );
    Some(Figure::new(format!("{stage}.diversity"), "Diversity", &caption, canvas))
}

pub fn admixture(stage: &str, stats: &GroupStats) -> Option<Figure> {
    const WIDTH: f64 = 220.0;
    const MAX_TARGETS: usize = 40;
    let by_z = |a: &&Admixture, b: &&Admixture| a.f3.z().total_cmp(&b.f3.z());
    let targets = stats.admixture.rows.chunk_by(|a, b| a.groups[0] == b.groups[0]);
    let mut lowest: Vec<&Admixture> =
        targets.filter_map(|tests| tests.iter().filter(|test| !test.f3.z().is_nan()).min_by(by_z)).collect();
    lowest.sort_by(by_z);
    lowest.truncate(MAX_TARGETS);
    let mark = |(row, test): (usize, &&Admixture)| {
        (row, test.f3, if test.is_significant { CONTRAST } else { MUTED })
    };
    let marks: Vec<_> = lowest.iter().enumerate().map(mark).collect();
    let mut canvas = Canvas::default();
    panel(&mut canvas, [0.0, WIDTH], marks.len(), &axis_for("f3", &marks, Some(0.0)), &marks);
    for (row, test) in lowest.iter().enumerate() {
        let [target, a, b] = test.groups.map(|group| &stats.names[group]);
        canvas.text([-6.0, middle_of(row)], Text::new(target).ending());
        canvas.text([WIDTH + 6.0, middle_of(row)], Text::new(&format!("{a} + {b}")).color(MUTED));
    }
    let caption = "Each target with the two sources that give it the lowest z, and the 95% interval. Orange is \
                   significantly negative, which only a mixture can be.";
    (!marks.is_empty()).then(|| Figure::new(format!("{stage}.f3"), "Admixture by f3", caption, canvas))
}
