//! The sample fields of a line with any FORMAT and ploidy.

use memchr::memmem;

use super::field::Keys;
use crate::{
    data::Coding,
    kernel::{Width, genotypes::find_fields},
    read::genotypes::{ReadOptions, Tally, alleles::AlleleCalls},
};

/// Scratch space for the fields of one line after another.
#[derive(Default)]
pub(super) struct CallParser {
    starts: Vec<usize>,
    zeros: Vec<usize>,
    row: Vec<u8>,
    alleles: AlleleCalls,
}

/// Marks a call that needs the general parser.
const UNREAD: u8 = 254;

impl CallParser {
    /// Finds the fields, and returns their number.
    pub fn split(&mut self, text: &[u8]) -> usize {
        find_fields(Width::widest(), text, &mut self.starts, &mut self.zeros);
        self.starts.len()
    }

    /// A byte for each field that was found; or the sample at fault and the cause.
    pub fn parse(
        &mut self,
        text: &[u8],
        keys: &Keys,
        options: &ReadOptions,
        tally: &mut Tally,
    ) -> Result<&[u8], (usize, String)> {
        self.row.clear();
        tally.dosage_variants += usize::from(keys.is_dosage());
        if keys.genotype == Some(0) && !keys.is_dosage() && !options.masks_calls() {
            self.row.extend(self.starts.iter().map(|&start| leading_diploid(&text[start..])));
            if !keys.is_imputed {
                self.unread_zeros(text, keys);
            }
        } else {
            self.row.resize(self.starts.len(), UNREAD);
        }
        let mut sample = 0;
        while sample < self.row.len() {
            if self.row[sample] != UNREAD {
                let Some(ahead) = memchr::memchr(UNREAD, &self.row[sample..]) else { break };
                sample += ahead;
            }
            let field = keys.split(self.field(text, sample));
            let call = field.byte().map_err(|cause| (sample, cause))?;
            let is_missing = call == Coding::BYTE_MISSING || field.support().rejects(options, tally);
            self.row[sample] = if is_missing { Coding::BYTE_MISSING } else { call };
            sample += 1;
        }
        Ok(&self.row)
    }

    /// Like [`Self::parse`], for the GT of a record with any number of `alleles`.
    pub fn parse_alleles(
        &mut self,
        text: &[u8],
        keys: &Keys,
        alleles: usize,
        options: &ReadOptions,
        tally: &mut Tally,
    ) -> Result<&AlleleCalls, (usize, String)> {
        self.alleles.clear();
        let mut call = Vec::new();
        for sample in 0..self.starts.len() {
            call.clear();
            let field = keys.split(self.field(text, sample));
            let is_whole =
                field.alleles(alleles, |allele| call.push(allele)).map_err(|cause| (sample, cause))?;
            let is_called = is_whole && !field.support().rejects(options, tally);
            self.alleles.push(if is_called { &call } else { &[] });
        }
        Ok(&self.alleles)
    }

    fn field<'a>(&self, text: &'a [u8], sample: usize) -> &'a [u8] {
        let end = self.starts.get(sample + 1).map_or(text.len(), |next| next - 1);
        text[self.starts[sample]..end].trim_ascii()
    }

    /// Leaves to the general parser the calls that may have no reads, and only those.
    fn unread_zeros(&mut self, text: &[u8], keys: &Keys) {
        match (keys.has_depth, keys.shows_reads) {
            (false, false) => return,
            (true, false) => {}
            (false, true) => self.zeros.extend(memmem::find_iter(text, b":0,0")),
            // An AD beside it decides where DP is `.`.
            (true, true) => self.zeros.extend(
                memmem::find_iter(text, b":.")
                    .filter(|&at| text[..at].ends_with(b",0") || text[at + 2..].starts_with(b":0,")),
            ),
        }
        self.zeros.sort_unstable();
        let mut sample = 0;
        for &zero in &self.zeros {
            while self.starts.get(sample + 1).is_some_and(|&next| next <= zero) {
                sample += 1;
            }
            if self.row[sample] != Coding::BYTE_MISSING {
                self.row[sample] = UNREAD;
            }
        }
    }
}

/// The call that a field begins with, if it is diploid and as short as can be. It has no branch,
/// since genotypes cannot be predicted.
#[inline]
fn leading_diploid(field: &[u8]) -> u8 {
    let Some(&[first, separator, second, after]) = field.first_chunk() else { return UNREAD };
    const ALLELES: [u8; 256] = {
        let mut table = [7; 256];
        (table[b'0' as usize], table[b'1' as usize], table[b'.' as usize]) = (0, 1, 3);
        table
    };
    const CALLS: [u8; 16] = {
        let (mut table, missing) = ([UNREAD; 16], Coding::BYTE_MISSING);
        (table[0], table[1], table[2]) = (0, Coding::BYTE_SCALE / 2, Coding::BYTE_SCALE);
        (table[3], table[4], table[6]) = (missing, missing, missing);
        table
    };
    let separated = ((separator == b'/') | (separator == b'|')) & ((after == b':') | (after == b'\t'));
    let sum = ALLELES[usize::from(first)] + ALLELES[usize::from(second)];
    CALLS[usize::from((sum | (15 * u8::from(!separated))) & 15)]
}
