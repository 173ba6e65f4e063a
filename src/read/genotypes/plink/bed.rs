//! The calls of a `.bed`. They are mapped, not copied, unless samples are chosen.

use std::{ops::Range, path::Path, sync::Arc};

use super::variants::VariantFile;
use crate::{
    Error, Result,
    data::{
        BED_MAGIC, Coding, Genotypes, Mapped, SpillPolicy, VariantsBuilder,
        wording::{count, thousands},
    },
    read::genotypes::{
        Tally,
        batch::{Batch, Selection},
    },
};

pub(super) struct Bed<'a> {
    calls: &'a Arc<Mapped>,
    samples: Arc<[String]>,
}

impl<'a> Bed<'a> {
    pub fn new(path: &Path, calls: &'a Arc<Mapped>, samples: Vec<String>, variants: usize) -> Result<Self> {
        check_size(path, calls, samples.len(), variants)?;
        Ok(Self { calls, samples: samples.into() })
    }

    pub fn batch(&self, span: Range<usize>, file: &VariantFile, selection: &Selection) -> Result<Batch> {
        let (mut list, mut kept, mut tally) = <(VariantsBuilder, Vec<usize>, Tally)>::default();
        for (index, site) in file.sites(span.clone(), selection.options).enumerate() {
            let site = site?;
            site.push_to(&mut list);
            if selection.admits(&site, &mut tally) {
                kept.push(index);
            }
        }
        tally.variants = kept.len();
        let start = BED_MAGIC.len() + span.start * Coding::Packed.row_bytes(self.samples.len());
        let (samples, calls) = (Arc::clone(&self.samples), Arc::clone(self.calls));
        let all = Genotypes::mapped(samples, list.variants, Coding::Packed, calls, start);
        let mut genotypes = if kept.len() < span.len() { all.select_variants(&kept) } else { all };
        if let Some(picker) = &selection.picker {
            let picked = genotypes.pick_samples(picker, &selection.samples, SpillPolicy::unlimited())?;
            genotypes.release(0..kept.len());
            genotypes = picked;
        }
        Ok(Batch { genotypes, tally })
    }
}

fn check_size(path: &Path, calls: &[u8], samples: usize, variants: usize) -> Result<()> {
    let expected = BED_MAGIC.len() + variants * Coding::Packed.row_bytes(samples);
    let cause = if calls.starts_with(&[BED_MAGIC[0], BED_MAGIC[1], 0]) {
        "this old layout has one row a sample; rewrite it with plink --make-bed".to_owned()
    } else if !calls.starts_with(&BED_MAGIC) {
        "this is not a PLINK .bed file; a BED file of ranges goes with --region-file".to_owned()
    } else if calls.len() != expected {
        format!(
            "it has {} where {} and {} take {}; it is cut short, or the .bim or .fam belongs to another",
            count(calls.len(), "byte"),
            count(samples, "sample"),
            count(variants, "variant"),
            thousands(expected)
        )
    } else {
        return Ok(());
    };
    Err(Error::in_file(path, cause))
}
