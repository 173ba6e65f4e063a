//! Stage results kept between runs.
//!
//! A stage has two entries under its key: `.record`, its notes and files, and `.value`, its result,
//! which is read only if a later stage must run. Each ends with the hash of its content and appears
//! by a rename, so runs can share a cache without locks, and a damaged entry is only a miss.

use std::{
    fs::{self, File},
    io::{self, BufWriter, Write},
    path::{Path, PathBuf},
    time::SystemTime,
};

use blake3::{Hash, OUT_LEN};

use super::{Kind, Value, staging::Staging};
use crate::{
    Error, Memory, Result,
    data::{Mapped, Record},
};

const MARKER: &str = ".gitignore";
const MARKER_TEXT: &str =
    "# popscape's cache. It holds individuals' data; `popscape cache clear` empties it.\n*\n";
const EXTENSIONS: [&str; 3] = ["record", "value", "partial"];

/// A folder of stage results, readable by its owner alone and bounded in size.
#[derive(Clone, Debug)]
pub struct Cache {
    folder: PathBuf,
    limit: u64,
}

impl Cache {
    /// The folder, under the working directory, when none is given.
    pub const DEFAULT_FOLDER: &str = ".popscape";

    /// The cache in `folder`, of `limit` bytes at most. A folder that holds other things is left as
    /// it is, and the cache goes in a subfolder.
    pub fn new(folder: &Path, limit: u64) -> Self {
        let is_ours = folder.file_name() == Some(Self::DEFAULT_FOLDER.as_ref())
            || fs::read(folder.join(MARKER)).is_ok_and(|text| text == MARKER_TEXT.as_bytes())
            || !entries(folder).is_empty();
        let is_empty = folder.read_dir().map_or(true, |mut files| files.next().is_none());
        let folder = if is_ours || is_empty { folder.to_owned() } else { folder.join(Self::DEFAULT_FOLDER) };
        Self { folder, limit }
    }

    /// Where the entries are.
    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// Whether a run has made it.
    pub fn exists(&self) -> bool {
        self.folder.join(MARKER).exists()
    }

    /// The bytes that the entries take.
    pub fn size(&self) -> u64 {
        entries(&self.folder).iter().map(|entry| entry.bytes).sum()
    }

    /// Removes every entry, and the folder if nothing else is in it.
    pub fn clear(&self) -> Result<()> {
        for entry in entries(&self.folder) {
            fs::remove_file(&entry.path).map_err(Error::io(&entry.path))?;
        }
        if self
            .folder
            .read_dir()
            .is_ok_and(|mut files| files.all(|file| file.is_ok_and(|f| f.file_name() == MARKER)))
        {
            let _ = fs::remove_file(self.folder.join(MARKER));
            let _ = fs::remove_dir(&self.folder);
        }
        Ok(())
    }

    pub(super) fn create(&self) -> io::Result<()> {
        fs::create_dir_all(&self.folder)?;
        #[cfg(unix)]
        fs::set_permissions(&self.folder, std::os::unix::fs::PermissionsExt::from_mode(0o700))?;
        self.put(&self.folder.join(MARKER), |mut file| file.write_all(MARKER_TEXT.as_bytes()))?;
        self.evict();
        Ok(())
    }

    /// A stage's record, with its files put back in `staging`, and its result if that is `wanted`.
    pub(super) fn restore(
        &self,
        key: Hash,
        wanted: Option<Kind>,
        staging: &Staging,
    ) -> Option<(Record, Option<Box<dyn Value>>)> {
        let entry = self.open(key, "record")?;
        let ((record, sizes), mut rest): ((Record, Vec<usize>), _) =
            postcard::take_from_bytes(&entry).ok()?;
        let mut value = None;
        if let Some(kind) = wanted.filter(|_| record.skipped.is_none()) {
            value = Some((kind.decode)(&self.open(key, "value")?)?);
        }
        let restored =
            record.files.iter().zip(sizes).try_for_each(|(path, size)| {
                staging.create(path).ok()?.write_all(rest.split_off(..size)?).ok()
            });
        if restored.is_none() {
            staging.discard(&record.files);
        }
        restored.map(|()| (record, value))
    }

    /// Keeps a stage's outcome, as far as it fits.
    pub(super) fn store(
        &self,
        key: Hash,
        record: &Record,
        value: Option<&dyn Value>,
        staging: &Staging,
        memory: Memory,
    ) -> io::Result<()> {
        let files =
            record.files.iter().map(|path| File::open(staging.path(path))).collect::<io::Result<Vec<_>>>()?;
        let sizes = files.iter().map(|file| Ok(file.metadata()?.len())).collect::<io::Result<Vec<u64>>>()?;
        if sizes.iter().sum::<u64>() > self.limit / 4 {
            return Ok(());
        }
        if let Some(value) = value.filter(|value| value.is_worth_caching(self.limit.min(memory.0) / 4)) {
            self.seal(key, "value", |out| encode(out, |out| value.encode(out)))?;
        }
        self.seal(key, "record", |out| {
            encode(out, |out| postcard::to_io(&(record, sizes), out).map(drop))?;
            files.into_iter().try_for_each(|mut file| io::copy(&mut file, out).map(drop))
        })?;
        self.evict();
        Ok(())
    }

    fn path(&self, key: Hash, extension: &str) -> PathBuf {
        self.folder.join(format!("{key}.{extension}"))
    }

    /// An entry that is whole, marked as just used.
    fn open(&self, key: Hash, extension: &str) -> Option<Mapped> {
        let file = File::open(self.path(key, extension)).ok()?;
        let _ = file.set_modified(SystemTime::now());
        let entry = Mapped::of(&file).ok()?;
        let content = entry.len().checked_sub(OUT_LEN)?;
        (seal(key, &entry, content) == entry[content..]).then_some(entry)
    }

    fn seal(
        &self,
        key: Hash,
        extension: &str,
        write: impl FnOnce(&mut BufWriter<&File>) -> io::Result<()>,
    ) -> io::Result<()> {
        self.put(&self.path(key, extension), |mut file| {
            let mut out = BufWriter::with_capacity(1 << 18, file);
            write(&mut out)?;
            out.flush()?;
            let content = Mapped::of(file)?;
            file.write_all(&seal(key, &content, content.len()))
        })
    }

    /// Makes a file that only its owner can read, whole or not at all.
    fn put(&self, path: &Path, write: impl FnOnce(&File) -> io::Result<()>) -> io::Result<()> {
        let partial = tempfile::Builder::new()
            .prefix("")
            .rand_bytes(2 * OUT_LEN)
            .suffix(".partial")
            .tempfile_in(&self.folder)?;
        write(partial.as_file())?;
        partial.persist(path).map(drop).map_err(|failure| failure.error)
    }

    /// Removes the entries longest unused until the rest fit. Another run may be doing the same.
    fn evict(&self) {
        let mut entries = entries(&self.folder);
        entries.sort_by_key(|entry| std::cmp::Reverse(entry.used));
        let mut kept = 0;
        for entry in entries {
            kept += entry.bytes;
            if kept > self.limit {
                let _ = fs::remove_file(entry.path);
            }
        }
    }
}

/// Runs a postcard encoder. It calls any failed write a full buffer, so the true error is kept here.
fn encode(
    out: &mut dyn Write,
    encoder: impl FnOnce(&mut dyn Write) -> postcard::Result<()>,
) -> io::Result<()> {
    let mut watched = WatchedWriter { out, failure: None };
    encoder(&mut watched).map_err(|error| watched.failure.unwrap_or_else(|| io::Error::other(error)))
}

struct WatchedWriter<'a> {
    out: &'a mut dyn Write,
    failure: Option<io::Error>,
}

impl WatchedWriter<'_> {
    fn keep(&mut self, error: io::Error) -> io::Error {
        self.failure.insert(error).kind().into()
    }
}

impl Write for WatchedWriter<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.out.write(bytes).map_err(|error| self.keep(error))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush().map_err(|error| self.keep(error))
    }
}

/// The last bytes of an entry. They cover its key too, so that no entry can stand in for another.
fn seal(key: Hash, entry: &Mapped, length: usize) -> [u8; OUT_LEN] {
    // Little of the entry is resident at a time.
    const WINDOW: usize = 16 << 20;
    let mut hasher = blake3::Hasher::new();
    for (index, window) in entry[..length].chunks(WINDOW).enumerate() {
        hasher.update_rayon(window);
        entry.release(index * WINDOW..(index + 1) * WINDOW);
    }
    blake3::keyed_hash(key.as_bytes(), hasher.finalize().as_bytes()).into()
}

struct Entry {
    path: PathBuf,
    bytes: u64,
    used: SystemTime,
}

/// The files in `folder` that are named as ours are. Nothing else there is ever removed.
fn entries(folder: &Path) -> Vec<Entry> {
    let entry = |file: fs::DirEntry| {
        let (name, about) = (file.file_name(), file.metadata().ok()?);
        let (stem, extension) = name.to_str()?.split_once('.')?;
        let entry = Entry { path: file.path(), bytes: about.len(), used: about.modified().ok()? };
        (stem.len() == 2 * OUT_LEN && EXTENSIONS.contains(&extension)).then_some(entry)
    };
    folder.read_dir().into_iter().flatten().flatten().filter_map(entry).collect()
}
