//! The header, for its samples and the numbers that records give to names.

use std::collections::HashMap;

use crate::{
    Error, Result,
    read::genotypes::{
        source::{CUT_SHORT, Source},
        vcf::sample_names,
    },
};

/// The magic bytes, the minor version and the length of the text.
const PREAMBLE: usize = 9;
/// The highest number that a contig may have.
const MAX_CONTIGS: usize = 1 << 24;

pub(super) struct Header {
    pub samples: Vec<String>,
    pub contigs: Vec<String>,
    /// The number of each FILTER, INFO and FORMAT key.
    keys: HashMap<String, usize>,
}

impl Header {
    /// Reads up to the first record.
    pub fn read(source: &mut Source, mut bytes: Vec<u8>) -> Result<Self> {
        let mut fill = |bytes: &mut Vec<u8>, length: usize| {
            while bytes.len() < length {
                if !source.append_to(bytes)? {
                    return Err(Error::in_file(source.path, CUT_SHORT));
                }
            }
            Ok(())
        };
        fill(&mut bytes, PREAMBLE)?;
        let end = PREAMBLE + u32::from_le_bytes([bytes[5], bytes[6], bytes[7], bytes[8]]) as usize;
        fill(&mut bytes, end)?;
        source.put_back(bytes.split_off(end));
        let text = String::from_utf8_lossy(&bytes[PREAMBLE..]);
        Self::parse(text.trim_end_matches('\0')).map_err(|cause| Error::in_file(source.path, cause))
    }

    fn parse(text: &str) -> std::result::Result<Self, String> {
        let mut contigs = Vec::new();
        let mut keys = HashMap::from([("PASS".to_owned(), 0)]);
        for line in text.lines() {
            if line.starts_with("#CHROM") {
                return Ok(Self { samples: sample_names(line.as_bytes())?, contigs, keys });
            }
            let Some((kind, fields)) = line.trim_end().trim_end_matches('>').split_once("=<") else {
                continue;
            };
            let Some(id) = fields.split(',').find_map(|field| field.strip_prefix("ID=")) else { continue };
            let number =
                fields.rsplit_once(",IDX=").and_then(|(_, rest)| rest.split(',').next()?.parse().ok());
            match kind {
                "##contig" => {
                    let number = number.unwrap_or(contigs.len());
                    if number > MAX_CONTIGS {
                        return Err(format!(
                            "contig {id} has the number {number}, and the limit is {MAX_CONTIGS}"
                        ));
                    }
                    contigs.resize(contigs.len().max(number + 1), String::new());
                    id.clone_into(&mut contigs[number]);
                }
                "##FILTER" | "##INFO" | "##FORMAT" => {
                    let number = number.unwrap_or(keys.len());
                    keys.entry(id.to_owned()).or_insert(number);
                }
                _ => {}
            }
        }
        Err("the header has no #CHROM line".into())
    }

    pub fn key(&self, name: &str) -> Option<usize> {
        self.keys.get(name).copied()
    }
}
