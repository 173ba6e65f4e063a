//! Reading, filtering, pruning, kinship and scattering of genotypes.

mod alleles;
mod choosing;
mod families;
mod files;
mod filters;
mod formats;
mod organisms;
mod records;
mod relatives;
mod scatter;
mod written_by_noodles;

use std::io::Write;

use popscape::{
    Result, Silent,
    data::{Genotypes, SpillPolicy},
    read::genotypes::{ReadOptions, read},
};
use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::support::Workspace;

/// A VCF from samples and `CHROM POS REF ALT FILTER FORMAT calls...` lines, all separated by spaces.
fn vcf<T: AsRef<str>>(samples: &str, records: &[T]) -> String {
    let line = |record: &T| {
        let fields: Vec<&str> = record.as_ref().split(' ').collect();
        [&fields[..2], &["."], &fields[2..4], &["."], &fields[4..5], &["."], &fields[5..]].concat().join("\t")
            + "\n"
    };
    let columns = format!("#CHROM POS ID REF ALT QUAL FILTER INFO FORMAT {samples}").replace(' ', "\t");
    format!("##fileformat=VCFv4.2\n{columns}\n{}", records.iter().map(line).collect::<String>())
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

/// BGZF with blocks of at most `block` bytes.
fn bgzip(bytes: &[u8], block: usize) -> Vec<u8> {
    let mut writer = noodles::bgzf::io::Writer::new(Vec::new());
    bytes.chunks(block).try_for_each(|chunk| writer.write_all(chunk).and_then(|()| writer.flush())).unwrap();
    writer.finish().unwrap()
}

fn read_with(files: &[&[u8]], options: &ReadOptions) -> Result<Genotypes> {
    let space = Workspace::new();
    let save = |(index, content): (usize, &&[u8])| {
        space.write(&format!("file{index}"), content);
        space.path(format!("file{index}"))
    };
    let paths: Vec<_> = files.iter().enumerate().map(save).collect();
    read(&paths, options, SpillPolicy::unlimited(), &Silent).map(|(genotypes, _)| genotypes)
}

/// Each variant's dosages as text, such as `0 1.5 NaN`.
fn rows(genotypes: &Genotypes) -> Vec<String> {
    let row =
        |variant| genotypes.dosages(variant).map(|dosage| dosage.to_string()).collect::<Vec<_>>().join(" ");
    (0..genotypes.variants().len()).map(row).collect()
}

fn dosages(file: impl AsRef<[u8]>) -> Vec<String> {
    rows(&read_with(&[file.as_ref()], &ReadOptions::default()).unwrap())
}

#[track_caller]
fn assert_mentions(message: &str, words: &[&str]) {
    assert!(words.iter().all(|word| message.contains(word)), "{words:?} are not all in: {message}");
}

#[track_caller]
fn assert_refused(files: &[&[u8]], words: &[&str]) {
    assert_mentions(&read_with(files, &ReadOptions::default()).unwrap_err().to_string(), words);
}

/// A VCF of samples `s0`, `s1`, ... with `variants` variants 1 kb apart on each contig. `call` gets
/// the contig, the sample and a call drawn at the variant's frequency.
fn simulated(
    contigs: &[&str],
    variants: usize,
    samples: usize,
    mut call: impl FnMut(&str, usize, &'static str) -> &'static str,
) -> String {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
    let mut records = Vec::new();
    for (contig, variant) in
        contigs.iter().flat_map(|contig| (1..=variants).map(move |variant| (contig, variant)))
    {
        let frequency = rng.gen_range(0.1..0.9);
        let mut draw = || ["0/0", "0/1", "1/1"][(0..2).filter(|_| rng.gen_bool(frequency)).count()];
        let calls: Vec<&str> = (0..samples).map(|sample| call(contig, sample, draw())).collect();
        records.push(format!("{contig} {} A G . GT {}", 1000 * variant, calls.join(" ")));
    }
    vcf(&(0..samples).map(|sample| format!("s{sample}")).collect::<Vec<_>>().join(" "), &records)
}

fn unchanged(_: &str, _: usize, call: &'static str) -> &'static str {
    call
}
