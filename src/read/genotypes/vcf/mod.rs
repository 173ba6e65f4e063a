//! VCF text. Each thread inflates a piece of the file and parses it while it is still in cache.

mod calls;
mod field;
mod header;
mod piece;
mod record;

use rayon::prelude::*;

pub(super) use self::header::sample_names;
use self::{
    piece::{Lines, Parsed},
    record::Parser,
};
use super::{
    batch::Selection,
    index,
    samples::Samples,
    session::Session,
    source::{CUT_SHORT, Piece, Source},
};
use crate::{Error, Result};

/// Reads the file of which `head` is the beginning.
pub(super) fn read(mut source: Source, head: Vec<u8>, session: &mut Session) -> Result<()> {
    let (names, contigs, lines) = header::read(&mut source, head)?;
    let selection = session.begin(source.path, &Samples::named(names.clone()))?;
    selection.declare(&contigs);
    let indexed = index::seek_regions(&mut source, &selection, &[])?;
    let mut body =
        Body { path: source.path, selection: &selection, names: &names, lines, indexed, open: Vec::new() };
    // Lines that straddle two pieces are parsed apart, so a piece should hold many lines.
    let size = (32 * names.len()).clamp(1 << 21, 1 << 24);
    let threads = rayon::current_num_threads();
    let mut next_wave = || source.wave(size, 32 * threads, threads << 22);
    let parse = |piece: Piece| piece::parse(&piece, Parser::new(&selection, &names, piece.size()));

    let (mut wave, mut fault) = next_wave();
    let mut parsed = Vec::new();
    while !wave.is_empty() {
        // One thread files the last wave and fetches the next, and then helps with this one.
        let (next, results) = rayon::join(
            || body.take(parsed, session).map(|()| fault.is_none().then(&mut next_wave)),
            || wave.into_par_iter().with_max_len(1).map(parse).collect(),
        );
        parsed = results;
        (wave, fault) = next?.unwrap_or((Vec::new(), fault));
    }
    body.take(parsed, session)?;
    match fault {
        Some(cause) => Err(body.error(cause)),
        None => body.finish(session),
    }
}

/// Puts the parsed pieces back in order.
struct Body<'a> {
    path: &'a std::path::Path,
    selection: &'a Selection<'a>,
    names: &'a [String],
    /// The lines so far.
    lines: u64,
    /// Whether lines are being skipped, so that their numbers are not known.
    indexed: bool,
    /// The beginning of a line that has not ended yet.
    open: Vec<u8>,
}

impl Body<'_> {
    fn take(&mut self, pieces: Vec<Parsed>, session: &mut Session) -> Result<()> {
        let mut joined = Vec::new();
        for Parsed { head, lines, tail } in pieces {
            self.open.extend(head);
            if let Some(lines) = lines {
                let mut seam = std::mem::replace(&mut self.open, tail);
                // A damaged block leaves it unfinished, and is the fault to report.
                if !seam.ends_with(b"\n") {
                    seam.clear();
                }
                joined.push((seam, lines));
            }
        }
        let parsed: Vec<_> = joined.into_par_iter().map(|(seam, lines)| [self.parse(&seam), lines]).collect();
        parsed.into_iter().flatten().try_for_each(|lines| self.file(lines, session))
    }

    fn parse(&self, line: &[u8]) -> Lines {
        let mut parser = Parser::new(self.selection, self.names, line.len());
        let fault = if line.is_empty() { Ok(()) } else { parser.line(line) }.err();
        parser.finish(fault)
    }

    fn file(&mut self, lines: Lines, session: &mut Session) -> Result<()> {
        self.lines += lines.count;
        match lines.fault {
            Some(cause) => Err(self.error(cause)),
            None => session.take(lines.batch),
        }
    }

    /// An error on the line after those so far.
    fn error(&self, cause: String) -> Error {
        Error::Input { path: self.path.to_owned(), line: (!self.indexed).then_some(self.lines + 1), cause }
    }

    /// A last line with no line end is read if it is plainly whole.
    fn finish(mut self, session: &mut Session) -> Result<()> {
        let lines = self.parse(&self.open);
        if lines.fault.is_some() || !record::ends_whole(&self.open) {
            return Err(self.error(format!("the line is not complete, so {CUT_SHORT}")));
        }
        self.file(lines, session)
    }
}
