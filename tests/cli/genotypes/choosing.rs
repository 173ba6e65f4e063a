//! Choosing samples, regions and calls.

use super::*;

#[test]
fn lists_choose_samples_in_any_usual_layout() {
    let space = Workspace::new();
    space.write("in.vcf", vcf("a b c d", &["1 1 A G . GT 0/0 0/1 1/1 0/0/0/1"]));
    space.write("drop.txt", "b\n");
    for list in
        ["c\na\nb\n", "\u{feff}c\r\na\r\nb", "#FID IID\nd c\nd a\nd b\n", "sample,pop\na,x\nb,x\nc,y\n"]
    {
        space.write("keep.txt", list);
        space.run(&["import", "in.vcf", "--keep", "keep.txt", "--remove", "drop.txt", "-o", "out"]);
        assert_eq!(space.text("out/genotypes.fam"), "0\ta\t0\t0\t0\t-9\n0\tc\t0\t0\t0\t-9\n");
        assert_eq!(space.bytes("out/genotypes.bed")[3..], [0b0011]);
    }
    space.write("keep.txt", "a\nc\nzed\n");
    assert_mentions(
        &space.run(&["kinship", "in.vcf", "--as-is", "--keep", "keep.txt", "-o", "out"]),
        &["zed"],
    );
    assert_eq!(
        space.column("out/samples.tsv", "status"),
        ["used", "left out by list", "used", "left out by list"]
    );
    space.write("keep.txt", "zed\n");
    assert_mentions(
        &space.exits(1, &["import", "in.vcf", "--keep", "keep.txt", "-o", "out"]),
        &["keep.txt", "none"],
    );
}

#[test]
fn batches_cover_the_samples_once_in_the_order_of_the_first_file() {
    let files = [vcf("a b c", &["1 1 A G . GT 0/0 0/1 1/1"]), vcf("c b a", &["2 1 A G . GT 0/0 0/1 1/1"])];
    let batch = |batch: &str| {
        let options = ReadOptions { sample_batch: Some(batch.into()), ..Default::default() };
        read_with(&[files[0].as_bytes(), files[1].as_bytes()], &options).map(|genotypes| rows(&genotypes))
    };
    assert_eq!([batch("1/2").unwrap(), batch("2/2").unwrap()], [["0", "2"], ["1 2", "1 0"]]);
    assert!(["0/2", "3/2", "1/4", "1"].into_iter().all(|wrong| batch(wrong).is_err()));
}

#[test]
fn regions_choose_variants_of_a_vcf_or_a_fileset() {
    let space = Workspace::new();
    space.write("in.vcf", simulated(&["chr1", "chr2", "chr3"], 5, 3, unchanged));
    space.write("mask.bed", "track name=mask\n# note\n1\t2000\t3000\tname\r\nchr2 0 2999\n");
    space.run(&["import", "in.vcf", "-o", "all"]);
    for input in ["in.vcf", "all/genotypes.bed"] {
        let kept = |flags: &[&str]| -> Vec<String> {
            space.run(&[&["import", input, "-o", "out"], flags].concat());
            let site = |line: &str| line.replace("\t.\t0\t", ":").replace("\tG\tA", "");
            space.text("out/genotypes.bim").lines().map(site).collect()
        };
        assert_eq!(kept(&["--region-file", "mask.bed"]), ["chr1:3000", "chr2:1000", "chr2:2000"]);
        let flags = [
            "--region",
            "chr1:2000-4000,chr3",
            "--exclude-region",
            "3:1-4000",
            "--exclude-region-file",
            "mask.bed",
        ];
        assert_eq!(kept(&flags), ["chr1:2000", "chr1:4000", "chr3:5000"]);
    }
    assert_mentions(
        &space.exits(1, &["import", "in.vcf", "--region", "chr9", "-o", "out"]),
        &["no variant", "--region"],
    );
    space.write("mask.bed", "1\t5\t9\n1\tstart\t9\n");
    assert_mentions(
        &space.exits(1, &["import", "in.vcf", "--region-file", "mask.bed", "-o", "out"]),
        &["mask.bed, line 2"],
    );
}

#[test]
fn regions_are_written_as_for_tabix_and_must_name_a_contig() {
    let records = ["6 1000", "6 30000000", "6 40000000", "100 5", "HLA:01 5"]
        .map(|site| format!("{site} A G . GT 0/1"));
    let file = vcf("a", &records).replace("#CHROM", "##contig=<ID=7>\n#CHROM");
    let left = |list: &str| {
        let options =
            ReadOptions { exclude_region: list.split(',').map(Into::into).collect(), ..Default::default() };
        read_with(&[file.as_bytes()], &options).map(|genotypes| genotypes.variants().len())
    };
    for (list, kept) in [
        ("6:25,000,000-35,000,000", 4),
        ("6:25M-35M", 4),
        ("6:2,000", 3),
        ("6:-1000,100", 3),
        ("HLA:01", 4),
        ("7", 5),
    ] {
        assert_eq!(left(list).unwrap(), kept, "{list}");
    }
    assert_mentions(&left("6,8:1-5").unwrap_err().to_string(), &["no contig `8`", "--exclude-region"]);
}

#[test]
fn sex_and_organelle_contigs_go_under_their_other_names() {
    let kept = ["chr1", "chrUn_KI270302v1", "NC_000001.11", "X.12", "Y_12"];
    let gone = ["NC_000023.11", "chrX_KI270880v1_alt", "SUPER_Z", "PAR1", "MtDNA", "Pt", "ChrC"];
    let space = Workspace::new();
    space.write("in.vcf", simulated(&[&kept[..], &gone].concat(), 1, 4, unchanged));
    space.run(&["import", "in.vcf", "--sex-contigs", "auto", "-o", "out"]);
    let bim = space.text("out/genotypes.bim");
    assert_eq!(bim.lines().filter_map(|line| line.split('\t').next()).collect::<Vec<_>>(), kept);
}

#[test]
fn depth_and_quality_mask_calls() {
    let file = vcf("a b c d e", &["1 1 A G . GT:DP:GQ 0/1:4:99 0/1:5:20 0/1:101:99 0/1:50:19 0/1:.:."]);
    let options =
        ReadOptions { min_depth: Some(5), max_depth: Some(100), min_quality: Some(20), ..Default::default() };
    assert_eq!(rows(&read_with(&[file.as_bytes()], &options).unwrap()), ["NaN 1 NaN NaN 1"]);
}
