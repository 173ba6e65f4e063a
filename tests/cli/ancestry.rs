use std::fmt::Write;

use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::support::{Workspace, reference_data, test_data};

const VARIANTS: usize = 1500;

/// Writes `in.vcf`. Each sample has the given share of the first of two ancestries, and the last
/// `clones` are copies of the one before them.
fn write_cohort(workspace: &Workspace, shares: &[f64], clones: usize, variants: usize) {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
    let mut text = "##fileformat=VCFv4.2\n#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT".to_owned();
    (0..shares.len() + clones).for_each(|sample| write!(text, "\tS{sample}").unwrap());
    for variant in 0..variants {
        write!(text, "\ntag{variant}\t1\t.\tA\tG\t.\t.\t.\tGT").unwrap();
        let [first, second] = [(); 2].map(|()| rng.gen_range(0.05..0.95));
        let mut call = "";
        for share in shares {
            let alleles = (0..2).filter(|_| rng.gen_bool(share * first + (1.0 - share) * second)).count();
            call = ["\t0/0", "\t0/1", "\t1/1"][alleles];
            text += call;
        }
        text += &call.repeat(clones);
    }
    workspace.write("in.vcf", text + "\n");
}

/// 40 samples of one ancestry, 20 of the other, and 9 between them.
fn shares() -> Vec<f64> {
    [vec![1.0; 40], vec![0.0; 20], (1..10).map(|tenths| f64::from(tenths) / 10.0).collect()].concat()
}

fn assert_near(found: &[f64], truth: &[f64], limit: f64) {
    assert_eq!(found.len(), truth.len());
    let worst = found.iter().zip(truth).map(|(found, truth)| (found - truth).abs()).fold(0.0, f64::max);
    assert!(worst < limit && !found.iter().any(|x| x.is_nan()), "off by {worst}: {found:?}");
}

#[test]
fn clones_are_no_ancestry_and_get_their_twins_fractions() {
    let workspace = Workspace::new();
    write_cohort(&workspace, &shares(), 30, VARIANTS);
    workspace.run(&["ancestry", "in.vcf", "-o", "out"]);
    assert_eq!(workspace.column("out/ancestry.selection.tsv", "chosen")[..2], ["false", "true"]);
    let found = workspace.numbers("out/samples.tsv", "q1");
    assert_near(&found[..69], &shares(), 0.08);
    assert_near(&found[69..], &[found[68]; 30], 0.002);
}

#[test]
fn supervised_sources_carry_over_to_new_samples() {
    let workspace = Workspace::new();
    write_cohort(&workspace, &shares(), 0, VARIANTS);
    let rows = (0..69).map(|sample| format!("S{sample}\t{}\n", ["wild", "wild", "crop", "NA"][sample / 20]));
    workspace.write("sheet.tsv", "sample\tpopulation\n".to_owned() + &rows.collect::<String>());
    let messages =
        workspace.run(&["ancestry", "in.vcf", "--supervised", "--samples", "sheet.tsv", "-o", "out"]);
    assert!(messages.contains("q1 is crop, q2 is wild"), "{messages}");
    assert!(workspace.text("out/figures/ancestry.svg").contains(">wild<"));
    let found = workspace.numbers("out/ancestry.tsv", "q2");
    assert_near(&found, &shares(), 0.08);
    workspace.run(&["project", "in.vcf", "--model", "out", "-o", "new"]);
    assert_near(&workspace.numbers("new/projected.tsv", "q2")[60..], &found[60..], 0.01);
}

#[test]
fn a_large_cohort_is_searched_in_part_and_fitted_whole() {
    let (workspace, shares) = (Workspace::new(), shares().repeat(75));
    write_cohort(&workspace, &shares, 0, 300);
    let messages = workspace.run(&["ancestry", "in.vcf", "--no-kinship", "-o", "out"]);
    assert!(messages.contains("2 best predicted the held-out calls of 5,000 samples"), "{messages}");
    assert_near(&workspace.numbers("out/ancestry.tsv", "q1"), &shares, 0.25);
}

#[test]
fn threads_change_no_byte_and_an_ancestry_keeps_its_number() {
    let (workspace, input) = (Workspace::new(), test_data("genotypes/kg500.vcf.gz"));
    for threads in ["1", "3"] {
        workspace.run(&[
            "ancestry",
            &input,
            "-k",
            "3..4",
            "--no-figures",
            "--no-cache",
            "--threads",
            threads,
            "-o",
            threads,
        ]);
    }
    for file in ["ancestry.3.Q", "ancestry.4.P", "ancestry.selection.tsv", "model.safetensors"] {
        assert!(workspace.bytes(&format!("1/{file}")) == workspace.bytes(&format!("3/{file}")), "{file}");
    }
    let [three, four] = [3, 4].map(|k| {
        let largest = |line: &str| line.split(' ').position(|cell| cell.parse::<f64>().unwrap() > 0.9);
        workspace.text(&format!("1/ancestry.{k}.Q")).lines().map(largest).collect::<Vec<_>>()
    });
    let unadmixed: Vec<_> = three.iter().zip(&four).filter_map(|(a, b)| a.zip(*b)).collect();
    assert!(unadmixed.len() > 200 && unadmixed.iter().all(|(a, b)| a == b));
}

#[test]
fn the_filemap_follows_the_prefix_through_the_cache() {
    let workspace = Workspace::new();
    write_cohort(&workspace, &shares(), 0, 200);
    for prefix in ["a", "b"] {
        workspace.run(&[
            "ancestry",
            "in.vcf",
            "-k",
            "2",
            "--prefix",
            prefix,
            "--cache-dir",
            "cache",
            "-o",
            prefix,
        ]);
        assert_eq!(
            workspace.text(&format!("{prefix}/{prefix}.ancestry.filemap")),
            format!("K2\t2\t{prefix}.ancestry.2.Q\n")
        );
    }
}

#[test]
fn too_few_ancestries_are_told_by_the_residuals() {
    let (input, sheet) = (test_data("genotypes/kg500.vcf.gz"), test_data("genotypes/kg500.samples.tsv"));
    let messages = Workspace::new().run(&[
        "ancestry",
        &input,
        "--samples",
        &sheet,
        "-k",
        "2",
        "--no-figures",
        "-o",
        "out",
    ]);
    assert!(messages.contains("K = 2 leaves correlated residuals in EAS"), "{messages}");
}

#[test]
fn an_ancestry_of_two_samples_stays_theirs_and_out_of_the_model() {
    let (workspace, shares) = (Workspace::new(), [vec![1.0; 12], vec![0.0; 2]].concat());
    write_cohort(&workspace, &shares, 0, VARIANTS);
    let messages = workspace.run(&["ancestry", "in.vcf", "-k", "2", "--no-kinship", "-o", "out"]);
    assert_near(&workspace.numbers("out/ancestry.tsv", "q1"), &shares, 0.08);
    assert!(
        messages.contains("Centred 1 of the 2") && messages.contains("no ancestry fractions"),
        "{messages}"
    );
}

#[test]
fn what_cannot_be_done_is_refused_with_its_cause() {
    let workspace = Workspace::new();
    write_cohort(&workspace, &shares()[35..45], 0, 200);
    let table = test_data("expression/counts.tsv");
    for (args, cause) in [
        (&["ancestry", "in.vcf", "-k", "5..2"][..], "a rising range"),
        (&["ancestry", "in.vcf", "-k", "10"], "K = 10 needs more than"),
        (&["ancestry", "in.vcf", "--supervised"], "needs a sample sheet"),
        (&["ancestry", "in.vcf", "--supervised", "-k", "2"], "without a K"),
        (&["ancestry", &table], "takes genotypes"),
        (&["run", &table, "--ancestry-k", "2"], "--ancestry-k is for genotypes"),
    ] {
        let output = workspace.command(args).args(["-o", "out"]).output().unwrap();
        let messages = String::from_utf8_lossy(&output.stderr);
        assert!(!output.status.success() && messages.contains(cause), "{args:?}: {messages}");
    }
}

#[test]
#[ignore = "needs POPSCAPE_DATA"]
fn the_reference_likelihoods_are_reached() {
    for (input, k, best) in [
        ("hapmap324/hapmap324.bed", "3", -3_799_887.17),
        ("hapmap3/hapmap3.bed", "7", -17_037_174.4),
        ("kg2504/kg2504.vcf.gz", "5", -26_859_928.8),
        ("kg2504/kg2504.vcf.gz", "8", -26_756_871.1),
    ] {
        let (workspace, input) = (Workspace::new(), reference_data(&format!("genotypes/{input}")));
        workspace.run(&["ancestry", &input, "--as-is", "-k", k, "--no-figures", "-o", "out"]);
        assert_near(&workspace.numbers("out/ancestry.selection.tsv", "log_likelihood"), &[best], 1.0);
    }
}

#[test]
#[ignore = "needs POPSCAPE_DATA"]
fn held_out_errors_are_near_those_of_admixture() {
    let (workspace, input) = (Workspace::new(), reference_data("genotypes/hapmap324/hapmap324.bed"));
    workspace.run(&["ancestry", &input, "--as-is", "-k", "1..4", "--no-figures", "-o", "out"]);
    // It holds out a fifth of the calls, which leaves it a little less to learn from.
    let published = [0.55248, 0.48190, 0.47835, 0.48236];
    assert_near(&workspace.numbers("out/ancestry.selection.tsv", "cv_error"), &published, 0.005);
}
