//! Random sequences of commands and edits in one folder lose nothing.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
};

use rand::{
    Rng, SeedableRng,
    seq::{IteratorRandom, SliceRandom},
};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::{assert_nothing_hidden_is_left, run_json, visible_files, with_cohort};
use crate::support::Workspace;

const COMMANDS: [&[&str]; 9] = [
    &["run", "--no-cache"],
    &["pca"],
    &["pca", "--min-maf", "0.4"],
    &["cluster", "-k", "2"],
    &["cluster", "-k", "3"],
    &["tree", "--method", "nj"],
    &["tree", "--method", "upgma"],
    &["distance"],
    &["distance", "--distance", "euclidean"],
];

/// Who has a claim on each file at its name: the commands that gave its bytes, or the user.
type Claims = BTreeMap<String, BTreeSet<&'static str>>;

#[test]
fn random_commands_and_edits_lose_nothing() {
    for seed in 0..6 {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
        let (workspace, mut claims) = (with_cohort(200), Claims::new());
        fs::create_dir(workspace.path("out")).unwrap();
        for step in 0..16 {
            // Shown if the test fails.
            println!("seed {seed}, step {step}");
            match (random.gen_range(0..8), claims.keys().choose(&mut random).cloned()) {
                (0 | 1, Some(name)) => {
                    let path = format!("out/{name}");
                    workspace.write(&path, [workspace.bytes(&path), format!("edit {step}").into()].concat());
                    claims.insert(name, BTreeSet::from(["user"]));
                }
                (2, Some(name)) => {
                    fs::remove_file(workspace.path("out").join(&name)).unwrap();
                    claims.remove(&name);
                }
                _ => run_and_check(&workspace, COMMANDS.choose(&mut random).unwrap(), &mut claims),
            }
        }
        assert_nothing_hidden_is_left(&workspace, "out");
    }
}

fn run_and_check(workspace: &Workspace, arguments: &[&'static str], claims: &mut Claims) {
    let command = arguments[0];
    let before = visible_files(workspace, "out");
    let said = workspace.run(&[arguments, &["in.vcf", "-o", "out"]].concat());
    let (after, run) = (visible_files(workspace, "out"), run_json(workspace, "out"));
    let aside = run["earlier"]["set_aside_in"].as_str();

    for (name, bytes) in before.iter().filter(|(name, bytes)| after.get(*name) != Some(bytes)) {
        let was_own = claims.remove(name).is_some_and(|claims| claims == BTreeSet::from([command]));
        let is_set_aside = aside.is_some_and(|aside| {
            said.contains(aside) && after.get(&format!("{aside}/{name}")) == Some(bytes)
        });
        assert!(was_own || is_set_aside, "{arguments:?} lost {name}");
    }

    // A command gives up what it no longer writes.
    for claimants in claims.values_mut() {
        claimants.remove(command);
    }
    let names = |list: &serde_json::Value| serde_json::from_value::<Vec<String>>(list.clone()).unwrap();
    let written = names(&run["files"]);
    for name in &written {
        claims.entry(name.clone()).or_default().insert(command);
    }

    let told: BTreeSet<String> = written.into_iter().chain(names(&run["earlier"]["kept"])).collect();
    let present: BTreeSet<String> =
        after.into_keys().filter(|name| !name.starts_with("set-aside/")).collect();
    assert_eq!(told, present, "run.json accounts for every file");
}
