use std::fs;

use super::{assert_nothing_hidden_is_left, assert_same_files, contents, seven_taxa, with_small_cohort};
use crate::support::Workspace;

#[test]
fn a_rerun_removes_our_stale_files_and_none_of_the_users() {
    let workspace = Workspace::new();
    workspace.run(&["tree", &seven_taxa(), "--method", "nj", "-o", "out"]);
    workspace.write("out/notes.txt", "mine");
    workspace.write("out/figures/nj.svg", "retouched");
    workspace.run(&["tree", &seven_taxa(), "--method", "upgma", "-o", "out"]);
    assert_eq!(workspace.text("out/notes.txt"), "mine");
    assert_eq!(workspace.text("out/figures/nj.svg"), "retouched");

    fs::remove_file(workspace.path("out/notes.txt")).unwrap();
    fs::remove_file(workspace.path("out/figures/nj.svg")).unwrap();
    workspace.run(&["tree", &seven_taxa(), "--method", "upgma", "-o", "fresh"]);
    assert_same_files(&workspace, "out", "fresh");
}

#[test]
fn an_empty_staging_folder_is_cleared_away() {
    let workspace = Workspace::new();
    fs::create_dir_all(workspace.path("out/.popscape-unfinished-abcdef")).unwrap();
    workspace.run(&["tree", &seven_taxa(), "-o", "out"]);
    assert_nothing_hidden_is_left(&workspace, "out");
}

#[test]
fn inputs_and_the_users_files_are_never_replaced() {
    let workspace = with_small_cohort();
    workspace.write("samples.tsv", workspace.text("sheet.tsv"));
    let before = contents(&workspace, "");
    assert!(workspace.exits(1, &["pca", "in.vcf", "-o", "."]).contains("did not write this file"));
    let message =
        workspace.exits(1, &["pca", "in.vcf", "--samples", "samples.tsv", "-o", ".", "--overwrite"]);
    assert!(message.contains("input would be overwritten"), "{message}");
    assert!(contents(&workspace, "") == before);

    workspace.run(&["pca", "in.vcf", "--samples", "samples.tsv", "-o", ".", "--prefix", "a b"]);
    for file in ["a b.samples.tsv", "a b.run.json", "figures/a b.pca.svg"] {
        assert!(workspace.path(file).exists(), "{file}");
    }
    assert_eq!(workspace.text("samples.tsv"), workspace.text("sheet.tsv"));
}

#[test]
fn a_failed_run_leaves_nothing_and_earlier_results_stay_whole() {
    let workspace = with_small_cohort();
    let vcf = workspace.text("in.vcf");
    workspace.write("cut.vcf", &vcf[..vcf.len() - 30]);
    let message = workspace.exits(1, &["run", "cut.vcf", "-o", "new"]);
    assert!(message.contains("cut.vcf, line 802"), "{message}");
    assert!(!workspace.path("new").exists());

    workspace.run(&["pca", "in.vcf", "-o", "out"]);
    let before = (contents(&workspace, "out"), workspace.text("out/run.json"));
    workspace.exits(1, &["pca", "cut.vcf", "-o", "out"]);
    assert!(before == (contents(&workspace, "out"), workspace.text("out/run.json")));
}

#[test]
fn a_folder_that_cannot_be_made_is_named() {
    let workspace = with_small_cohort();
    assert!(workspace.exits(1, &["pca", "in.vcf", "-o", "sheet.tsv/out"]).contains("sheet.tsv/out"));
}

#[cfg(unix)]
mod unix {
    use std::process::Command;

    use super::*;
    use crate::pipeline::in_shell;

    const PROGRAM: &str = env!("CARGO_BIN_EXE_popscape");

    /// A limit on file size fails writes as a full disk does.
    #[test]
    fn a_full_disk_leaves_earlier_results_whole() {
        let workspace = with_small_cohort();
        workspace.run(&["distance", "in.vcf", "-o", "out"]);
        let before = contents(&workspace, "out");
        let script = "trap '' XFSZ; ulimit -f 16; exec \"$0\" distance in.vcf --distance euclidean -o out";
        let (code, said) = in_shell(&workspace, script);
        assert!(code == Some(1) && said.contains("out/distance.phy"), "{said}");
        assert!(contents(&workspace, "out") == before);
    }

    #[cfg(target_os = "linux")]
    #[test]
    fn an_interrupt_leaves_no_file_even_under_nohup() {
        for (ignored, signal) in [(&[][..], "INT"), (&["--ignore-signal=HUP"], "TERM")] {
            let workspace = Workspace::new();
            let mut child = crate::pipeline::waiting_for_input(&workspace, ignored);
            let _open_input = child.stdin.take();
            in_shell(&workspace, &format!("kill -{signal} {}", child.id()));
            assert_eq!(child.wait().unwrap().code(), Some(130), "{signal}");
            assert_eq!(fs::read_dir(workspace.path("out")).unwrap().count(), 0);
        }
    }

    #[cfg(target_os = "linux")]
    #[test]
    fn a_run_under_nohup_outlives_its_terminal() {
        use std::io::Write;
        let workspace = with_small_cohort();
        let mut child = crate::pipeline::waiting_for_input(&workspace, &["--ignore-signal=HUP"]);
        in_shell(&workspace, &format!("kill -HUP {}", child.id()));
        child.stdin.take().unwrap().write_all(&workspace.bytes("in.vcf")).unwrap();
        assert!(child.wait().unwrap().success());
    }

    #[test]
    fn closed_pipes_are_no_failure() {
        let workspace = with_small_cohort();
        for args in [&["plan", "in.vcf"][..], &["pca", "in.vcf", "-o", "out"]] {
            let (reader, writer) = std::io::pipe().unwrap();
            drop(reader);
            let mut command = Command::new(PROGRAM);
            command
                .current_dir(workspace.path(""))
                .args(args)
                .stdout(writer.try_clone().unwrap())
                .stderr(writer);
            assert!(command.status().unwrap().success(), "{args:?}");
        }
    }
}
