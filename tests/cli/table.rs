use std::{collections::BTreeSet, io::Write};

use crate::support::{Workspace, reference_data, test_data};

fn expression(name: &str) -> String {
    test_data(&format!("expression/{name}"))
}

fn counts() -> String {
    std::fs::read_to_string(expression("counts.tsv")).unwrap()
}

/// The count table with each row's cells changed.
fn edited(edit: impl Fn(usize, &mut Vec<String>)) -> String {
    let line = |(row, line): (usize, &str)| {
        let mut cells = line.split('\t').map(str::to_owned).collect();
        edit(row, &mut cells);
        cells.join("\t") + "\n"
    };
    counts().lines().enumerate().map(line).collect()
}

fn unwrapped(messages: String) -> String {
    messages.split_whitespace().collect::<Vec<_>>().join(" ")
}

#[test]
fn the_pcs_are_traced_to_treatment_and_batch() {
    let work = Workspace::new();
    let said = unwrapped(work.run(&[
        "pca",
        &expression("counts.tsv"),
        "--samples",
        &expression("samples.tsv"),
        "-o",
        "out",
    ]));
    for part in [
        "read counts",
        "all zero",
        "grouped by `treatment`",
        "PC1 follows `treatment`",
        "PC2 follows `batch`",
    ] {
        assert!(said.contains(part), "{said}");
    }
    assert!(work.column("out/normalised.dropped.tsv", "gene").contains(&"gene1500".into()));
    assert_eq!(work.column("out/samples.tsv", "outlying"), ["false"; 24]);
}

#[test]
fn a_table_saved_by_windows_or_zipped_gives_the_same_result() {
    let work = Workspace::new();
    let windows = format!("\u{feff}{}", counts().replace('\n', "\r\n"));
    work.write("utf16.txt", windows.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<u8>>());
    let mut zipped = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    zipped.write_all(windows.replace('\t', ";").as_bytes()).unwrap();
    let zipped = zipped.finish().unwrap();
    work.write("zipped.csv", &zipped);
    work.write("cut.csv", &zipped[..zipped.len() / 2]);
    work.run(&["pca", &expression("counts.tsv"), "-o", "clean"]);
    for file in ["utf16.txt", "zipped.csv"] {
        work.run(&["pca", file, "-o", "out"]);
        assert_eq!(work.text("out/samples.tsv"), work.text("clean/samples.tsv"));
    }
    assert!(work.exits(1, &["pca", "cut.csv", "-o", "cut"]).contains("cut.csv"));
}

#[test]
fn our_own_tables_chain_unchanged() {
    let work = Workspace::new();
    work.run(&["pca", &expression("counts.tsv"), "-o", "first"]);
    work.run(&["pca", "first/normalised.tsv", "-o", "again"]);
    assert_eq!(work.text("again/normalised.tsv"), work.text("first/normalised.tsv"));
    work.run(&["pca", "first/pca.tsv", "-o", "axes"]);
    let scores = ["first", "axes"].map(|folder| work.numbers(&format!("{folder}/pca.tsv"), "PC1"));
    assert!(scores[0].iter().zip(&scores[1]).all(|(a, b)| (a.abs() - b.abs()).abs() < 1e-3));
}

#[test]
fn a_scrambled_sample_is_marked_and_an_empty_one_left_out() {
    let work = Workspace::new();
    let spoil = |row: usize, cells: &mut Vec<String>| {
        if row > 0 {
            cells[1] = "0".into();
            cells[5] = (cells[5].parse::<usize>().unwrap() * [1, 9, 3][row % 3]).to_string();
        }
    };
    work.write("counts.tsv", edited(spoil));
    let said = unwrapped(work.run(&["pca", "counts.tsv", "-o", "out"]));
    assert!(said.contains("far from all others: s05"), "{said}");
    assert_eq!(work.column("out/samples.tsv", "status")[..2], ["no values", "used"]);
    assert_eq!(work.column("out/samples.tsv", "outlying").iter().filter(|mark| *mark == "true").count(), 1);
}

#[test]
fn labels_that_differ_only_in_spelling_are_pointed_out() {
    let work = Workspace::new();
    work.write(
        "sheet.csv",
        "sample,arm,site,gene\ns01,Control,Z\u{fc}rich,+/+\ns02,control.,Zu\u{308}rich,+/-\n",
    );
    let said = work.run(&["pca", &expression("counts.tsv"), "--samples", "sheet.csv", "-o", "out"]);
    assert!(said.contains("`arm` has both `Control` and `control.`"), "{said}");
    assert!(said.contains("`site` has both") && !said.contains("`gene` has both"), "{said}");
}

#[test]
fn a_sheet_joins_by_name_and_keeps_columns_named_like_ours() {
    let work = Workspace::new();
    work.write("sheet.csv", "PC1,name\nb,s02\na,s01\nc,S03\n");
    let said =
        unwrapped(work.run(&["pca", &expression("counts.tsv"), "--samples", "sheet.csv", "-o", "out"]));
    assert!(said.contains("s03 (S03?)"), "{said}");
    assert_eq!(work.column("out/samples.tsv", "PC1_sheet")[..3], ["a", "b", "NA"]);
    assert!(work.numbers("out/samples.tsv", "PC1")[0].is_finite());
    let said = work.exits(
        1,
        &["pca", &expression("counts.tsv"), "--samples", "sheet.csv", "--group-by", "x", "-o", "out"],
    );
    assert!(said.contains("it has PC1"), "{said}");
}

#[test]
fn modules_are_the_planted_ones_with_one_numbering() {
    let work = Workspace::new();
    work.run(&["heatmap", &expression("counts.tsv"), "-o", "out"]);
    let (genes, modules) = (work.column("out/genes.tsv", "gene"), work.column("out/genes.tsv", "module"));
    let sizes = work.numbers("out/heatmap.modules.tsv", "genes");
    assert_eq!(sizes.len(), 3);
    for ((number, planted, count), size) in
        [("1", "up", 80), ("2", "down", 60), ("3", "batch", 50)].into_iter().zip(sizes)
    {
        let members: Vec<&String> = genes
            .iter()
            .zip(&modules)
            .filter(|(_, module)| *module == number)
            .map(|(gene, _)| gene)
            .collect();
        let right = members.iter().filter(|gene| gene.starts_with(planted)).count();
        assert!(members.len() as f64 == size && 10 * right >= 9 * count.max(members.len()), "{members:?}");
    }
    let shown = work.column("out/heatmap.cdt", "UNIQID");
    let places = work.numbers("out/genes.tsv", "leaf_order");
    assert!(genes.iter().zip(places).all(|(gene, place)| shown[place as usize + 1] == *gene));
}

#[test]
fn a_panel_of_genes_that_all_respond_keeps_its_response() {
    let work = Workspace::new();
    work.write("panel.tsv", counts().lines().take(21).map(|line| format!("{line}\n")).collect::<String>());
    let said = work.run(&["pca", "panel.tsv", "--samples", &expression("samples.tsv"), "-o", "out"]);
    assert!(said.contains("PC1 follows `treatment`") && said.contains("--genes FILE"), "{said}");
}

#[test]
fn salmons_estimates_are_counts_whatever_their_decimals() {
    let work = Workspace::new();
    for (name, reads) in [("a.sf", [1.5, 7.25, 3.5]), ("b.sf", [2.5, 6.75, 9.125])] {
        let rows: String =
            reads.iter().zip(1..).map(|(reads, id)| format!("t{id}\t900\t700.5\t1.5\t{reads}\n")).collect();
        work.write(name, format!("Name\tLength\tEffectiveLength\tTPM\tNumReads\n{rows}"));
    }
    assert!(work.run(&["pca", "a.sf", "b.sf", "-o", "out"]).contains("taken for read counts"));
}

#[test]
fn a_heatmap_is_the_same_on_any_number_of_threads() {
    let work = Workspace::new();
    let doubled = edited(|row, cells| cells[0] += if row == 0 { "" } else { "b" });
    work.write("counts.tsv", counts() + doubled.split_once('\n').unwrap().1);
    let ratios = expression("ratios.pcl");
    let partitions = [
        &ratios,
        "--linkage",
        "centroid",
        "--kmeans-genes",
        "4",
        "--kmeans-samples",
        "2",
        "--som-genes",
        "3x2",
    ];
    for args in [&["counts.tsv", "--genes", "all"][..], &partitions] {
        let run = |threads| {
            work.run(&[&["heatmap", "-o", "out", "--no-cache", "--threads", threads], args].concat());
            ["genes.tsv", "heatmap.cdt", "heatmap.gtr", "samples.tsv"]
                .map(|file| work.text(&format!("out/{file}")))
        };
        assert_eq!(BTreeSet::from(["1", "2", "7"].map(run)).len(), 1);
    }
    assert_eq!(
        work.column("out/heatmap_K_G4.kgg", "UNIQID"),
        work.column("out/heatmap_K_G4_A2.cdt", "UNIQID")[1..]
    );
    assert_eq!(work.numbers("out/heatmap.som-genes.tsv", "genes").iter().sum::<f64>(), 180.0);
}

#[test]
fn a_stated_order_turns_the_branches() {
    let work = Workspace::new();
    work.write("t.pcl", "ID\tGORDER\ta\tb\tc\nx\t2\t-1\t0\t1\ny\t3\t1\t0\t-1\nz\t1\t-1\t0.5\t1\n");
    work.run(&["heatmap", "t.pcl", "-o", "out"]);
    assert_eq!(work.numbers("out/genes.tsv", "leaf_order"), [2.0, 3.0, 1.0]);
}

#[test]
fn with_few_samples_every_stage_works_or_is_skipped() {
    let work = Workspace::new();
    for samples in [2, 3, 6, 8] {
        work.write("counts.tsv", edited(|_, cells| cells.truncate(samples + 1)));
        work.run(&["run", "counts.tsv", "--samples", &expression("samples.tsv"), "-o", "out"]);
        assert!(work.numbers("out/samples.tsv", "PC1").iter().all(|score| score.is_finite()));
        assert!(work.path("out/heatmap.cdt").exists());
    }
}

#[test]
#[ignore = "needs POPSCAPE_DATA"]
fn the_public_tables_have_their_known_shapes() {
    let work = Workspace::new();
    let path = |file: &str| reference_data(&format!("expression/{file}"));
    for (file, rows, columns) in [
        ("featurecounts/counts.txt", "7,124", "2"),
        ("golub/all_aml_train.gct", "7,129", "38"),
        ("golub/gct13_small.gct", "5", "7"),
        ("htseq/yeast_RNASeq_excerpt_withNH_counts_twocolumns.tsv", "7,124", "2"),
        ("iris/iris.csv", "150", "4"),
        ("spellman/Spellman.csv.gz", "23", "4,381"),
        ("treeview/Dunham2002.pcl", "6,694", "16"),
        ("treeview/threshold.cdt", "2,466", "79"),
    ] {
        let said = work.run(&["distance", &path(file), "--as-is", "-o", "out"]);
        assert!(said.contains(&format!("Read {rows} genes in rows and {columns} samples")), "{said}");
    }
    let said = unwrapped(work.exits(1, &["pca", &path("geo/GSE99709_series_matrix.txt.gz"), "-o", "out"]));
    assert!(said.contains("is empty"), "{said}");
}
