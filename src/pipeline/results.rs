//! What a finished run does to the files that are in the results folder.
//!
//! A command destroys only what it alone wrote and nobody has edited. Any other result stays, or is
//! set aside if it is in the way.

use std::{
    collections::BTreeSet,
    fs::File,
    path::{Path, PathBuf},
};

use super::{
    manifest::{Manifest, Written, fingerprint},
    publish::{EarlierFiles, next_set_aside_folder, publish},
    staging::Staging,
};
use crate::{Error, Result};

/// The last file to appear, so that its presence means that the run is complete.
pub const RUN_FILE: &str = "run.json";

/// It is never removed: two commands could then each hold a lock of their own.
const LOCK: &str = ".popscape-lock";

/// A file that waits in the staging folder.
pub struct Staged<'a> {
    pub file: &'a str,
    /// Whether it sums up the run, and so differs between commands that agree on their results.
    pub sums_up: bool,
}

pub struct Results<'a> {
    staging: &'a Staging,
    command: &'a str,
    overwrite: bool,
    inputs: Vec<PathBuf>,
}

impl<'a> Results<'a> {
    pub fn new(staging: &'a Staging, command: &'a str, overwrite: bool, inputs: &[PathBuf]) -> Self {
        let inputs = inputs.iter().filter_map(|path| path.canonicalize().ok()).collect();
        Self { staging, command, overwrite, inputs }
    }

    fn is_input(&self, path: &Path) -> bool {
        path.canonicalize().is_ok_and(|path| self.inputs.contains(&path))
    }

    /// Refuses to put `file` in the place of an input, or of a file that popscape did not write.
    pub fn check_place(&self, file: &str) -> Result<()> {
        let destination = self.staging.destination(file);
        let is_free = || destination.symlink_metadata().is_err();
        // Another command may be publishing. It lists a file before it adds it, and until it has
        // removed it, so a file is a stranger only if it is there both before and after this look.
        let is_listed = || Manifest::read(self.staging).0.contains_key(&self.staging.published_name(file));
        let cause = if is_free() {
            return Ok(());
        } else if self.is_input(&destination) {
            "this input would be overwritten by a result; choose another folder with -o, or a --prefix"
        } else if destination.is_dir() {
            "a folder stands where a result should go; choose another folder with -o, or a --prefix"
        } else if self.overwrite || is_listed() || is_free() {
            return Ok(());
        } else {
            "popscape did not write this file, and a result would replace it; \
             choose another folder with -o, or a --prefix, or allow it with --overwrite"
        };
        Err(Error::in_file(&destination, cause))
    }

    /// Moves `files` into place, and then the `run.json` that `describe` makes.
    pub fn publish(
        &self,
        files: &[Staged],
        describe: impl FnOnce(&EarlierFiles) -> Result<String>,
    ) -> Result<EarlierFiles> {
        let _turn = self.wait_for_turn();
        let old = Manifest::read(self.staging);
        let mut new = Manifest::default();
        let mut outdated = BTreeSet::new();
        for &Staged { file, sums_up } in files {
            let (name, mut written) = self.entry(file)?;
            match old.0.get(&name) {
                Some(old) if old.fingerprint == written.fingerprint => {
                    written.commands.extend(old.commands.iter().cloned());
                }
                Some(old) if !sums_up => outdated.extend(old.commands.iter().cloned()),
                _ => {}
            }
            new.0.insert(name, written);
        }

        let earlier = self.sort_out(&old, &new, &outdated);
        self.staging.write(RUN_FILE, describe(&earlier)?.as_bytes())?;
        new.0.extend([self.entry(RUN_FILE)?]);
        for (name, mut written) in old.0.into_iter().filter(|(name, _)| earlier.kept.contains(name)) {
            // A file that others gave too is theirs from now on.
            if written.commands.len() > 1 {
                written.commands.remove(self.command);
            }
            new.0.insert(name, written);
        }
        new.stage(self.staging)?;

        let files = files.iter().map(|staged| staged.file);
        let in_order: Vec<&str> = [Manifest::FILE].into_iter().chain(files).chain([RUN_FILE]).collect();
        publish(self.staging, &in_order, &earlier)?;
        Ok(earlier)
    }

    /// Commands publish one at a time, where the file system has locks.
    fn wait_for_turn(&self) -> Option<File> {
        let path = self.staging.out().join(LOCK);
        // A colleague's lock file may be read-only, which will do on a local disk.
        let file = File::options().append(true).create(true).open(&path).or_else(|_| File::open(&path));
        file.ok().filter(|file| file.lock().is_ok())
    }

    /// The manifest's entry for a staged file that may take its place.
    fn entry(&self, file: &str) -> Result<(String, Written)> {
        self.check_place(file)?;
        let fingerprint =
            fingerprint(&self.staging.path(file)).map_err(Error::io(&self.staging.destination(file)))?;
        let commands = BTreeSet::from([self.command.to_owned()]);
        Ok((self.staging.published_name(file), Written { commands, fingerprint }))
    }

    /// Decides the fate of each earlier file. The `outdated` commands have had a result changed.
    fn sort_out(&self, old: &Manifest, new: &Manifest, outdated: &BTreeSet<String>) -> EarlierFiles {
        let run_file = self.staging.published_name(RUN_FILE);
        let mut earlier = EarlierFiles::default();
        for (name, written) in &old.0 {
            let path = self.staging.out().join(name);
            if path.symlink_metadata().is_err() || path.is_dir() {
                continue;
            }
            let holds = |written: &Written| fingerprint(&path).is_ok_and(|now| now == written.fingerprint);
            let is_own = || written.commands.iter().eq([self.command]) && holds(written);
            let fate = if new.0.contains_key(name) || *name == run_file {
                if self.overwrite || is_own() || new.0.get(name).is_some_and(holds) {
                    continue;
                }
                &mut earlier.set_aside
            } else if self.is_input(&path) {
                &mut earlier.kept
            } else if is_own() {
                &mut earlier.removed
            } else if is_report(name) && !written.commands.is_disjoint(outdated) {
                &mut earlier.set_aside
            } else {
                &mut earlier.kept
            };
            fate.push(name.clone());
        }
        if !earlier.set_aside.is_empty() {
            earlier.set_aside_in = Some(next_set_aside_folder(self.staging.out()));
        }
        earlier
    }
}

/// Whether a file speaks for the whole folder, and so must not stand beside results that it lacks.
fn is_report(name: &str) -> bool {
    name.ends_with(".html") || name.ends_with("_mqc.json")
}
