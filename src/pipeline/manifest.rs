//! The hidden list, in a results folder, of the files there that popscape wrote.
//!
//! It is kept apart from `run.json`, which workflow engines delete before they run a step again.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs::{self, File},
    io,
    path::{Component, Path},
};

use serde::{Deserialize, Serialize};

use super::staging::Staging;
use crate::{Error, Result};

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
    pub const FILE: &str = ".popscape-files";

    /// The list in the results folder. Without one, no file there counts as ours.
    pub fn read(staging: &Staging) -> Self {
        let text = fs::read(staging.destination(Self::FILE)).unwrap_or_default();
        let mut manifest: Self = serde_json::from_slice(&text).unwrap_or_default();
        manifest
            .0
            .retain(|name, _| Path::new(name).components().all(|part| matches!(part, Component::Normal(_))));
        manifest
    }

    /// Puts the list among the files that wait to be published.
    pub fn stage(&self, staging: &Staging) -> Result<()> {
        let json = serde_json::to_vec_pretty(self).map_err(io::Error::from);
        staging.write(Self::FILE, &json.map_err(Error::io(staging.out()))?)
    }
}

/// Tells whether a file has changed. We write only plain files, so a link has no fingerprint.
///
/// Release 0.1.0 took none of `run.json` and hashed only the ends of a file over 8 MiB. Those do not
/// match, so such files count as edited and are safe.
pub fn fingerprint(path: &Path) -> io::Result<String> {
    let about = path.symlink_metadata()?;
    if !about.is_file() {
        return Err(io::ErrorKind::InvalidInput.into());
    }
    let hash = blake3::Hasher::new().update_reader(File::open(path)?)?.finalize();
    Ok(format!("{}-{}", about.len(), &hash.to_hex()[..16]))
}
