//! Hashes of files, and the cache key of each stage.

use std::path::Path;

use blake3::{Hash, Hasher};

use super::Plan;
use crate::{Memory, Result, data::Mapped, kernel::Width, read::open};

/// The hash of the first `length` bytes of a file, with little of it resident at a time.
pub fn of_mapped(file: &Mapped, length: usize) -> Hash {
    const WINDOW: usize = 16 << 20;
    let mut hasher = Hasher::new();
    for (index, window) in file[..length].chunks(WINDOW).enumerate() {
        hasher.update_rayon(window);
        file.release(index * WINDOW..(index + 1) * WINDOW);
    }
    hasher.finalize()
}

/// `None` for a pipe, and for a file that cannot be opened, which its stage will report.
fn of_input(path: &Path) -> Option<Hash> {
    let file = (!open::is_stream(path)).then(|| Mapped::open(path).ok())??;
    Some(of_mapped(&file, file.len()))
}

/// What tells this program from any other build, and from itself on other vector instructions.
fn program() -> String {
    let executable = std::env::current_exe().and_then(|path| path.metadata()).ok();
    let build = executable.map(|file| (file.len(), file.modified().ok()));
    format!("{} {build:?} {:?}", env!("CARGO_PKG_VERSION"), Width::widest())
}

/// Each step's key: a hash of the program, its parameters, its files' content and its inputs' keys.
/// A step that depends on a pipe has none.
pub fn stage_keys(plan: &Plan, memory: Memory) -> Result<Vec<Option<Hash>>> {
    let program = program();
    let mut keys = vec![None; plan.steps.len()];
    for index in plan.order() {
        let step = &plan.steps[index];
        let memory = step.kind.depends_on_memory.then_some(memory.0);
        let parameters = step.stage.parameters()?;
        let identity = (&program, plan.seed, &step.name, step.kind.name, parameters, memory, step.from.len());
        let mut hasher = Hasher::new();
        hasher.update(serde_json::json!(identity).to_string().as_bytes());

        let inputs = step.from.iter().copied().chain(plan.summed_up_by(index)).map(|input| keys[input]);
        let files = step.stage.files().into_iter().map(|path| of_input(&path));
        let sources: Option<Vec<Hash>> = inputs.chain(files).collect();
        keys[index] = sources.map(|sources| {
            sources.iter().fold(&mut hasher, |hasher, source| hasher.update(source.as_bytes())).finalize()
        });
    }
    Ok(keys)
}
