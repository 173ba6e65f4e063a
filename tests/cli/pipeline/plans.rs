use super::{assert_same_files, with_small_cohort};
use crate::support::{Workspace, test_data};

fn printed(workspace: &Workspace, args: &[&str]) -> String {
    String::from_utf8(workspace.command(args).assert().success().get_output().stdout.clone()).unwrap()
}

#[test]
fn the_printed_plan_gives_the_bytes_of_run() {
    let workspace = with_small_cohort();
    let (counts, samples) = (test_data("expression/counts.tsv"), test_data("expression/samples.tsv"));
    let genotypes = [
        "in.vcf",
        "--samples",
        "sheet.tsv",
        "-k",
        "2..4",
        "--ld-r2",
        "0.3",
        "--seed",
        "18446744073709551615",
    ];
    for input in [&genotypes[..], &[&counts, "--samples", &samples]] {
        workspace.write("plan.toml", printed(&workspace, &[&["plan"], input].concat()));
        workspace.run(&[&["run", "-o", "direct", "--no-cache"], input].concat());
        workspace.run(&["run", "--config", "plan.toml", "-o", "planned", "--no-cache"]);
        assert_same_files(&workspace, "direct", "planned");
    }
    assert!(printed(&workspace, &["plan", "in.vcf", "--dot"]).starts_with("digraph"));
}

#[test]
fn a_plan_may_branch_and_stand_in_any_order() {
    let workspace = with_small_cohort();
    let additions = r#"
        [stages.on-vae]
        kind = "cluster"
        from = ["vae"]
        [stages.second]
        kind = "pca"
        from = ["strict"]
        components = 3
        [stages.strict]
        kind = "prune"
        from = ["filter"]
        min-maf = 0.4
        [stages.pc-distance]
        kind = "distance"
        from = ["second"]
        [stages.pc-tree]
        kind = "tree"
        from = ["pc-distance"]
    "#;
    workspace.write("plan.toml", printed(&workspace, &["plan", "in.vcf"]) + additions);
    workspace.run(&["run", "--config", "plan.toml", "-o", "out"]);
    assert_eq!(
        workspace.numbers("out/second.tsv", "PC1"),
        workspace.numbers("out/samples.tsv", "second.PC1")
    );
    assert_ne!(workspace.numbers("out/second.tsv", "PC1"), workspace.numbers("out/pca.tsv", "PC1"));
    assert_eq!(workspace.column("out/on-vae.tsv", "cluster").len(), 60);
    assert!(workspace.text("out/pc-tree.nwk").contains("s59"));
}

fn refusal(plan: &str) -> String {
    let workspace = Workspace::new();
    workspace.write("plan.toml", plan);
    let message = workspace.exits(1, &["run", "--config", "plan.toml", "-o", "out"]);
    assert!(!workspace.path("out").exists());
    message
}

#[test]
fn every_fault_of_a_plan_is_reported_at_its_line() {
    let message = refusal(
        "sed = 1\n[stages.pca]\ncomponent = 3\n\ncomponents = \"many\"\n[stages.x]\nkind = \"pcaa\"\n",
    );
    for expected in [
        "line 1: unknown key `sed`; did you mean `seed`?",
        "line 3: unknown key `component`; did you mean `components`?",
        "line 5: `components`: invalid type",
        "line 7: unknown kind of stage `pcaa`",
    ] {
        assert!(message.contains(expected), "{message}");
    }
}

#[test]
fn cycles_mismatches_and_bad_names_are_refused() {
    let cases = [
        (
            "[stages.prune]\nfrom = [\"filter\"]\n[stages.filter]\nfrom = [\"prune\"]\n",
            "line 2: these stages form a cycle: prune, filter",
        ),
        ("[stages.samples]\n[stages.pca]\nfrom = [\"nowhere\"]\n", "line 3: unknown stage `nowhere`"),
        (
            "[stages.pca]\n[stages.filter]\nfrom = [\"pca\"]\n",
            "line 3: stage `filter` has no place for `pca`, which gives PCs",
        ),
        ("[stages.pca]\ncomponents = 0\n", "line 2: --components must be"),
        ("[stages.\"../up\"]\nkind = \"samples\"\n", "line 1: the stage name `../up`"),
        ("format = 2\n[stages.samples]\n", "line 1: this plan has format 2"),
        ("[stages.pca\n", "line 1"),
    ];
    for (plan, expected) in cases {
        let message = refusal(plan);
        assert!(message.contains(expected), "{message}");
    }
}

#[test]
fn a_plan_does_not_go_with_analysis_flags() {
    let message =
        Workspace::new().exits(2, &["run", "--config", "plan.toml", "--components", "3", "-o", "out"]);
    assert!(message.contains("--components"), "{message}");
}

#[test]
fn the_command_reference_is_current() {
    let committed = std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/docs/cli.md")).unwrap();
    assert!(
        printed(&Workspace::new(), &["reference"]) == committed,
        "run: cargo run -- reference > docs/cli.md"
    );
}

#[test]
fn completions_name_the_flags() {
    assert!(printed(&Workspace::new(), &["completions", "bash"]).contains("--ld-window"));
}
