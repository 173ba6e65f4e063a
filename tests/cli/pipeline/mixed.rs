//! Plans that bring together the results of different data.

use rand::{SeedableRng, seq::SliceRandom};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::with_cohort;
use crate::{
    cluster::{blobs, table_of},
    support::Workspace,
};

/// Three inputs: a cohort, 40 of its samples, and a table of 50 with the same names.
const INPUTS: &str = r#"
    skip-unsuitable = true
    stages.all = { kind = "read-genotypes", paths = ["in.vcf"] }
    stages.some = { kind = "read-genotypes", paths = ["in.vcf"], keep = "some.txt" }
    stages.table = { paths = ["table.tsv"], samples-in = "rows" }
    stages.sheet = { from = ["all"], samples = "sheet.tsv" }
    stages.pca = { from = ["all"] }
    stages.kinship = { from = ["all"] }
    stages.cluster = { from = ["pca"] }
"#;

/// Each kind of stage, what it gives, and the results that may fill each of its slots.
const KINDS: [(&str, &str, &[&str]); 13] = [
    ("prune", "genotypes", &["genotypes"]),
    ("kinship", "kinship", &["genotypes"]),
    ("pca", "pcs", &["genotypes table", "kinship none"]),
    ("vae", "latent", &["genotypes table", "pcs", "kinship none"]),
    ("cluster", "clusters", &["pcs latent table", "sheet none"]),
    ("ancestry", "ancestry", &["genotypes", "pcs", "kinship none"]),
    ("tree", "tree", &["genotypes table pcs", "sheet none", "clusters none"]),
    ("stats", "files", &["genotypes", "sheet none", "clusters", "tree none"]),
    ("markers", "files", &["table", "clusters sheet"]),
    ("association", "files", &["pcs latent", "sheet"]),
    ("tree-colors", "files", &["tree", "sheet none", "clusters"]),
    ("model", "files", &["pcs", "latent ancestry none", "clusters none", "sheet none"]),
    ("report", "files", &["sheet none", "pcs latent", "clusters", "tree ancestry none"]),
];

fn with_inputs() -> Workspace {
    let workspace = with_cohort(200);
    workspace.write("some.txt", (10..50).map(|sample| format!("s{sample}\n")).collect::<String>());
    workspace.write("table.tsv", table_of(&blobs(&[30, 20], 40).0));
    workspace
}

#[test]
fn results_of_different_data_are_refused_before_the_work() {
    let workspace = with_inputs();
    let other = "stages.other = { kind = \"pca\", from = [\"some\"] }";
    for (stage, cause) in [
        (r#"stages.vae = { from = ["table", "pca"] }"#, "`table` and `pca`, which was made from `all`"),
        (
            r#"stages.model = { from = ["other", "cluster"] }"#,
            "`other` and `cluster`, which was made from `pca`",
        ),
    ] {
        workspace.write("plan.toml", format!("{INPUTS}\n{other}\n{stage}"));
        let message = workspace.exits(1, &["run", "--config", "plan.toml", "-o", "out"]);
        assert!(message.contains(cause) && !workspace.path("out").exists(), "{message}");
    }
}

#[test]
fn no_random_plan_panics() {
    let (workspace, mut rng, mut finished) = (with_inputs(), Xoshiro256PlusPlus::seed_from_u64(1), 0);
    for _ in 0..120 {
        let given = ["all", "some", "table", "sheet", "pca", "kinship", "cluster"].map(String::from);
        let types = ["genotypes", "genotypes", "table", "sheet", "pcs", "kinship", "clusters"];
        let (mut results, mut plan) = (Vec::from_iter(given.into_iter().zip(types)), INPUTS.to_owned());
        for &(kind, gives, slots) in
            KINDS.iter().filter(|_| rand::Rng::gen_bool(&mut rng, 0.3)).collect::<Vec<_>>()
        {
            let mut fill = |slot: &&str| {
                let fitting = results.iter().filter(|(_, gives)| slot.split(' ').any(|one| one == *gives));
                let choices =
                    fitting.map(|(name, _)| Some(name.clone())).chain(slot.ends_with("none").then_some(None));
                choices.collect::<Vec<_>>().choose(&mut rng).cloned().flatten()
            };
            let from: Vec<String> = slots.iter().filter_map(&mut fill).collect();
            let quick = if kind == "vae" { ", max-epochs = 2" } else { "" };
            plan += &format!("stages.{kind}2 = {{ kind = {kind:?}, from = {from:?}{quick} }}\n");
            results.push((format!("{kind}2"), gives));
        }
        workspace.write("plan.toml", &plan);
        let args = ["run", "--config", "plan.toml", "--no-cache", "--overwrite", "-o", "out"];
        let output = workspace.command(&args).output().unwrap();
        let messages = String::from_utf8_lossy(&output.stderr);
        assert!(
            matches!(output.status.code(), Some(0..=2)) && !messages.contains("panicked"),
            "{plan}\n{messages}"
        );
        finished += usize::from(output.status.success());
    }
    assert!(finished >= 40, "only {finished} plans were valid");
}
