//! A file as a series of pieces that threads can take apart independently.

use std::{
    collections::VecDeque,
    fs::File,
    io::{self, BufRead, BufReader, Cursor, Read, Seek, SeekFrom},
    path::Path,
};

use flate2::bufread::MultiGzDecoder;
use libdeflater::Decompressor;
use noodles::csi::binning_index::index::reference_sequence::bin::Chunk;

use super::bgzf;
use crate::{
    Error, Progress, Result,
    read::open::{self, Stream},
};

pub(super) const CUT_SHORT: &str = "the file is cut short; fetch or make it again";

/// Consecutive bytes of a file.
pub(super) enum Piece {
    Plain(Vec<u8>),
    /// Whole BGZF blocks.
    Blocks(Vec<u8>),
}

impl Piece {
    /// The bytes that it takes as it is.
    pub fn stored_size(&self) -> usize {
        let (Self::Plain(bytes) | Self::Blocks(bytes)) = self;
        bytes.len()
    }

    /// The bytes of its content.
    pub fn size(&self) -> usize {
        match self {
            Self::Plain(bytes) => bytes.len(),
            Self::Blocks(blocks) => bgzf::blocks(blocks).map(bgzf::inflated_size).sum(),
        }
    }

    /// Writes its content to `out`, which has its size.
    pub fn copy_to(&self, mut out: &mut [u8]) -> std::result::Result<(), String> {
        match self {
            Self::Plain(bytes) => out.copy_from_slice(bytes),
            Self::Blocks(blocks) => {
                let mut inflater = Decompressor::new();
                for block in bgzf::blocks(blocks) {
                    let out = out.split_off_mut(..bgzf::inflated_size(block)).expect("the sizes add up");
                    bgzf::inflate(&mut inflater, block, out)?;
                }
            }
        }
        Ok(())
    }
}

enum State {
    Plain(Stream),
    Blocks {
        stream: BufReader<Stream>,
        /// Whether the last block was the empty one that ends a file.
        closed: bool,
    },
    /// The parts of a BGZF file that an index points to.
    Chunks {
        file: BufReader<File>,
        chunks: VecDeque<Chunk>,
    },
}

/// The content of a plain, gzip or BGZF file.
pub(super) struct Source<'a> {
    pub path: &'a Path,
    progress: &'a dyn Progress,
    state: State,
    /// Bytes to give before any others.
    returned: Vec<u8>,
}

impl<'a> Source<'a> {
    pub fn open(path: &'a Path, progress: &'a dyn Progress) -> Result<Self> {
        let state = Self::state_of(open::raw(path)?).map_err(Error::io(path))?;
        Ok(Self { path, progress, state, returned: Vec::new() })
    }

    fn state_of(stream: Stream) -> io::Result<State> {
        let (head, stream) = open::peek(stream, bgzf::HEADER as u64)?;
        let buffered = |stream| BufReader::with_capacity(1 << 17, stream);
        Ok(match head[..] {
            _ if bgzf::block_size(&head).is_some() => {
                State::Blocks { stream: buffered(stream), closed: false }
            }
            [0x1f, 0x8b, ..] => State::Plain(open::decoded(Box::new(MultiGzDecoder::new(buffered(stream))))),
            _ => State::Plain(open::decoded(stream)),
        })
    }

    /// Puts back bytes that were taken but not used.
    pub fn put_back(&mut self, bytes: Vec<u8>) {
        self.returned = bytes;
    }

    pub fn is_bgzf(&self) -> bool {
        matches!(self.state, State::Blocks { .. })
    }

    /// From here on, gives only these chunks of the file, each of which holds whole records.
    pub fn restrict_to(&mut self, chunks: Vec<Chunk>) -> Result<()> {
        let file = BufReader::new(File::open(self.path).map_err(Error::io(self.path))?);
        (self.state, self.returned) = (State::Chunks { file, chunks: chunks.into() }, Vec::new());
        Ok(())
    }

    /// Appends a little more of the content. Returns false at the end.
    pub fn append_to(&mut self, bytes: &mut Vec<u8>) -> Result<bool> {
        let Some(piece) = self.next(bgzf::MAX_INFLATED).map_err(|cause| Error::in_file(self.path, cause))?
        else {
            return Ok(false);
        };
        let start = bytes.len();
        bytes.resize(start + piece.size(), 0);
        piece.copy_to(&mut bytes[start..]).map_err(|cause| Error::in_file(self.path, cause))?;
        Ok(true)
    }

    /// Up to `pieces` pieces of about `size` bytes of content, fewer once they take `stored` bytes
    /// as they are; and what went wrong after them, if anything did.
    pub fn wave(&mut self, size: usize, pieces: usize, stored: usize) -> (Vec<Piece>, Option<String>) {
        let (mut wave, mut taken) = (Vec::new(), 0);
        while wave.len() < pieces && (taken < stored || wave.len() < rayon::current_num_threads()) {
            match self.next(size) {
                Ok(Some(piece)) => {
                    taken += piece.stored_size();
                    wave.push(piece);
                }
                Ok(None) => break,
                Err(cause) => return (wave, Some(cause)),
            }
        }
        (wave, None)
    }

    fn next(&mut self, size: usize) -> std::result::Result<Option<Piece>, String> {
        if !self.returned.is_empty() {
            return Ok(Some(Piece::Plain(std::mem::take(&mut self.returned))));
        }
        let piece = self.read(size).map_err(|error| match error.kind() {
            io::ErrorKind::UnexpectedEof => CUT_SHORT.to_owned(),
            _ => error.to_string(),
        })?;
        self.progress.advance(piece.as_ref().map_or(0, Piece::stored_size) as u64);
        Ok(piece)
    }

    fn read(&mut self, size: usize) -> io::Result<Option<Piece>> {
        match &mut self.state {
            State::Plain(stream) => {
                let mut bytes = Vec::with_capacity(size);
                if let Err(error) = stream.take(size as u64).read_to_end(&mut bytes) {
                    if bytes.is_empty() {
                        return Err(error);
                    }
                    // What came before the fault is given first, so that it has a line number.
                    *stream = Box::new(Failed(error));
                    return Ok(Some(Piece::Plain(bytes)));
                }
                Ok((!bytes.is_empty()).then_some(Piece::Plain(bytes)))
            }
            State::Blocks { stream, closed } => {
                let (mut blocks, mut inflated) = (Vec::new(), 0);
                while inflated < size && blocks.len() < size && !stream.fill_buf()?.is_empty() {
                    let start = blocks.len();
                    match read_block(stream, &mut blocks) {
                        Ok(Some(more)) => (inflated, *closed) = (inflated + more, more == 0),
                        Ok(None) if blocks[start..].starts_with(&[0x1f, 0x8b]) => {
                            // An ordinary gzip member was joined on.
                            let rest = std::mem::replace(stream, BufReader::new(Box::new(io::empty())));
                            let rest = Cursor::new(blocks.split_off(start)).chain(rest);
                            self.state = State::Plain(Box::new(MultiGzDecoder::new(rest)));
                            return Ok(Some(Piece::Blocks(blocks)));
                        }
                        fault => {
                            let fault = fault.err().unwrap_or_else(not_a_block);
                            self.state = State::Plain(Box::new(Failed(fault)));
                            blocks.truncate(start);
                            return Ok(Some(Piece::Blocks(blocks)));
                        }
                    }
                }
                if blocks.is_empty() && !*closed {
                    return Err(io::Error::other(format!("the BGZF end marker is missing, so {CUT_SHORT}")));
                }
                Ok((!blocks.is_empty()).then_some(Piece::Blocks(blocks)))
            }
            State::Chunks { file, chunks } => {
                let Some(chunk) = chunks.pop_front() else { return Ok(None) };
                let (piece, rest) = read_chunk(file, chunk, size)?;
                rest.into_iter().for_each(|rest| chunks.push_front(rest));
                Ok(Some(piece))
            }
        }
    }
}

/// A stream that only repeats an error.
struct Failed(io::Error);

impl Read for Failed {
    fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
        Err(io::Error::new(self.0.kind(), self.0.to_string()))
    }
}

fn not_a_block() -> io::Error {
    io::Error::other("a compressed block is damaged; fetch or make the file and any index again")
}

/// Appends a block and returns its inflated size; or appends only a header that begins no block.
fn read_block(stream: &mut impl Read, blocks: &mut Vec<u8>) -> io::Result<Option<usize>> {
    let start = blocks.len();
    blocks.resize(start + bgzf::HEADER, 0);
    stream.read_exact(&mut blocks[start..])?;
    let Some(size) = bgzf::block_size(&blocks[start..]) else { return Ok(None) };
    blocks.resize(start + size, 0);
    stream.read_exact(&mut blocks[start + bgzf::HEADER..])?;
    Ok(Some(bgzf::inflated_size(&blocks[start..])))
}

/// The first piece of a chunk, and the rest of the chunk. A block that it only partly covers is a
/// piece of its own.
fn read_chunk(file: &mut BufReader<File>, chunk: Chunk, size: usize) -> io::Result<(Piece, Option<Chunk>)> {
    let (start, end) = (chunk.start(), chunk.end());
    file.seek(SeekFrom::Start(start.compressed()))?;
    let mut blocks = Vec::new();
    let mut inflated = read_block(file, &mut blocks)?.ok_or_else(not_a_block)?;
    let is_last = start.compressed() == end.compressed();
    let is_partial = is_last || start.uncompressed() > 0;
    while !is_partial && inflated < size && start.compressed() + (blocks.len() as u64) < end.compressed() {
        inflated += read_block(file, &mut blocks)?.ok_or_else(not_a_block)?;
    }
    let next = ((start.compressed() + blocks.len() as u64) << 16).into();
    let mut piece = Piece::Blocks(blocks);
    if is_partial {
        let mut bytes = vec![0; inflated];
        piece.copy_to(&mut bytes).map_err(io::Error::other)?;
        let covered =
            usize::from(start.uncompressed())..if is_last { end.uncompressed().into() } else { inflated };
        piece = Piece::Plain(bytes.get(covered).ok_or_else(not_a_block)?.to_vec());
    }
    Ok((piece, (next < end).then(|| Chunk::new(next, end))))
}
