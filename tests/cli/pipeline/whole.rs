use super::{assert_same_files, contents, with_small_cohort};
use crate::support::{Workspace, reference_data, test_data};

#[test]
fn every_command_gives_the_same_bytes_with_1_2_and_7_threads() {
    let workspace = with_small_cohort();
    let counts = test_data("expression/counts.tsv");
    workspace.run(&["run", "in.vcf", "--samples", "sheet.tsv", "-o", "fitted"]);
    let commands: [&[&str]; 12] = [
        &["run", "in.vcf", "--samples", "sheet.tsv"],
        &["run", &counts],
        &["import", "in.vcf"],
        &["pca", "in.vcf"],
        &["vae", "in.vcf", "--architecture", "popvae", "--max-epochs", "3"],
        &["tsne", "in.vcf"],
        &["cluster", "in.vcf", "--method", "kmeans"],
        &["distance", "in.vcf"],
        &["tree", "in.vcf", "--bootstrap", "10"],
        &["heatmap", &counts, "--linkage", "centroid"],
        &["project", "in.vcf", "--model", "fitted/model.safetensors"],
        &["generate", "--model", "fitted/model.safetensors", "-n", "20"],
    ];
    for (index, command) in commands.into_iter().enumerate() {
        for threads in ["1", "2", "7"] {
            let out = format!("{index}-{threads}");
            workspace.run(&[command, &["-o", &out, "--threads", threads, "--no-cache"]].concat());
            assert_same_files(&workspace, &format!("{index}-1"), &out);
        }
    }
}

#[test]
fn single_commands_are_slices_of_run() {
    let workspace = with_small_cohort();
    workspace.run(&["run", "in.vcf", "-o", "run"]);
    for (command, file) in [
        ("pca", "pca.tsv"),
        ("vae", "vae.tsv"),
        ("cluster", "clusters.tsv"),
        ("distance", "distance.phy"),
        ("tree", "nj.nwk"),
    ] {
        workspace.run(&[command, "in.vcf", "-o", command]);
        assert!(
            workspace.bytes(&format!("{command}/{file}")) == workspace.bytes(&format!("run/{file}")),
            "{file}"
        );
    }
}

#[test]
fn a_repeated_flag_takes_its_last_value() {
    let workspace = with_small_cohort();
    workspace.run(&["pca", "in.vcf", "-o", "no", "--components", "5", "--components", "2", "-o", "out"]);
    assert!(workspace.text("out/pca.tsv").starts_with("sample\tPC1\tPC2\n"));
}

#[test]
fn threads_come_from_the_flag_then_slurm_then_openmp() {
    let workspace = with_small_cohort();
    let threads = |flag: &[&str], slurm: &str| {
        let mut command = workspace.command(&[&["import", "in.vcf", "-o", "out"], flag].concat());
        command.env("SLURM_CPUS_PER_TASK", slurm).env("OMP_NUM_THREADS", "5").assert().success();
        serde_json::from_slice::<serde_json::Value>(&workspace.bytes("out/run.json")).unwrap()["threads"]
            .clone()
    };
    assert_eq!([threads(&["--threads", "4"], "3"), threads(&[], "3"), threads(&[], "")], [4, 3, 5]);
}

#[test]
#[ignore = "needs POPSCAPE_DATA"]
fn run_finishes_on_the_reference_data_with_default_settings() {
    let workspace = Workspace::new();
    for (input, samples) in [
        ("genotypes/kg2504/kg2504.vcf.gz", 2504),
        ("genotypes/pabu/pabu_test_genotypes.vcf", 95),
        ("genotypes/anolis/punctatus_t70_s10_n46_filtered.recode.vcf.gz", 46),
        ("genotypes/arenosa/arenosa_ploidy_example.vcf.gz", 40),
        ("genotypes/hapmap3/hapmap3.bed", 957),
        ("expression/eisen1998/demo.txt", 79),
        ("expression/airway/airway_rawcounts.csv", 8),
    ] {
        workspace.run(&["run", &reference_data(input), "-o", "out", "--no-cache"]);
        assert_eq!(workspace.column("out/samples.tsv", "sample").len(), samples);
        let files = contents(&workspace, "out");
        for file in ["pca.tsv", "nj.nwk", "upgma.nwk", "report.html", "model.safetensors"] {
            assert!(files.contains_key(file), "{input} gave no {file}");
        }
    }
}

#[test]
fn a_flag_for_another_kind_of_input_is_refused() {
    let workspace = with_small_cohort();
    let message =
        workspace.exits(2, &["pca", &test_data("expression/counts.tsv"), "--min-maf", "0.1", "-o", "out"]);
    assert!(message.contains("--min-maf is for genotypes, and the input is a table"), "{message}");
}
