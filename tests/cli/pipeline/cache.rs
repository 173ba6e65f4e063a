use std::{fs, path::PathBuf, process::Command, thread};

use super::{assert_same_files, computed, with_small_cohort};
use crate::support::Workspace;

const RUN: [&str; 4] = ["run", "in.vcf", "--samples", "sheet.tsv"];

fn run(workspace: &Workspace, more: &[&str]) -> String {
    workspace.run(&[&RUN, more].concat())
}

fn entries(workspace: &Workspace, folder: &str) -> Vec<PathBuf> {
    let paths = fs::read_dir(workspace.path(folder)).into_iter().flatten().map(|entry| entry.unwrap().path());
    let mut entries: Vec<_> =
        paths.filter(|path| path.extension().is_some_and(|end| end == "record" || end == "value")).collect();
    entries.sort();
    entries
}

#[test]
fn changing_k_reruns_only_clustering_and_what_follows() {
    let workspace = with_small_cohort();
    run(&workspace, &["-o", "first"]);
    run(&workspace, &["-o", "again"]);
    assert_eq!(computed(&workspace, "again"), [""; 0]);
    assert_same_files(&workspace, "first", "again");

    run(&workspace, &["-o", "two", "-k", "2"]);
    let stages = computed(&workspace, "two");
    assert_eq!(stages[0], "clusters");
    assert!(!stages.iter().any(|stage| ["distance", "nj", "upgma"].contains(&stage.as_str())), "{stages:?}");
    run(&workspace, &["-o", "fresh", "-k", "2", "--no-cache"]);
    assert_same_files(&workspace, "two", "fresh");
}

#[test]
fn damaged_entries_are_computed_again() {
    let workspace = with_small_cohort();
    run(&workspace, &["-o", "first"]);
    for (index, path) in entries(&workspace, ".popscape").iter().enumerate() {
        let mut bytes = fs::read(path).unwrap();
        let middle = bytes.len() / 2;
        match index % 4 {
            0 => bytes[middle] ^= 1,
            1 => bytes.truncate(middle),
            2 => bytes.clear(),
            _ => {}
        }
        fs::write(path, bytes).unwrap();
    }
    run(&workspace, &["-o", "again"]);
    assert!(!computed(&workspace, "again").is_empty());
    assert_same_files(&workspace, "first", "again");
}

#[test]
fn an_input_changed_at_the_same_size_and_time_is_read_again() {
    let workspace = with_small_cohort();
    run(&workspace, &["-o", "first"]);
    let modified = fs::metadata(workspace.path("in.vcf")).unwrap().modified().unwrap();
    workspace.write("in.vcf", workspace.text("in.vcf").replacen("\t0/0", "\t1/1", 40));
    fs::File::open(workspace.path("in.vcf")).unwrap().set_modified(modified).unwrap();
    run(&workspace, &["-o", "again"]);
    run(&workspace, &["-o", "fresh", "--no-cache"]);
    assert_same_files(&workspace, "again", "fresh");
    assert_ne!(workspace.bytes("first/pca.tsv"), workspace.bytes("again/pca.tsv"));
}

#[test]
fn a_killed_run_resumes() {
    let workspace = with_small_cohort();
    let mut command = Command::new(env!("CARGO_BIN_EXE_popscape"));
    let mut child = command
        .current_dir(workspace.path(""))
        .args(RUN)
        .args(["-o", "out", "-q", "-t", "1"])
        .spawn()
        .unwrap();
    while entries(&workspace, ".popscape").len() < 4 && child.try_wait().unwrap().is_none() {
        thread::yield_now();
    }
    child.kill().unwrap();
    child.wait().unwrap();

    run(&workspace, &["-o", "out"]);
    assert!(!computed(&workspace, "out").contains(&"read".to_owned()));
    run(&workspace, &["-o", "fresh", "--no-cache"]);
    assert_same_files(&workspace, "out", "fresh");
    let count = |folder| fs::read_dir(workspace.path(folder)).unwrap().count();
    assert_eq!(count("out"), count("fresh"), "the killed run's hidden folder is gone");
}

#[test]
fn two_runs_share_a_cache() {
    let workspace = with_small_cohort();
    thread::scope(|scope| {
        scope.spawn(|| run(&workspace, &["-o", "one"]));
        scope.spawn(|| run(&workspace, &["-o", "other"]));
    });
    assert_same_files(&workspace, "one", "other");
}

#[cfg(unix)]
#[test]
fn the_cache_is_private_bounded_and_cleared_by_one_command() {
    use std::os::unix::fs::PermissionsExt;
    let workspace = with_small_cohort();
    workspace.run(&["pca", "in.vcf", "-o", "out"]);
    assert!(!workspace.path(".popscape").exists());

    run(&workspace, &["-o", "out", "--cache-size", "100kB"]);
    let kept = entries(&workspace, ".popscape");
    assert!((1..=100_000).contains(&kept.iter().map(|path| fs::metadata(path).unwrap().len()).sum::<u64>()));
    for path in kept.into_iter().chain([workspace.path(".popscape")]) {
        assert_eq!(fs::metadata(path).unwrap().permissions().mode() & 0o077, 0);
    }
    assert!(workspace.text(".popscape/.gitignore").ends_with("\n*\n"));
    workspace.run(&["cache", "clear"]);
    assert!(!workspace.path(".popscape").exists());
}

#[test]
fn the_cache_stays_out_of_the_results_and_of_the_users_files() {
    let workspace = with_small_cohort();
    assert!(workspace.run(&["pca", "in.vcf", "--cache", "-o", "."]).contains("inside the results"));
    assert!(!workspace.path(".popscape").exists());

    fs::create_dir(workspace.path("mine")).unwrap();
    workspace.write("mine/notes.value", "keep");
    workspace.run(&["pca", "in.vcf", "--cache-dir", "mine", "-o", "out"]);
    assert!(!entries(&workspace, "mine/.popscape").is_empty());
    workspace.run(&["cache", "clear", "--cache-dir", "mine"]);
    assert_eq!(entries(&workspace, "mine"), [workspace.path("mine/notes.value")]);
    assert_eq!(fs::read_dir(workspace.path("mine")).unwrap().count(), 1);
}

#[test]
fn the_run_that_makes_the_cache_says_so_even_if_it_fails() {
    let workspace = with_small_cohort();
    assert!(run(&workspace, &["-o", "out"]).contains("Made a cache in .popscape"));
    assert!(!run(&workspace, &["-o", "out"]).contains("Made a cache"));

    workspace.write("cut.vcf", &workspace.bytes("in.vcf")[..2000]);
    let said = workspace.exits(1, &["run", "cut.vcf", "--cache-dir", "other", "-o", "out"]);
    assert!(said.contains("Made a cache in other"), "{said}");
}

/// A limit on file size fails writes as a full disk does. The genotypes overflow the write buffer.
#[cfg(unix)]
#[test]
fn a_full_cache_disk_is_reported_as_the_system_put_it() {
    let workspace = super::with_cohort(16_000);
    let script = "trap '' XFSZ; ulimit -f 200; exec \"$0\" distance in.vcf --cache -t 1 -o out";
    let (code, said) = super::in_shell(&workspace, script);
    assert!(code == Some(0) && said.contains("could not be written: File too large"), "{said}");
}
