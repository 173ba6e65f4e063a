//! Parsing the whole lines within one piece of a file.

use libdeflater::Decompressor;

use super::record::Parser;
use crate::read::genotypes::{batch::Batch, bgzf, source::Piece};

/// Some lines that were parsed.
pub(super) struct Lines {
    pub batch: Batch,
    pub count: u64,
    /// What is wrong with the line after them.
    pub fault: Option<String>,
}

/// A piece taken apart.
pub(super) struct Parsed {
    /// The text up to and including the first line end.
    pub head: Vec<u8>,
    /// The lines after that; `None` if no line ends in the piece.
    pub lines: Option<Lines>,
    /// The text after the last line end.
    pub tail: Vec<u8>,
}

struct Splitter<'a> {
    parser: Parser<'a>,
    head: Option<Vec<u8>>,
}

impl Splitter<'_> {
    /// Parses the lines that end in `text[fresh..]`. Returns where the unfinished one starts.
    fn split(&mut self, text: &[u8], fresh: usize) -> Result<usize, String> {
        let mut start = 0;
        for end in memchr::memchr_iter(b'\n', &text[fresh..]).map(|at| fresh + at + 1) {
            match self.head {
                None => self.head = Some(text[..end].to_vec()),
                Some(_) => self.parser.line(&text[start..end])?,
            }
            start = end;
        }
        Ok(start)
    }

    /// Returns the unfinished line.
    fn split_blocks(&mut self, blocks: &[u8]) -> Result<Vec<u8>, String> {
        let mut inflater = Decompressor::new();
        let (mut text, mut open) = (Vec::new(), 0);
        for block in bgzf::blocks(blocks) {
            let end = open + bgzf::inflated_size(block);
            text.resize(text.len().max(end), 0);
            bgzf::inflate(&mut inflater, block, &mut text[open..end])?;
            let start = self.split(&text[..end], open)?;
            if start > 0 {
                text.copy_within(start..end, 0);
            }
            open = end - start;
        }
        Ok(text[..open].to_vec())
    }
}

pub(super) fn parse(piece: &Piece, parser: Parser) -> Parsed {
    let mut splitter = Splitter { parser, head: None };
    let outcome = match piece {
        Piece::Plain(text) => splitter.split(text, 0).map(|start| text[start..].to_vec()),
        Piece::Blocks(blocks) => splitter.split_blocks(blocks),
    };
    let Splitter { parser, head } = splitter;
    match (head, outcome) {
        (None, Ok(text)) => Parsed { head: text, lines: None, tail: Vec::new() },
        (Some(head), Ok(tail)) => Parsed { head, lines: Some(parser.finish(None)), tail },
        (head, Err(cause)) => Parsed {
            head: head.unwrap_or_default(),
            lines: Some(parser.finish(Some(cause))),
            tail: Vec::new(),
        },
    }
}
