//! Runs a plan's stages on the thread pool, each as soon as its inputs are there.

use std::{
    sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError},
    time::Instant,
};

use blake3::Hash;

use super::{Cache, Context, Plan, Value, context::Shared, digest, results::Results, staging::Staging};
use crate::{Error, Memory, Progress, Result, Runtime, Silent, data::Record};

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
#[derive(Clone, Debug)]
pub struct Finished {
    /// What it had to tell.
    pub record: Arc<Record>,
    /// How long it took; stages overlap.
    pub seconds: f64,
    /// Whether it came from the cache.
    pub cached: bool,
}

#[derive(Default)]
struct Status {
    started: bool,
    finished: Option<Finished>,
    /// Its result, until the last stage that takes it has started.
    value: Option<Arc<dyn Value>>,
}

/// What a stage starts with.
struct Start {
    /// The results of its `from` list; `None` for a stage that was skipped.
    values: Vec<Option<Arc<dyn Value>>>,
    /// For a stage that sums up the run, the records of the others.
    records: Vec<Arc<Record>>,
}

#[derive(Default)]
struct State {
    steps: Vec<Status>,
    failures: Vec<(usize, Error)>,
}

impl State {
    /// No more stages run at once than there are threads, and none starts after a failure. Each
    /// stage that works up to the memory limit counts on all of it, so those take turns.
    fn has_room_for(&self, step: usize, plan: &Plan) -> bool {
        let running = || {
            (0..self.steps.len())
                .filter(|&other| self.steps[other].started && self.steps[other].finished.is_none())
        };
        let is_hungry = |step: usize| plan.steps[step].kind.depends_on_memory;
        self.failures.is_empty()
            && running().count() < rayon::current_num_threads()
            && !(is_hungry(step) && running().any(is_hungry))
    }
}

pub(super) struct Executor<'a> {
    pub plan: &'a Plan,
    pub memory: Memory,
    pub cache: Option<&'a Cache>,
    pub staging: &'a Staging,
    pub results: &'a Results<'a>,
    pub observer: &'a dyn Observer,
    /// The first failure to write to the cache, which does not stop a run.
    pub cache_failure: &'a OnceLock<std::io::Error>,
    pub shared: Shared,
}

struct Running<'a> {
    job: &'a Executor<'a>,
    keys: Vec<Option<Hash>>,
    state: Mutex<State>,
}

impl Executor<'_> {
    /// Runs every stage that the cache does not hold, and returns all by their index in the plan.
    pub fn run(&self) -> Result<Vec<Finished>> {
        let steps = self.plan.steps.len();
        let mut keys = if self.cache.is_some() {
            digest::stage_keys(self.plan, self.memory)?
        } else {
            vec![None; steps]
        };
        for (key, _) in keys.iter_mut().zip(&self.plan.steps).filter(|(_, step)| step.kind.names_files) {
            *key =
                key.map(|key| blake3::keyed_hash(key.as_bytes(), self.staging.published_name("").as_bytes()));
        }
        let state = State { steps: self.restore(&keys), ..State::default() };
        let running = Running { job: self, keys, state: Mutex::new(state) };
        rayon::scope(|scope| running.start_ready(scope, running.state()));

        let state = running.state.into_inner().unwrap_or_else(PoisonError::into_inner);
        match state.failures.into_iter().min_by_key(|(step, _)| *step) {
            Some((_, error)) => Err(error),
            None => Ok(state.steps.into_iter().filter_map(|status| status.finished).collect()),
        }
    }

    /// Goes from the last stage back, so that a result is loaded only for a stage that must run.
    fn restore(&self, keys: &[Option<Hash>]) -> Vec<Status> {
        let mut steps: Vec<Status> = keys.iter().map(|_| Status::default()).collect();
        for step in self.plan.order().into_iter().rev() {
            let start = Instant::now();
            let wanted = self.is_wanted(step, &steps).then_some(self.plan.steps[step].kind.output);
            let entry =
                self.cache.zip(keys[step]).and_then(|(cache, key)| cache.restore(key, wanted, self.staging));
            if let Some((record, value)) =
                entry.filter(|(record, _)| record.skipped.is_none() || self.plan.skip_unsuitable)
            {
                let finished = Finished {
                    record: Arc::new(record),
                    seconds: start.elapsed().as_secs_f64(),
                    cached: true,
                };
                steps[step] = Status { started: true, finished: Some(finished), value: value.map(Arc::from) };
            }
        }
        steps
    }

    /// Whether a stage that has yet to start takes this one's result.
    fn is_wanted(&self, step: usize, steps: &[Status]) -> bool {
        self.plan.steps.iter().zip(steps).any(|(user, status)| !status.started && user.from.contains(&step))
    }

    /// Runs one stage. One that is skipped gives a record and no result.
    fn run_stage(&self, index: usize, inputs: Start) -> Result<(Record, Option<Box<dyn Value>>)> {
        let step = &self.plan.steps[index];
        let blank = Record { stage: step.name.clone(), ..Record::default() };
        let slots = self.plan.fit_slots(step).map_err(Error::Usage)?;
        let mut given = Vec::new();
        for ((&input, value), (slot, is_required)) in step.from.iter().zip(&inputs.values).zip(slots) {
            let name = self.plan.steps[input].name.as_str();
            match value {
                Some(value) => given.push((slot, (name, &**value))),
                None if is_required => {
                    let skipped = Some(format!("it needs `{name}`, which was skipped"));
                    return Ok((Record { skipped, ..blank }, None));
                }
                None => {}
            }
        }

        let progress = self.observer.stage(&step.name);
        let mut context = Context {
            runtime: Runtime { seed: self.plan.seed, memory: self.memory, progress: &*progress },
            records: &inputs.records,
            staging: Some(self.staging),
            shared: &self.shared,
            record: blank.clone(),
        };
        match step.stage.run(&given, &mut context) {
            Ok(value) => {
                context.record.files.iter().try_for_each(|file| self.results.check_place(file))?;
                Ok((context.record, Some(value)))
            }
            Err(Error::Unsuitable(reason)) if self.plan.skip_unsuitable => {
                self.staging.discard(&context.record.files);
                Ok((Record { skipped: Some(reason), ..blank }, None))
            }
            Err(error) => Err(error),
        }
    }
}

impl<'a> Running<'a> {
    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Starts the stages whose inputs are there, as far as there is room, and
    /// lets go of the results that nothing else will take.
    fn start_ready<'s>(&'s self, scope: &rayon::Scope<'s>, mut state: MutexGuard<State>) {
        let plan = self.job.plan;
        for (index, step) in plan.steps.iter().enumerate() {
            if state.steps[index].started || !state.has_room_for(index, plan) {
                continue;
            }
            let record = |&input: &usize| Some(Arc::clone(&state.steps[input].finished.as_ref()?.record));
            let records: Option<Vec<_>> = plan.summed_up_by(index).iter().map(record).collect();
            let Some(records) = records.filter(|_| step.from.iter().all(|input| record(input).is_some()))
            else {
                continue;
            };
            let values = step.from.iter().map(|&input| state.steps[input].value.clone()).collect();
            let inputs = Start { values, records };
            state.steps[index].started = true;
            scope.spawn(move |scope| self.run_and_continue(scope, index, inputs));
        }
        for index in 0..plan.steps.len() {
            if state.steps[index].value.is_some() && !self.job.is_wanted(index, &state.steps) {
                state.steps[index].value = None;
            }
        }
    }

    fn run_and_continue<'s>(&'s self, scope: &rayon::Scope<'s>, index: usize, inputs: Start) {
        let start = Instant::now();
        let outcome = self.job.run_stage(index, inputs);
        let seconds = start.elapsed().as_secs_f64();
        let (record, value) = match outcome {
            Ok((record, value)) => (Arc::new(record), value.map(Arc::from)),
            Err(error) => return self.state().failures.push((index, error)),
        };

        let mut state = self.state();
        state.steps[index].finished = Some(Finished { record: Arc::clone(&record), seconds, cached: false });
        state.steps[index].value.clone_from(&value);
        self.start_ready(scope, state);

        if let Some((cache, key)) = self.job.cache.zip(self.keys[index])
            && let Err(error) = cache.store(key, &record, value.as_deref(), self.job.staging, self.job.memory)
        {
            let _ = self.job.cache_failure.set(error);
        }
    }
}
