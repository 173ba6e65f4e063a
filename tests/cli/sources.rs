//! Inputs that are no plain text file: 10x folders, pipes and binary files.

use crate::support::Workspace;

const TABLE: &str = "gene\ta\tb\tc\ng1\t5\t0\t3\ng2\t0\t7\t4\n";
const BANNER: &str = "%%MatrixMarket matrix coordinate integer general\n%\n";

/// The samples and distances that an input gives.
fn distances(work: &Workspace, input: &str, piped: &str) -> String {
    work.command(&["distance", input, "--as-is", "-o", "out"]).write_stdin(piped).assert().success();
    work.text("out/distance.phy")
}

#[test]
fn a_10x_folder_gives_the_same_result_as_its_table() {
    let work = Workspace::new();
    work.write("t.tsv", TABLE);
    let expected = distances(&work, "t.tsv", "");
    std::fs::create_dir(work.path("x")).unwrap();
    work.write("x/s_barcodes.tsv", "a\nb\nc\n");
    work.write(
        "x/s_features.tsv",
        "g1\tA\tGene Expression\ng2\tB\tGene Expression\nt\tT\tAntibody Capture\n",
    );
    work.write("x/s_matrix.mtx", format!("{BANNER}3 3 5\n1 1 5\n1 3 3\n2 2 7\n2 3 4\n3 1 90\n"));
    assert_eq!([distances(&work, "x", ""), distances(&work, "x/s_matrix.mtx", "")], [&expected[..]; 2]);

    work.write("cells.barcodes.txt", "a\nb\nc\n");
    work.write("cells.genes.txt", "g1\ng2\n");
    work.write("cells.mtx", "%%MatrixMarket matrix array real general\n3 2\n5\n0\n3\n0\n7\n4\n");
    assert_eq!(distances(&work, "cells.mtx", ""), expected);
}

#[test]
fn a_faulty_sparse_matrix_is_refused_with_the_cause() {
    let work = Workspace::new();
    for (body, cause) in
        [("2 2 2\n1 1 5\n", "promises 2"), ("2 2 1\n3 1 5\n", "line 4"), ("900000 900000 0\n", "memory")]
    {
        work.write("m.mtx", format!("{BANNER}{body}"));
        assert!(work.exits(1, &["pca", "m.mtx", "-o", "out"]).contains(cause), "{body}");
    }
}

#[test]
fn a_pipe_is_recognised_like_a_file() {
    let work = Workspace::new();
    let long = format!(
        "{TABLE}{}",
        (3..9000).map(|gene| format!("g{gene}\t{gene}\t8{gene}\t1{gene}\n")).collect::<String>()
    );
    for text in [&long, ">a\nACGTACGT\n>b\nACGTACGA\n", "2\na\nb 3\n"] {
        work.write("in.txt", text);
        assert_eq!(distances(&work, "-", text), distances(&work, "in.txt", ""));
    }
}

#[test]
fn a_binary_file_is_named_and_never_sent_to_csv() {
    let work = Workspace::new();
    for (start, name) in [
        (&b"\x89HDF\r\n\x1a\n\0"[..], "h5ad"),
        (b"X\n\0\0\0\x03", "RDS"),
        (b"\x01\xff\0\x07", "binary"),
        (b"PK\x03\x04\0", "archive"),
    ] {
        work.write("in.dat", start);
        let said = work.exits(1, &["pca", "in.dat", "-o", "out"]);
        assert!(said.contains(name) && !said.contains("CSV"), "{said}");
    }
}
