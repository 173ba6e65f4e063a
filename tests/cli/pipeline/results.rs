use std::fs;

use super::{assert_same_files, contents, seven_taxa, with_small_cohort};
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
fn commands_share_a_folder_until_one_outdates_another() {
    let workspace = with_small_cohort();
    workspace.run(&["cluster", "in.vcf", "-o", "out"]);
    workspace.run(&["tree", "in.vcf", "-o", "out"]);
    workspace.run(&["pca", "in.vcf", "-o", "out"]);
    assert!(workspace.path("out/clusters.tsv").exists() && workspace.path("out/nj.nwk").exists());

    workspace.run(&["pca", "in.vcf", "--min-maf", "0.4", "-o", "out"]);
    assert!(!workspace.path("out/clusters.tsv").exists(), "those clusters were of other PCs");
    assert!(workspace.path("out/nj.nwk").exists());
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

    const PROGRAM: &str = env!("CARGO_BIN_EXE_popscape");

    /// A limit on file size fails writes as a full disk does.
    #[test]
    fn a_full_disk_leaves_earlier_results_whole() {
        let workspace = with_small_cohort();
        workspace.run(&["distance", "in.vcf", "-o", "out"]);
        let before = contents(&workspace, "out");
        let script = "trap '' XFSZ; ulimit -f 16; exec \"$0\" distance in.vcf --distance euclidean -o out";
        let output = Command::new("sh")
            .current_dir(workspace.path(""))
            .args(["-c", script, PROGRAM])
            .output()
            .unwrap();
        assert_eq!(output.status.code(), Some(1));
        assert!(String::from_utf8_lossy(&output.stderr).contains("out/distance.phy"));
        assert!(contents(&workspace, "out") == before);
    }

    #[cfg(target_os = "linux")]
    #[test]
    fn an_interrupt_leaves_no_file() {
        let workspace = Workspace::new();
        // Tests that run in the background inherit an ignored interrupt, which popscape respects.
        let mut command = Command::new("env");
        command.args(["--default-signal", PROGRAM]);
        let mut child = command
            .current_dir(workspace.path(""))
            .args(["pca", "-", "--format", "genotypes", "-o", "out"])
            .stdin(std::process::Stdio::piped())
            .spawn()
            .unwrap();
        let _open_input = child.stdin.take();
        let files = || fs::read_dir(workspace.path("out")).into_iter().flatten().count();
        while files() == 0 && child.try_wait().unwrap().is_none() {
            std::thread::yield_now();
        }
        Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).status().unwrap();
        assert_eq!(child.wait().unwrap().code(), Some(130));
        assert_eq!(files(), 0);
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
