//! Formats that spread over several files with one prefix.

use std::{
    ffi::OsStr,
    path::{Path, PathBuf},
};

use super::{eigenstrat, plink};
use crate::{Error, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Bed,
    Pgen,
    Ped,
    Eigenstrat,
}

impl Kind {
    /// In the order of preference, where a prefix names several.
    const ALL: [Self; 4] = [Self::Bed, Self::Pgen, Self::Ped, Self::Eigenstrat];

    /// The extensions that the calls, the variants and the samples may have, the usual one first.
    fn extensions(self) -> &'static [&'static [&'static str]] {
        match self {
            Self::Bed => &[&["bed"], &["bim", "pvar"], &["fam", "psam"]],
            Self::Pgen => &[&["pgen"], &["pvar", "bim"], &["psam", "fam"]],
            Self::Ped => &[&["ped"], &["map"]],
            Self::Eigenstrat => {
                &[&["geno", "eigenstratgeno", "packedancestrymapgeno", "tgeno"], &["snp"], &["ind"]]
            }
        }
    }
}

#[derive(Debug, PartialEq, Eq)]
pub(super) struct Fileset {
    pub kind: Kind,
    /// The calls, the variants and, unless they are among the calls, the samples.
    pub files: Vec<PathBuf>,
}

impl Fileset {
    /// The fileset that `path` names, by its prefix or by any one of its files.
    pub fn of(path: &Path) -> Option<Self> {
        let is_compressed = path.extension().is_some_and(|extension| extension == "gz" || extension == "zst");
        let bare = if is_compressed { path.with_extension("") } else { path.to_owned() };
        let extension = bare.extension().and_then(OsStr::to_str).unwrap_or_default();
        let by_file = Kind::ALL.into_iter().find_map(|kind| {
            let role = kind.extensions().iter().position(|known| known.contains(&extension))?;
            let mut set = Self::at(&bare.with_extension(""), kind);
            if path.is_file() {
                set.files[role] = path.to_owned();
            }
            // Other programs use `.map` and `.ind` too, so those count only beside their calls.
            (role == 0 || set.files[0].is_file()).then_some(set)
        });
        let by_prefix =
            || Kind::ALL.into_iter().map(|kind| Self::at(path, kind)).find(|set| set.files[0].is_file());
        let lone =
            || matches!(extension, "bim" | "fam").then(|| Self::at(&bare.with_extension(""), Kind::Bed));
        by_file.or_else(|| if path.is_file() { lone() } else { by_prefix() })
    }

    fn at(prefix: &Path, kind: Kind) -> Self {
        let find = |extensions: &&[&str]| {
            let plain = extensions.iter().map(|extension| prefix.with_added_extension(extension));
            let mut names = plain.flat_map(|path| [path.clone(), path.with_added_extension("gz")]);
            names.find(|path| path.is_file()).unwrap_or_else(|| prefix.with_added_extension(extensions[0]))
        };
        Self { kind, files: kind.extensions().iter().map(find).collect() }
    }

    /// Refuses a fileset with a file that is absent, or compressed in a way that cannot be read.
    pub fn require_whole(&self) -> Result<()> {
        for file in &self.files {
            let is_zstd = file.extension().is_some_and(|extension| extension == "zst");
            if is_zstd || !file.is_file() && file.with_added_extension("zst").is_file() {
                return Err(Error::in_file(file, "it is compressed with Zstandard; unpack it with zstd -d"));
            } else if !file.is_file() {
                let needed: Vec<&str> = self.kind.extensions().iter().map(|known| known[0]).collect();
                let needed = needed.join(", .");
                let cause =
                    format!("there is no such file; these genotypes need the files .{needed} side by side");
                return Err(Error::in_file(file, cause));
            }
        }
        Ok(())
    }
}

/// Whether `path` is the prefix of a PLINK or EIGENSTRAT fileset, or one of its files.
pub fn is_fileset(path: &Path) -> bool {
    Fileset::of(path).is_some()
}

/// Whether the samples of an input may come with groups, as far as can be told without its calls.
pub fn may_have_groups(path: &Path) -> bool {
    let samples = match Fileset::of(path) {
        Some(Fileset { kind: Kind::Ped, .. }) => return true,
        Some(Fileset { kind: Kind::Eigenstrat, files }) => eigenstrat::read_samples(&files[2]),
        Some(Fileset { files, .. }) => plink::read_samples(&files[2]),
        None => return path.file_name().is_some_and(|name| name.to_string_lossy().contains(".raw")),
    };
    samples.is_ok_and(|samples| samples.families.are_groups())
}

/// The `.bim` or `.map` of a PLINK fileset, which may hold a genetic map.
pub fn own_map(path: &Path) -> Option<PathBuf> {
    let Fileset { kind, mut files } = Fileset::of(path)?;
    let is_pvar = files[1].file_name()?.to_string_lossy().contains(".pvar");
    (kind != Kind::Eigenstrat && !is_pvar).then(|| files.swap_remove(1))
}
