use std::{path::PathBuf, sync::Arc};

use serde::{Deserialize, Serialize};

use super::{
    container::Container,
    part::{KIND, Sites, Summary},
};
use crate::{
    Error, Result,
    analysis::genotypes::tell_reading,
    data::{Coding, Genotypes, GenotypesBuilder, Removals, SpillPolicy, Unit, Variants, wording::some_of},
    method::{
        pairs::PairSums,
        prepare::genotypes::{Choice, FilterParams, PruneParams, Quality},
    },
    params::require,
    pipeline::{Context, Stage},
    read::genotypes::ReadOptions,
};

/// All the part files of a genome, in its order.
pub struct Parts(Vec<(Summary, Container)>);

impl Parts {
    /// The files, opened once for all the stages of a run.
    pub fn shared(paths: &[PathBuf], context: &Context) -> Result<Arc<Self>> {
        context.once(format!("{paths:?}"), || Self::open(paths))
    }

    /// Opens the files, which may come in any order.
    pub fn open(paths: &[PathBuf]) -> Result<Self> {
        require(!paths.is_empty(), "parts", "one file or more")?;
        let open = |path: &PathBuf| {
            let mut file = Container::open(path, KIND)?;
            Ok((file.read::<Summary>()?, file))
        };
        let mut parts: Vec<_> = paths.iter().map(open).collect::<Result<_>>()?;
        parts.sort_by_key(|(summary, _)| summary.index);
        for [(a, other), (b, file)] in parts.array_windows() {
            let other = other.path.display();
            if (a.shared.genome, &a.shared.prune) != (b.shared.genome, &b.shared.prune) {
                return Err(Error::in_file(
                    &file.path,
                    format!("it was made with other flags or another --census list than {other}"),
                ));
            }
            if a.index == b.index && b.parts[b.index].is_some() {
                return Err(Error::in_file(&file.path, format!("it is the same part as {other}")));
            }
        }
        let is_absent = |&(index, _): &(usize, _)| {
            parts.binary_search_by_key(&index, |(summary, _)| summary.index).is_err()
        };
        let absent = some_of(
            parts[0].0.parts.iter().enumerate().filter(is_absent).filter_map(|(_, contig)| contig.as_ref()),
        );
        if !absent.is_empty() {
            return Err(Error::Data(format!(
                "the parts with these contigs are missing from the input: {absent}"
            )));
        }
        Ok(Self(parts))
    }

    /// The filters that the parts were made with.
    pub fn filter_params(&self) -> &FilterParams {
        &self.0[0].0.shared.filter
    }

    /// How they were pruned.
    pub fn prune_params(&self) -> &PruneParams {
        &self.0[0].0.shared.prune
    }

    /// Refuses `given` unless it is what the parts were `made` with.
    fn require_same<T: PartialEq>(given: &T, made: &T, topic: &str) -> Result<()> {
        require(
            given == made,
            &format!("the {topic} flags"),
            "left out, or those that `popscape part` was given",
        )
    }

    /// Refuses options for reading that would have changed the parts.
    pub fn check_read_options(&self, given: &ReadOptions) -> Result<()> {
        match *given == ReadOptions::default() {
            true => Ok(()),
            false => {
                self.0.iter().try_for_each(|(summary, _)| Self::require_same(given, &summary.read, "reading"))
            }
        }
    }

    /// The genotypes after the filters, with their calls left in the files. `read` is what [`ReadParts`] gave.
    pub fn filtered(
        &self,
        read: &Genotypes,
        params: &FilterParams,
        spill: SpillPolicy,
    ) -> Result<(Genotypes, Quality)> {
        Self::require_same(params, self.filter_params(), "filter")?;
        let quality = self.0[0].0.shared.quality.clone();
        let kept = self.0[0].0.shared.tally.kept().zip(&quality.kept).filter(|(_, kept)| **kept);
        let samples: Arc<[String]> = kept.map(|(name, _)| name.clone()).collect();
        let (mut all, mut removals) = (GenotypesBuilder::new(spill), Removals::default());
        // Without sums from every part, distances are computed from the calls if they are wanted.
        let mut is_summed = PairSums::bytes(samples.len()) <= spill.memory.0 / 4;
        let mut sums: Option<PairSums> = None;
        for (summary, file) in &self.0 {
            let mut file = file.clone();
            let sites: Sites = file.read()?;
            removals.add(&sites.removals);
            match (if is_summed { file.read()? } else { file.skip().map(|_| None)? }, &mut sums) {
                (Some(more), Some(sums)) => sums.add(&more),
                (Some(first), None) => sums = Some(first),
                (None, _) => (is_summed, sums) = (false, None),
            }
            if file.file.len()
                != file.position + sites.variants.len() * summary.coding.row_bytes(samples.len())
            {
                return Err(file.damaged());
            }
            all.push(Genotypes::mapped(
                Arc::clone(&samples),
                sites.variants,
                summary.coding,
                file.file,
                file.position,
            ))?;
        }
        let mut genotypes = all.finish()?;
        genotypes.removals = Removals([read.removals.0.clone(), removals.0].concat());
        if genotypes.variants().is_empty() {
            return Err(genotypes.removals.nothing_left(Unit::Variant));
        }
        sums.into_iter().for_each(|sums| sums.attach_to(&mut genotypes));
        Ok((genotypes, quality))
    }

    /// The variants of [`filtered`](Self::filtered) that pruning kept.
    pub fn choice(&self, params: &PruneParams, variants: usize) -> Result<Choice> {
        Self::require_same(params, self.prune_params(), "pruning")?;
        let (mut all, mut before) = (Choice::default(), 0);
        for (_, file) in &self.0 {
            let Sites { variants, choice, .. } = file.clone().read()?;
            all.kept.extend(choice.kept.iter().map(|variant| before + variant));
            (all.common, all.limit, before) =
                (all.common + choice.common, choice.limit, before + variants.len());
        }
        require(
            before == variants,
            "the input of a stage that prunes parts",
            "the filter stage of those parts",
        )?;
        Ok(all)
    }
}

/// Gives the samples of part files as they were read, and no variant: the filter stage gives those.
#[derive(Clone, Debug, Default, clap::Args, Serialize, Deserialize)]
pub struct ReadParts {
    /// The files that `popscape part` wrote
    #[arg(skip)]
    pub parts: Vec<PathBuf>,
}

impl Stage for ReadParts {
    const KIND: &str = "read-parts";
    const ABOUT: &str = "Read the samples of the files that `popscape part` wrote";
    type Inputs<'a> = ();
    type Output = Genotypes;

    fn files(&self) -> Vec<PathBuf> {
        self.parts.clone()
    }

    fn run(&self, (): Self::Inputs<'_>, context: &mut Context) -> Result<Genotypes> {
        let parts = &Parts::shared(&self.parts, context)?.0;
        let has_bytes = parts.iter().any(|(summary, _)| summary.coding == Coding::Bytes);
        let (tally, coding) =
            (&parts[0].0.shared.tally, if has_bytes { Coding::Bytes } else { Coding::Packed });
        tell_reading(context, tally, coding);
        let mut samples = Genotypes::new(
            tally.kept().cloned().collect::<Vec<_>>(),
            Variants::default(),
            coding,
            Vec::new(),
        );
        samples.removals = tally.removals();
        Ok(samples)
    }
}
