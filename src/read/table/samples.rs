//! The general rule: columns of numbers are samples as far as their values are like each other's.
//!
//! No word in a name counts. Names only show which columns belong together, as `ctl_1` and `ctl_2` do.

use std::collections::{BTreeMap, HashSet};

use ndarray::Array2;
use rayon::prelude::*;

use super::{
    layout::Layout,
    profile::{Profile, dot, middle},
};
use crate::data::wording::some_of;

/// Fewer rows say nothing of a column.
const MIN_ROWS: usize = 5;
/// Fewer rows give correlations by chance.
const MIN_ROWS_TO_CORRELATE: usize = 20;
/// Columns are compared with at most this many others.
const MAX_COMPARED: usize = 24;

/// Those of `columns` that are samples, or why that cannot be told.
pub fn among(layout: &Layout, numbers: &Array2<f64>, columns: Vec<usize>) -> Result<Vec<usize>, String> {
    // A wide table may have its genes in columns, and those need not be alike.
    if numbers.nrows() < MIN_ROWS || columns.len() < 3 || columns.len() > numbers.nrows().max(64) {
        return Ok(columns);
    }
    let profiles = columns.par_iter().map(|&column| Profile::of(numbers, column, layout.name(column)));
    // An empty column is a failed sample at worst, and normalisation reports it.
    let (empty, mut left): (Vec<Profile>, Vec<Profile>) =
        profiles.partition(|profile| profile.magnitude.is_nan());
    for rule in [probabilities, summaries, lesser_measures, strangers] {
        let others = rule(&left)?;
        left.retain(|profile| !others.contains(&profile.column));
    }
    let mut samples: Vec<usize> = left.iter().chain(&empty).map(|profile| profile.column).collect();
    samples.sort_unstable();
    Ok(samples)
}

/// The columns that one rule finds not to be samples, or the refusal.
type Verdict = Result<HashSet<usize>, String>;

/// Whether a name has a serial number, as most samples' names do.
fn is_numbered(name: &str) -> bool {
    name.to_lowercase()
        .replace("log2", "")
        .replace("log10", "")
        .contains(|letter: char| letter.is_ascii_digit())
}

/// The columns that stand for the samples: the numbered ones if there are enough, or else all.
fn peers<'a>(columns: &'a [Profile<'a>]) -> Vec<&'a Profile<'a>> {
    let numbered: Vec<&Profile> = columns.iter().filter(|column| is_numbered(column.name)).collect();
    if numbered.len() >= 3.min(columns.len().div_ceil(2)).max(2) {
        numbered
    } else {
        columns.iter().collect()
    }
}

/// P-values: fractions from 0 to 1 among samples that are on another scale.
fn probabilities(columns: &[Profile]) -> Verdict {
    let peers = peers(columns);
    let is_on_other_scale = |peer: &&&Profile| {
        !peer.is_probability
            && (peer.magnitude > 0.5 || (peer.is_signed && peer.values.len() >= MIN_ROWS_TO_CORRELATE))
    };
    let are_minority = 2 * peers.iter().filter(is_on_other_scale).count() >= peers.len();
    Ok(columns
        .iter()
        .filter(|column| are_minority && column.is_probability)
        .map(|column| column.column)
        .collect())
}

/// Columns that hold, row by row, the sum, mean, median or maximum of a run of others.
fn summaries(columns: &[Profile]) -> Verdict {
    type Statistic = fn(&mut [f64]) -> f64;
    const STATISTICS: [Statistic; 4] = [
        |cells| cells.iter().sum(),
        |cells| cells.iter().sum::<f64>() / cells.len() as f64,
        |cells| {
            cells.sort_unstable_by(f64::total_cmp);
            (cells[(cells.len() - 1) / 2] + cells[cells.len() / 2]) / 2.0
        },
        |cells| cells.iter().copied().fold(f64::MIN, f64::max),
    ];
    // The search is long, so in a wide table it keeps to the sides.
    let reach = if columns.len() <= MAX_COMPARED { MAX_COMPARED } else { 5 };
    let places: Vec<usize> =
        (0..columns.len()).filter(|&at| at.min(columns.len() - 1 - at) < reach).collect();
    let sums_up = |&&own: &&usize| {
        let Profile { values, magnitude, .. } = &columns[own];
        let rows: Vec<usize> = (0..values.len()).filter(|&row| values[row].abs() > 0.0).collect();
        let rounding = (0.01 * 10_f64.powf(*magnitude)).min(0.051);
        let holds = |run: &[Profile], statistic: Statistic| {
            rows.iter().all(|&row| {
                let mut cells: Vec<f64> =
                    run.iter().map(|column| column.values[row]).filter(|x| !x.is_nan()).collect();
                !cells.is_empty()
                    && (statistic(&mut cells) - values[row]).abs() <= rounding + 1e-4 * values[row].abs()
            })
        };
        // A copy of a sample is the mean of other copies, and the sum of one and a failed sample.
        let is_copy =
            places.iter().any(|&other| other != own && holds(&columns[other..=other], STATISTICS[0]));
        let runs = places.iter().flat_map(|&first| places.iter().map(move |&last| first..=last));
        let mut runs =
            runs.filter(|run| run.start() < run.end() && !run.contains(&own)).map(|run| &columns[run]);
        // Rows of few different values, as sparse counts have, fit by chance.
        let different: HashSet<u64> = rows.iter().map(|&row| values[row].to_bits()).collect();
        different.len() >= MIN_ROWS
            && !is_copy
            && runs.any(|run| STATISTICS.iter().any(|&statistic| holds(run, statistic)))
    };
    Ok(places.iter().filter(sums_up).map(|&own| columns[own].column).collect())
}

/// Several measures of each sample, such as `a_count` and `a_fpkm`. Small counts give way to values a
/// thousand times greater, as peptides do to intensities; any other choice is the user's.
fn lesser_measures(columns: &[Profile]) -> Verdict {
    // Each way to cut a name in two gives a pattern, and the sample that fills it.
    let mut patterns: BTreeMap<String, BTreeMap<&str, &Profile>> = BTreeMap::new();
    for column in columns.iter().filter(|column| column.name.len() < 200) {
        let name = column.name;
        for (at, _) in name.match_indices([' ', '_', '.', '-', ':']) {
            patterns.entry(format!("{}*", &name[..=at])).or_default().insert(&name[at + 1..], column);
            patterns.entry(format!("*{}", &name[at..])).or_default().insert(&name[..at], column);
        }
    }
    let mut by_samples: BTreeMap<Vec<&str>, Vec<(&String, Vec<&Profile>)>> = BTreeMap::new();
    for (pattern, members) in patterns.iter().filter(|(_, members)| members.len() > 1) {
        let measure = (pattern, members.values().copied().collect());
        by_samples.entry(members.keys().copied().collect()).or_default().push(measure);
    }
    let mut lesser = HashSet::new();
    let mut by_samples = Vec::from_iter(by_samples);
    by_samples.sort_by_key(|(samples, _)| std::cmp::Reverse(samples.len()));
    for (samples, mut measures) in by_samples {
        let magnitude = |members: &[&Profile]| middle(members.iter().map(|member| member.magnitude));
        let all = |members: &[&Profile], whole: bool| members.iter().all(|member| member.is_whole == whole);
        measures.sort_by(|a, b| magnitude(&b.1).total_cmp(&magnitude(&a.1)));
        let (pattern, greatest) = &measures[0];
        // Bare numbers are replicates, and conditions may differ much in depth.
        let are_named = samples.iter().all(|sample| sample.contains(char::is_alphabetic));
        for (other, members) in &measures[1..] {
            let gap = magnitude(greatest) - magnitude(members);
            let differ = [true, false].into_iter().any(|whole| all(greatest, whole) && all(members, !whole));
            if gap > 3.0 && magnitude(greatest) > 4.0 && all(members, true) {
                lesser.extend(members.iter().map(|member| member.column));
            } else if gap > 3.0 || (are_named && (differ || gap > 2.0)) {
                return Err(format!(
                    "the columns `{pattern}` and `{other}` look like two measures of the same samples; \
                     choose one, as with --sample-columns '{pattern}', or take all with --sample-columns '*'"
                ));
            }
        }
    }
    Ok(lesser)
}

/// How far a column's values are from those of the samples.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Likeness {
    Like,
    Doubtful,
    Unlike,
}

/// What a typical sample is like.
struct Typical<'a> {
    peers: Vec<(&'a Profile<'a>, Vec<f64>)>,
    /// A peer's correlation with the others.
    agreement: f64,
}

impl<'a> Typical<'a> {
    fn of(peers: &[&'a Profile<'a>]) -> Self {
        let spread = peers.iter().step_by(peers.len().div_ceil(MAX_COMPARED).max(1));
        let typical = Self { peers: spread.map(|&peer| (peer, peer.ranks())).collect(), agreement: 0.0 };
        let agreement = middle(typical.peers.iter().map(|(peer, ranks)| typical.agreement_of(peer, ranks)));
        Self { agreement, ..typical }
    }

    fn others(&self, own: &Profile) -> impl Iterator<Item = &(&'a Profile<'a>, Vec<f64>)> {
        self.peers.iter().filter(move |(peer, _)| peer.column != own.column)
    }

    /// The correlation with the closest peer, so that a small group of samples vouches for itself.
    fn agreement_of(&self, own: &Profile, ranks: &[f64]) -> f64 {
        self.others(own).map(|(_, other)| dot(ranks, other)).fold(0.0, f64::max)
    }

    /// Two signs count: a column does not rise and fall with the samples, and its numbers are of another kind.
    fn likeness(&self, own: &Profile) -> Likeness {
        let usual = |trait_of: fn(&Profile) -> f64| middle(self.others(own).map(|(peer, _)| trait_of(peer)));
        let none_is = |is: &dyn Fn(&Profile) -> bool| !self.others(own).any(|(peer, _)| is(peer));
        let can_tell = own.values.len() >= MIN_ROWS_TO_CORRELATE && self.agreement >= 0.6;
        let follows = can_tell && self.agreement_of(own, &own.ranks()) >= 0.7 * self.agreement;
        // A shallow library is small too, but is then full of zeros.
        let gap = own.magnitude - usual(|peer| peer.magnitude);
        let gap = if own.zeros < 0.1 { gap.abs() } else { gap };
        let has_other_form = none_is(&|peer| peer.is_whole == own.is_whole)
            || (own.is_signed && none_is(&|peer| peer.values.iter().any(|&x| x < 0.0)));
        let is_of_other_kind =
            has_other_form || gap > 0.5 || (own.zeros == 0.0 && usual(|peer| peer.zeros) > 0.1);
        match (can_tell, follows) {
            _ if gap > if follows { 3.0 } else { 2.0 } => Likeness::Unlike,
            (true, false) if is_of_other_kind => Likeness::Unlike,
            (true, false) => Likeness::Doubtful,
            (true, true) if has_other_form => Likeness::Doubtful,
            (false, _) if is_of_other_kind => Likeness::Doubtful,
            _ => Likeness::Like,
        }
    }
}

/// Single columns such as a length, a position or a score. One whose values are unlike the samples'
/// goes if its name stands apart as well; with less evidence than that, the user must say.
fn strangers(columns: &[Profile]) -> Verdict {
    let peers = peers(columns);
    let typical = Typical::of(&peers);
    let first_word =
        |column: &Profile| column.name.split(|c: char| !c.is_alphabetic()).next().map(str::to_owned);
    let mut words: BTreeMap<Option<String>, usize> = BTreeMap::new();
    peers.iter().for_each(|peer| *words.entry(first_word(peer)).or_default() += 1);
    let unsigned = peers.iter().filter(|peer| !peer.values.iter().any(|&x| x < 0.0)).count();
    let (mut strangers, mut doubtful) = (HashSet::new(), Vec::new());
    for column in columns {
        let is_peer = peers.len() == columns.len() || is_numbered(column.name);
        // Named like other samples, it is at worst an outlier, unless its signs show a fold change.
        if is_peer && column.is_signed && 2 * unsigned > peers.len() {
            doubtful.push(column.name);
            continue;
        }
        let has_kin = is_peer && (words[&first_word(column)] > 1 || peers.len() > 2 * MAX_COMPARED);
        if has_kin || columns.len() < 3 {
            continue;
        }
        match (typical.likeness(column), is_peer) {
            (Likeness::Unlike, false) => drop(strangers.insert(column.column)),
            (Likeness::Unlike, true) | (Likeness::Doubtful, false) => doubtful.push(column.name),
            _ => {}
        }
    }
    if doubtful.is_empty() {
        return Ok(strangers);
    }
    Err(format!(
        "cannot tell whether these columns are samples, since their values are unlike the others': {}. \
         If they are not, give --annotations '{}'. If they are, name all the samples with --sample-columns, \
         where '*' takes every column of numbers. If the rows are the samples, give --samples-in rows",
        some_of(doubtful.iter().map(|name| format!("`{name}`"))),
        doubtful[..doubtful.len().min(20)].join(",")
    ))
}
