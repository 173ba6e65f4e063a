//! How one column colours a set of samples.

use std::collections::HashMap;

use serde::Serialize;

use super::{
    draw::axes::extent,
    palette::{self, ACCENT, Color, MISSING, Ramp},
};

const RAMP_STEPS: usize = 48;

/// One entry of a legend.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Level {
    pub label: String,
    pub color: Color,
    /// An index into [`palette::SHAPES`].
    pub shape: usize,
}

impl Level {
    pub fn new(label: &str, color: Color) -> Self {
        Self { label: label.to_owned(), color, shape: 0 }
    }
}

/// A level for each of some items.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Coloring {
    /// The column; empty if all items look alike.
    pub name: String,
    /// The last stands for a missing value.
    pub levels: Vec<Level>,
    pub codes: Vec<usize>,
    /// For a column of numbers, the values of the first level and of the last before the missing one.
    pub range: Option<[f64; 2]>,
}

impl Coloring {
    fn new(
        name: &str,
        levels: impl Iterator<Item = Level>,
        codes: impl IntoIterator<Item = Option<usize>>,
    ) -> Self {
        let mut levels: Vec<Level> = levels.collect();
        let codes = codes.into_iter().map(|code| code.unwrap_or(levels.len())).collect();
        levels.push(Level::new("NA", MISSING));
        Self { name: name.to_owned(), levels, codes, range: None }
    }

    /// The same look for every item.
    pub fn plain(items: usize) -> Self {
        let level = Level::new("", ACCENT);
        Self::new("", [level].into_iter(), vec![Some(0); items])
    }

    /// Colours `cells` by their place in `groups`, starting `offset` colours into the palette.
    pub fn of_groups(name: &str, groups: &[&str], offset: usize, cells: &[Option<String>]) -> Self {
        let places: HashMap<&str, usize> = groups.iter().copied().zip(0..).collect();
        let levels = groups.iter().enumerate().map(|(index, &group)| Level {
            label: group.to_owned(),
            color: palette::group_color(offset + index),
            shape: palette::shape(index, groups.len()),
        });
        Self::new(name, levels, cells.iter().map(|cell| places.get(cell.as_deref()?).copied()))
    }

    /// Colours items by cluster or module, counted from 0.
    pub fn of_clusters(name: &str, clusters: Vec<Option<usize>>) -> Self {
        let count = clusters.iter().flatten().max().map_or(0, |last| last + 1);
        let levels = (0..count).map(|cluster| Level {
            label: (cluster + 1).to_string(),
            color: palette::cluster_color(cluster),
            shape: palette::shape(cluster, count),
        });
        Self::new(name, levels, clusters)
    }

    /// Colours items along a ramp from the least value to the greatest.
    pub fn of_numbers(name: &str, values: &[f64]) -> Self {
        let [low, high] = extent(values.iter().copied());
        let levels = Ramp::SEQUENTIAL.steps(RAMP_STEPS).map(|color| Level::new("", color));
        let step = |value: f64| ((value - low) / (high - low) * (RAMP_STEPS - 1) as f64).round() as usize;
        let codes = values.iter().map(|&value| value.is_finite().then(|| step(value)));
        Self { range: Some([low, high]), ..Self::new(name, levels, codes) }
    }

    /// The code of a missing value, which is also the number of other levels.
    pub fn missing(&self) -> usize {
        self.levels.len() - 1
    }

    /// The level of an item.
    pub fn level(&self, item: usize) -> &Level {
        &self.levels[self.codes[item]]
    }

    /// The colouring of some of the items.
    pub fn of(&self, items: &[usize]) -> Self {
        self.with_codes(crate::data::pick(&self.codes, items))
    }

    /// The same levels, for other items.
    pub fn with_codes(&self, codes: Vec<usize>) -> Self {
        Self { name: self.name.clone(), levels: self.levels.clone(), codes, range: self.range }
    }

    /// The items of each level.
    pub fn members(&self) -> Vec<Vec<usize>> {
        let mut members = vec![Vec::new(); self.levels.len()];
        self.codes.iter().enumerate().for_each(|(item, &code)| members[code].push(item));
        members
    }

    /// The levels that some item has.
    pub fn present(&self) -> Vec<&Level> {
        let mut seen = vec![false; self.levels.len()];
        self.codes.iter().for_each(|&code| seen[code] = true);
        self.levels.iter().zip(seen).filter_map(|(level, seen)| seen.then_some(level)).collect()
    }

    /// How much likelier neighbouring items are to share a level than any two: 0 by chance, 1 at most.
    pub fn clumping(&self) -> f64 {
        let items = self.codes.len() as f64;
        let alike = self.codes.windows(2).filter(|pair| pair[0] == pair[1]).count() as f64 / items;
        let chance: f64 = self.members().iter().map(|members| (members.len() as f64 / items).powi(2)).sum();
        (alike - chance) / (1.0 - chance).max(f64::EPSILON)
    }

    /// Whether it divides the items into groups or clusters.
    pub fn is_discrete(&self) -> bool {
        self.range.is_none() && !self.name.is_empty()
    }
}
