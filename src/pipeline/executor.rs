use std::{path::PathBuf, sync::Arc, time::Instant};

use super::{Context, Inputs, Plan, Value};
use crate::{Error, Memory, Progress, Result, Silent, data::Record};

/// Where and within what limits a plan runs.
pub struct Settings {
    /// The results folder.
    pub out: PathBuf,
    /// The memory limit.
    pub memory: Memory,
}

/// Watches a run.
pub trait Observer: Sync {
    /// The progress sink of a stage that is starting. It is dropped when the stage ends.
    fn stage(&self, name: &str) -> Box<dyn Progress>;
}

/// Watches nothing.
pub struct Unobserved;

impl Observer for Unobserved {
    fn stage(&self, _: &str) -> Box<dyn Progress> {
        Box::new(Silent)
    }
}

/// A stage that has ended.
pub struct Finished {
    /// What it had to tell.
    pub record: Arc<Record>,
    /// How long it took.
    pub seconds: f64,
}

/// Runs a plan.
pub fn execute(plan: &Plan, settings: &Settings, observer: &dyn Observer) -> Result<Vec<Finished>> {
    let mut finished: Vec<Finished> = Vec::new();
    let mut values: Vec<Option<Arc<Value>>> = Vec::new();
    std::fs::create_dir_all(&settings.out).map_err(Error::io(&settings.out))?;
    let staging = tempfile::tempdir_in(&settings.out).map_err(Error::io(&settings.out))?;
    for (index, step) in plan.steps.iter().enumerate() {
        step.stage.check()?;
        let required = plan.fit_slots(step).map_err(Error::Usage)?;
        let start = Instant::now();
        let progress = observer.stage(&step.name);
        let record = Record { stage: step.name.clone(), kind: step.kind.name.into(), ..Record::default() };
        let mut context = Context {
            seed: plan.seed,
            memory: settings.memory,
            progress: &*progress,
            staging: staging.path(),
            destination: &settings.out,
            record,
        };
        let inputs = Inputs {
            values: step
                .from
                .iter()
                .filter_map(|&i| Some((plan.steps[i].name.clone(), values[i].clone()?)))
                .collect(),
            records: plan.summed_up_by(index).map(|i| finished[i].record.clone()).collect(),
        };
        let outcome = if step.from.iter().zip(required).any(|(&i, required)| required && values[i].is_none())
        {
            Err(Error::Unsuitable("an input was skipped".into()))
        } else {
            step.stage.run(&inputs, &mut context)
        };
        values.push(match outcome {
            Err(Error::Unsuitable(why)) if plan.skip_unsuitable => {
                context.record.skipped = Some(why);
                None
            }
            outcome => Some(Arc::new(outcome?)),
        });
        finished.push(Finished { record: Arc::new(context.record), seconds: start.elapsed().as_secs_f64() });
    }
    for file in finished.iter().flat_map(|stage| &stage.record.files) {
        let to = settings.out.join(file);
        std::fs::create_dir_all(to.parent().unwrap())
            .and_then(|()| std::fs::rename(staging.path().join(file), &to))
            .map_err(Error::io(&to))?;
    }
    Ok(finished)
}
