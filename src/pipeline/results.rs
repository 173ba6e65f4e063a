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
        let names: Vec<&str> = files.iter().map(|staged| staged.file).chain([RUN_FILE]).collect();
        let mut new = Manifest::default();
        for &file in &names {
            self.check_place(file)?;
            let destination = self.staging.destination(file);
            let folder = destination.parent().unwrap_or(self.staging.out());
            fs::create_dir_all(folder).map_err(Error::io(folder))?;
            // The times in run.json stay out of the manifest, which is then the same on every run.
            let fingerprint =
                if file == RUN_FILE { Ok(String::new()) } else { fingerprint(&self.staging.path(file)) };
            let fingerprint = fingerprint.map_err(Error::io(&destination))?;
            new.0.insert(
                self.staging.published_name(file),
                Written { command: self.command.to_owned(), fingerprint },
            );
        }
        let stale = self.stale(files, &new);

        // Claimed first, so that a run after a kill knows them all for ours.
        let mut all = self.earlier.clone();
        all.0.extend(new.0);
        all.write(self.staging)?;
        let _ = fs::remove_file(self.staging.destination(RUN_FILE));
        for name in &stale {
            let path = self.staging.out().join(name);
            fs::remove_file(&path).map_err(Error::io(&path))?;
            let _ = path.parent().map(fs::remove_dir);
            all.0.remove(name);
        }
        for file in names {
            let destination = self.staging.destination(file);
            let folder = destination.parent().unwrap_or(self.staging.out());
            let moved =
                fs::create_dir_all(folder).and_then(|()| fs::rename(self.staging.path(file), &destination));
            moved.map_err(Error::io(&destination))?;
        }
        if !stale.is_empty() {
            all.write(self.staging)?;
        }
        Ok(stale)
    }

    /// The earlier files that would mislead beside the new ones: those of the same command, and
    /// those of any command one of whose results this run changes. A run that reads from the folder
    /// carries on from the others, and leaves them. So does a file that has been edited since.
    fn stale(&self, files: &[Staged], new: &Manifest) -> Vec<String> {
        let path = |name: &str| self.staging.out().join(name);
        let mut outdated = BTreeSet::from([self.command]);
        if !self.earlier.0.keys().any(|name| self.is_input(&path(name))) {
            for name in
                files.iter().filter(|file| !file.sums_up).map(|file| self.staging.published_name(file.file))
            {
                let changed =
                    self.earlier.0.get(&name).filter(|old| old.fingerprint != new.0[&name].fingerprint);
                outdated.extend(changed.map(|old| old.command.as_str()));
            }
        }
        let is_stale = |(name, old): &(&String, &Written)| {
            outdated.contains(old.command.as_str())
                && !new.0.contains_key(*name)
                && !self.is_input(&path(name))
                && fingerprint(&path(name)).is_ok_and(|now| now == old.fingerprint)
        };
        self.earlier.0.iter().filter(is_stale).map(|(name, _)| name.clone()).collect()
    }
}
