//! Hashes of files, and the cache key of each stage.

use std::{fs::File, io::Read, path::Path};

use blake3::{Hash, Hasher};

use super::Plan;
use crate::{Memory, Result, kernel::Width, read::open};

/// `None` for a pipe, and for a file that cannot be read, which its stage will report.
///
/// The file is read and not mapped: another job may cut it short, which would end in SIGBUS.
fn of_input(path: &Path) -> Option<Hash> {
    const WINDOW: u64 = 2 << 20;
    let file = (!open::is_stream(path)).then(|| File::open(path).ok())??;
    let read = |window: &mut Vec<u8>| {
        window.clear();
        (&file).take(WINDOW).read_to_end(window).ok()
    };
    let (mut hasher, mut window, mut next) = (Hasher::new(), Vec::new(), Vec::new());
    read(&mut window)?;
    while !window.is_empty() {
        rayon::join(|| read(&mut next), || hasher.update_rayon(&window)).0?;
        std::mem::swap(&mut window, &mut next);
    }
    Some(hasher.finalize())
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
