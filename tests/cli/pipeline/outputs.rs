//! What is written can be opened, and read again.

use super::{with_cohort, with_small_cohort};
use crate::support::Workspace;

#[test]
fn names_stay_text_in_a_spreadsheet_and_are_read_back_as_they_were() {
    let workspace = with_cohort(200);
    let names = ["=a", "+b", "-c", "@d", "'-e", "-1.5", "+2", "-"];
    let written = ["'=a", "'+b", "'-c", "'@d", "''-e", "-1.5", "+2", "-"];
    let renamed = workspace.text("in.vcf").replacen("s0\ts1\ts2\ts3\ts4\ts5\ts6\ts7", &names.join("\t"), 1);
    workspace.write("in.vcf", renamed);
    workspace.run(&["pca", "in.vcf", "-o", "out"]);
    for (file, column) in [("samples.tsv", "sample"), ("pca.tsv", "sample"), ("pca.eigenvec", "#IID")] {
        assert_eq!(workspace.column(&format!("out/{file}"), column)[..names.len()], written, "{file}");
    }

    let rows: String = written.iter().map(|name| format!("{name}\t+/-\n")).collect();
    workspace.write("sheet.tsv", format!("sample\tgenotype\n{rows}"));
    workspace.run(&["pca", "in.vcf", "--samples", "sheet.tsv", "-o", "again"]);
    assert_eq!(workspace.column("again/samples.tsv", "genotype")[..names.len()], ["'+/-"; 8]);
}

#[test]
fn huge_values_are_refused_rather_than_given_infinite_distances() {
    let workspace = Workspace::new();
    let row = |gene: i32| format!("g{gene}\t{}e18\t-{}e18\t{}e18\n", gene % 7, gene % 5 + 4, gene % 3);
    workspace.write("in.tsv", format!("gene\ta\tb\tc\n{}", (0..40).map(row).collect::<String>()));
    for command in [&["distance"][..], &["heatmap", "--distance", "euclidean", "--linkage", "centroid"]] {
        let said = workspace.exits(1, &[command, &["in.tsv", "--sample-columns", "*", "-o", "out"]].concat());
        assert!(said.contains("huge values"), "{said}");
    }
}

#[test]
fn generate_takes_a_results_folder_for_its_model() {
    let workspace = with_small_cohort();
    workspace.run(&["vae", "in.vcf", "-o", "fit"]);
    workspace.run(&["generate", "--model", "fit", "-n", "5", "-o", "folder"]);
    workspace.run(&["generate", "--model", "fit/model.safetensors", "-n", "5", "-o", "file"]);
    super::assert_same_files(&workspace, "folder", "file");
}
