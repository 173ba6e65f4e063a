use std::fmt::Write;

use popscape::{
    data::{Dendrogram, Leaves, Merge},
    method::tree::root_at_midpoint,
    write::tree::{newick, nexus},
};

use super::{assert_says, clades};
use crate::support::{Workspace, test_data};

const SEVEN: &str = "trees/seven_taxa.phy";
const SAITOU_NEI: &str = "trees/saitou_nei1987.phy";

#[test]
fn upgma_gives_the_textbook_tree() {
    let space = Workspace::new();
    space.run(&["tree", &test_data(SEVEN), "--method", "upgma", "-o", "out"]);
    let expected = "(E:17,(C:14.5,((A:4,D:4):4.25,(G:6.25,(B:0.5,F:0.5):5.75):2):6.25):2.5);\n";
    assert_eq!(space.text("out/upgma.nwk"), expected);
    space.run(&["tree", &test_data(SEVEN), "--method", "wpgma", "-o", "out"]);
    assert!(space.text("out/wpgma.nwk").contains("(A:4,D:4):3.875"), "the fourth merge is at 15.75");
}

#[test]
fn nj_and_bionj_give_the_tree_of_saitou_and_nei() {
    let space = Workspace::new();
    for method in ["nj", "bionj"] {
        space.run(&["tree", &test_data(SAITOU_NEI), "--method", method, "-o", method]);
        let expected = "(t4:3,(t3:1,(t1:5,t2:2):2):1,((t5:1,t6:4):2,(t7:2,t8:6):1):2);\n";
        assert_eq!(space.text(&format!("{method}/{method}.nwk")), expected);
    }
}

#[test]
fn the_root_goes_to_the_midpoint_or_the_outgroup() {
    let space = Workspace::new();
    let input = test_data(SAITOU_NEI);
    space.run(&["tree", &input, "--midpoint", "-o", "mid"]);
    let expected = "((t4:3,(t3:1,(t1:5,t2:2):2):1):0.5,((t5:1,t6:4):2,(t7:2,t8:6):1):1.5);\n";
    assert_eq!(space.text("mid/nj.nwk"), expected);
    space.run(&["tree", &input, "--outgroup", "t5,t6", "-o", "out"]);
    assert!(space.text("out/nj.nwk").starts_with("((t5:1,t6:4):1,("));
    assert_says(&space.run(&["tree", &input, "--outgroup", "t1,t8", "-o", "out"]), "is not one clade");
    assert_says(
        &space.exits(1, &["tree", &input, "--outgroup", "T8", "-o", "out"]),
        "the nearest name is t8",
    );
}

#[test]
fn a_cut_by_height_or_number_gives_clusters() {
    let space = Workspace::new();
    for cut in [["--cut-k", "4"], ["--cut-height", "12.5"]] {
        space.run(&["tree", &test_data(SEVEN), "--method", "upgma", cut[0], cut[1], "-o", "out"]);
        assert_eq!(space.column("out/upgma.clusters.tsv", "cluster").concat(), "2132411");
        assert_eq!(space.column("out/samples.tsv", "upgma_cluster").concat(), "2132411");
        assert!(space.text("out/upgma.itol.cut.txt").ends_with("\t1\n"));
    }
    space.run(&["tree", &test_data(SAITOU_NEI), "--cut-height", "7", "-o", "nj"]);
    assert_eq!(space.column("nj/nj.clusters.tsv", "cluster").concat(), "11342256");
}

#[test]
fn negative_branches_become_zero_unless_kept() {
    let space = Workspace::new();
    space.write("in.phy", "3\na\nb 1\nc 1 4\n");
    assert_says(&space.run(&["tree", "in.phy", "-o", "out"]), "1 negative branch length became 0");
    assert_eq!(space.text("out/nj.nwk"), "(a:0,b:2,c:2);\n");
    space.run(&["tree", "in.phy", "--keep-negative", "-o", "out"]);
    assert_eq!(space.text("out/nj.nwk"), "(a:-1,b:2,c:2);\n");
}

#[test]
fn every_method_takes_two_leaves_and_identical_ones() {
    let space = Workspace::new();
    space.write("two.phy", "2\na\nb 3\n");
    space.write("same.phy", "5\na\nb 0\nc 0 0\nd 0 0 0\ne 0 0 0 0\n");
    for method in ["nj", "bionj", "upgma", "wpgma", "single", "complete", "ward", "centroid", "diana"] {
        let file = format!("out/{method}.nwk");
        space.run(&["tree", "two.phy", "--method", method, "--midpoint", "-o", "out"]);
        assert_eq!(space.text(&file), "(a:1.5,b:1.5);\n");
        space.run(&["tree", "same.phy", "--method", method, "--cut-k", "2", "-o", "out"]);
        assert!(clades(&space, &file).contains_key("a b c d e") && !space.text(&file).contains("NaN"));
    }
}

#[test]
fn flags_that_do_not_suit_the_input_are_usage_errors() {
    let space = Workspace::new();
    let (matrix, alignment) = (test_data(SEVEN), test_data("trees/simulated.fasta"));
    for (input, flag, value, cause) in [
        (&matrix, "--bootstrap", "10", "needs genotypes, an alignment or a table"),
        (&matrix, "--distance", "ibs", "is distances already"),
        (&alignment, "--distance", "ibs", "choose from p, jc69, k80"),
        (&alignment, "--of", "genes", "needs a table"),
    ] {
        assert_says(&space.exits(2, &["tree", input, flag, value, "-o", "out"]), cause);
    }
}

#[test]
fn a_table_gives_trees_of_samples_genes_and_groups() {
    let space = Workspace::new();
    let rows = (0..40).map(|gene| {
        let cell = |sample: usize| {
            format!("\t{}", (gene * (sample / 2 + 2) % 11 * 4 + (gene + sample) % 2) as f64 / 10.0)
        };
        format!("g{gene}{}\n", (0..8).map(cell).collect::<String>())
    });
    space.write("in.tsv", format!("gene\ta1\ta2\tb1\tb2\tc1\tc2\td1\td2\n{}", rows.collect::<String>()));
    space.write("sheet.tsv", "sample\tkind\na1\tA\na2\tA\nb1\tB\nb2\tB\nc1\tC\nc2\tC\nd1\tD\nd2\tD\n");
    let tree = |of: &str| {
        let how = ["--method", "upgma", "--bootstrap", "20", "--samples", "sheet.tsv", "--as-is"];
        space.run(&[&["tree", "in.tsv", "--of", of, "-o", of], &how[..]].concat());
        clades(&space, &format!("{of}/upgma.nwk"))
    };
    assert_eq!(tree("samples")["c1 c2"], "100");
    assert!(tree("genes").contains_key("g1 g23"));
    assert!(tree("groups").contains_key("A B C D"));
}

#[test]
#[ignore = "needs 2 GB of memory"]
fn a_ladder_of_20000_leaves_is_built_and_written() {
    let space = Workspace::new();
    // The gaps grow, so single linkage takes in one point after another.
    let mut table = "sample\tx\n".to_owned();
    (0..20_000).for_each(|leaf| writeln!(table, "s{leaf}\t{}", 1.001f64.powi(leaf)).unwrap());
    space.write("in.tsv", table);
    let how = ["--method", "single", "--distance", "city-block", "--outgroup", "s0"];
    space.run(&[&["tree", "in.tsv", "--as-is", "--no-cache", "-o", "out"], &how[..]].concat());
    let text = space.text("out/single.nwk");
    let depths = text.bytes().scan(0, |depth, byte| {
        *depth += i32::from(byte == b'(') - i32::from(byte == b')');
        Some(*depth)
    });
    assert_eq!(depths.max(), Some(19_999));
}

#[test]
fn a_ladder_of_100000_leaves_is_rooted_and_written_without_recursion() {
    const LEAVES: usize = 100_000;
    let rung = |leaf| Merge {
        left: if leaf == 1 { 0 } else { LEAVES + leaf - 2 },
        right: leaf,
        height: leaf as f64,
    };
    let names = (0..LEAVES).map(|leaf| format!("s{leaf}")).collect();
    let tree = Dendrogram { merges: (1..LEAVES).map(rung).collect() }.to_tree(names, Leaves::Samples);
    let (tree, mut text) = (root_at_midpoint(&tree), Vec::new());
    newick::write(&mut text, &tree).unwrap();
    assert!(text.starts_with(b"(s99999:49999.5,(s99998:49999,"));
    nexus::write(&mut text, &tree, &[]).unwrap();
    assert_eq!(text.iter().filter(|&&byte| byte == b'(').count(), 2 * (LEAVES - 1));
}

#[test]
fn a_tree_that_is_large_enough_to_share_out_does_not_depend_on_threads() {
    let space = Workspace::new();
    let letter =
        |leaf: u64, site: u64| if (leaf % 1900 * 64 + site).wrapping_pow(5) % 1009 < 200 { 'G' } else { 'A' };
    let record = |leaf| format!(">s{leaf}\n{}\n", (0..64).map(|site| letter(leaf, site)).collect::<String>());
    space.write("in.fa", (0..2500).map(record).collect::<String>());
    for threads in ["1", "7"] {
        space.run(&["tree", "in.fa", "--distance", "p", "--threads", threads, "--no-cache", "-o", threads]);
    }
    assert!(space.text("1/nj.nwk") == space.text("7/nj.nwk"));
}
