//! The hidden list, in a results folder, of the files there that popscape wrote.
//!
//! It is kept apart from `run.json`, which workflow engines delete before they run a step again.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs::{self, File},
    io::{self, Read, Seek, SeekFrom, Write},
    path::{Component, Path},
};

use serde::{Deserialize, Serialize};

use super::staging::Staging;
use crate::{Error, Result};

const FILE: &str = ".popscape-files";

/// Our files, by their path within the results.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Manifest(pub BTreeMap<String, Written>);

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Written {
    /// The commands that gave these very bytes.
    pub commands: BTreeSet<String>,
    pub fingerprint: String,
}

impl Manifest {
    /// The list in the results folder. Without one, no file there counts as ours.
    pub fn read(staging: &Staging) -> Self {
        let text = fs::read(staging.destination(FILE)).unwrap_or_default();
        let mut manifest: Self = serde_json::from_slice(&text).unwrap_or_default();
        manifest.0.retain(|name, _| {
            let stays_inside = Path::new(name).components().all(|part| matches!(part, Component::Normal(_)));
            stays_inside && staging.out().join(name).is_file()
        });
        manifest
    }

    pub fn write(&self, staging: &Staging) -> Result<()> {
        let (staged, destination) = (staging.path(FILE), staging.destination(FILE));
        let write = || {
            File::create(&staged)?.write_all(&serde_json::to_vec_pretty(self)?)?;
            fs::rename(&staged, &destination)
        };
        write().map_err(Error::io(&destination))
    }
}

/// Tells whether a file has changed. A very large one is judged by its length and both its ends.
pub fn fingerprint(path: &Path) -> io::Result<String> {
    const END: u64 = 4 << 20;
    let mut file = File::open(path)?;
    let (length, mut hasher) = (file.metadata()?.len(), blake3::Hasher::new());
    hasher.update_reader((&file).take(END))?;
    file.seek(SeekFrom::Start(length.saturating_sub(END).max(END)))?;
    Ok(format!("{length}-{}", &hasher.update_reader(file)?.finalize().to_hex()[..16]))
}
