//! Painted chromosomes, and the lengths of runs of homozygosity.

use std::any::Any;

use crate::{
    analysis::ancestry::Ancestries,
    data::{Figure, wording::count},
    method::tracts::{paint::Painting, roh::Runs},
    report::{
        Study,
        coloring::{Coloring, Level},
        draw::{
            Area, Canvas, Path, Pen, Text,
            axes::{Axis, Frame},
            genome::{GENOME_WIDTH, along_genome, name_contigs},
            legend::{self, Key},
            raster, text,
        },
        palette::{self, Color, INK, MUTED, Ramp, WHITE},
    },
};

/// The most samples that are drawn, and the most that are named.
const MAX_ROWS: usize = 300;
const MAX_NAMED: usize = 60;
const PIXELS: usize = 1760;
/// The height that the samples share, and the most that one takes.
const HEIGHTS: [f64; 2] = [540.0, 14.0];
/// A tract with a lower probability is drawn pale.
const PALE_BELOW: f64 = 0.7;

/// The megabases at which one class of runs ends and the next begins.
const CLASS_LIMITS: [f64; 4] = [2.0, 4.0, 8.0, 16.0];
const MAX_GROUPS: usize = 60;
const BAR_PITCH: f64 = 15.0;

/// A row for each sample, in blocks by group. Its upper and lower halves show the two sources.
pub fn chromosomes(stage: &str, painting: &Painting, study: &Study) -> Figure {
    let contigs = &painting.contigs;
    let codes: Vec<usize> = (0..contigs.len()).flat_map(|contig| [contig; 2]).collect();
    let ends: Vec<f64> = contigs.iter().flat_map(|contig| [contig.start as f64, contig.end as f64]).collect();
    let (_, spans) = along_genome(&codes, &ends, contigs.len());
    let levels = source_levels(painting, study);
    let colors: Vec<Color> =
        levels.iter().flat_map(|level| [level.color, level.color.mix(WHITE, 0.55)]).chain([WHITE]).collect();

    let blocks = shown(painting);
    let rows: usize = blocks.iter().map(|(_, samples)| samples.len()).sum();
    let (pitch, is_named) = ((HEIGHTS[0] / rows as f64).min(HEIGHTS[1]), rows <= MAX_NAMED);
    let name = |sample: &usize| &painting.samples[*sample];
    let names = blocks.iter().flat_map(|(_, samples)| samples).filter(|_| is_named).map(name);
    let margin = text::widest(names, text::SMALL) + 10.0;
    let (mut canvas, mut top, mut edge) = (Canvas::default(), 0.0, f64::MIN);
    for (group, samples) in &blocks {
        let area = Area::new(0.0, top, GENOME_WIDTH, pitch * samples.len() as f64);
        let pixels: Vec<u8> =
            samples.iter().flat_map(|&sample| row(painting, sample, &spans, is_named)).collect();
        canvas.image(area, &raster::png(&pixels, [PIXELS, pixels.len() / PIXELS], Some(&colors)), true);
        for (place, sample) in samples.iter().enumerate().filter(|_| is_named) {
            let label = Text::new(name(sample)).size(text::SMALL).color(MUTED).ending();
            canvas.text([-3.0, top + (place as f64 + 0.4) * pitch], label);
        }
        let (at, label) = ([-margin, area.center()[1]], Text::new(group).ending());
        if painting.groups.len() > 1 && label.area(at).top > edge {
            edge = canvas.text(at, label).bottom;
        }
        top = area.bottom + (60.0 / blocks.len() as f64).min(5.0);
    }
    let names: Vec<&str> = contigs.iter().map(|contig| contig.name.as_str()).collect();
    name_contigs(&mut canvas, &names, &spans, top - 3.0);
    legend::list(
        &mut canvas,
        [GENOME_WIDTH + 10.0, 0.0],
        HEIGHTS[0],
        "source",
        &Vec::from_iter(&levels),
        Key::Swatch,
    );
    let part = match rows < painting.samples.len() {
        true => {
            format!(" It shows {rows} of the {}, evenly chosen.", count(painting.samples.len(), "sample"))
        }
        false => String::new(),
    };
    let caption = format!(
        "A row is a sample, and its two halves are the sources of its two chromosomes; they are not phased. Tracts \
         with a probability under {PALE_BELOW} are pale.{part}"
    );
    Figure { leads: true, ..Figure::new(stage.to_owned(), "Painted chromosomes", &caption, canvas) }
}

/// The sources in the colours that they have in other figures, as ancestries or as groups.
fn source_levels(painting: &Painting, study: &Study) -> Vec<Level> {
    let ancestries =
        study.results.drawn.iter().find_map(|&(_, drawn)| (drawn as &dyn Any).downcast_ref::<Ancestries>());
    let mut known =
        ancestries.map(|ancestries| ancestries.levels(painting.sources.len())).unwrap_or_default();
    // Beyond the palette's end, two groups could share a colour.
    known.extend(
        study
            .groups()
            .map(|groups| groups.levels)
            .filter(|levels| levels.len() <= palette::COLORS)
            .unwrap_or_default(),
    );
    let level = |(index, name): (usize, &String)| {
        let known = known.iter().find(|level| level.label == *name);
        Level::new(name, known.map_or(palette::cluster_color(index), |level| level.color))
    };
    painting.sources.iter().enumerate().map(level).collect()
}

/// Each group's name and the samples that are drawn, by their share of the first source.
fn shown(painting: &Painting) -> Vec<(&str, Vec<usize>)> {
    let (step, mut place) = (painting.samples.len().div_ceil(MAX_ROWS), 0);
    let mut blocks = Vec::new();
    for group in &painting.groups {
        let mut samples = group.samples.clone();
        samples.sort_by(|&a, &b| painting.shares[[b, 0]].total_cmp(&painting.shares[[a, 0]]));
        let skipped = (step - place % step) % step;
        place += samples.len();
        blocks
            .push((group.name.as_str(), samples.into_iter().skip(skipped).step_by(step).collect::<Vec<_>>()));
    }
    blocks.retain(|(_, samples)| !samples.is_empty());
    blocks
}

/// One sample's lines of pixels, with a blank one under them if it is `spaced`.
fn row(painting: &Painting, sample: usize, spans: &[[f64; 2]], spaced: bool) -> Vec<u8> {
    let blank = vec![2 * painting.sources.len() as u8; PIXELS];
    let mut halves = [blank.clone(), blank.clone()];
    let gap = (PIXELS / 8 / spans.len()).min(4);
    for tract in &painting.tracts[sample] {
        let (contig, [left, right]) = (&painting.contigs[tract.contig], spans[tract.contig]);
        let along = |position: u64| (position - contig.start) as f64 / (contig.end + 1 - contig.start) as f64;
        let pixel = |along: f64| ((left + along * (right - left)) * PIXELS as f64).round() as usize;
        let end = pixel(along(tract.end + 1)).min(pixel(1.0).saturating_sub(gap)).min(PIXELS);
        for (half, source) in halves.iter_mut().zip(tract.sources) {
            half[pixel(along(tract.start)).min(end)..end]
                .fill(2 * source as u8 + u8::from(tract.probability < PALE_BELOW));
        }
    }
    let [upper, lower] = halves;
    if spaced { [upper.repeat(2), lower.repeat(2), blank].concat() } else { [upper, lower].concat() }
}

/// A bar for each group: its samples' mean share of the genome in runs, divided by the runs' length.
pub fn run_lengths(stage: &str, found: &Runs, study: &Study) -> Figure {
    let groups = match study.colors.is_discrete() {
        true => study.colors.of(&study.rows(&found.samples)),
        false => Coloring::plain(found.samples.len()),
    };
    let (members, f_roh) = (groups.members(), found.f_roh());
    let mut percents = vec![[0.0; CLASS_LIMITS.len() + 1]; members.len()];
    for run in &found.runs {
        let (group, class) =
            (groups.codes[run.sample], CLASS_LIMITS.partition_point(|&limit| limit <= run.megabases()));
        percents[group][class] += 100.0 * run.megabases() / found.searched / members[group].len() as f64;
    }
    let mut order: Vec<usize> = (0..members.len()).filter(|&group| !members[group].is_empty()).collect();
    order.sort_by(|&a, &b| percents[b].iter().sum::<f64>().total_cmp(&percents[a].iter().sum()));
    let part = if order.len() > MAX_GROUPS {
        format!(" The {MAX_GROUPS} highest groups are shown.")
    } else {
        String::new()
    };
    order.truncate(MAX_GROUPS);

    let bars = order.len() as f64;
    let frame = Frame {
        area: Area::new(0.0, 0.0, 300.0, (BAR_PITCH * bars).max(70.0)),
        x: Axis::from_zero("Genome in runs of homozygosity (%)", f_roh.iter().map(|share| 100.0 * share)),
        y: Axis::new("", [bars, 0.0]),
    };
    let classes: Vec<Level> = (0..=CLASS_LIMITS.len()).map(class_level).collect();
    let (mut canvas, mut ticks) = (Canvas::default(), Path::default());
    for (place, &group) in order.iter().enumerate() {
        let (y, mut left) = (place as f64, 0.0);
        for (percent, class) in percents[group].iter().zip(&classes) {
            canvas.rectangle(frame.between([left, y + 0.1], [left + percent, y + 0.62]), class.color);
            left += percent;
        }
        for &sample in &members[group] {
            ticks.line([0.67, 0.88].map(|down| frame.at([100.0 * f_roh[sample], y + down])));
        }
        let label = format!("{} ({})", groups.levels[group].label, count(members[group].len(), "sample"));
        let label = if groups.is_discrete() { label } else { count(members[group].len(), "sample") };
        canvas.text([-6.0, frame.at([0.0, y + 0.4])[1]], Text::new(&label).ending());
    }
    canvas.stroke(&ticks, Pen(INK, 0.4));
    frame.x.draw_below(&mut canvas, frame.area);
    legend::list(
        &mut canvas,
        [frame.area.right + 10.0, 0.0],
        100.0,
        "length of run",
        &Vec::from_iter(&classes),
        Key::Swatch,
    );
    let caption = format!(
        "A bar is a group's mean, and the ticks under it are its samples. Long runs come from parents who were close \
         relatives, and short ones from a population that was small long ago.{part}"
    );
    Figure { leads: true, ..Figure::new(stage.to_owned(), "Runs of homozygosity", &caption, canvas) }
}

fn class_level(class: usize) -> Level {
    let label = match (class.checked_sub(1).map(|below| CLASS_LIMITS[below]), CLASS_LIMITS.get(class)) {
        (Some(low), Some(high)) => format!("{low} to {high} Mb"),
        (Some(low), None) => format!("{low} Mb or more"),
        (None, _) => format!("under {} Mb", CLASS_LIMITS[0]),
    };
    Level::new(&label, Ramp::SHARE.at((class + 1) as f64 / (CLASS_LIMITS.len() + 1) as f64))
}
