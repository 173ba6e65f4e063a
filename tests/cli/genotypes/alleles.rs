//! Records with more than two alleles, or with stand-ins for alleles.

use super::*;

#[test]
fn stand_ins_and_alleles_that_nobody_carries_do_not_count() {
    let records = [
        "1 1 A <NON_REF> . GT 0/0 0/0 0/0",
        "1 2 A T,<NON_REF> . GT 0/0 0/1 1/2",
        "1 3 A *,C . GT 0/1 2/2 0/2",
        "1 4 A C,G,T . GT:DP 0/3:5 3/3:0 0:5",
        "1 5 A C,G . GT 1/1 1/2 2/2",
    ];
    let genotypes = read_with(&[vcf("a b c", &records).as_bytes()], &ReadOptions::default()).unwrap();
    assert_eq!(rows(&genotypes), ["0 1 NaN", "NaN 2 1", "1 NaN 0", "0 1 2"]);
    let alleles: Vec<String> =
        genotypes.variants().iter().map(|site| [site.reference, site.alternate].concat()).collect();
    assert_eq!(alleles, ["AT", "AC", "AT", "CG"]);
}

#[test]
fn a_rare_third_allele_costs_only_its_calls() {
    let common = "0/0 0/2 2/2 0/2 0/0 0/2 2/2 0/0";
    let records = [format!("1 1 A C,G . GT {common} 0/0 0/1"), format!("1 2 A C,G . GT {common} 0/1 0/1")];
    assert_eq!(dosages(vcf("a b c d e f g h i j", &records)), ["0 1 2 1 0 1 2 0 0 NaN"]);
}

#[test]
fn projection_looks_within_records_and_takes_skipped_ones_for_missing() {
    let space = Workspace::new();
    space.write("model.vcf", simulated(&["1"], 80, 30, unchanged));
    space.run(&["pca", "model.vcf", "--no-prune", "--no-kinship", "-o", "model"]);
    let project = |record: &str| {
        let rest = |site: usize| if site.is_multiple_of(2) { record } else { "A G . GT 0/1" };
        let records: Vec<String> = (1..=70).map(|site| format!("1 {site}000 {}", rest(site))).collect();
        space.write("new.vcf", vcf("new", &records));
        space.run(&[
            "project",
            "new.vcf",
            "--model",
            "model",
            "--absent-is-reference",
            "--min-overlap",
            "0.1",
            "-o",
            "out",
        ]);
        ["PC1", "variants_used"].map(|name| space.numbers("out/projected.tsv", name)[0])
    };
    // The sums are taken in single precision, and their order differs.
    let agree = |one: &str, other: &str| {
        project(one).iter().zip(project(other)).all(|(one, other)| (one - other).abs() < 1e-3)
    };
    for unusable in ["A G low GT 1/1", "A C . GT 1/1", "A C,G . GT 1/2"] {
        assert!(agree(unusable, "A G . GT ./."), "{unusable}");
    }
    assert!(agree("A C,T,G,* . GT 3/3", "A G . GT 1/1"));
    assert!(agree("A . . GT 0/0", "A G . GT 0/0"));
    assert!(!agree("A G . GT 0/0", "A G . GT ./."));
    let flags =
        ["project", "new.vcf", "--model", "model", "--absent-is-reference", "--region", "1", "-o", "out"];
    assert_mentions(&space.exits(2, &flags), &["without regions"]);
}
