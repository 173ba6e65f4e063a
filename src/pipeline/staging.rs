//! A hidden folder within the results, where files wait until the whole run has succeeded.

use std::{
    fs::{self, File},
    io::{self, Write},
    path::{Path, PathBuf},
    sync::{Mutex, MutexGuard, PoisonError},
};

use tempfile::TempDir;

use crate::{Error, Result};

const LOCK: &str = ".lock";

/// The staging folders of this process, each with the lock that tells other runs that it is in use.
/// A lock is closed before its folder is removed, since NFS cannot remove an open file.
static ACTIVE: Mutex<Vec<(PathBuf, File)>> = Mutex::new(Vec::new());

/// Holds off [`abandon_runs`] for as long as it lives.
pub fn uninterrupted() -> MutexGuard<'static, Vec<(PathBuf, File)>> {
    ACTIVE.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Removes the unfinished files of every run and ends the process, for a signal handler.
/// A run that is moving its results into place finishes that first.
pub fn abandon_runs(exit_code: i32) -> ! {
    let mut active = uninterrupted();
    for (folder, lock) in active.drain(..) {
        drop(lock);
        let _ = fs::remove_dir_all(folder);
    }
    std::process::exit(exit_code)
}

pub struct Staging {
    folder: TempDir,
    out: PathBuf,
    /// What `--prefix` puts before each file name, with its dot.
    prefix: String,
}

impl Staging {
    pub fn new(out: &Path, prefix: Option<&str>) -> Result<Self> {
        let prefix = prefix.map(|prefix| format!("{prefix}.")).unwrap_or_default();
        let stem = format!(".{prefix}popscape-unfinished-");
        let create = || {
            fs::create_dir_all(out)?;
            remove_abandoned(out, &stem);
            let folder = tempfile::Builder::new().prefix(&stem).tempdir_in(out)?;
            let lock = tempfile::NamedTempFile::new_in(&folder)?;
            // Some cluster file systems have no locks; there, nothing is ever taken for abandoned.
            let _ = lock.as_file().lock();
            let lock = lock.persist(folder.path().join(LOCK))?;
            Ok((folder, lock))
        };
        let mut active = uninterrupted();
        // A run that starts beside this one may remove the folder while it is still empty.
        let created = create().or_else(|_: io::Error| create()).or_else(|_| create());
        let (folder, lock) = created.map_err(|error| Error::io(out)(error.kind().into()))?;
        active.push((folder.path().to_owned(), lock));
        Ok(Self { folder, out: out.to_owned(), prefix })
    }

    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    /// The results folder.
    pub fn out(&self) -> &Path {
        &self.out
    }

    /// Where a file waits.
    pub fn path(&self, file: &str) -> PathBuf {
        self.folder().join(file)
    }

    /// A file's path within the results: `figures/pca.svg` may become `figures/NAME.pca.svg`.
    pub fn published_name(&self, file: &str) -> String {
        let (folder, name) = file.split_at(file.rfind('/').map_or(0, |slash| slash + 1));
        let (dot, name) = name.split_at(usize::from(name.starts_with('.')));
        format!("{folder}{dot}{}{name}", self.prefix)
    }

    /// Where a file will be.
    pub fn destination(&self, file: &str) -> PathBuf {
        self.out.join(self.published_name(file))
    }

    /// Begins a file. Two stages that name the same one get an error.
    pub fn create(&self, file: &str) -> io::Result<File> {
        let _active = uninterrupted();
        let path = self.path(file);
        fs::create_dir_all(path.parent().unwrap_or(self.folder()))?;
        File::create_new(path)
    }

    /// Stages a whole file.
    pub fn write(&self, file: &str, content: &[u8]) -> Result<()> {
        self.create(file)
            .and_then(|mut out| out.write_all(content))
            .map_err(Error::io(&self.destination(file)))
    }

    pub fn discard(&self, files: &[String]) {
        for file in files {
            let _ = fs::remove_file(self.path(file));
        }
    }
}

impl Drop for Staging {
    fn drop(&mut self) {
        uninterrupted().retain(|(folder, _)| folder != self.folder.path());
    }
}

/// Removes what killed runs have left.
fn remove_abandoned(out: &Path, stem: &str) {
    let entries = out.read_dir().into_iter().flatten().flatten();
    for entry in entries.filter(|entry| entry.file_name().to_string_lossy().starts_with(stem)) {
        let lock = File::options().write(true).open(entry.path().join(LOCK));
        let is_abandoned = lock.is_ok_and(|lock| lock.try_lock().is_ok());
        // A folder in use holds its lock file, so an empty one can go too.
        let _ = if is_abandoned { fs::remove_dir_all(entry.path()) } else { fs::remove_dir(entry.path()) };
    }
}
