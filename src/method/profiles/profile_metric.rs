//! Measuring one profile against many, for any metric and any pattern of gaps.

use std::borrow::Cow;

use rayon::prelude::*;

use super::{
    Metric,
    metric::{correlation, shared, standardised},
    rank::Sorted,
    rank_panels::{RankPanels, RankQuery},
};
use crate::kernel::{
    Width,
    profiles::{LANES, PanelRow, Term, correlations, mean_differences},
};

/// A growing list of profiles, held in the form that their metric measures fastest.
pub struct ProfileMetric<'a> {
    metric: Metric,
    weights: &'a [f64],
    total_weight: f32,
    /// Subtracted from every profile before differences are taken in `f32`.
    origin: Vec<f64>,
    profiles: Vec<Cow<'a, [f64]>>,
    /// Each `LANES` profiles interleaved, for the metrics on values.
    panels: Vec<Vec<PanelRow>>,
    /// Their stand-in, for the metrics on ranks.
    ranked: Option<RankPanels<'a>>,
    pub width: Width,
}

/// A profile made ready to be measured against those of a [`ProfileMetric`].
pub struct Query<'a> {
    profile: &'a [f64],
    terms: Vec<Term>,
    ranked: RankQuery,
}

impl<'a> ProfileMetric<'a> {
    pub fn new(metric: Metric, weights: &'a [f64], profiles: Vec<Cow<'a, [f64]>>) -> Self {
        let first_value =
            |at: usize| profiles.iter().map(|profile| profile[at]).find(|x| !x.is_nan()).unwrap_or(0.0);
        let mut prepared = Self {
            metric,
            weights,
            total_weight: weights.iter().sum::<f64>() as f32,
            origin: (0..weights.len()).map(first_value).collect(),
            profiles: Vec::new(),
            panels: Vec::new(),
            ranked: RankPanels::new(metric, weights),
            width: Width::widest(),
        };
        if let Some(ranked) = &mut prepared.ranked {
            let sorted: Vec<Sorted> = profiles.par_iter().map(|profile| Sorted::new(profile)).collect();
            sorted.into_iter().for_each(|sorted| ranked.push(sorted));
        } else {
            let interleave = |profiles: &[Cow<[f64]>]| {
                let mut panel = prepared.empty_panel();
                for (lane, profile) in profiles.iter().enumerate() {
                    fill(&mut panel, lane, prepared.narrowed(profile));
                }
                panel
            };
            prepared.panels = profiles.par_chunks(LANES).map(interleave).collect();
        }
        Self { profiles, ..prepared }
    }

    fn empty_panel(&self) -> Vec<PanelRow> {
        vec![PanelRow::default(); self.weights.len()]
    }

    /// A profile in `f32`, moved and scaled in ways that leave its distances as they are.
    fn narrowed(&self, profile: &[f64]) -> Vec<f32> {
        if self.metric.is_correlation() {
            standardised(profile, self.weights, self.metric.is_centred()).map(|x| x as f32).collect()
        } else {
            profile.iter().zip(&self.origin).map(|(x, origin)| (x - origin) as f32).collect()
        }
    }

    pub fn len(&self) -> usize {
        self.profiles.len()
    }

    pub fn profile(&self, slot: usize) -> &[f64] {
        &self.profiles[slot]
    }

    pub fn push(&mut self, profile: Vec<f64>) {
        let slot = self.len();
        if let Some(ranked) = &mut self.ranked {
            ranked.push(Sorted::new(&profile));
        } else {
            if slot.is_multiple_of(LANES) {
                self.panels.push(self.empty_panel());
            }
            let values = self.narrowed(&profile);
            fill(&mut self.panels[slot / LANES], slot % LANES, values);
        }
        self.profiles.push(profile.into());
    }

    /// Keeps only these slots, which ascend, and numbers them anew.
    pub fn retain(&mut self, slots: &[usize]) {
        self.ranked.iter_mut().for_each(|ranked| ranked.retain(slots));
        for (to, &from) in slots.iter().enumerate().filter(|&(to, &from)| to != from) {
            self.profiles.swap(to, from);
            if self.ranked.is_some() {
                continue;
            }
            for at in 0..self.weights.len() {
                self.panels[to / LANES][at].0[to % LANES] = self.panels[from / LANES][at].0[from % LANES];
            }
        }
        self.profiles.truncate(slots.len());
        self.panels.truncate(slots.len().div_ceil(LANES));
    }

    pub fn query<'q>(&self, profile: &'q [f64]) -> Query<'q> {
        if let Some(ranked) = &self.ranked {
            return Query { profile, terms: Vec::new(), ranked: ranked.query(profile) };
        }
        let cells = self.narrowed(profile).into_iter().zip(self.weights).enumerate();
        let terms = cells
            .filter(|&(_, (x, &w))| w > 0.0 && !x.is_nan())
            .map(|(at, (x, &w))| Term::new(at, w as f32, x));
        Query { profile, terms: terms.collect(), ranked: RankQuery::default() }
    }

    /// Fills `out` with the distances to the profiles from `first` on, which is a multiple of `LANES`.
    /// Profiles that share no position are uncorrelated, and their mean difference is NaN.
    pub fn measure(&self, query: &Query, first: usize, out: &mut [f32]) {
        if let Some(ranked) = &self.ranked {
            ranked.correlate(self.width, &query.ranked, first, out);
            out.iter_mut().for_each(|r| *r = self.metric.of_correlation(*r));
            return;
        }
        for (out, panel) in out.chunks_mut(LANES).zip(first / LANES..) {
            out.copy_from_slice(&self.measure_panel(query, panel, out.len())[..out.len()]);
        }
    }

    /// The distances from a profile to all of those held.
    pub fn all(&self, profile: &[f64]) -> Vec<f32> {
        let mut distances = vec![0.0; self.len()];
        self.measure(&self.query(profile), 0, &mut distances);
        distances
    }

    /// The distance between two of the profiles held.
    pub fn between(&self, a: usize, b: usize) -> f32 {
        if let Some(ranked) = &self.ranked {
            return self.metric.of_correlation(ranked.between(a, b));
        }
        let first = b - b % LANES;
        let mut distances = [0.0; LANES];
        self.measure(&self.query(self.profile(a)), first, &mut distances[..=b - first]);
        distances[b - first]
    }

    fn measure_panel(&self, query: &Query, panel: usize, used: usize) -> [f32; LANES] {
        let (metric, lanes) = (self.metric, &self.panels[panel]);
        if !metric.is_correlation() {
            let means = mean_differences(self.width, &query.terms, lanes, metric != Metric::CityBlock);
            let root_of_sum = |mean: f32| (mean * self.total_weight).sqrt();
            return if metric == Metric::Euclidean { means.map(root_of_sum) } else { means };
        }
        let mut found = correlations(self.width, &query.terms, lanes, metric.is_centred());
        if found.iter().fold(false, |any, r| any | r.is_nan()) {
            let others = found[..used].iter_mut().zip(&self.profiles[panel * LANES..]);
            for (r, other) in others.filter(|(r, _)| r.is_nan()) {
                *r = correlation(shared(query.profile, other, self.weights), metric.is_centred()) as f32;
            }
        }
        found.map(|r| metric.of_correlation(r))
    }
}

fn fill(panel: &mut [PanelRow], lane: usize, values: Vec<f32>) {
    panel.iter_mut().zip(values).for_each(|(lanes, value)| lanes.0[lane] = value);
}
