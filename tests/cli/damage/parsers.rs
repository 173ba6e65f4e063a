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
    for dosages in [false, true] {
        let options = ReadOptions { dosages, ..ReadOptions::default() };
        let paths = std::slice::from_ref(&path);
        if let Ok((genotypes, _)) = read::genotypes::read(paths, &options, SpillPolicy::unlimited(), &Silent)
        {
            let dosages = (0..genotypes.variants().len()).flat_map(|variant| genotypes.dosages(variant));
            assert!(dosages.filter(|dosage| !dosage.is_nan()).all(|dosage| (0.0..=2.0).contains(&dosage)));
        }
    }
}

/// The bytes are the files of `names`, with a `|` between them. The last holds the calls.
fn fileset(names: &[&str], bytes: &[u8]) {
    let mut files: Vec<_> =
        names.iter().copied().zip(bytes.splitn(names.len(), |&byte| byte == b'|')).collect();
    files.reverse();
    with_files(&files, genotypes);
}

pub fn vcf(bytes: &[u8]) {
    with_files(&[("input", bytes)], genotypes);
}

pub fn bcf(bytes: &[u8]) {
    vcf(&[b"BCF\x02\x02", bytes].concat());
}

pub fn plink(bytes: &[u8]) {
    fileset(&["input.fam", "input.bim", "input.bed"], bytes);
}

pub fn pgen(bytes: &[u8]) {
    fileset(&["input.psam", "input.pvar", "input.pgen"], bytes);
}

pub fn ped(bytes: &[u8]) {
    fileset(&["input.map", "input.ped"], bytes);
}

pub fn eigenstrat(bytes: &[u8]) {
    fileset(&["input.ind", "input.snp", "input.geno"], bytes);
}

pub fn raw(bytes: &[u8]) {
    vcf(&[b"FID IID PAT MAT SEX ", bytes].concat());
}

pub fn hapmap(bytes: &[u8]) {
    vcf(&[b"rs#\talleles\tchrom\tpos\tstrand\t", bytes].concat());
}

pub fn dart(bytes: &[u8]) {
    vcf(&[b"*,*,*,", bytes].concat());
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

pub fn genetic_map(bytes: &[u8]) {
    with_files(&[("input", bytes)], |path| {
        if let Ok(Some(map)) = read::genetic_map::read(&[path]) {
            let centimorgans = [1, 1_500_000, 1 << 40].map(map.on("1"));
            assert!(centimorgans.iter().all(|x| x.is_finite()) && centimorgans.is_sorted());
        }
    });
}
