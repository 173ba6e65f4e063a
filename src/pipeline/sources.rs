//! Where a stage's inputs came from. Results of different data fit the same slots, but not each other.

use std::ops::Range;

use super::{Input, plan::Step};

/// The inputs of one stage of a plan.
pub struct Sources<'a> {
    pub(super) steps: &'a [Step],
    pub(super) step: &'a Step,
    /// The slot of each input.
    pub(super) slots: Vec<usize>,
}

impl Sources<'_> {
    /// Checks that the inputs in `slots` are, or were made from, one and the same `I`, as far as they
    /// have one.
    pub fn share<'a, I: Input<'a>>(&self, slots: Range<usize>) -> Result<(), String> {
        let inputs = self.step.from.iter().zip(&self.slots).filter(|(_, slot)| slots.contains(slot));
        let found: Vec<[usize; 2]> =
            inputs.filter_map(|(&input, _)| Some([input, self.nearest::<I>(input)?])).collect();
        let Some(other) = found.iter().find(|[_, source]| *source != found[0][1]) else { return Ok(()) };
        let [first, second] = [found[0], *other].map(|pair| match pair.map(|step| &self.steps[step].name) {
            [input, source] if input == source => format!("`{input}`"),
            [input, source] => format!("`{input}`, which was made from `{source}`,"),
        });
        Err(format!(
            "stage `{}` takes {first} and {second} but they must rest on one stage that gives {}",
            self.step.name,
            I::noun()
        ))
    }

    /// The stage that gives an `I` and is fewest steps above `step`, which may be that one.
    fn nearest<'a, I: Input<'a>>(&self, step: usize) -> Option<usize> {
        let mut level = vec![step];
        while !level.is_empty() {
            if let Some(&found) = level.iter().find(|&&step| I::accepts(self.steps[step].kind.output)) {
                return Some(found);
            }
            level =
                crate::data::stats::distinct(level.iter().flat_map(|&step| self.steps[step].from.clone())).0;
        }
        None
    }
}
