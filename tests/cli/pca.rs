use crate::support::{Workspace, reference_data, test_data};

fn vcf(rows: &[&str]) -> String {
    let samples: Vec<String> = (1..=rows[0].len()).map(|sample| format!("s{sample}")).collect();
    let mut text = format!("#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT\t{}\n", samples.join("\t"));
    for (row, position) in rows.iter().zip(1..) {
        let call = |dosage: char| dosage.to_digit(3).map_or("./.", |g| ["0/0", "0/1", "1/1"][g as usize]);
        let calls: Vec<&str> = row.chars().map(call).collect();
        text += &format!("1\t{position}\t.\tA\tG\t.\t.\t.\tGT\t{}\n", calls.join("\t"));
    }
    text
}

fn assert_near(found: &[f64], expected: &[f64], tolerance: f64) {
    let is_near = |(found, expected): (&f64, &f64)| (found / expected - 1.0).abs() < tolerance;
    assert!(
        found.len() >= expected.len() && found.iter().zip(expected).all(is_near),
        "{found:?} {expected:?}"
    );
}

#[test]
fn three_samples_give_two_pcs_and_monomorphic_sites_change_nothing() {
    let workspace = Workspace::new();
    workspace.write("few.vcf", vcf(&["012", "200", "011"]));
    workspace.write("more.vcf", vcf(&["012", "000", "200", "2.2", "011", "..."]));
    let messages = workspace.run(&["pca", "few.vcf", "--as-is", "-o", "few"]);
    workspace.run(&["pca", "more.vcf", "--as-is", "-o", "more"]);
    assert!(messages.contains("only 2 PCs") && messages.contains("No model is saved"), "{messages}");
    let eigenvalues = workspace.numbers("few/pca.variance.tsv", "eigenvalue");
    // The squares of the three variants sum to 4, 6 and 1.5.
    assert_near(&[eigenvalues.iter().sum()], &[11.5 / 3.0], 1e-4);
    assert_near(&workspace.numbers("more/pca.variance.tsv", "eigenvalue"), &eigenvalues, 1e-4);
    assert!(!workspace.path("few/model.safetensors").exists());
}

#[test]
fn data_with_no_pcs_are_refused_with_the_cause() {
    let workspace = Workspace::new();
    for (rows, cause) in [
        (&["0", "1"][..], "at least 2 samples"),
        (&["000", "222", "111"], "differs between the samples"),
        (&["01.", "20."], "leave out s3"),
    ] {
        workspace.write("in.vcf", vcf(rows));
        let messages = workspace.exits(1, &["pca", "in.vcf", "--as-is", "-o", "out"]);
        assert!(messages.contains(cause), "{messages}");
    }
    workspace.exits(2, &["pca", "in.vcf", "--components", "0", "-o", "out"]);
}

#[test]
fn pcs_are_the_same_bytes_whatever_the_threads_vectors_or_command() {
    let (workspace, input) = (Workspace::new(), test_data("genotypes/kg500.vcf.gz"));
    workspace.run(&["pca", &input, "--threads", "1", "-o", "one"]);
    workspace
        .command(&["pca", &input, "--threads", "7", "-o", "seven"])
        .env("POPSCAPE_SIMD", "avx2")
        .assert()
        .success();
    workspace.run(&["tsne", &input, "-o", "tsne"]);
    for file in ["pca.tsv", "pca.variance.tsv", "pca.eigenvec"] {
        let expected = workspace.text(&format!("one/{file}"));
        assert!(expected == workspace.text(&format!("seven/{file}")), "{file}");
        assert!(expected == workspace.text(&format!("tsne/{file}")), "{file}");
    }
    assert!(workspace.bytes("one/model.safetensors") == workspace.bytes("seven/model.safetensors"));
}

#[test]
fn signs_follow_the_rule_and_loadings_have_unit_length() {
    let workspace = Workspace::new();
    let input = test_data("genotypes/kg500.vcf.gz");
    workspace.run(&["pca", &input, "--as-is", "--components", "20", "--loadings", "-o", "out"]);
    let eigenvalues = workspace.numbers("out/pca.variance.tsv", "eigenvalue");
    assert!(eigenvalues.is_sorted_by(|a, b| a >= b));
    for axis in [1, 2, 17, 20] {
        let column = |file| workspace.numbers(file, &format!("PC{axis}"));
        let squares = |file| column(file).iter().map(|x| x * x).sum::<f64>();
        let found = [squares("out/pca.tsv"), squares("out/pca.eigenvec"), squares("out/pca.loadings.tsv")];
        assert_near(&found, &[eigenvalues[axis - 1], 1.0, 1.0], 1e-5);
        assert!(column("out/pca.tsv").into_iter().max_by(|a, b| a.abs().total_cmp(&b.abs())).unwrap() > 0.0);
    }
}

#[test]
fn a_sample_with_missing_cells_stays_on_its_line() {
    let workspace = Workspace::new();
    let row = |i: i32| format!("s{i}\t{}\t{}\t{}\n", 3 * i, 2 * i, -i);
    workspace.write(
        "in.tsv",
        format!("sample\tx\ty\tz\n{}gappy\tNA\t80\t-40\n", (0..=40).map(row).collect::<String>()),
    );
    workspace.run(&["pca", "in.tsv", "--as-is", "-o", "out"]);
    let scores = workspace.numbers("out/pca.tsv", "PC1");
    assert_near(&[scores[41]], &[scores[40]], 0.05);
}

#[test]
#[ignore = "needs POPSCAPE_DATA"]
fn kg2504_as_read_has_the_reference_eigenvalues() {
    let workspace = Workspace::new();
    workspace.run(&["pca", &reference_data("genotypes/kg2504/kg2504.vcf.gz"), "--as-is", "-o", "out"]);
    let column = |name| workspace.numbers("out/pca.variance.tsv", name);
    assert_near(&column("eigenvalue"), &[128.574, 79.875, 26.369, 19.733, 6.354], 1e-4);
    assert_near(&column("variance_fraction"), &[0.04846], 2e-4);
}

#[test]
#[ignore = "needs POPSCAPE_DATA"]
fn iris_has_the_reference_variance_fractions() {
    let workspace = Workspace::new();
    let iris = reference_data("expression/iris/iris.csv");
    workspace.run(&["pca", &iris, "--samples-in", "rows", "--as-is", "-o", "iris"]);
    let fractions = workspace.numbers("iris/pca.variance.tsv", "variance_fraction");
    assert_near(&fractions, &[0.92462, 0.05307, 0.01710, 0.00521], 1e-3);
    workspace.run(&["project", &iris, "--samples-in", "rows", "--model", "iris", "-o", "again"]);
    assert_near(
        &workspace.numbers("again/projected.tsv", "PC4"),
        &workspace.numbers("iris/pca.tsv", "PC4"),
        1e-5,
    );
}
