//! Several commands, and the user, in one results folder.

use std::{fs, thread};

use super::{assert_nothing_hidden_is_left, contents, run_json, seven_taxa, with_cohort, with_small_cohort};
use crate::support::Workspace;

#[test]
fn refining_one_step_keeps_the_rest_of_a_run_and_sets_its_report_aside() {
    for (step, changed) in
        [(["cluster", "-k", "4"], "clusters.tsv"), (["tree", "--bootstrap", "20"], "nj.nwk")]
    {
        let workspace = with_small_cohort();
        workspace.run(&["run", "in.vcf", "-o", "out"]);
        let before = contents(&workspace, "out");
        let said = workspace.run(&[&step[..], &["in.vcf", "-o", "out"]].concat());
        assert!(said.contains("Set aside in out/set-aside/1") && said.contains("Kept"), "{said}");

        let after = contents(&workspace, "out");
        for (name, bytes) in &before {
            let places = [name.clone(), format!("set-aside/1/{name}")];
            assert!(places.iter().any(|place| after.get(place) == Some(bytes)), "{name} is lost");
        }
        assert!(after[changed] != before[changed] && after["vae.tsv"] == before["vae.tsv"]);
        assert!(!after.contains_key("report.html") && !after.contains_key("report_mqc.json"));
    }
}

#[test]
fn a_lesser_model_does_not_silently_replace_a_runs() {
    let workspace = with_small_cohort();
    workspace.run(&["run", "in.vcf", "-o", "out"]);
    let model = workspace.bytes("out/model.safetensors");
    let said = workspace.run(&["pca", "in.vcf", "-o", "out"]);
    assert!(
        said.lines().any(|line| line.contains("Set aside") && line.contains("model.safetensors")),
        "{said}"
    );
    assert!(workspace.bytes("out/set-aside/1/model.safetensors") == model);
    assert!(workspace.path("out/report.html").exists(), "no result that it shows has changed");
}

#[test]
fn an_edited_file_is_set_aside_unless_overwrite_is_given() {
    let workspace = with_small_cohort();
    let distance = ["distance", "in.vcf", "-o", "out"];
    workspace.run(&distance);
    workspace.write("out/samples.tsv", "mine");
    workspace.write("out/run.json", "noted");
    workspace.run(&distance);
    assert_eq!(workspace.text("out/set-aside/1/samples.tsv"), "mine");
    assert_eq!(workspace.text("out/set-aside/1/run.json"), "noted");

    workspace.write("out/samples.tsv", "mine again");
    workspace.run(&[&distance[..], &["--overwrite"]].concat());
    assert_eq!(workspace.column("out/samples.tsv", "sample").len(), 60);
    assert!(!workspace.path("out/set-aside/2").exists());
}

#[test]
fn an_edit_in_the_middle_of_a_large_file_is_noticed() {
    let workspace = Workspace::new();
    let rows: String = (0..1100).map(|row| format!(">s{row}\n{}\n", bases(row))).collect();
    workspace.write("in.fasta", rows);
    let distance = ["distance", "in.fasta", "--distance", "p", "-o", "out"];
    workspace.run(&distance);
    let mut edited = workspace.bytes("out/distance.phy");
    let middle = edited.len() / 2;
    assert!(middle > 4 << 20, "{middle}");
    edited[middle] = b'#';
    workspace.write("out/distance.phy", &edited);
    workspace.run(&distance);
    assert!(workspace.bytes("out/set-aside/1/distance.phy") == edited);

    fn bases(number: usize) -> String {
        (0..13).map(|bit| ['A', 'C'][(number >> bit) & 1]).collect()
    }
}

#[test]
fn a_workflow_that_deletes_outputs_and_reruns_sets_nothing_aside() {
    let workspace = with_small_cohort();
    workspace.run(&["run", "in.vcf", "-o", "out"]);
    for file in ["report.html", "samples.tsv", "model.safetensors"] {
        fs::remove_file(workspace.path("out").join(file)).unwrap();
    }
    workspace.run(&["run", "in.vcf", "-k", "2", "-o", "out"]);
    assert!(workspace.path("out/report.html").exists() && !workspace.path("out/set-aside").exists());
}

#[test]
fn what_the_first_releases_list_cannot_vouch_for_is_set_aside() {
    let workspace = Workspace::new();
    workspace.run(&["tree", &seven_taxa(), "-o", "out"]);
    // It took no fingerprint of run.json, and left an edited file with no command behind it.
    let mut list: serde_json::Value = serde_json::from_str(&workspace.text("out/.popscape-files")).unwrap();
    list["run.json"]["fingerprint"] = "".into();
    list["nj.nex"]["commands"] = serde_json::json!([]);
    workspace.write("out/.popscape-files", list.to_string());

    workspace.run(&["tree", &seven_taxa(), "--method", "upgma", "-o", "out"]);
    let earlier = &run_json(&workspace, "out")["earlier"];
    assert_eq!(earlier["set_aside"], serde_json::json!(["run.json"]));
    assert!(workspace.path("out/nj.nex").exists() && !workspace.path("out/nj.nwk").exists());
}

#[test]
fn commands_started_together_share_a_new_folder() {
    let workspace = with_cohort(200);
    let commands = ["pca", "tree", "distance", "cluster"];
    thread::scope(|scope| {
        for command in commands {
            let workspace = &workspace;
            scope.spawn(move || workspace.run(&[command, "in.vcf", "-o", "out"]));
        }
    });
    let mut recorded = ["out", "out/set-aside/1", "out/set-aside/2", "out/set-aside/3"]
        .map(|folder| run_json(&workspace, folder)["command"][1].as_str().unwrap().to_owned());
    recorded.sort();
    assert_eq!(recorded, ["cluster", "distance", "pca", "tree"]);
    for file in ["pca.tsv", "nj.nwk", "distance.phy", "clusters.tsv"] {
        assert!(workspace.path("out").join(file).exists(), "{file}");
    }
    assert_nothing_hidden_is_left(&workspace, "out");
}

#[cfg(target_os = "linux")]
#[test]
fn a_command_that_is_overtaken_by_another_still_publishes() {
    use std::io::Write;
    let workspace = with_cohort(200);
    let mut slow = super::waiting_for_input(&workspace, &[]);
    workspace.run(&["tree", "in.vcf", "-o", "out"]);
    slow.stdin.take().unwrap().write_all(&workspace.bytes("in.vcf")).unwrap();
    assert!(slow.wait().unwrap().success());
    assert!(workspace.path("out/pca.tsv").exists() && workspace.path("out/nj.nwk").exists());
}

#[cfg(target_os = "linux")]
#[test]
fn figures_may_be_a_link_to_another_file_system() {
    let (workspace, elsewhere) = (Workspace::new(), tempfile::tempdir_in("/dev/shm").unwrap());
    fs::create_dir(workspace.path("out")).unwrap();
    std::os::unix::fs::symlink(elsewhere.path(), workspace.path("out/figures")).unwrap();
    workspace.run(&["tree", &seven_taxa(), "-o", "out"]);
    let figure = workspace.text("out/figures/nj.svg");
    workspace.write("out/figures/nj.svg", "retouched");
    workspace.run(&["tree", &seven_taxa(), "-o", "out"]);
    assert_eq!(fs::read_to_string(elsewhere.path().join("nj.svg")).unwrap(), figure);
    assert_eq!(workspace.text("out/set-aside/1/figures/nj.svg"), "retouched");
    assert_nothing_hidden_is_left(&workspace, "out/figures");
}
