//! From genotypes and their groups to all the tables.

use std::borrow::Cow;

use ndarray::Array2;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::{
    Admixture, BlockSums, Blocking, Differentiation, Diversity, Estimate, GeneFlow, GroupCalls, Sampling,
    Tests,
    diversity::diversity,
    estimate::Jackknife,
    fst::{differentiation, place_of_pair},
    rarefaction::{MAX_ALLELES, Rarefaction},
    triples::{admixture, gene_flow},
};
use crate::{
    Error, Result, Runtime,
    data::{Distances, Genotypes, Groups, labels::members, wording::count},
    method::prepare::genotypes::Window,
    params::{default_from_flags, require},
};

/// How the statistics of groups are estimated.
#[derive(Clone, Debug, clap::Args, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[command(next_help_heading = "Statistics of groups")]
pub struct StatsParams {
    /// The blocks that standard errors come from, such as 5Mb or 500snps [default: 5Mb, or less in a
    /// short genome; whole loci where variants are not placed on chromosomes]
    #[arg(long, value_name = "SIZE")]
    pub block_size: Option<Window>,
    /// Give allelic richness and private alleles for a sample of this many alleles [default: what the
    /// smallest group has, up to 10]
    #[arg(long, value_name = "ALLELES")]
    pub rarefy: Option<usize>,
    /// Give f3 and D for every triple of up to this many groups, and for a shortlist of more
    #[arg(long, value_name = "GROUPS", default_value_t = 50)]
    pub all_triples_up_to: usize,
    /// Count every variant, take a sample's alleles as independent and weight the blocks, as `--as-is` does
    #[arg(skip)]
    pub as_is: bool,
}
default_from_flags!(StatsParams);

/// The statistics of some groups.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct GroupStats {
    /// The groups.
    pub names: Vec<String>,
    /// The variants that were counted.
    pub variants: usize,
    /// How they were cut into blocks.
    pub blocking: Blocking,
    /// The number of blocks.
    pub blocks: usize,
    /// The alleles that each group was rarefied to.
    pub rarefied_to: usize,
    /// Each group's diversity.
    pub diversity: Vec<Diversity>,
    pairs: Vec<Differentiation>,
    /// f3.
    pub admixture: Tests<Admixture>,
    /// f4 and D, if there is an outgroup.
    pub gene_flow: Tests<GeneFlow>,
}

impl GroupStats {
    /// How far apart two different groups are.
    pub fn between(&self, a: usize, b: usize) -> &Differentiation {
        &self.pairs[place_of_pair(a, b)]
    }

    /// Each two groups, the earlier first.
    pub fn pairs(&self) -> impl Iterator<Item = [usize; 2]> + Clone + use<> {
        let groups = self.names.len();
        (0..groups).flat_map(move |a| (a + 1..groups).map(move |b| [a, b]))
    }
}

impl StatsParams {
    /// Checks the ranges.
    pub fn check(&self) -> Result<()> {
        let rule = format!("from 2 to {MAX_ALLELES}");
        require(self.rarefy.is_none_or(|alleles| (2..=MAX_ALLELES).contains(&alleles)), "--rarefy", &rule)
    }

    /// Estimates every statistic. `outgroups` are indexes of groups; without one there is no D.
    ///
    /// ```
    /// use popscape::{Runtime, Silent, data::{Groups, SpillPolicy}, method::stats::StatsParams, read::genotypes::read};
    ///
    /// let paths = ["test-data/genotypes/kg500.vcf.gz".into()];
    /// let (genotypes, _) = read(&paths, &Default::default(), SpillPolicy::unlimited(), &Silent)?;
    /// let continents: Vec<_> = genotypes.samples().iter().map(|name| name.get(..3)).collect();
    /// let stats = StatsParams::default().estimate(&genotypes, &Groups::from_cells(&continents), &[], Runtime::default())?;
    /// assert!(stats.between(0, 2).fst.z() > 10.0);
    /// # Ok::<(), popscape::Error>(())
    /// ```
    pub fn estimate(
        &self,
        genotypes: &Genotypes,
        groups: &Groups,
        outgroups: &[usize],
        Runtime { memory, progress, .. }: Runtime,
    ) -> Result<GroupStats> {
        self.check()?;
        let size = groups.names.len();
        require(outgroups.iter().all(|&outgroup| outgroup < size), "--outgroup", "one of the groups")?;
        let genotypes = self.counted(genotypes, groups)?;
        let (blocking, blocks) = Blocking::cut(genotypes.variants(), self.block_size);
        memory.require(
            self.bytes(size, outgroups.len(), blocks.len()),
            format!("comparing {}", count(size, "group")),
        )?;
        let mut calls =
            GroupCalls::new(&genotypes, members(&groups.labels, size), Sampling::of_alleles_if(self.as_is));

        let jackknife = Jackknife::new(blocks, self.as_is);
        let rarefaction = Rarefaction::new(&calls, self.rarefy);
        let diversity = diversity(&calls, &rarefaction, &jackknife, progress);
        let mut pairs = differentiation(&mut calls, &jackknife, progress);
        let f2 = |(a, b)| if a == b { f32::NAN } else { pairs[place_of_pair(a, b)].f2 as f32 };
        let f2 = Array2::from_shape_fn((size, size), f2);
        let mut admixture = admixture(&calls, &f2, self.all_triples_up_to, &jackknife, progress);
        let gene_flow = gene_flow(&calls, &f2, outgroups, self.all_triples_up_to, &jackknife, progress);

        // Fst and a target's f3 rest on a group's diversity. D and a source's f3 do not.
        let is_unknown = |group: usize| diversity[group].he.value.is_nan();
        for group in (0..size).filter(|&group| is_unknown(group)) {
            for other in (0..size).filter(|&other| other != group) {
                pairs[place_of_pair(group, other)].fst = Estimate::UNKNOWN;
            }
        }
        for test in admixture.rows.iter_mut().filter(|test| is_unknown(test.groups[0])) {
            (test.f3, test.is_significant) = (Estimate::UNKNOWN, false);
        }
        Ok(GroupStats {
            names: groups.names.clone(),
            variants: genotypes.variants().len(),
            blocking,
            blocks: jackknife.blocks.len(),
            rarefied_to: rarefaction.alleles,
            diversity,
            pairs,
            admixture,
            gene_flow,
        })
    }

    /// The variants that vary among the samples in groups, in the order of the genome.
    fn counted<'a>(&self, genotypes: &'a Genotypes, groups: &Groups) -> Result<Cow<'a, Genotypes>> {
        let variants = genotypes.variants();
        let grouped = (0..groups.labels.len()).filter(|&sample| groups.labels[sample].is_some()).collect();
        let mut counted =
            if self.as_is { (0..variants.len()).collect() } else { variable(genotypes, grouped) };
        if counted.is_empty() {
            return Err(Error::Unsuitable("no variant varies among the samples that have a group".into()));
        }
        counted.sort_by_key(|&variant| variants.locus(variant));
        let is_unchanged = counted.iter().copied().eq(0..variants.len());
        Ok(if is_unchanged {
            Cow::Borrowed(genotypes)
        } else {
            Cow::Owned(genotypes.select_variants(&counted))
        })
    }

    /// The memory that the results and the work take.
    fn bytes(&self, groups: usize, outgroups: usize, blocks: usize) -> u64 {
        const WORK_PER_PAIR: usize = 32;
        const PER_BLOCK_OF_A_GROUP: usize = 84;
        let triples = groups.min(self.all_triples_up_to).saturating_pow(3) / 2;
        let tests = triples.saturating_mul(size_of::<Admixture>() + (outgroups + 1) * size_of::<GeneFlow>());
        let pairs = Distances::pairs(groups) * (size_of::<Differentiation>() + WORK_PER_PAIR);
        let sums =
            BlockSums::BYTES.min(12 * blocks * triples.max(Distances::pairs(groups)).min(BlockSums::BYTES));
        tests.saturating_add(pairs + sums + groups * blocks * PER_BLOCK_OF_A_GROUP) as u64
    }
}

/// The variants at which `samples` have both alleles.
fn variable(genotypes: &Genotypes, samples: Vec<usize>) -> Vec<usize> {
    let all = GroupCalls::new(genotypes, vec![samples], Sampling::Samples);
    let of_span = |span: std::ops::Range<usize>| {
        let (mut reader, mut found) = (all.reader([0]), Vec::new());
        for variant in span.clone() {
            reader.read(variant, |_, called| {
                let tally = called.tally();
                found.extend((0.0 < tally.sum && tally.sum < tally.draws).then_some(variant));
            });
        }
        genotypes.done_with(span);
        found
    };
    genotypes.spans().flat_map_iter(of_span).collect()
}
