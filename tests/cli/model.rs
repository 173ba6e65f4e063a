use std::io::Read;

use crate::support::{Workspace, test_data};

/// The fixture's new samples as text, with `edit` applied to the fields of each record.
fn edited(edit: impl Fn(usize, &mut Vec<String>)) -> String {
    let mut text = String::new();
    let file = std::fs::File::open(test_data("models/new.vcf.gz")).unwrap();
    flate2::read::MultiGzDecoder::new(file).read_to_string(&mut text).unwrap();
    let line = |(index, line): (usize, &str)| {
        let mut fields: Vec<String> = line.split('\t').map(str::to_owned).collect();
        if !line.starts_with('#') {
            edit(index, &mut fields);
        }
        if fields.is_empty() { String::new() } else { fields.join("\t") + "\n" }
    };
    text.lines().enumerate().map(line).collect()
}

fn swap_alleles(fields: &mut [String]) {
    fields.swap(3, 4);
    for call in &mut fields[9..] {
        *call = call.replace('0', "x").replace('1', "0").replace('x', "1");
    }
}

fn is_palindromic(fields: &[String]) -> bool {
    ["AT", "TA", "CG", "GC"].contains(&fields[3..5].concat().as_str())
}

/// Projects VCF text on the fixture into `out`, and returns the messages.
fn project(workspace: &Workspace, code: i32, vcf: &str, flags: &[&str]) -> String {
    workspace.write("in.vcf", vcf);
    let model = test_data("models/format1.safetensors");
    workspace.exits(code, &[&["project", "in.vcf", "--model", &model, "-o", "out"], flags].concat())
}

fn scores(workspace: &Workspace) -> Vec<f64> {
    ["PC1", "PC2", "vae1"].iter().flat_map(|axis| workspace.numbers("out/projected.tsv", axis)).collect()
}

fn assert_same(found: &[f64], expected: &[f64]) {
    assert!(found.len() == expected.len() && found.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-3));
}

#[test]
fn a_model_of_format_1_places_samples_where_it_always_did() {
    let workspace = Workspace::new();
    project(&workspace, 0, &edited(|_, _| ()), &[]);
    let expected = test_data("models/projected.tsv");
    for name in ["PC1", "PC2", "vae1", "vae2", "cluster", "group_probability", "variants_used"] {
        assert_same(&workspace.numbers("out/projected.tsv", name), &workspace.numbers(&expected, name));
    }
    let own: Vec<String> =
        workspace.column(&expected, "sample").iter().map(|name| name[..3].to_owned()).collect();
    assert_eq!(workspace.column("out/projected.tsv", "group"), own);
}

#[test]
fn a_sample_alone_equals_itself_in_a_batch() {
    let workspace = Workspace::new();
    // Gaps everywhere, and one tetraploid call, which puts the batch in the other coding.
    let vcf = edited(|line, fields| {
        fields[9 + line % 7] = "./.".into();
        fields[10] = if line == 50 { "0/0/0/1".into() } else { fields[10].clone() };
    });
    project(&workspace, 0, &vcf, &[]);
    let batch = workspace.text("out/projected.tsv");
    for row in [3, 6, 14] {
        let line = batch.lines().nth(row).unwrap();
        workspace.write("keep.txt", line.split('\t').next().unwrap());
        project(&workspace, 0, &vcf, &["--keep", "keep.txt", "--threads", "1"]);
        assert_eq!(workspace.text("out/projected.tsv").lines().nth(1), Some(line));
    }
}

#[test]
fn swapped_alleles_chr_prefixes_and_order_change_nothing() {
    let workspace = Workspace::new();
    project(&workspace, 0, &edited(|_, _| ()), &[]);
    let expected = scores(&workspace);
    let vcf = edited(|line, fields| {
        fields[0].insert_str(0, "chr");
        if line % 2 == 0 && !is_palindromic(fields) {
            swap_alleles(fields);
        }
    });
    let (header, records): (Vec<&str>, Vec<&str>) =
        vcf.split_inclusive('\n').partition(|line| line.starts_with('#'));
    let messages =
        project(&workspace, 0, &header.into_iter().chain(records.into_iter().rev()).collect::<String>(), &[]);
    assert!(messages.contains("REF and ALT exchanged"), "{messages}");
    assert_same(&scores(&workspace), &expected);
}

#[test]
fn palindromic_snps_are_left_out_where_their_strand_is_in_doubt() {
    let workspace = Workspace::new();
    project(
        &workspace,
        0,
        &edited(|_, fields| fields.truncate(if is_palindromic(fields) { 0 } else { 99 })),
        &[],
    );
    let expected = scores(&workspace);
    let flip = |fields: &mut [String]| {
        for allele in &mut fields[3..5] {
            *allele = ["T", "G", "C", "A"]["ACGT".find(allele.as_str()).unwrap()].into();
        }
    };
    let only_they = edited(|_, fields| {
        if is_palindromic(fields) {
            flip(fields)
        }
    });
    let some_of_all = edited(|line, fields| {
        if line % 2 == 0 {
            flip(fields)
        }
    });
    for vcf in [only_they, some_of_all] {
        assert!(project(&workspace, 0, &vcf, &[]).contains("uncertain strand"));
        assert_same(&scores(&workspace), &expected);
    }
}

#[test]
fn another_build_is_refused_by_position_and_works_by_id() {
    let workspace = Workspace::new();
    project(&workspace, 0, &edited(|_, _| ()), &[]);
    let expected = workspace.text("out/projected.tsv");
    let lifted = edited(|_, fields| fields[1] = (fields[1].parse::<u64>().unwrap() + 10_137).to_string());
    let messages = project(&workspace, 1, &lifted, &[]);
    assert!(messages.contains("genome build") && messages.contains("--match-by id"), "{messages}");
    project(&workspace, 0, &lifted, &["--match-by", "id"]);
    assert_eq!(workspace.text("out/projected.tsv"), expected);
}

#[test]
fn a_vcf_of_only_non_reference_sites_is_not_taken_for_missing_calls() {
    let workspace = Workspace::new();
    project(&workspace, 0, &edited(|_, _| ()), &[]);
    let first = workspace.numbers("out/projected.tsv", "PC1")[0];
    workspace.write("keep.txt", &workspace.column("out/projected.tsv", "sample")[0]);
    let vcf = edited(|_, fields| fields.truncate(if fields[9] == "0/0" { 0 } else { 99 }));
    assert!(project(&workspace, 1, &vcf, &["--keep", "keep.txt"]).contains("--absent-is-reference"));
    project(&workspace, 0, &vcf, &["--keep", "keep.txt", "--absent-is-reference"]);
    assert_same(&workspace.numbers("out/projected.tsv", "PC1"), &[first]);
}

#[test]
fn a_sample_with_no_call_keeps_its_row_and_is_unassigned() {
    let workspace = Workspace::new();
    project(&workspace, 0, &edited(|_, fields| fields[9] = "./.".into()), &[]);
    let first = |name| workspace.column("out/projected.tsv", name).swap_remove(0);
    assert_eq!(["PC1", "cluster", "group", "variants_used"].map(first), ["NA", "NA", "unassigned", "0"]);
}

#[test]
fn the_wrong_file_or_kind_of_model_is_named() {
    let workspace = Workspace::new();
    let (model, new) = (test_data("models/format1.safetensors"), test_data("models/new.vcf.gz"));
    let bytes = std::fs::read(&model).unwrap();
    let version = memchr::memmem::find(&bytes, br#"format\":1"#).unwrap() + 9;
    let changed = |index: usize| [&bytes[..index], &[bytes[index] ^ 8], &bytes[index + 1..]].concat();
    for (content, cause) in [
        (bytes[..bytes.len() / 2].to_vec(), "cut short"),
        (changed(bytes.len() - 100), "checksum"),
        (changed(version), "format 9"),
        (b"sample\tPC1\n".to_vec(), "not a popscape model"),
    ] {
        workspace.write("bad", content);
        let messages = workspace.exits(1, &["project", &new, "--model", "bad", "-o", "out"]);
        assert!(messages.contains(cause), "{messages}");
    }
    let messages =
        workspace.exits(1, &["project", &test_data("expression/counts.tsv"), "--model", &model, "-o", "out"]);
    assert!(messages.contains("fitted on genotypes"), "{messages}");
}

#[test]
fn new_expression_samples_join_their_treatment_alone_or_together() {
    let workspace = Workspace::new();
    let counts = std::fs::read_to_string(test_data("expression/counts.tsv")).unwrap();
    let write = |name, samples: std::ops::Range<usize>| {
        let line = |line: &str| {
            let cells: Vec<&str> = line.split('\t').collect();
            format!("{}\t{}\n", cells[0], cells[samples.clone()].join("\t"))
        };
        workspace.write(name, counts.lines().map(line).collect::<String>());
    };
    write("old.tsv", 1..21);
    write("new.tsv", 21..25);
    write("one.tsv", 22..23);
    let sheet = test_data("expression/samples.tsv");
    workspace.run(&[
        "cluster",
        "old.tsv",
        "--samples",
        &sheet,
        "--group-by",
        "treatment",
        "--on",
        "vae",
        "-o",
        "fit",
    ]);
    workspace.run(&["project", "new.tsv", "--model", "fit", "-o", "new"]);
    workspace.run(&["project", "one.tsv", "--model", "fit", "-o", "one"]);
    assert_eq!(workspace.column("new/projected.tsv", "group"), workspace.column(&sheet, "treatment")[20..]);
    assert_eq!(
        workspace.text("one/projected.tsv").lines().nth(1),
        workspace.text("new/projected.tsv").lines().nth(2)
    );
}

#[test]
fn clusters_of_a_table_as_it_is_take_new_samples() {
    let workspace = Workspace::new();
    let row = |i: i32| format!("s{i}\t{}\t{}\n", i % 5 + if i < 25 { 0 } else { 50 }, i % 7);
    workspace.write("old.tsv", format!("sample\tx\ty\n{}", (0..40).map(row).collect::<String>()));
    workspace.write("new.tsv", "sample\ty\tx\nfar\t3\t51\nnear\t2\t1\n");
    workspace.run(&["cluster", "old.tsv", "--as-is", "--on", "input", "-k", "2", "-o", "fit"]);
    workspace.run(&["project", "new.tsv", "--model", "fit", "-o", "out"]);
    assert_eq!(workspace.column("out/projected.tsv", "cluster"), ["2", "1"]);
}

#[test]
fn an_encoder_that_reads_genotypes_puts_its_own_samples_back() {
    let (workspace, input) = (Workspace::new(), test_data("genotypes/kg500.vcf.gz"));
    workspace.run(&[
        "vae",
        &input,
        "--region",
        "21,22",
        "--architecture",
        "popvae",
        "--width",
        "64",
        "--max-epochs",
        "5",
        "-o",
        "fit",
    ]);
    workspace.run(&["project", &input, "--model", "fit", "-o", "out"]);
    let (fitted, placed) =
        (workspace.numbers("fit/vae.tsv", "mean1"), workspace.numbers("out/projected.tsv", "vae1"));
    let squares = |of: &dyn Fn(usize) -> f64| (0..fitted.len()).map(|sample| of(sample).powi(2)).sum::<f64>();
    assert!(squares(&|sample| fitted[sample] - placed[sample]) < 0.01 * squares(&|sample| fitted[sample]));
}

#[test]
fn a_model_without_pcs_gives_later_stages_no_axes_and_no_panic() {
    let (space, table) = (Workspace::new(), test_data("expression/counts.tsv"));
    space.run(&["cluster", &table, "--on", "input", "-k", "2", "--no-figures", "-o", "fit"]);
    let plan = |more: &str| {
        let stages = format!(
            "[stages.table]\npaths = [{table:?}]\n\
             [stages.project]\nfrom = [\"table\"]\nmodel = \"fit/model.safetensors\"\n\
             [stages.sheet]\nfrom = [\"project\"]\n{more}"
        );
        space.write("plan.toml", stages);
    };
    plan("[stages.association]\nfrom = [\"project\", \"sheet\"]\n");
    space.run(&["run", "--config", "plan.toml", "-o", "out"]);
    assert_eq!(space.column("out/project.tsv", "cluster"), space.column("fit/clusters.tsv", "cluster"));
    plan("[stages.tree]\nfrom = [\"project\"]\n");
    assert!(space.exits(1, &["run", "--config", "plan.toml", "-o", "out"]).contains("no axes"));
}
