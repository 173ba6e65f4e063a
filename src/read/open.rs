//! Opening a file or standard input, whatever its compression and text encoding.

use std::{
    fs::File,
    io::{self, BufReader, Cursor, Read},
    path::Path,
};

use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::bufread::MultiGzDecoder;

use crate::{Error, Result};

/// A stream of bytes.
pub type Stream = Box<dyn Read + Send>;

/// Whether `path` is standard input (`-`) or a pipe, which can be read only once.
pub fn is_stream(path: &Path) -> bool {
    path == Path::new("-") || path.metadata().is_ok_and(|file| !file.is_file() && !file.is_dir())
}

/// The bytes of a file as they are stored; `-` is standard input.
pub fn raw(path: &Path) -> Result<Stream> {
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
    let (head, stream) = peek(raw(path)?, 2).map_err(Error::io(path))?;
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
