//! Moving a finished run's files into the results folder, without harm to what is there.

use std::{
    collections::BTreeSet,
    fs,
    path::{Path, PathBuf},
};

use super::{
    manifest::{Manifest, Written, fingerprint},
    staging::{Staging, uninterrupted},
};
use crate::{Error, Result};

/// The last file to appear, so that its presence means that the run is complete.
pub const RUN_FILE: &str = "run.json";

/// A file that waits in the staging folder.
pub struct Staged<'a> {
    pub file: &'a str,
    /// Whether it sums up the run, and so differs between commands that agree on their results.
    pub sums_up: bool,
}

struct NewFile {
    /// Its path within the results.
    name: String,
    fingerprint: String,
    sums_up: bool,
}

pub struct Results<'a> {
    staging: &'a Staging,
    command: &'a str,
    overwrite: bool,
    inputs: Vec<PathBuf>,
    earlier: Manifest,
}

impl<'a> Results<'a> {
    pub fn new(staging: &'a Staging, command: &'a str, overwrite: bool, inputs: &[PathBuf]) -> Self {
        let inputs = inputs.iter().filter_map(|path| path.canonicalize().ok()).collect();
        Self { staging, command, overwrite, inputs, earlier: Manifest::read(staging) }
    }

    fn is_input(&self, path: &Path) -> bool {
        path.canonicalize().is_ok_and(|path| self.inputs.contains(&path))
    }

    /// Refuses to put `file` in the place of an input, or of a file that popscape did not write.
    pub fn check_place(&self, file: &str) -> Result<()> {
        let destination = self.staging.destination(file);
        let is_ours = self.earlier.0.contains_key(&self.staging.published_name(file));
        let cause = if destination.symlink_metadata().is_err() {
            return Ok(());
        } else if self.is_input(&destination) {
            "this input would be overwritten by a result; choose another folder with -o, or a --prefix"
        } else if destination.is_dir() {
            "a folder stands where a result should go; choose another folder with -o, or a --prefix"
        } else if is_ours || self.overwrite {
            return Ok(());
        } else {
            "popscape did not write this file, and a result would replace it; \
             choose another folder with -o, or a --prefix, or allow it with --overwrite"
        };
        Err(Error::in_file(&destination, cause))
    }

    /// Moves `files` and then `run.json` into place, and returns the stale files that it removed.
    pub fn publish(mut self, files: &[Staged]) -> Result<Vec<String>> {
        let _uninterrupted = uninterrupted();
        self.earlier = Manifest::read(self.staging);
        let files: Vec<&Staged> = files.iter().chain([&Staged { file: RUN_FILE, sums_up: true }]).collect();
        let new: Vec<NewFile> = files.iter().map(|staged| self.prepare(staged)).collect::<Result<_>>()?;
        let mut manifest = self.updated(&new);
        let stale: Vec<String> = manifest
            .0
            .iter()
            .filter(|(name, old)| self.is_stale(name, old))
            .map(|(name, _)| name.clone())
            .collect();

        // Claimed first, so that a run after a kill knows them all for ours.
        manifest.write(self.staging)?;
        let _ = fs::remove_file(self.staging.destination(RUN_FILE));
        for staged in files {
            if staged.file == RUN_FILE {
                self.remove(&stale)?;
            }
            let destination = self.staging.destination(staged.file);
            fs::rename(self.staging.path(staged.file), &destination).map_err(Error::io(&destination))?;
        }
        if !stale.is_empty() {
            manifest.0.retain(|name, _| !stale.contains(name));
            manifest.write(self.staging)?;
        }
        Ok(stale)
    }

    /// Does all that can fail for a file before any file is moved.
    fn prepare(&self, staged: &Staged) -> Result<NewFile> {
        self.check_place(staged.file)?;
        let destination = self.staging.destination(staged.file);
        let folder = destination.parent().unwrap_or(self.staging.out());
        fs::create_dir_all(folder).map_err(Error::io(folder))?;
        // The times in run.json stay out of the manifest, which is then the same on every run.
        let fingerprint = match staged.file {
            RUN_FILE => String::new(),
            file => fingerprint(&self.staging.path(file)).map_err(Error::io(&destination))?,
        };
        Ok(NewFile { name: self.staging.published_name(staged.file), fingerprint, sums_up: staged.sums_up })
    }

    /// The manifest with the new files, in which no outdated command stands behind a file any more.
    ///
    /// A run outdates earlier runs of its own command, and any command one of whose results it
    /// changes, unless it reads from the folder and so carries on from them.
    fn updated(&self, new: &[NewFile]) -> Manifest {
        let mut outdated = BTreeSet::from([self.command]);
        if !self.earlier.0.keys().any(|name| self.is_input(&self.staging.out().join(name))) {
            for file in new.iter().filter(|file| !file.sums_up) {
                let changed =
                    self.earlier.0.get(&file.name).filter(|old| old.fingerprint != file.fingerprint);
                outdated.extend(changed.into_iter().flat_map(|old| &old.commands).map(String::as_str));
            }
        }
        let mut manifest = self.earlier.clone();
        for written in manifest.0.values_mut() {
            written.commands.retain(|command| !outdated.contains(command.as_str()));
        }
        for file in new {
            let same = manifest.0.remove(&file.name).filter(|old| old.fingerprint == file.fingerprint);
            let mut commands = same.map(|old| old.commands).unwrap_or_default();
            commands.insert(self.command.to_owned());
            manifest.0.insert(file.name.clone(), Written { commands, fingerprint: file.fingerprint.clone() });
        }
        manifest
    }

    /// Whether a file would mislead beside the new ones. One that has been edited is the user's.
    fn is_stale(&self, name: &str, written: &Written) -> bool {
        let path = self.staging.out().join(name);
        written.commands.is_empty()
            && !self.is_input(&path)
            && fingerprint(&path).is_ok_and(|now| now == written.fingerprint)
    }

    fn remove(&self, names: &[String]) -> Result<()> {
        names.iter().try_for_each(|name| {
            let path = self.staging.out().join(name);
            fs::remove_file(&path).map_err(Error::io(&path))?;
            // Its folder goes too, if that is now empty.
            let _ = path.parent().map(fs::remove_dir);
            Ok(())
        })
    }
}
