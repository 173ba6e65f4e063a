//! PLINK's family ids.

use super::*;

/// A fileset `in` of 20 samples, with the FID and IID that `ids` gives each.
fn fileset(ids: impl Fn(usize) -> String) -> Workspace {
    let space = Workspace::new();
    space.write("in.vcf", simulated(&["1"], 60, 20, unchanged));
    space.run(&["import", "in.vcf", "-o", "made"]);
    space.write("in.bed", space.bytes("made/genotypes.bed"));
    space.write("in.bim", space.bytes("made/genotypes.bim"));
    space.write("in.fam", (0..20).map(|sample| ids(sample) + " 0 0 0 -9\n").collect::<String>());
    space
}

#[test]
fn a_pair_in_a_list_is_a_family_and_an_individual() {
    let space = fileset(|sample| format!("{} {}", 1 + sample / 2, 1 + sample));
    for (list, gone) in [("2 4\n", &[4][..]), ("2 99\n", &[]), ("2\t3\n3\t99\n", &[3]), ("2\n", &[2])] {
        space.write("list", list);
        space.run(&["import", "in", "--remove", "list", "-o", "out"]);
        let kept = (1..=20_usize).filter(|id| !gone.contains(id));
        let fam: String = kept.map(|id| format!("{}\t{id}\t0\t0\t0\t-9\n", id.div_ceil(2))).collect();
        assert_eq!(space.text("out/genotypes.fam"), fam, "{list}");
    }
}

#[test]
fn families_reach_the_results_and_are_groups_if_large() {
    for (size, are_groups) in [(10, true), (2, false)] {
        let space = fileset(|sample| format!("f{} s{sample}", sample / size));
        space.write("list", "s0\n");
        let said = space.run(&["pca", "in", "--remove", "list", "--no-prune", "-o", "out"]);
        assert_eq!(said.contains("grouped by `family`"), are_groups, "{said}");
        let families: Vec<String> = (0..20).map(|sample| format!("f{}", sample / size)).collect();
        assert_eq!(space.column("out/samples.tsv", "fid"), families);
        assert_eq!(space.column("out/pca.eigenvec", "#FID"), families[1..]);
        assert_eq!(space.column("out/pca.eigenvec", "IID")[0], "s1");
    }
}
