use super::{Kind, Stage, StageKind, stage::AnyStage};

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
        Self { seed: Self::DEFAULT_SEED, skip_unsuitable: false, steps: Vec::new() }
    }
}

impl Plan {
    /// The seed when none is given.
    pub const DEFAULT_SEED: u64 = 1;

    /// Adds a stage that takes the results of `from`. Its files begin with `name`.
    pub fn add<S: Stage>(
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

    /// The stages so far that give one of `kinds`.
    pub fn giving(&self, kinds: &[Kind]) -> Vec<StageId> {
        (0..self.steps.len()).map(StageId).filter(|&id| kinds.contains(&self.output(id))).collect()
    }

    /// What a stage gives.
    pub fn output(&self, id: StageId) -> Kind {
        self.steps[id.0].kind.output
    }

    /// The steps whose records a step reads: for one that sums up, all before it.
    pub(super) fn summed_up_by(&self, step: usize) -> std::ops::Range<usize> {
        0..if self.steps[step].kind.sums_up { step } else { 0 }
    }

    /// Fits a step's inputs to its slots, and says of each whether it is required.
    pub(super) fn fit_slots(&self, step: &Step) -> Result<Vec<bool>, String> {
        let slots = step.kind.inputs;
        let either = |kinds: &[Kind]| kinds.iter().map(Kind::to_string).collect::<Vec<_>>().join(" or ");
        let mut filled = vec![false; slots.len()];
        let mut required = Vec::new();
        for input in step.from.iter().map(|&input| &self.steps[input]) {
            let gives = input.kind.output;
            let fits = |&slot: &usize| {
                slots[slot].accepts.contains(&gives) && (slots[slot].repeats || !filled[slot])
            };
            let Some(slot) = (0..slots.len()).find(fits) else {
                let takes: Vec<String> = slots.iter().map(|slot| either(slot.accepts)).collect();
                let takes = if takes.is_empty() { "no input".to_owned() } else { takes.join("; ") };
                return Err(format!(
                    "stage `{}` has no place for `{}`, which gives {gives}; it takes {takes}",
                    step.name, input.name
                ));
            };
            filled[slot] = true;
            required.push(slots[slot].required);
        }
        match slots.iter().zip(filled).find(|(slot, filled)| slot.required && !filled) {
            Some((slot, _)) => {
                Err(format!("stage `{}` needs {} as an input", step.name, either(slot.accepts)))
            }
            None => Ok(required),
        }
    }
}
