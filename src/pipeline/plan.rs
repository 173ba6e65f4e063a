use std::path::PathBuf;

use super::{Kind, Sources, Stage, StageKind, Taken, inputs::Number, stage::AnyStage};
use crate::{Error, Runtime};

/// A stage's place in a [`Plan`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct StageId(pub(super) usize);

/// A stage in a plan.
pub(super) struct Step {
    pub name: String,
    pub kind: StageKind,
    pub stage: Box<dyn AnyStage>,
    /// The steps whose results it takes; all come before it.
    pub from: Vec<usize>,
}

/// A graph of stages, each after those whose results it takes.
pub struct Plan {
    /// The seed of every random choice.
    pub seed: u64,
    /// Whether a stage that does not suit the data is skipped, with those that need its result,
    /// rather than ending the run.
    pub skip_unsuitable: bool,
    pub(super) steps: Vec<Step>,
}

impl Default for Plan {
    fn default() -> Self {
        Self { seed: Runtime::DEFAULT_SEED, skip_unsuitable: false, steps: Vec::new() }
    }
}

impl Plan {
    /// The version of the plan file's format.
    pub const FORMAT: u64 = 1;

    /// Adds a stage that takes the results of `from`. Its files begin with `name`.
    pub(crate) fn add<S: Stage>(
        &mut self,
        name: &str,
        stage: S,
        from: impl IntoIterator<Item = StageId>,
    ) -> StageId {
        self.steps.push(Step {
            name: name.to_owned(),
            kind: StageKind::of::<S>(),
            stage: Box::new(stage),
            from: from.into_iter().map(|id| id.0).collect(),
        });
        StageId(self.steps.len() - 1)
    }

    /// Whether a stage has this name.
    pub(crate) fn has(&self, name: &str) -> bool {
        self.steps.iter().any(|step| step.name == name)
    }

    /// The stages so far whose results can be taken as a `T`.
    pub(crate) fn giving<T: Taken + ?Sized>(&self) -> impl Iterator<Item = StageId> {
        (0..self.steps.len()).map(StageId).filter(|&id| self.output(id).offers::<T>())
    }

    /// What a stage gives.
    pub(crate) fn output(&self, id: StageId) -> Kind {
        self.steps[id.0].kind.output
    }

    /// The stages whose results a stage takes.
    pub(crate) fn inputs(&self, id: StageId) -> impl Iterator<Item = StageId> {
        self.steps[id.0].from.iter().copied().map(StageId)
    }

    /// An order in which the steps can run: as they were added, with those that sum up last.
    pub(super) fn order(&self) -> Vec<usize> {
        let mut order: Vec<usize> = (0..self.steps.len()).collect();
        order.sort_by_key(|&step| self.steps[step].kind.sums_up);
        order
    }

    /// The steps whose records a step reads: for one that sums up, all that run before it.
    pub(super) fn summed_up_by(&self, step: usize) -> Vec<usize> {
        self.order().into_iter().take_while(|&other| self.steps[step].kind.sums_up && other != step).collect()
    }

    /// Every file that a stage reads.
    pub(super) fn input_files(&self) -> Vec<PathBuf> {
        self.steps.iter().flat_map(|step| step.stage.files()).collect()
    }

    /// Checks every stage's name, parameters and inputs.
    pub fn check(&self) -> crate::Result<()> {
        (0..self.steps.len()).try_for_each(|step| {
            self.check_name(step).map_err(Error::Usage)?;
            self.fit_slots(&self.steps[step]).map_err(Error::Usage)?;
            self.steps[step].stage.check()
        })
    }

    /// A name begins file names, on file systems that may ignore case.
    pub(super) fn check_name(&self, step: usize) -> Result<(), String> {
        let name = &self.steps[step].name;
        if name.is_empty() || !name.chars().all(|c| c.is_ascii_alphanumeric() || c == '-' || c == '_') {
            return Err(format!("the stage name `{name}` may hold only letters, digits, `-` and `_`"));
        }
        if self.steps[..step].iter().any(|earlier| earlier.name.eq_ignore_ascii_case(name)) {
            return Err(format!("two stages are named `{name}`"));
        }
        Ok(())
    }

    /// Fits a step's inputs to its slots. Gives each input's slot, and whether the step needs it.
    pub(super) fn fit_slots(&self, step: &Step) -> Result<Vec<(usize, bool)>, String> {
        let slots = (step.kind.slots)();
        let mut held = vec![Vec::new(); slots.len()];
        let mut places = Vec::new();
        for input in step.from.iter().map(|&input| &self.steps[input]) {
            let gives = input.kind.output;
            if input.kind.sums_up && !step.kind.sums_up {
                return Err(format!(
                    "stage `{}` cannot follow `{}`, which sums up the run",
                    step.name, input.name
                ));
            }
            let Some(slot) = (0..slots.len()).find(|&slot| slots[slot].has_room(gives, &held[slot])) else {
                return Err(format!(
                    "stage `{}` has no place for `{}`, which gives {}; it takes {}",
                    step.name,
                    input.name,
                    gives.noun,
                    step.kind.takes()
                ));
            };
            held[slot].push(gives);
            places.push((slot, slots[slot].number == Number::One));
        }
        match slots.iter().zip(held).find(|(slot, held)| slot.number == Number::One && held.is_empty()) {
            Some((slot, _)) => Err(format!("stage `{}` needs {} as an input", step.name, slot)),
            None => {
                let slots = places.iter().map(|&(slot, _)| slot).collect();
                (step.kind.check_sources)(&Sources { steps: &self.steps, step, slots }).map(|()| places)
            }
        }
    }
}
