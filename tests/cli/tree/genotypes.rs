use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::{assert_says, clades, distance};
use crate::support::Workspace;

/// Writes `in.vcf`, in which each group has a size and `frequency(group, variant)` gives its allele
/// frequencies, and `sheet.tsv`. Groups are `A`, `B`, ... and samples `A0`, `A1`, ...
fn simulate(space: &Workspace, sizes: &[usize], ploidy: usize, frequency: impl Fn(usize, usize) -> f64) {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    let samples = || (0..sizes.len()).flat_map(|group| (0..sizes[group]).map(move |member| (group, member)));
    let letter = |group: usize| char::from(b'A' + group as u8);
    let mut vcf = "#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT".to_owned();
    vcf.extend(samples().map(|(group, member)| format!("\t{}{member}", letter(group))));
    for variant in 0..2000 {
        vcf += &format!("\n1\t{}\t.\tA\tG\t.\t.\t.\tGT", 1 + variant * 50_000);
        for (group, _) in samples() {
            let allele = |_| if random.gen_bool(frequency(group, variant)) { "1" } else { "0" };
            vcf += &format!("\t{}", (0..ploidy).map(allele).collect::<Vec<_>>().join("/"));
        }
    }
    space.write("in.vcf", vcf + "\n");
    let rows = samples().map(|(group, member)| format!("{0}{member}\t{0}\n", letter(group)));
    space.write("sheet.tsv", format!("sample\tpopulation\n{}", rows.collect::<String>()));
}

#[test]
fn a_lone_distant_sample_is_the_outgroup_under_default_filters() {
    let space = Workspace::new();
    // What sets it apart is too rare for any filter on frequency.
    simulate(&space, &[60, 60, 1], 2, |group, variant| match (group, variant % 4) {
        (2, 0) => 1.0,
        (_, 0) => 0.0,
        (2, _) => 0.3,
        _ => [0.2, 0.4][(group + variant) % 2],
    });
    space.run(&["tree", "in.vcf", "--method", "upgma", "-o", "upgma"]);
    assert!(space.text("upgma/upgma.nwk").starts_with("(C0:"));
    space.run(&["tree", "in.vcf", "--midpoint", "-o", "nj"]);
    assert!(space.text("nj/nj.nwk").starts_with("(C0:"));
}

#[test]
fn fst_is_unbiased_in_small_groups_of_any_ploidy() {
    let space = Workspace::new();
    for ploidy in [1, 2, 4] {
        simulate(&space, &[4, 4], ploidy, |group, _| [0.25, 0.75][group]);
        space.run(&["distance", "in.vcf", "--samples", "sheet.tsv", "--of", "groups", "-o", "out"]);
        let fst = distance(&space, "out/distance.phy", 0, 1);
        assert!((fst - 0.4).abs() < 0.025, "{fst} at ploidy {ploidy}");
    }
}

#[test]
fn support_is_high_for_a_real_branch_and_low_for_chance() {
    let space = Workspace::new();
    simulate(&space, &[8; 6], 2, |group, variant| {
        0.3 + 0.2 * f64::from(group < 2 && variant % 7 == 0) + 0.2 * f64::from(variant % 6 == group)
    });
    space.run(&[
        "tree",
        "in.vcf",
        "--samples",
        "sheet.tsv",
        "--of",
        "groups",
        "--outgroup",
        "F3",
        "-o",
        "out",
    ]);
    assert!(space.text("out/nj.nwk").starts_with("(F:"));
    let mut found = clades(&space, "out/nj.nwk");
    assert_eq!(found.remove("A B").unwrap(), "100");
    assert!(found.values().filter_map(|label| label.parse::<f64>().ok()).any(|support| support < 80.0));
}

#[test]
fn sample_trees_with_support_do_not_depend_on_threads() {
    let space = Workspace::new();
    simulate(&space, &[5, 5, 5], 2, |group, variant| if variant % 3 == group { 0.8 } else { 0.2 });
    for threads in ["1", "2", "7"] {
        let how = ["--samples", "sheet.tsv", "--outgroup", "C", "--bootstrap", "30", "--no-cache"];
        space.run(&[&["tree", "in.vcf", "--threads", threads, "-o", threads], &how[..]].concat());
        assert_eq!(space.text("1/nj.nex"), space.text(&format!("{threads}/nj.nex")));
    }
    assert_eq!(clades(&space, "1/nj.nwk")["A0 A1 A2 A3 A4"], "100");
}

#[test]
fn without_a_sheet_the_clusters_are_the_groups() {
    let space = Workspace::new();
    simulate(&space, &[30, 25, 20], 2, |group, variant| if variant % 3 == group { 0.6 } else { 0.3 });
    assert_says(
        &space.run(&["tree", "in.vcf", "--of", "groups", "-o", "out"]),
        "The 3 clusters serve as the groups",
    );
    assert!(clades(&space, "out/nj.nwk").contains_key("cluster1 cluster2 cluster3"));
}

#[test]
fn past_the_limit_run_gives_the_tree_of_groups_alone() {
    let space = Workspace::new();
    simulate(&space, &[5, 5, 5], 2, |group, variant| if variant % 3 == group { 0.8 } else { 0.2 });
    let messages = space.run(&["run", "in.vcf", "--samples", "sheet.tsv", "--max-leaves", "10", "-o", "out"]);
    assert_says(&messages, "15 samples are too many");
    assert!(space.path("out/groups.nwk").exists() && !space.path("out/nj.nwk").exists());
}

#[test]
fn a_plan_builds_a_tree_from_principal_components() {
    let space = Workspace::new();
    simulate(&space, &[20, 20, 20], 2, |group, variant| if variant % 3 == group { 0.6 } else { 0.3 });
    let plan = String::from_utf8(space.command(&["plan", "in.vcf"]).output().unwrap().stdout).unwrap();
    space.write(
        "plan.toml",
        plan + "[stages.ward]\nkind = 'tree'\nfrom = ['pca']\nmethod = 'ward'\ncut-k = 3\n",
    );
    space.run(&["run", "--config", "plan.toml", "-o", "out"]);
    let expected = ["1", "2", "3"].map(|cluster| cluster.repeat(20)).concat();
    assert_eq!(space.column("out/ward.clusters.tsv", "cluster").concat(), expected);
}
