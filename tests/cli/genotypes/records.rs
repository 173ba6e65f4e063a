//! What a record's calls mean.

use super::*;

fn calls(format_and_calls: &str) -> String {
    vcf("a b c", &[format!("1 5 A G . {format_and_calls}")])
}

#[test]
fn phase_is_ignored_and_a_partial_call_is_missing() {
    assert_eq!(dosages(calls("GT 0|1 1|0 1/1")), ["1 1 2"]);
    assert_eq!(dosages(calls("GT ./1 0|. ./.")), ["NaN NaN NaN"]);
    assert_eq!(dosages(calls("GT . ./1 |0|1")), ["NaN NaN 1"]);
}

#[test]
fn each_call_is_divided_by_its_own_ploidy() {
    assert_eq!(dosages(calls("GT 0 1 0/1")), ["0 2 1"]);
    // As long as three diploid calls.
    assert_eq!(dosages(calls("GT 1 0/0/0/1 0")), ["2 0.5 0"]);
    let mixed = vcf("a b", &["1 1 A G . GT 0/1 ./.", "1 2 A G . GT 0/1/1/1 0/./1", "1 3 A G . GT 1/1 0/0"]);
    assert_eq!(dosages(&mixed), ["1 NaN", "1.5 NaN", "2 0"]);
    let space = Workspace::new();
    space.write("in.vcf", mixed);
    assert_mentions(&space.exits(1, &["import", "in.vcf", "-o", "out"]), &["polyploid", "rounding"]);
}

#[test]
fn format_may_vary_and_lose_trailing_fields() {
    let records = [
        "1 1 A G . GT:DP:GQ 0/1:9:30 1/1:9 0/0",
        "1 2 A G . DP:GT 9:1/1 9 .:0/1",
        "1 3 A G . GT 0/0 0/1 1/1",
    ];
    assert_eq!(dosages(vcf("a b c", &records)), ["1 2 0", "2 NaN 1", "0 1 2"]);
}

#[test]
fn dosages_are_read_where_there_is_no_genotype() {
    assert_eq!(dosages(calls("DS 0.25 . 2")), ["0.25 NaN 2"]);
    let both = calls("GT:DS 0/0:0.25 0/1:1 1/1:1.75");
    assert_eq!(dosages(&both), ["0 1 2"]);
    let options = ReadOptions { dosages: true, ..Default::default() };
    assert_eq!(rows(&read_with(&[both.as_bytes()], &options).unwrap()), ["0.25 1 1.75"]);
    assert_refused(&[calls("DS 0 3.5 1").as_bytes()], &["sample b", "between 0 and 2"]);
}

#[test]
fn a_dosage_is_divided_by_the_ploidy_and_may_be_left_out() {
    let options = ReadOptions { dosages: true, ..Default::default() };
    let read = |record| rows(&read_with(&[calls(record).as_bytes()], &options).unwrap());
    assert_eq!(read("GT:DS 0/1 1/1:. ./.:0.5"), ["1 2 0.5"]);
    assert_eq!(read("GT:DS 1:1 0/1/1/1:3 0:0.25"), ["2 1.5 0.5"]);
    assert_eq!(read("GT:GP 0/1:0,0.5,0.5 1/1 1:0.25,0.75"), ["1.5 2 1.5"]);
}

#[test]
fn probabilities_give_dosages_on_either_scale() {
    assert_eq!(dosages(calls("GP 0.5,0.5,0 90,90,0 0.33,0.33,0.33")), ["0.5 2 NaN"]);
    assert_refused(&[calls("GP 1,0,0 0,x,1 .").as_bytes()], &["sample b", "no probability"]);
}

#[test]
fn a_filter_that_lists_pass_passes() {
    let records = ["1 1 A G PASS;GENOTYPED GT 0/1", "1 2 A G NOPASS GT 0/0", "1 3 A G TYPED;PASS GT 1/1"];
    assert_eq!(dosages(vcf("a", &records)), ["1", "2"]);
}

#[test]
fn a_merge_of_single_sample_files_is_refused() {
    let space = Workspace::new();
    space.write("in.vcf", simulated(&["1"], 50, 10, |_, _, call| if call == "0/0" { "./." } else { call }));
    assert_mentions(&space.exits(1, &["run", "in.vcf", "-o", "out"]), &["single-sample", "--missing-to-ref"]);
}

#[test]
fn a_file_without_calls_says_so() {
    assert_refused(
        &[b"#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\n1\t1\t.\tA\tG\t.\t.\t.\n"],
        &["no samples"],
    );
    assert_refused(&[calls("PL 0,1,2 0,1,2 0,1,2").as_bytes()], &["no GT, DS or GP"]);
    assert_refused(&[vcf::<&str>("a", &[]).as_bytes()], &["no variants"]);
}

#[test]
fn unusable_records_are_skipped_and_counted() {
    let records =
        ["1 1 A . . GT 0/0 0/1", "1 2 A G,T . GT 0/2 1/1", "1 3 A G q10 GT 0/1 0/1", "1 4 A G . GT 0/0 1/1"];
    let space = Workspace::new();
    space.write("in.vcf", vcf("a b", &records));
    let said = space.run(&["import", "in.vcf", "-o", "out"]);
    assert_mentions(
        &said,
        &["1 variant with no ALT", "1 variant with more than two", "1 variant whose FILTER"],
    );
    assert_eq!(space.text("out/genotypes.bim").lines().count(), 1);
    space.run(&["import", "in.vcf", "--as-is", "-o", "out"]);
    assert_eq!(space.text("out/genotypes.bim").lines().count(), 2);
}

#[test]
fn a_bad_record_is_named_by_line_and_sample() {
    for (record, words) in [
        ("GT 0/0 0/1", &["line 3", "11", "12"][..]),
        ("GT 0/0 0/1 0/1 1/1", &["line 3", "13", "12"]),
        ("GT 0/0 0/2 0/1", &["line 3", "sample b", "ALT lacks"]),
        ("GT:DP 0/0:3 0/1:3 0/10:3", &["line 3", "sample c", "ALT lacks"]),
        ("GT NA/NA 0/1 0/1", &["line 3", "sample a", "NA/NA"]),
        ("GT 0/0  0/1", &["line 3", "sample b", "empty"]),
    ] {
        assert_refused(&[calls(record).as_bytes()], words);
    }
    let late = simulated(&["1"], 3000, 300, unchanged) + "1\tx\t.\tA\tG\t.\t.\t.\tGT\t0/0\n";
    assert_refused(&[&bgzip(late.as_bytes(), 60_000)], &["line 3003", "POS `x`"]);
}

#[test]
fn a_call_with_no_reads_is_missing_unless_imputed() {
    let disguised = calls("GT:DP:GQ 0/0:0:0 0/0:10:0 0/1:0:5");
    assert_eq!(dosages(&disguised), ["NaN 0 NaN"]);
    assert_eq!(dosages(calls("GT:AD:DP 0/0:0,0:. 0/0:0,0:10 0/0:0,0:0")), ["NaN 0 NaN"]);
    assert_eq!(dosages(calls("GT:AD 1/1:0,0 0/0:10,0 1/1:0,7")), ["NaN 0 2"]);
    assert_eq!(dosages(calls("GT:PL 0/1:0,0,0 0/0:0,0,30 1/1:9,3,0")), ["NaN 0 2"]);
    assert_eq!(dosages(calls("GT:NR 0/1:0 0/0:10 1/1:.")), ["NaN 0 2"]);
    assert_eq!(dosages(calls("GT:DP:DS 0/0:0:0.1 0/0:10:0 0/1:0:1")), ["0 0 1"]);
    assert_eq!(dosages(calls("GT:DP:GP 0/0:0:1,0,0 0/0:10:1,0,0 0/1:0:0,1,0")), ["0 0 1"]);
    let options = ReadOptions { min_depth: Some(0), ..Default::default() };
    assert_eq!(rows(&read_with(&[disguised.as_bytes()], &options).unwrap()), ["0 0 1"]);
}

#[test]
fn positions_and_ids_may_repeat_in_any_order() {
    let records =
        ["2 9 A G . GT 0/0 0/1", "1 9 A G . GT 0/1 0/1", "2 3 A G . GT 1/1 0/1", "2 3 A G . GT 0/1 0/0"];
    assert_eq!(dosages(vcf("a b", &records)), ["0 1", "1 1", "2 1", "1 0"]);
}

#[test]
fn a_hundred_thousand_contigs_keep_their_names() {
    let records: Vec<String> =
        (0..100_000).map(|contig| format!("scaffold_{contig} 1 A G . GT 0/0 0/1")).collect();
    let genotypes = read_with(&[vcf("a b", &records).as_bytes()], &ReadOptions::default()).unwrap();
    let variants = genotypes.variants();
    assert!(
        variants
            .iter()
            .enumerate()
            .all(|(index, variant)| variants.contigs[variant.contig as usize] == format!("scaffold_{index}"))
    );
}
