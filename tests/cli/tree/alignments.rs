use super::{assert_says, clades, distance};
use crate::support::{Workspace, reference_data, test_data};

#[test]
fn each_model_and_deletion_gives_its_formula() {
    let space = Workspace::new();
    // Between a and b: two transitions, of which c's gap hides one, and one transversion.
    space.write("in.fa", ">a\nACGTACGTAC\nGT\n\n>b x\r\nguguacgaacgu\r\n>c\n-NGTACGTACGT\n");
    let (p, q): (f64, f64) = (2.0 / 12.0, 1.0 / 12.0);
    for (model, deletion, expected) in [
        ("p", "complete", 0.1),
        ("p", "pairwise", p + q),
        ("jc69", "pairwise", -0.75 * (1.0 - 4.0 * (p + q) / 3.0).ln()),
        ("K80", "pairwise", -0.5 * (1.0 - 2.0 * p - q).ln() - 0.25 * (1.0 - 2.0 * q).ln()),
    ] {
        space.run(&["distance", "in.fa", "--distance", model, "--deletion", deletion, "-o", "out"]);
        assert!((distance(&space, "out/distance.phy", 0, 1) - expected).abs() < 1e-6, "{model} {deletion}");
    }
}

#[test]
fn every_form_of_phylip_gives_the_same_distances() {
    let space = Workspace::new();
    for (text, second) in [
        ("2 8\nChimpanzee ACGTACGT\nHomo_sapiens ACGTACAA\n", "Homo_sapiens"),
        (" 2 8 I\nChimpanzeeACGT\nHomo sapieAC GT\n\nACGT\nACAA\n", "Homo sapie"),
        ("2 8\nChimpanzee ACGT\nACGT\nHomo\n....\n..AA\n", "Homo"),
    ] {
        space.write("in.phy", text);
        space.run(&["distance", "in.phy", "--distance", "p", "-o", "out"]);
        assert_eq!(space.column("out/samples.tsv", "sample"), ["Chimpanzee", second]);
        assert_eq!(distance(&space, "out/distance.phy", 0, 1), 0.25);
    }
    space.write("in.phy", "2 4\na ACGT\nb ACG\n");
    assert_says(&space.exits(1, &["tree", "in.phy", "-o", "out"]), "4 columns, but b has 3");
}

#[test]
fn scattered_gaps_bring_pairwise_deletion() {
    let space = Workspace::new();
    space.write("in.fa", ">a\n---TACGTAC\n>b\nACG---GTAT\n>c\nACGTAC---C\n");
    let messages = space.run(&["distance", "in.fa", "--distance", "p", "-o", "out"]);
    assert_says(&messages, "both sequences of a pair");
    assert_eq!(distance(&space, "out/distance.phy", 0, 1), 0.25);
}

#[test]
fn proteins_are_not_taken_for_dna() {
    let space = Workspace::new();
    space.write("in.fa", ">a\nMKLVEFAG\n>b\nMRLIEFAX\n");
    space.run(&["distance", "in.fa", "-o", "out"]);
    assert!((distance(&space, "out/distance.phy", 0, 1) - 2.0 / 7.0).abs() < 1e-6);
    assert_says(&space.exits(2, &["distance", "in.fa", "--distance", "k80", "-o", "out"]), "proteins");
}

#[test]
fn names_are_first_words_unless_those_repeat() {
    let space = Workspace::new();
    let names = |text: &str, flags: &[&str]| {
        space.write("in.fa", text);
        space.run(&[&["distance", "in.fa", "-o", "out"], flags].concat());
        space.column("out/samples.tsv", "sample")
    };
    assert_eq!(names(">X1 a cat\nACGT\n>X2 a dog\nACGT\n", &[]), ["X1", "X2"]);
    assert_eq!(names(">X1 a cat\nACGT\n>X2\nACGT\n", &["--whole-names"]), ["X1 a cat", "X2"]);
    assert_eq!(names(">Canis lupus\rACGT\r>Canis aureus\rACGT\r", &[]), ["Canis lupus", "Canis aureus"]);
}

#[test]
fn a_faulty_alignment_is_refused_with_the_sequence_and_cause() {
    let space = Workspace::new();
    for (text, cause) in [
        (">a\nACGT\n>b\nACG\n", "b has 3 columns and a has 4 columns; align the sequences first"),
        (">a\nACGT\n>a\nACGT\n", "two sequences are named a"),
        (">a\nACGT\n>\n>c\nACGT\n", "sequence 2 has no name"),
        (">a\nACGT\n>b\nAC7T\n", "b has `7` in column 3"),
        (">a\nACGT\n>b\nCATG\n", "a and b differ as much as unrelated sequences"),
        (">a\nAC--\n>b\n--GT\n", "a and b have no column"),
        (">a\nACGT\n", "at least two"),
        (">a\n>b\n", "empty"),
    ] {
        space.write("in.fa", text);
        assert_says(&space.exits(1, &["tree", "in.fa", "-o", "out"]), cause);
    }
}

#[test]
fn the_simulated_tree_is_found_with_support_on_any_number_of_threads() {
    let space = Workspace::new();
    let input = test_data("trees/simulated.fasta");
    for threads in ["1", "2", "7"] {
        let how = ["--bootstrap", "200", "--outgroup", "out", "--threads", threads, "--no-cache"];
        space.run(&[&["tree", &input, "-o", threads], &how[..]].concat());
        assert_eq!(space.text("1/nj.nwk"), space.text(&format!("{threads}/nj.nwk")));
    }
    let found = clades(&space, "1/nj.nwk");
    for clade in ["a1 a2", "a1 a2 a3", "b1 b2", "b1 b2 b3"] {
        assert!(found[clade].parse::<f64>().unwrap() > 90.0, "{found:?}");
    }
}

#[test]
fn an_arbitrary_order_of_equal_sequences_gets_no_support() {
    let space = Workspace::new();
    let (same, other) = ("ACGTACGTAC".repeat(9), "ACGTACGTAT".repeat(9));
    space.write("in.fa", format!(">a\n{same}\n>b\n{same}\n>c\n{same}\n>x\n{other}\n>y\n{other}\n"));
    for method in ["nj", "upgma"] {
        space.run(&["tree", "in.fa", "--method", method, "--midpoint", "--bootstrap", "20", "-o", "out"]);
        let found = clades(&space, &format!("out/{method}.nwk"));
        let pair = ["a b", "a c", "b c"].into_iter().find_map(|pair| found.get(pair)).unwrap();
        assert_eq!([pair, &found["a b c"]], ["0", "100"]);
    }
}

#[test]
#[ignore = "needs POPSCAPE_DATA"]
fn the_giant_panda_joins_the_bears_and_the_red_panda_does_not() {
    let space = Workspace::new();
    space.run(&["run", &reference_data("trees/bears.mafft.fasta"), "--outgroup", "Crocodilian", "-o", "out"]);
    for tree in ["out/nj.nwk", "out/upgma.nwk"] {
        let is_bear = |name: &str| name.contains("Bear") || name == "GiantPanda";
        let is_all_bears = |clade: &String| clade.split(' ').count() == 7 && clade.split(' ').all(is_bear);
        assert!(clades(&space, tree).keys().any(is_all_bears));
    }
    space.run(&["distance", &reference_data("trees/bears.k80.phy"), "-o", "ape"]);
    for (row, column) in (0..12).flat_map(|row| (0..row).map(move |column| (row, column))) {
        let [ours, apes] =
            ["out", "ape"].map(|from| distance(&space, &format!("{from}/distance.phy"), row, column));
        assert!((ours - apes).abs() < 1e-6);
    }
}
