//! Reading several files as one.

use std::{
    collections::HashMap,
    hash::{DefaultHasher, Hash, Hasher},
    path::{Path, PathBuf},
    sync::Arc,
};

use super::{
    ReadOptions, Tally,
    batch::{Batch, Selection},
    bcf, dart, eigenstrat,
    fileset::{Fileset, Kind},
    hapmap,
    lines::Lines,
    plink,
    recognise::{Content, content},
    regions::Regions,
    samples::{self, Samples},
    source::Source,
    vcf,
};
use crate::{
    Error, Progress, Result,
    data::{Genotypes, pick},
    kernel::genotypes::SamplePicker,
    read::format::is_scattered,
};

type Sink<'a> = &'a mut (dyn FnMut(Genotypes) -> Result<()> + Send);

/// What the variants are read for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Purpose {
    Analysis,
    /// One part of a genome, which need not have the contigs of the regions.
    Part,
    /// Matching with a model's variants.
    Projection,
}

/// What the reader of each format reports to.
pub(super) struct Session<'a> {
    options: &'a ReadOptions,
    purpose: Purpose,
    pub progress: &'a dyn Progress,
    sink: Sink<'a>,
    included: Option<Arc<Regions>>,
    excluded: Option<Arc<Regions>>,
    samples: Arc<[String]>,
    tally: Tally,
    paths: Vec<PathBuf>,
    /// Which of `paths` is being read.
    file: usize,
    /// For each contig, the fingerprints of its sites in each file; sorted once the file has ended.
    sites: HashMap<String, Vec<(usize, Vec<u64>)>>,
}

impl<'a> Session<'a> {
    pub fn new(
        options: &'a ReadOptions,
        purpose: Purpose,
        progress: &'a dyn Progress,
        sink: Sink<'a>,
    ) -> Result<Self> {
        options.check()?;
        Ok(Self {
            options,
            purpose,
            progress,
            sink,
            included: Regions::new(&options.region, options.region_file.as_ref())?.map(Arc::new),
            excluded: Regions::new(&options.exclude_region, options.exclude_region_file.as_ref())?
                .map(Arc::new),
            samples: Arc::new([]),
            tally: Tally::default(),
            paths: Vec::new(),
            file: 0,
            sites: HashMap::new(),
        })
    }

    /// Reads the files.
    pub fn read(mut self, paths: &[PathBuf]) -> Result<Tally> {
        // `data.*` names one fileset three times.
        let mut paths = paths.to_vec();
        paths.dedup_by(|a, b| a != b && Fileset::of(a).is_some() && Fileset::of(a) == Fileset::of(b));
        let size = |path: &PathBuf| {
            let calls = Fileset::of(path).map_or_else(|| path.clone(), |set| set.files[0].clone());
            calls.metadata().map_or(0, |file| file.len())
        };
        self.progress.start(paths.iter().map(size).sum());
        self.paths.clone_from(&paths);
        for (file, path) in paths.iter().enumerate() {
            self.file = file;
            self.read_file(path)?;
            let latest = self.sites.values_mut().filter_map(|files| files.last_mut());
            latest.filter(|(of, _)| *of == file).for_each(|(_, sites)| sites.sort_unstable());
        }
        if self.purpose != Purpose::Part {
            self.included.iter().try_for_each(|regions| regions.require_met("--region"))?;
            self.excluded.iter().try_for_each(|regions| regions.require_met("--exclude-region"))?;
        }
        Ok(self.tally)
    }

    fn read_file(&mut self, path: &Path) -> Result<()> {
        if let Some(set) = Fileset::of(path) {
            set.require_whole()?;
            return match set.kind {
                Kind::Bed | Kind::Pgen => plink::read_binary(&set.files, self),
                Kind::Ped => plink::read_ped(&set.files, self),
                Kind::Eigenstrat => eigenstrat::read(&set.files, self),
            };
        }
        if is_scattered(path) {
            return Err(Error::in_file(
                path,
                "this command takes the files of genotypes themselves, not their parts",
            ));
        }
        let mut source = Source::open(path, self.progress)?;
        let mut head = Vec::new();
        while head.len() < bcf::MAGIC.len() && source.append_to(&mut head)? {}
        match content(path, &head)? {
            Some(Content::Bcf) => bcf::read(source, head, self),
            Some(Content::Raw) => plink::read_raw(Lines::new(source, head), self),
            Some(Content::HapMap) => hapmap::read(Lines::new(source, head), self),
            Some(Content::Dart) => dart::read(source, head, self),
            // A VCF's header may begin with any amount of free text.
            Some(Content::Vcf) | None => vcf::read(source, head, self),
        }
    }

    /// Takes the samples of a file, and says what to read of it.
    pub fn begin(&mut self, path: &Path, samples: &Samples) -> Result<Selection<'a>> {
        let names = &samples.names;
        if names.is_empty() {
            return Err(Error::in_file(path, "it has no samples"));
        }
        if let Some(name) = samples::repeated(names) {
            return Err(Error::in_file(
                path,
                format!("the sample id `{name}` stands twice; rename or remove one"),
            ));
        }
        // The first file's order decides who is in a batch.
        let chosen = match (self.file, &self.options.sample_batch) {
            (1.., Some(_)) => samples::those_of(&self.samples, names),
            _ => samples::choose(samples, self.options)?,
        };
        if self.file == 0 {
            self.samples = chosen.kept().cloned().collect();
            self.tally = chosen.clone();
        }
        let kept: Vec<usize> = (0..names.len()).filter(|&column| chosen.samples[column].1).collect();
        let columns = pick(&kept, &self.tally.columns_in(&chosen, path, &self.paths[0])?);
        Ok(Selection {
            options: self.options,
            purpose: self.purpose,
            included: self.included.clone(),
            excluded: self.excluded.clone(),
            samples: Arc::clone(&self.samples),
            columns: names.len(),
            picker: (!columns.iter().copied().eq(0..names.len())).then(|| SamplePicker::new(&columns)),
            chosen: columns,
        })
    }

    /// Takes the next variants of the file.
    pub fn take(&mut self, Batch { genotypes, tally }: Batch) -> Result<()> {
        self.tally.add(&tally);
        if self.paths.len() > 1 {
            self.refuse_repeats(&genotypes)?;
        }
        if genotypes.variants().is_empty() { Ok(()) } else { (self.sink)(genotypes) }
    }

    fn refuse_repeats(&mut self, genotypes: &Genotypes) -> Result<()> {
        for variant in genotypes.variants().iter().filter(|variant| !variant.is_unread()) {
            let contig = &genotypes.variants().contigs[variant.contig as usize];
            let mut hasher = DefaultHasher::new();
            (variant.position, variant.reference, variant.alternate).hash(&mut hasher);
            // Only its id tells an unplaced variant from another.
            (variant.position == 0).then_some(variant.id).hash(&mut hasher);
            let site = hasher.finish();
            let files = match self.sites.get_mut(contig) {
                Some(files) => files,
                None => self.sites.entry(contig.clone()).or_default(),
            };
            if files.last().is_none_or(|(file, _)| *file != self.file) {
                files.push((self.file, Vec::new()));
            }
            let ((_, sites), earlier) = files.split_last_mut().expect("one was just pushed");
            if let Some((file, _)) = earlier.iter().find(|(_, sites)| sites.binary_search(&site).is_ok()) {
                let (position, other) = (variant.position, self.paths[*file].display());
                let cause = format!(
                    "the site {contig}:{position} is also in {other}; each file must hold different variants"
                );
                return Err(Error::in_file(&self.paths[self.file], cause));
            }
            sites.push(site);
        }
        Ok(())
    }
}
