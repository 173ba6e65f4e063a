//! Markers, gene sets, batches, and the flags that choose and name genes.

use crate::support::{Workspace, test_data};

/// Runs `command` on the simulated counts and their sheet, into `out`.
fn on_counts(work: &Workspace, code: i32, command: &str, flags: &[&str]) -> String {
    let [counts, sheet] = ["counts", "samples"].map(|name| test_data(&format!("expression/{name}.tsv")));
    work.exits(code, &[&[command, &counts, "--samples", &sheet, "-o", "out"], flags].concat())
}

/// The rows of `file` whose `key` is `value`, in one `column`.
fn rows_of(work: &Workspace, file: &str, [key, value]: [&str; 2], column: &str) -> Vec<String> {
    let rows = work.column(file, key).into_iter().zip(work.column(file, column));
    rows.filter(|(key, _)| key == value).map(|(_, cell)| cell).collect()
}

#[test]
fn a_run_names_the_markers_and_modules_by_their_symbols_and_sets() {
    let work = Workspace::new();
    let [symbols, sets] = ["symbols.tsv", "sets.gmt"].map(|name| test_data(&format!("expression/{name}")));
    let said = on_counts(&work, 0, "run", &["--gene-annotations", &symbols, "--gene-sets", &sets]);
    for part in ["treated: IND", "control: REP", "enriched in induced", "follows `batch`"] {
        assert!(said.contains(part), "{said}");
    }
    for (group, planted) in [("treated", "up"), ("control", "down")] {
        let genes = rows_of(&work, "out/group-markers.tsv", ["group", group], "gene");
        assert!(genes[..55].iter().all(|gene| gene.starts_with(planted)), "{genes:?}");
    }
    assert!(work.text("out/markers.tsv").starts_with("cluster\tgene\tsymbol\tlog2_fold_change\tauc\n1\t"));
    assert_eq!(work.column("out/heatmap.summary.tsv", "set"), ["induced", "repressed", "NA"]);
    assert_eq!(work.column("out/heatmap.summary.tsv", "follows"), ["treatment", "treatment", "batch"]);
    assert_eq!(
        rows_of(&work, "out/group-markers.enrichment.tsv", ["group", "control"], "set")[0],
        "repressed"
    );
    assert_eq!(work.column("out/heatmap.summary.tsv", "highest_in"), ["treated", "control", "B"]);
    assert!(work.text("out/figures/heatmap.svg").contains("1: induced"));
    assert!(work.text("out/figures/heatmap.modules.svg").contains("Mean z-score"));
    assert!(work.text("out/figures/group-markers.svg").contains(">IND"));
}

#[test]
fn chosen_genes_keep_the_values_that_they_have_in_the_whole_table() {
    let work = Workspace::new();
    work.write("mine.txt", (1..=20).map(|gene| format!("IND{gene}\n")).collect::<String>() + "NOSUCH\n");
    let symbols = test_data("expression/symbols.tsv");
    let flags = ["--genes", "mine.txt", "--gene-annotations", &symbols, "--values", "unchanged"];
    let said = on_counts(&work, 0, "heatmap", &[&flags[..], &["--color-by", "rep1"]].concat());
    assert!(said.contains("were dropped: NOSUCH"), "{said}");
    assert_eq!(work.column("out/genes.tsv", "symbol").len(), 20);
    let value = |file: &str, key| rows_of(&work, file, key, "s01").remove(0);
    assert_eq!(value("out/heatmap.cdt", ["NAME", "IND7"]), value("out/normalised.tsv", ["gene", "up0007"]));
    assert_eq!(work.column("out/samples.tsv", "rep1")[0], value("out/normalised.tsv", ["gene", "down0081"]));
    assert!(on_counts(&work, 1, "heatmap", &flags[..2]).contains("none of the table's genes"));
}

#[test]
fn a_batch_is_removed_from_the_fit_and_from_new_samples_of_known_batches() {
    let work = Workspace::new();
    let said = on_counts(&work, 0, "pca", &["--batch", "batch"]);
    assert!(said.contains("PC1 follows `treatment`") && !said.contains("follows `batch`"), "{said}");
    assert!(said.contains("PC1 reflects real structure"), "{said}");

    let (counts, sheet) = (test_data("expression/counts.tsv"), test_data("expression/samples.tsv"));
    work.write("one.txt", "s10\n");
    let project = ["project", &counts, "--model", "out", "--keep", "one.txt", "-o", "new"];
    work.run(&[&project[..], &["--samples", &sheet, "--no-shrinkage-correction"]].concat());
    for axis in ["PC1", "PC2"] {
        let gap = work.numbers("new/projected.tsv", axis)[0] - work.numbers("out/pca.tsv", axis)[9];
        assert!(gap.abs() < 1e-3, "{axis}: {gap}");
    }
    assert!(work.exits(1, &project).contains("need that column"));
    work.write("later.csv", "sample,batch\ns10,D\n");
    assert!(work.exits(1, &[&project[..], &["--samples", "later.csv"]].concat()).contains("has not seen"));
}

#[test]
fn a_batch_that_cannot_be_told_from_the_groups_is_refused_and_reported() {
    let work = Workspace::new();
    let row =
        |at: usize| format!("s{:02},{},day{},plate{}\n", at + 1, ["ctl", "drug"][at % 2], at % 2, at % 4);
    work.write("sheet.csv", format!("sample,group,day,plate\n{}", (0..24).map(row).collect::<String>()));
    let command = ["pca", &test_data("expression/counts.tsv"), "--samples", "sheet.csv", "-o", "out"];
    for column in ["day", "plate"] {
        let said = work.exits(1, &[&command[..], &["--batch", column]].concat());
        assert!(said.contains(&format!("`{column}` is confounded with `group`")), "{said}");
    }
    let said = work.run(&command);
    assert!(
        said.contains("`group` and `day` are confounded") && said.contains("`plate` subdivides `group`"),
        "{said}"
    );
}

#[test]
fn removed_samples_are_as_if_they_had_never_been_there() {
    let work = Workspace::new();
    let counts = std::fs::read_to_string(test_data("expression/counts.tsv")).unwrap();
    work.write(
        "fewer.tsv",
        counts.lines().map(|line| line.rsplit_once('\t').unwrap().0.to_owned() + "\n").collect::<String>(),
    );
    work.write("last.txt", "s24\n");
    work.run(&["pca", "fewer.tsv", "-o", "fewer"]);
    on_counts(&work, 0, "pca", &["--remove", "last.txt"]);
    assert_eq!(work.text("out/pca.tsv"), work.text("fewer/pca.tsv"));
    assert_eq!(work.column("out/samples.tsv", "status")[22..], ["used", "left out by list"]);
    assert!(
        on_counts(&work, 1, "pca", &["--keep", "last.txt", "--remove", "last.txt"]).contains("leaves none")
    );
}

#[test]
fn a_time_course_is_shown_in_order_of_time() {
    let work = Workspace::new();
    work.write("t.csv", "id,a,b,c,d,e\nx,1,2,3,4,0\ny,5,1,2,0,3\nz,2,2,7,1,1\n");
    work.write("sheet.csv", "sample,time\na,12h\nb,2 days\nc,untreated\nd,30min\ne,2h\n");
    work.run(&[
        "heatmap",
        "t.csv",
        "--sample-columns",
        "*",
        "--samples",
        "sheet.csv",
        "--order-by",
        "time",
        "-o",
        "out",
    ]);
    assert!(work.text("out/heatmap.cdt").starts_with("GID\tUNIQID\tNAME\tGWEIGHT\tc\td\te\ta\tb\nEWEIGHT"));
    assert!(!work.path("out/heatmap.atr").exists());
}

#[test]
fn a_bad_file_of_genes_is_refused_with_the_cause() {
    let work = Workspace::new();
    work.write("spaces.gmt", "a set with spaces up0001\n");
    work.write("other.gmt", "set\tna\tTP53\tMYC\n");
    work.write("empty.gmt", "");
    for (flag, file, cause) in [
        ("--gene-sets", "spaces.gmt", "line 1"),
        ("--gene-sets", "other.gmt", "The sets have TP53, MYC"),
        ("--gene-sets", "empty.gmt", "no gene set"),
        ("--gene-annotations", "other.gmt", "no column holds"),
    ] {
        let said = on_counts(&work, 1, "heatmap", &[flag, file]);
        assert!(said.contains(cause), "{said}");
    }
}
