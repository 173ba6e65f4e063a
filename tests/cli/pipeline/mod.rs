use std::{collections::BTreeMap, fs, path::Path};

use crate::support::{Workspace, test_data};

mod cache;
#[cfg(target_os = "linux")]
mod limits;
mod mixed;
mod outputs;
mod plans;
mod results;
mod sequences;
mod sharing;
mod whole;

/// Every visible file under a folder, by its relative path.
fn visible_files(workspace: &Workspace, folder: &str) -> BTreeMap<String, Vec<u8>> {
    fn collect(root: &Path, folder: &Path, found: &mut BTreeMap<String, Vec<u8>>) {
        for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
            let name = path.strip_prefix(root).unwrap().display().to_string();
            if name.starts_with('.') {
                continue;
            } else if path.is_dir() {
                collect(root, &path, found);
            } else {
                found.insert(name, fs::read(path).unwrap());
            }
        }
    }
    let mut found = BTreeMap::new();
    collect(&workspace.path(folder), &workspace.path(folder), &mut found);
    found
}

/// The visible files apart from `run.json`, which differs on every run.
fn contents(workspace: &Workspace, folder: &str) -> BTreeMap<String, Vec<u8>> {
    let mut files = visible_files(workspace, folder);
    files.remove("run.json");
    files
}

fn run_json(workspace: &Workspace, folder: &str) -> serde_json::Value {
    serde_json::from_slice(&workspace.bytes(&format!("{folder}/run.json"))).unwrap()
}

/// Runs a script in which `$0` is popscape, and returns its exit code and messages.
#[cfg(unix)]
fn in_shell(workspace: &Workspace, script: &str) -> (Option<i32>, String) {
    let mut shell = std::process::Command::new("sh");
    shell.current_dir(workspace.path("")).args(["-c", script, env!("CARGO_BIN_EXE_popscape")]);
    let output = shell.output().unwrap();
    (output.status.code(), String::from_utf8_lossy(&output.stderr).into_owned())
}

/// A `pca` that has begun in the new folder `out` and waits for standard input. `signals` go to `env`.
#[cfg(target_os = "linux")]
fn waiting_for_input(workspace: &Workspace, signals: &[&str]) -> std::process::Child {
    // Tests that run in the background inherit an ignored interrupt, which popscape respects.
    let mut child = std::process::Command::new("env")
        .current_dir(workspace.path(""))
        .arg("--default-signal")
        .args(signals)
        .args([env!("CARGO_BIN_EXE_popscape"), "pca", "-", "--format", "genotypes", "-q", "-o", "out"])
        .stdin(std::process::Stdio::piped())
        .spawn()
        .unwrap();
    let has_begun = || fs::read_dir(workspace.path("out")).is_ok_and(|mut files| files.next().is_some());
    while !has_begun() && child.try_wait().unwrap().is_none() {
        std::thread::yield_now();
    }
    child
}

#[track_caller]
fn assert_nothing_hidden_is_left(workspace: &Workspace, folder: &str) {
    for entry in fs::read_dir(workspace.path(folder)).unwrap() {
        let name = entry.unwrap().file_name().into_string().unwrap();
        assert!(!name.starts_with('.') || [".popscape-files", ".popscape-lock"].contains(&&*name), "{name}");
    }
}

#[track_caller]
fn assert_same_files(workspace: &Workspace, one: &str, other: &str) {
    let (one, other) = (contents(workspace, one), contents(workspace, other));
    assert!(!one.is_empty());
    assert_eq!(one.keys().collect::<Vec<_>>(), other.keys().collect::<Vec<_>>());
    let differing: Vec<&String> = one.keys().filter(|name| one[*name] != other[*name]).collect();
    assert!(differing.is_empty(), "these differ: {differing:?}");
}

/// The stages of a run that did not come from the cache.
fn computed(workspace: &Workspace, folder: &str) -> Vec<String> {
    let run = run_json(workspace, folder);
    let stages = run["stages"].as_array().unwrap().iter().filter(|stage| stage["cached"] == false);
    stages.map(|stage| stage["name"].as_str().unwrap().to_owned()).collect()
}

/// A workspace with `in.vcf`, 60 samples of three populations, and their `sheet.tsv`.
fn with_small_cohort() -> Workspace {
    with_cohort(800)
}

fn with_cohort(variants: usize) -> Workspace {
    use rand::{Rng, SeedableRng};
    let mut random = rand_xoshiro::Xoshiro256PlusPlus::seed_from_u64(7);
    let samples: Vec<String> = (0..60).map(|sample| format!("s{sample}")).collect();
    let mut vcf = format!(
        "##fileformat=VCFv4.2\n#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT\t{}\n",
        samples.join("\t")
    );
    for variant in 0..variants {
        let shared: f64 = random.gen_range(0.25..0.75);
        let frequencies = [(); 3].map(|()| shared + random.gen_range(-0.25..0.25));
        vcf += &format!("{}\t{}\t.\tA\tG\t.\tPASS\t.\tGT", 1 + variant / 100, 1 + variant * 100_000);
        for sample in 0..samples.len() {
            let [first, second] = [(); 2].map(|()| u8::from(random.gen_bool(frequencies[sample % 3])));
            vcf += &format!("\t{first}/{second}");
        }
        vcf += "\n";
    }
    let rows: String =
        samples.iter().enumerate().map(|(index, name)| format!("{name}\tp{}\n", index % 3)).collect();
    let workspace = Workspace::new();
    workspace.write("in.vcf", vcf);
    workspace.write("sheet.tsv", format!("sample\tpopulation\n{rows}"));
    workspace
}

fn seven_taxa() -> String {
    test_data("trees/seven_taxa.phy")
}
