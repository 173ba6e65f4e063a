//! Contig rules, missing calls, pruning and distances.

use popscape::{
    Memory,
    method::{
        pairs::{Metric, distances},
        prepare::genotypes::{FilterParams, PruneParams, Window, filter},
    },
};

use super::*;

fn genotypes(text: &str) -> Genotypes {
    read_with(&[text.as_bytes()], &ReadOptions::default()).unwrap()
}

fn contigs_left(text: &str, sex_contigs: &[&str]) -> Vec<String> {
    let params = FilterParams {
        sex_contigs: sex_contigs.iter().map(|&name| name.into()).collect(),
        ..Default::default()
    };
    let (left, _) = filter(&genotypes(text), &params, SpillPolicy::unlimited(), &Silent).unwrap();
    left.variants().slice(0..left.variants().len()).contigs
}

#[test]
fn only_sex_and_organelle_names_are_left_out() {
    let left = |contigs: &[&str], flag: &[&str]| contigs_left(&simulated(contigs, 2, 4, unchanged), flag);
    let all = ["scaffold_812", "chrX", "27", "Y", "Z", "chrW", "chr37", "M", "chrMT", "X1"];
    assert_eq!(left(&all, &["auto"]), ["scaffold_812", "27", "chr37", "X1"]);
    assert_eq!(left(&all, &["none"]), all);
    assert_eq!(left(&["1", "LG7", "X"], &["LG7"]), ["1", "X"]);
    assert_eq!(left(&["chrX", "chrY"], &["auto"]), ["chrX", "chrY"]);
    assert_eq!(left(&["chrIX", "chrX", "chrXI", "chrM"], &["auto"]), ["chrIX", "chrX", "chrXI"]);
    assert_eq!(left(&["IV", "V", "X"], &["auto"]), ["IV", "V"]);
}

#[test]
fn codes_23_to_26_go_only_if_the_calls_are_haploid() {
    let contigs = ["1", "22", "23", "26"];
    let homozygous_on = |haploid: &'static [&str]| {
        simulated(&contigs, 100, 20, move |contig, sample, call| {
            if haploid.contains(&contig) && sample < 9 && call == "0/1" { "1/1" } else { call }
        })
    };
    assert_eq!(contigs_left(&homozygous_on(&["23"]), &["auto"]), ["1", "22"]);
    assert_eq!(contigs_left(&homozygous_on(&[]), &["auto"]), contigs);
    assert_eq!(contigs_left(&homozygous_on(&["22", "23"]), &["auto"]), contigs);
}

#[test]
fn samples_go_before_variants_and_both_are_counted() {
    let records = [
        "1 1 A G . GT 0/0 0/1 1/1 ./.",
        "1 2 A G . GT 0/0 0/0 0/0 0/1",
        "1 3 A G . GT ./. 0/1 0/1 ./.",
        "1 4 A G . GT 0/1 0/1 1/1 ./.",
        "Y 1 A G . GT . . . 1",
    ];
    let space = Workspace::new();
    space.write("in.vcf", vcf("a b c d", &records));
    space.run(&["pca", "in.vcf", "--min-mac", "0", "--min-maf", "0", "--no-prune", "-o", "out"]);
    assert_eq!(space.column("out/samples.tsv", "status"), ["used", "used", "used", "too many missing calls"]);
    assert_eq!(space.numbers("out/samples.tsv", "missing_rate"), [0.25, 0.0, 0.0, 0.75]);
    assert_eq!(space.numbers("out/samples.tsv", "heterozygosity")[1..], [0.75, 0.25, 1.0]);
    // The last to go is monomorphic without sample d.
    assert_eq!(space.numbers("out/prune.filters.tsv", "removed"), [1.0; 4]);
    assert_eq!(space.numbers("out/prune.filters.tsv", "remaining"), [4.0, 3.0, 3.0, 2.0]);
    assert!(space.numbers("out/pca.tsv", "PC1").iter().all(|score| score.is_finite()));
    for (flags, variants) in [(&[][..], 5), (&["--max-variant-missing", "0.25"], 3)] {
        space.run(&[&["import", "in.vcf", "-o", "out"], flags].concat());
        assert_eq!(space.text("out/genotypes.bim").lines().count(), variants);
    }
}

#[test]
fn filters_that_leave_nothing_give_their_counts() {
    let space = Workspace::new();
    space.write(
        "in.vcf",
        vcf("a b c", &["1 1 A G . GT 0/1 0/0 ./.", "1 2 A G . GT ./. 0/1 0/0", "1 3 A . . GT 0 0 0"]),
    );
    let said = space.exits(1, &["pca", "in.vcf", "-o", "out"]);
    assert_mentions(&said, &["1 variant with no ALT", "2 variants with over 20%", "--max-variant-missing"]);
    let said = space.exits(1, &["pca", "in.vcf", "--max-variant-missing", "1", "-o", "out"]);
    assert_mentions(&said, &["3 samples", "2 variants with a minor allele", "--min-mac"]);
}

#[test]
fn one_snp_a_locus_is_the_best_called_polymorphic_one() {
    let records = [
        "L1 5 A G . GT 0/0 0/0 0/0",
        "L1 9 A G . GT 0/1 ./. 0/0",
        "L1 80 A G . GT 0/1 0/1 0/0",
        "L1 5000 A G . GT 0/1 0/1 0/0",
        "L2 7 A G . GT 0/1 0/0 0/0",
        "L2 8 A G . GT 0/1 0/1 0/1",
    ];
    let params = FilterParams { one_per_locus: true, ..FilterParams::none() };
    let (left, _) =
        filter(&genotypes(&vcf("a b c", &records)), &params, SpillPolicy::unlimited(), &Silent).unwrap();
    assert_eq!(left.variants().iter().map(|variant| variant.position).collect::<Vec<_>>(), [80, 5000, 7]);
}

#[test]
fn of_a_linked_pair_the_rarer_goes_or_else_the_later() {
    let (common, rarer) = ("A G . GT 0/0 0/0 0/1 0/1 1/1 1/1", "A G . GT 0/0 0/0 0/0 0/1 1/1 1/1");
    let records = [
        format!("1 300 {common}"),
        format!("1 100 {rarer}"),
        format!("1 200 {common}"),
        format!("1 9000 {common}"),
        format!("2 100 {rarer}"),
    ];
    let all = genotypes(&vcf("a b c d e f", &records));
    let kept = |window: &str| {
        PruneParams { ld_window: window.parse().unwrap(), ..Default::default() }
            .choose(&all, Some(0.5), &Silent)
            .kept
    };
    assert_eq!(kept("1kb"), [2, 3, 4]);
    assert_eq!(kept("4snps"), [2, 4]);
    assert!("500".parse::<Window>().is_err());
}

#[test]
fn a_dozen_samples_keep_their_unlinked_variants() {
    let space = Workspace::new();
    space.write("in.vcf", simulated(&["1", "2", "3", "4"], 400, 12, unchanged));
    let kept_share = |flags: &[&str]| {
        space.run(&[&["kinship", "in.vcf", "--ld-window", "50kb", "-o", "out"], flags].concat());
        let [.., common, kept] = space.numbers("out/prune.filters.tsv", "remaining")[..] else { panic!() };
        kept / common
    };
    assert!(kept_share(&[]) > 0.85 && kept_share(&["--ld-r2", "0.2"]) < 0.3);
}

#[test]
fn distances_use_the_variants_called_in_both() {
    let records = [
        "1 1 A G . GT 0/0 1/1 ./.",
        "1 2 A G . GT 0|1 1|0 1/1",
        "1 3 A G . GT 0/0 0/1 0/0",
        "1 4 A G . GT 0/0 ./. 0/0",
    ];
    let lower =
        |text: &str, metric| distances(&genotypes(text), metric, Memory::UNLIMITED, &Silent).unwrap().lower;
    let diploid = vcf("a b c", &records);
    assert_eq!(lower(&diploid, Metric::Ibs), [0.5, 1.0 / 6.0, 0.5]);
    assert_eq!(
        lower(&diploid, Metric::Euclidean),
        [20.0 / 3.0, 4.0 / 3.0, 4.0].map(|square: f64| square.sqrt() as f32)
    );
    assert_eq!(lower(&diploid.replace("1|0", "0/0/0/1"), Metric::Ibs), [3.5 / 6.0, 1.0 / 6.0, 0.625]);
}

#[test]
fn samples_with_no_variant_in_common_are_named() {
    let disjoint = genotypes(&vcf("a b c", &["1 1 A G . GT 0/0 0/1 ./.", "1 2 A G . GT ./. 0/1 1/1"]));
    let error = distances(&disjoint, Metric::Ibs, Memory::UNLIMITED, &Silent).unwrap_err().to_string();
    assert_mentions(&error, &[" a ", " c ", "no called variant"]);
    let error = distances(&disjoint, Metric::Ibs, Memory(100), &Silent).unwrap_err().to_string();
    assert_mentions(&error, &["needs", "--memory"]);
}
