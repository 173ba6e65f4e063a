//! The variants in order along their contigs.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{
    Error, Result,
    data::{
        GeneticMap, Variants, without_chr,
        wording::{count, thousands},
    },
};

/// The names of contigs into which unplaced sequences are thrown together.
const UNPLACED: [&str; 7] = ["0", "00", "u", "un", "unk", "unknown", "unplaced"];
/// On a shorter contig, a tract has no ends to find.
const MIN_CENTIMORGANS: f64 = 2.0;
const MIN_VARIANTS: usize = 16;

/// A variant and its place.
#[derive(Clone, Copy, Debug)]
pub(super) struct Site {
    pub variant: usize,
    pub position: u64,
    pub centimorgans: f64,
}

/// The part of a contig that has variants.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Contig {
    /// Its name.
    pub name: String,
    /// The position of its first variant.
    pub start: u64,
    /// The position of its last.
    pub end: u64,
}

/// The variants that a model can follow along the genome.
#[derive(Clone, Debug)]
pub struct Layout {
    /// The contigs that are long enough.
    pub contigs: Vec<Contig>,
    /// How many variants have no known place.
    pub unplaced: usize,
    /// How many lie on other contigs.
    pub on_short_contigs: usize,
    /// Each contig's sites, in order.
    pub(super) sites: Vec<Vec<Site>>,
}

impl Layout {
    /// Puts the variants in order, or refuses them if most have no place on a long contig.
    pub fn new(variants: &Variants, map: &GeneticMap) -> Result<Self> {
        let is_unplaced =
            |name: &String| UNPLACED.iter().any(|bin| without_chr(name).eq_ignore_ascii_case(bin));
        let are_unplaced: Vec<bool> = variants.contigs.iter().map(is_unplaced).collect();
        let (mut by_contig, mut unplaced) = (vec![Vec::new(); variants.contigs.len()], 0);
        for variant in 0..variants.len() {
            match variants.locus(variant) {
                (contig, position) if position == 0 || are_unplaced[contig as usize] => unplaced += 1,
                (contig, position) => {
                    by_contig[contig as usize].push(Site { variant, position, centimorgans: 0.0 })
                }
            }
        }
        by_contig.par_iter_mut().zip(&variants.contigs).for_each(|(sites, name)| {
            let centimorgans = map.on(name);
            sites.sort_by_key(|site| site.position);
            sites.iter_mut().for_each(|site| site.centimorgans = centimorgans(site.position));
        });
        let mut layout = Self { contigs: Vec::new(), unplaced, on_short_contigs: 0, sites: Vec::new() };
        for (sites, name) in by_contig.into_iter().zip(&variants.contigs) {
            if sites.len() < MIN_VARIANTS || centimorgans(&sites) < MIN_CENTIMORGANS {
                layout.on_short_contigs += sites.len();
            } else {
                let (start, end) = (sites[0].position, sites[sites.len() - 1].position);
                layout.contigs.push(Contig { name: name.clone(), start, end });
                layout.sites.push(sites);
            }
        }
        if 2 * layout.variants() <= variants.len() {
            return Err(layout.refusal(variants.len()));
        }
        Ok(layout)
    }

    fn refusal(&self, variants: usize) -> Error {
        let (lost, fault, way_out) = if self.unplaced >= self.on_short_contigs {
            (self.unplaced, "have no known place".to_owned(), "align the tags to a reference genome")
        } else {
            let fault = format!(
                "lie on tags or scaffolds that span under {MIN_CENTIMORGANS} cM or hold under {MIN_VARIANTS} variants"
            );
            (
                self.on_short_contigs,
                fault,
                "use an assembly with long contigs, or give the organism's own map",
            )
        };
        let rest = if self.contigs.is_empty() {
            ""
        } else {
            "; to use the long contigs alone, name them with --region"
        };
        Error::Unsuitable(format!(
            "tracts need variants in order along chromosomes, and {} of the {} {fault}; {way_out}{rest}",
            thousands(lost),
            count(variants, "variant")
        ))
    }

    /// How many variants it holds.
    pub fn variants(&self) -> usize {
        self.sites.iter().map(Vec::len).sum()
    }

    /// The length of all its contigs.
    pub fn centimorgans(&self) -> f64 {
        self.sites.iter().map(|sites| centimorgans(sites)).sum()
    }

    /// The mean number of bases from one variant to the next.
    pub fn spacing(&self) -> f64 {
        self.contigs.iter().map(|contig| (contig.end - contig.start) as f64).sum::<f64>()
            / self.variants() as f64
    }

    /// The sites, cut into about `count` equal pieces.
    pub(super) fn pieces(&self, count: usize) -> impl Iterator<Item = &[Site]> {
        let length = self.variants().div_ceil(count);
        self.sites.iter().flat_map(move |sites| sites.chunks(length))
    }
}

/// From the first of some sites to the last.
pub(super) fn centimorgans(sites: &[Site]) -> f64 {
    sites.first().zip(sites.last()).map_or(0.0, |(first, last)| last.centimorgans - first.centimorgans)
}
