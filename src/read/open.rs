//! Opening a file or standard input, whatever its compression and text encoding.

use std::{
    fs::File,
    io::{self, BufReader, Cursor, Read},
    path::{Path, PathBuf},
    sync::{Mutex, PoisonError},
};

use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::bufread::MultiGzDecoder;

use crate::{Error, Result};

/// A stream of bytes.
pub type Stream = Box<dyn Read + Send>;

/// Pipes that [`head`] has looked into, with those bytes put back. A pipe cannot be opened twice, so
/// it waits here for its reader.
static PEEKED: Mutex<Vec<(PathBuf, Stream)>> = Mutex::new(Vec::new());

/// Whether `path` is standard input (`-`) or a pipe, which can be read only once.
pub fn is_stream(path: &Path) -> bool {
    path == Path::new("-") || path.metadata().is_ok_and(|file| !file.is_file() && !file.is_dir())
}

/// The bytes of a file as they are stored; `-` is standard input.
pub fn raw(path: &Path) -> Result<Stream> {
    let peeked =
        PEEKED.lock().unwrap_or_else(PoisonError::into_inner).extract_if(.., |(own, _)| own == path).next();
    if let Some((_, stream)) = peeked {
        return Ok(stream);
    }
    if path == Path::new("-") {
        return Ok(Box::new(io::stdin()));
    }
    Ok(Box::new(File::open(path).map_err(Error::io(path))?))
}

/// The first `length` bytes of a stream, and the stream with those put back.
pub fn peek(mut stream: Stream, length: u64) -> io::Result<(Vec<u8>, Stream)> {
    let mut head = Vec::new();
    stream.by_ref().take(length).read_to_end(&mut head)?;
    Ok((head.clone(), Box::new(Cursor::new(head).chain(stream))))
}

/// The bytes of a file, inflated if it is gzip of one member or many.
pub fn inflated(path: &Path) -> Result<Stream> {
    inflate(raw(path)?).map_err(Error::io(path))
}

fn inflate(stream: Stream) -> io::Result<Stream> {
    let (head, stream) = peek(stream, 2)?;
    Ok(match head[..] {
        [0x1f, 0x8b] => Box::new(MultiGzDecoder::new(BufReader::with_capacity(1 << 16, stream))),
        _ => stream,
    })
}

/// A stream without its byte-order mark, and in UTF-8 if that mark said UTF-16.
pub fn decoded(stream: Stream) -> Stream {
    Box::new(DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(stream))
}

/// A text file, [`inflated`] and [`decoded`].
pub fn text(path: &Path) -> Result<Stream> {
    inflated(path).map(decoded)
}

/// Up to `length` bytes from the start of [`text`]. A pipe keeps them for whoever opens it next.
pub fn head(path: &Path, length: u64) -> Result<Vec<u8>> {
    let mut stream = raw(path)?;
    if is_stream(path) {
        let (stored, whole) = peek(stream, length).map_err(Error::io(path))?;
        PEEKED.lock().unwrap_or_else(PoisonError::into_inner).push((path.to_owned(), whole));
        stream = Box::new(Cursor::new(stored));
    }
    let mut head = Vec::new();
    match inflate(stream).and_then(|stream| decoded(stream).take(length).read_to_end(&mut head)) {
        // Damage further on is left to the format's reader, which can say where it is.
        Err(error) if head.is_empty() => Err(Error::io(path)(error)),
        _ => Ok(head),
    }
}

/// The whole of [`text`].
pub fn bytes(path: &Path) -> Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(path.metadata().map_or(0, |file| file.len() as usize + 1));
    text(path)?.read_to_end(&mut bytes).map_err(|error| match error.kind() {
        io::ErrorKind::UnexpectedEof => Error::in_file(path, "the file is cut short; copy it again"),
        _ => Error::io(path)(error),
    })?;
    Ok(bytes)
}

/// Text as UTF-8, or else as Windows-1252, in which Excel saves CSV.
pub fn into_string(bytes: Vec<u8>) -> String {
    String::from_utf8(bytes)
        .unwrap_or_else(|other| encoding_rs::WINDOWS_1252.decode(other.as_bytes()).0.into_owned())
}
