//! What the principal components hold: their variance, their loadings and what they go with.

use ndarray::Array2;

use super::tables::shown_loadings;
use crate::{
    data::{Figure, Space, Variants, stats::distinct},
    method::{association::Association, embed::pca::Pca},
    report::{
        coloring::{Coloring, Level},
        draw::{
            Area, Canvas, Path,
            axes::{AXIS, Axis, Frame},
            genome::{GENOME_WIDTH, along_genome, name_contigs},
            grid::Grid,
            legend::{self, Key},
        },
        palette::{ACCENT, CONTRAST, MISSING, WHITE},
    },
};

/// About how many variants the loadings along the genome are drawn from.
const DRAWN_VARIANTS: usize = 20_000;
const LEADING_TRACKS: usize = 4;
const TRACK_HEIGHT: f64 = 48.0;
/// The bars of a track, each the largest loading in its stretch of the genome.
const BINS: usize = 660;

/// The share of the whole variance on each PC.
pub fn scree(stage: &str, pca: &Pca) -> Option<Figure> {
    let embedding = &pca.embedding;
    // Where structure goes on past the PCs that are written, the plot goes on to its end.
    let wanted = embedding.informative.map_or(0, |informative| informative + 4).max(embedding.shown);
    let fractions = &embedding.variance_fractions;
    let percents: Vec<f64> = fractions.iter().take(wanted).map(|fraction| 100.0 * fraction).collect();
    let frame = Frame {
        area: Area::new(0.0, 0.0, 280.0, 170.0),
        x: Axis::new("Principal component", [0.3, percents.len() as f64 + 0.7]).whole(),
        y: Axis::from_zero("Share of total variance (%)", percents.iter().copied()),
    };
    let verdict = |axis: usize| match pca.shown().get(axis).filter(|_| embedding.informative.is_some()) {
        Some(component) if !component.real => {
            if component.region.is_some() {
                1
            } else {
                2
            }
        }
        _ if embedding.informative.is_some_and(|informative| axis >= informative) => 2,
        _ => 0,
    };
    let levels = [("structure", ACCENT), ("a few loci", CONTRAST), ("noise", MISSING)];
    let bars = Coloring {
        name: if embedding.informative.is_some() { "reflects".into() } else { String::new() },
        levels: levels.map(|(label, color)| Level::new(label, color)).into(),
        codes: (0..percents.len()).map(verdict).collect(),
        range: None,
    };
    let mut canvas = Canvas::default();
    for (axis, &percent) in percents.iter().enumerate() {
        let x = axis as f64 + 1.0;
        canvas.rectangle(frame.between([x - 0.38, 0.0], [x + 0.38, percent]), bars.level(axis).color);
    }
    frame.draw(&mut canvas);
    legend::draw(&mut canvas, [frame.area.right + 8.0, 0.0], frame.area.height(), &bars, Key::Swatch);
    let caption = "Each bar is a share of all the variance in the data, not only of the components shown.";
    Some(Figure::new(format!("{stage}.scree"), "Variance by component", caption, canvas))
}

/// How much of each PC each column of the sheet explains.
pub fn association(stage: &str, space: &Space, fits: &[Association]) -> Option<Figure> {
    let (axes, x) = distinct(fits.iter().map(|fit| fit.axis));
    let (columns, y) = distinct(fits.iter().map(|fit| fit.column.as_str()));
    let mut cells = Array2::from_elem((columns.len(), axes.len()), (f64::NAN, String::new()));
    for (row, fit) in fits.iter().enumerate() {
        cells[[y[row], x[row]]] =
            (fit.r2, if fit.p_value < 0.05 { format!("{:.2}", fit.r2) } else { String::new() });
    }
    let names: Vec<String> = axes.into_iter().map(|axis| space.axis_name(axis)).collect();
    let components: Vec<&str> = names.iter().map(String::as_str).collect();
    let grid = Grid { rows: &columns, columns: &components, cells, titles: ["", ""], unit: "r²" };
    let caption = "The share of each component that a column explains, with its value where p < 0.05. \
                   A technical column that explains a leading component points to a batch effect.";
    Some(Figure::new(stage.to_owned(), "What the components go with", caption, grid.draw()?))
}

/// The loadings along the genome of the leading PCs, and of those that come from one region.
pub fn genome(stage: &str, pca: &Pca, variants: &Variants) -> Option<Figure> {
    let loadings = shown_loadings(pca);
    // Of each run of variants, the one that loads most on any PC is drawn.
    let peaks = loadings.map_axis(ndarray::Axis(1), |row| row.fold(0.0, |peak: f64, x| peak.max(x.abs())));
    let run = variants.len().div_ceil(DRAWN_VARIANTS);
    let highest = |start: usize| {
        (start..variants.len().min(start + run)).max_by(|&a, &b| peaks[a].total_cmp(&peaks[b]))
    };
    let kept: Vec<usize> = (0..variants.len()).step_by(run).filter_map(highest).collect();
    let variants = variants.select(&kept);
    let (names, codes) =
        distinct(variants.iter().map(|variant| variants.contigs[variant.contig as usize].as_str()));
    let positions: Vec<f64> = variants.iter().map(|variant| variant.position as f64).collect();
    let (shares, spans) = along_genome(&codes, &positions, names.len());

    let mut canvas = Canvas::default();
    let is_regional = |&axis: &usize| {
        let component = &pca.components[axis];
        pca.embedding.informative.is_some() && !component.real && component.region.is_some()
    };
    let regional = (LEADING_TRACKS..loadings.ncols()).filter(is_regional).take(LEADING_TRACKS);
    let mut bottom = None;
    for axis in (0..LEADING_TRACKS.min(loadings.ncols())).chain(regional) {
        let (pc, loadings) = (axis + 1, kept.iter().map(|&variant| loadings[[variant, axis]]));
        let mut peaks = vec![(0.0, 0); BINS];
        for ((&share, &code), loading) in shares.iter().zip(&codes).zip(loadings) {
            let peak = &mut peaks[((share * BINS as f64) as usize).min(BINS - 1)];
            *peak = if loading.abs() > peak.0 { (loading.abs(), code) } else { *peak };
        }
        let frame = Frame {
            area: Area::new(0.0, bottom.map_or(0.0, |bottom| bottom + 12.0), GENOME_WIDTH, TRACK_HEIGHT),
            x: Axis::new("", [0.0, BINS as f64]).without_ticks(),
            y: Axis::from_zero(&format!("|PC{pc}|"), peaks.iter().map(|peak| peak.0)),
        };
        let mut bars = [Path::default(), Path::default()];
        for (bin, &(height, code)) in peaks.iter().enumerate().filter(|(_, peak)| peak.0 > 0.0) {
            let shade = if names.len() <= BINS / 6 { code % 2 } else { 0 };
            bars[shade].rectangle(frame.between([bin as f64, 0.0], [bin as f64 + 1.0, height]));
        }
        canvas.fill(&bars[0], ACCENT);
        canvas.fill(&bars[1], ACCENT.mix(WHITE, 0.5));
        canvas.stroke(&frame.curve([[0.0, 0.0], [BINS as f64, 0.0]]), AXIS);
        frame.y.draw_left(&mut canvas, frame.area, 32.0);
        bottom = Some(frame.area.bottom);
    }
    name_contigs(&mut canvas, &names, &spans, bottom?);
    let caption = "The largest loading in each stretch of the genome. Population structure spreads evenly; \
                   one tall peak is an inversion or another block of linked variants.";
    Some(Figure::new(format!("{stage}.loadings"), "Loadings along the genome", caption, canvas))
}
