use serde::{Deserialize, Serialize};

use crate::{
    Error,
    data::{Table, wording::count},
};

/// What a filter removes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Unit {
    /// Samples.
    Sample,
    /// Variants.
    Variant,
}

impl Unit {
    /// What one of them is called.
    pub fn noun(self) -> &'static str {
        match self {
            Self::Sample => "sample",
            Self::Variant => "variant",
        }
    }
}

/// What one filter took.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Removal {
    /// Why they went, in words that follow "12 variants".
    pub step: String,
    /// The flag that governs the filter, if one does.
    pub flag: Option<String>,
    /// Samples or variants.
    pub unit: Unit,
    /// How many went.
    pub removed: usize,
    /// How many stayed.
    pub remaining: usize,
}

/// What each filter took, in the order they ran.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Removals(pub Vec<Removal>);

impl Removals {
    /// Records a filter that took the count of `unit` from `before` to `after`.
    pub fn push(
        &mut self,
        step: impl Into<String>,
        flag: Option<&str>,
        unit: Unit,
        before: usize,
        after: usize,
    ) {
        let flag = flag.map(str::to_owned);
        self.0.push(Removal { step: step.into(), flag, unit, removed: before - after, remaining: after });
    }

    /// Adds what the same filters took from other variants of the same samples.
    pub fn add(&mut self, other: &Self) {
        for (total, more) in self.0.iter_mut().zip(&other.0).filter(|(total, _)| total.unit == Unit::Variant)
        {
            total.removed += more.removed;
            total.remaining += more.remaining;
        }
        self.0.extend(other.0.iter().skip(self.0.len()).cloned());
    }

    /// One row a filter.
    pub fn table(&self) -> Table {
        Table::default()
            .text("step", self.0.iter().map(|removal| &removal.step))
            .text("unit", self.0.iter().map(|removal| format!("{}s", removal.unit.noun())))
            .counts("removed", self.0.iter().map(|removal| removal.removed))
            .counts("remaining", self.0.iter().map(|removal| removal.remaining))
    }

    /// The sentence for filters that have left none of `unit`.
    pub fn explain_nothing_left(&self, unit: Unit) -> String {
        let describe = |removal: &Removal| {
            let flag = removal.flag.as_ref().map(|flag| format!(" ({flag})")).unwrap_or_default();
            format!("{}{flag}", removal.phrase())
        };
        let taken: Vec<String> = self.0.iter().filter(|removal| removal.removed > 0).map(describe).collect();
        format!("no {} is left after dropping {}", unit.noun(), taken.join("; "))
    }

    /// The error for filters that have left none of `unit`.
    pub fn nothing_left(&self, unit: Unit) -> Error {
        Error::Data(self.explain_nothing_left(unit))
    }
}

impl Removal {
    /// Such as "12 variants with more than two alleles".
    pub fn phrase(&self) -> String {
        format!("{} {}", count(self.removed, self.unit.noun()), self.step)
    }
}
