//! Moving files into the results folder, in an order that loses nothing wherever it stops.

use std::{fs, io, path::Path};

use serde::Serialize;
use tempfile::TempPath;

use super::{
    results::RUN_FILE,
    staging::{Staging, uninterrupted},
};
use crate::{Error, Result};

const SET_ASIDE: &str = "set-aside";

/// What became of the results that were in the folder, apart from those simply replaced.
/// All paths are relative to the results folder.
#[derive(Clone, Debug, Default, Serialize)]
pub struct EarlierFiles {
    /// Files that are no part of this run and stay: other commands', edited ones and inputs.
    pub kept: Vec<String>,
    /// Files that were in the way, and not this command's to replace.
    pub set_aside: Vec<String>,
    /// The folder to which those were moved.
    pub set_aside_in: Option<String>,
    /// This command's own unedited files, which it no longer writes.
    pub removed: Vec<String>,
}

/// A folder that does not exist yet, numbered after all that do.
pub fn next_set_aside_folder(out: &Path) -> String {
    let folders = out.join(SET_ASIDE).read_dir().into_iter().flatten().flatten();
    let last = folders.filter_map(|folder| folder.file_name().to_str()?.parse::<u32>().ok()).max();
    format!("{SET_ASIDE}/{}", last.map_or(1, |last| u64::from(last) + 1))
}

/// Clears the way as `earlier` says, then moves the staged `files` into place in their order.
pub fn publish(staging: &Staging, files: &[&str], earlier: &EarlierFiles) -> Result<()> {
    let _uninterrupted = uninterrupted();
    let out = staging.out();

    // A full disk or a read-only folder shows here, while the earlier results are still whole.
    let bring = |file: &&str| {
        let destination = staging.destination(file);
        let waiting = bring_beside(&staging.path(file), &destination).map_err(Error::io(&destination))?;
        Ok((waiting, destination))
    };
    let waiting = files.iter().map(bring).collect::<Result<Vec<_>>>()?;
    let aside = earlier.set_aside_in.as_ref().map(|folder| out.join(folder));
    if let Some(aside) = &aside {
        let made = fs::create_dir_all(out.join(SET_ASIDE)).and_then(|()| fs::create_dir(aside));
        made.map_err(Error::io(aside))?;
    }

    // `run.json` goes first, so that the folder does not look whole until the new one is there.
    let run_file = staging.published_name(RUN_FILE);
    let mut set_aside: Vec<&String> = earlier.set_aside.iter().collect();
    set_aside.sort_by_key(|name| **name != run_file);
    if !earlier.set_aside.contains(&run_file) {
        let _ = fs::remove_file(out.join(&run_file));
    }
    if let Some(aside) = &aside {
        for name in set_aside {
            let path = out.join(name);
            move_file(&path, &aside.join(name)).map_err(Error::io(&path))?;
        }
    }
    for path in earlier.removed.iter().map(|name| out.join(name)) {
        fs::remove_file(&path).map_err(Error::io(&path))?;
        // Its folder goes too, if that is now empty.
        let _ = path.parent().map(fs::remove_dir);
    }
    waiting.into_iter().try_for_each(|(waiting, destination)| {
        waiting.persist(&destination).map_err(|failure| Error::io(&destination)(failure.error))
    })
}

/// Moves `file` to a hidden name in the folder of `destination`, from where a rename is enough.
fn bring_beside(file: &Path, destination: &Path) -> io::Result<TempPath> {
    let folder = destination.parent().unwrap_or(destination);
    fs::create_dir_all(folder)?;
    let hidden = tempfile::Builder::new().prefix(".popscape-new-").tempfile_in(folder)?.into_temp_path();
    move_file(file, &hidden).map(|()| hidden)
}

/// Copies where it must, since `figures/` may be a link to another file system.
fn move_file(from: &Path, to: &Path) -> io::Result<()> {
    to.parent().map_or(Ok(()), fs::create_dir_all)?;
    match fs::rename(from, to) {
        Err(error) if error.kind() == io::ErrorKind::CrossesDevices => {
            fs::copy(from, to).and_then(|_| fs::remove_file(from))
        }
        moved => moved,
    }
}
