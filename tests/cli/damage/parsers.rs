//! Each parser, fed any bytes. It may refuse them; it may not panic, hang or allocate without bound.

use std::{fs, path::PathBuf};

use popscape::{
    Memory, Silent,
    data::SpillPolicy,
    pipeline::Plan,
    read::{
        self,
        genotypes::ReadOptions,
        table::{Grid, TableFormat},
    },
};

const MEMORY: Memory = Memory(1 << 30);

/// Writes files, and hands the first one's path to `parse`.
fn with_files(files: &[(&str, &[u8])], parse: impl FnOnce(PathBuf)) {
    let folder = tempfile::tempdir().unwrap();
    for (name, bytes) in files {
        fs::write(folder.path().join(name), bytes).unwrap();
    }
    let path = folder.path().join(files[0].0);
    let _ = read::format::detect(&path);
    parse(path);
}

fn genotypes(path: PathBuf) {
    if let Ok((genotypes, _)) =
        read::genotypes::read(&[path], &ReadOptions::default(), SpillPolicy::unlimited(), &Silent)
    {
        let dosages = (0..genotypes.variants().len()).flat_map(|variant| genotypes.dosages(variant));
        assert!(dosages.filter(|dosage| !dosage.is_nan()).all(|dosage| (0.0..=2.0).contains(&dosage)));
    }
}

pub fn vcf(bytes: &[u8]) {
    with_files(&[("input", bytes)], genotypes);
}

pub fn bcf(bytes: &[u8]) {
    vcf(&[b"BCF\x02\x02", bytes].concat());
}

/// The bytes are the `.fam`, the `.bim` and the `.bed`, with a `|` between them.
pub fn plink(bytes: &[u8]) {
    if let [fam, bim, bed] = bytes.splitn(3, |&byte| byte == b'|').collect::<Vec<_>>()[..] {
        with_files(&[("input.bed", bed), ("input.bim", bim), ("input.fam", fam)], genotypes);
    }
}

pub fn table(bytes: &[u8]) {
    with_files(&[("input", bytes)], |path| {
        if let Ok((table, _)) = read::table::read_within(&[path], &TableFormat::default(), Memory(1 << 24)) {
            assert_eq!(table.values.dim(), (table.samples.len(), table.genes.len()));
            assert!(!table.values.iter().any(|value| value.is_infinite()));
        }
    });
}

pub fn market(bytes: &[u8]) {
    table(&[b"%%MatrixMarket", bytes].concat());
}

pub fn sheet(bytes: &[u8]) {
    let samples = ["a", "b", "c"].map(String::from);
    with_files(&[("input", bytes)], |path| {
        drop(Grid::read(&path).and_then(|grid| read::sheet::join(&grid, &samples)))
    });
}

pub fn distances(bytes: &[u8]) {
    with_files(&[("input", bytes)], |path| {
        if let Ok(distances) = read::distances::read(&path, MEMORY, &Silent) {
            assert!(distances.lower.iter().all(|distance| distance.is_finite() && *distance >= 0.0));
        }
    });
}

pub fn alignment(bytes: &[u8]) {
    with_files(&[("input", bytes)], |path| drop(read::alignment::read(&path, false)));
}

pub fn model(bytes: &[u8]) {
    let _ = read::model::parse(bytes);
}

pub fn plan(bytes: &[u8]) {
    if let Ok(plan) = Plan::from_toml(&String::from_utf8_lossy(bytes), "plan.toml".as_ref()) {
        plan.check().expect("a plan that was read is sound");
    }
}
