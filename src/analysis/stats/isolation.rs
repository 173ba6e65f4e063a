//! Isolation by distance, among samples and among groups.

use std::{borrow::Cow, collections::HashMap};

use serde::{Deserialize, Serialize};

use super::Compared;
use crate::{
    Error, Result,
    data::{
        Distances, Figure, Genotypes, Sheet, Table, pick,
        wording::{count, thousands},
    },
    method::{
        pairs::{Metric, distances},
        stats::{Mantel, centre, equal_blocks, great_circle_km, mantel},
    },
    params::require,
    pipeline::{Context, Stage},
    report::{
        draw::{
            Area, Canvas, Pen,
            axes::{Axis, Frame, extent},
            points::{self, Marker},
        },
        layout::map::coordinates,
        palette::{ACCENT, CONTRAST},
    },
};

const MANTEL: &str = "Mantel N (1967). The detection of disease clustering and a generalized regression approach. \
    Cancer Research 27:209-220.";

/// Three places can be permuted in only six ways.
const MIN_PLACES: usize = 4;

/// Sets genetic against geographic distance, if the sheet has coordinates.
#[derive(Clone, Debug, clap::Args, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[command(next_help_heading = "Statistics of groups")]
pub struct TestIsolation {
    /// The permutations of a Mantel test
    #[arg(long, value_name = "N", default_value_t = 999)]
    pub mantel_permutations: usize,
    /// The most samples in a Mantel test; of more, this many are taken evenly
    #[arg(long, value_name = "N", default_value_t = 1000)]
    pub mantel_samples: usize,
}

/// Samples or groups, with both their distances.
struct Level {
    noun: &'static str,
    /// What the genetic distance is.
    measure: &'static str,
    km: Distances,
    genetic: Distances,
}

/// Each sample's longitude and latitude.
type Places<'a> = HashMap<&'a String, [f64; 2]>;

impl Stage for TestIsolation {
    const KIND: &str = "isolation";
    const ABOUT: &str = "Test for isolation by distance, if the sheet has coordinates";
    type Inputs<'a> = (&'a Genotypes, &'a Sheet, Option<&'a Compared>);
    type Output = ();

    fn check(&self) -> Result<()> {
        require(
            (1..=10_000_000).contains(&self.mantel_permutations),
            "--mantel-permutations",
            "from 1 to 10,000,000",
        )?;
        require(self.mantel_samples >= MIN_PLACES, "--mantel-samples", &format!("{MIN_PLACES} or more"))
    }

    fn run(&self, (genotypes, sheet, compared): Self::Inputs<'_>, context: &mut Context) -> Result<()> {
        let Some((rows, places)) = coordinates(&sheet.columns) else { return Ok(()) };
        let places: Places = rows.iter().map(|&row| &sheet.samples[row]).zip(places).collect();
        let levels =
            [self.samples(genotypes, &places, context)?, compared.map(|compared| groups(compared, &places))];
        let seed = context.runtime.seed;
        let tested: Vec<(Level, Mantel)> = (levels.into_iter().flatten())
            .filter(|level| level.km.names.len() >= MIN_PLACES)
            .filter_map(|level| {
                mantel(&level.km, &level.genetic, self.mantel_permutations, seed).map(|test| (level, test))
            })
            .collect();
        if tested.is_empty() {
            return Err(Error::Unsuitable(format!(
                "it takes {MIN_PLACES} samples with coordinates, not all at one place"
            )));
        }
        for (level, test) in &tested {
            let Level { noun, measure, .. } = level;
            let items = count(level.km.names.len(), noun);
            let verdict = if test.p_value <= 0.05 { "grows" } else { "does not clearly grow" };
            context.finding(format!(
                "Among {items}, genetic distance {verdict} with geographic distance (Mantel r = {:.2}, p = {}).",
                test.r,
                format_args!("{:.1$}", test.p_value, self.mantel_permutations.ilog10() as usize + 1),
            ));
            let permutations = count(self.mantel_permutations, "permutation");
            context.method(
                format!("Among {noun}s, {measure} was set against great-circle distance in a Mantel (1967) test with {permutations}."),
                &[MANTEL],
            );
            context.chart(|stage| Some(level.figure(stage, test)));
        }
        let table = Table::default()
            .text("among", tested.iter().map(|(level, _)| format!("{}s", level.noun)))
            .counts("count", tested.iter().map(|(level, _)| level.km.names.len()))
            .numbers("mantel_r", tested.iter().map(|(_, test)| test.r))
            .numbers("p_value", tested.iter().map(|(_, test)| test.p_value))
            .numbers("intercept", tested.iter().map(|(_, test)| test.line[0]))
            .numbers("slope_per_km", tested.iter().map(|(_, test)| test.line[1]));
        context.table("", &table)
    }
}

impl TestIsolation {
    /// `None` if some of their distances are not known.
    fn samples(
        &self,
        genotypes: &Genotypes,
        places: &Places,
        context: &mut Context,
    ) -> Result<Option<Level>> {
        let names = genotypes.samples();
        let placed: Vec<usize> =
            (0..names.len()).filter(|&sample| places.contains_key(&names[sample])).collect();
        let chosen = Vec::from_iter(
            equal_blocks(placed.len(), self.mantel_samples).iter().map(|run| placed[run.start]),
        );
        if chosen.len() < MIN_PLACES {
            return Ok(None);
        } else if chosen.len() < placed.len() {
            let (chosen, placed) = (thousands(chosen.len()), thousands(placed.len()));
            context.decision(
                format!("The Mantel test takes {chosen} of the {placed} samples with coordinates."),
                "--mantel-samples",
            );
        }
        let genotypes = match chosen.len() < names.len() {
            true => Cow::Owned(genotypes.select_samples(&chosen, context.spill_policy())?),
            false => Cow::Borrowed(genotypes),
        };
        let genetic =
            match distances(&genotypes, Metric::Ibs, context.runtime.memory, context.runtime.progress) {
                Ok(genetic) => genetic,
                Err(error) => {
                    context.warning(format!("There is no Mantel test among samples: {error}."));
                    return Ok(None);
                }
            };
        let km = great_circle_km(
            genetic.names.clone(),
            &Vec::from_iter(genetic.names.iter().map(|name| places[name])),
        );
        Ok(Some(Level { noun: "sample", measure: "1 − IBS", km, genetic }))
    }
}

/// The groups that have a place, less the few that keep some pair from having a distance.
fn groups(Compared { samples, groups, stats }: &Compared, places: &Places) -> Level {
    let mut sites = vec![Vec::new(); groups.names.len()];
    for (sample, &label) in samples.iter().zip(&groups.labels) {
        label.zip(places.get(sample)).inspect(|&(group, &place)| sites[group].push(place));
    }
    let linear =
        |a: usize, b: usize| (stats.between(a, b).fst.value / (1.0 - stats.between(a, b).fst.value)) as f32;
    let is_undefined = |a: usize, b: usize| a != b && !linear(a, b).is_finite();
    let mut placed: Vec<usize> = (0..sites.len()).filter(|&group| !sites[group].is_empty()).collect();
    placed.sort_by_cached_key(|&a| (0..sites.len()).filter(|&b| is_undefined(a, b)).count());
    let mut kept: Vec<usize> = Vec::new();
    for group in placed {
        if !kept.iter().any(|&other| is_undefined(group, other)) {
            kept.push(group);
        }
    }
    let (names, centres) =
        (pick(&groups.names, &kept), Vec::from_iter(kept.iter().filter_map(|&group| centre(&sites[group]))));
    let genetic = Distances::from_fn(names.clone(), |a, b| linear(kept[a], kept[b]));
    Level { noun: "group", measure: "Fst / (1 − Fst)", km: great_circle_km(names, &centres), genetic }
}

impl Level {
    fn figure(&self, stage: &str, test: &Mantel) -> Figure {
        let values = |distances: &Distances| Vec::from_iter(distances.lower.iter().map(|&x| f64::from(x)));
        let (km, genetic) = (values(&self.km), values(&self.genetic));
        let line = extent(km.iter().copied()).map(|km| [km, test.line[0] + test.line[1] * km]);
        let frame = Frame {
            area: Area::new(0.0, 0.0, 280.0, 200.0),
            x: Axis::from_zero("Great-circle distance (km)", km.iter().copied()),
            y: Axis::around(self.measure, genetic.iter().copied().chain(line.map(|[_, y]| y))),
        };
        let marker = |(&x, &y)| Marker { at: frame.at([x, y]), color: ACCENT, shape: 0 };
        let markers: Vec<Marker> = km.iter().zip(&genetic).map(marker).collect();
        let (mut canvas, [radius, opacity]) = (Canvas::default(), points::look(markers.len()));
        points::draw(&mut canvas, &markers, [0.8 * radius, 0.7 * opacity]);
        canvas.stroke(&frame.curve(line), Pen(CONTRAST, 1.4));
        frame.draw(&mut canvas);
        let caption = format!(
            "Each point is a pair of {}s, and the line is the least-squares fit (Mantel r = {:.2}). Separate clouds \
             point to distinct populations, which also pass this test.",
            self.noun, test.r
        );
        Figure::new(
            format!("{stage}.{}s", self.noun),
            &format!("Isolation by distance among {}s", self.noun),
            &caption,
            canvas,
        )
    }
}
