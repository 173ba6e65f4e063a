//! Joining sample sheets.

use popscape::{
    data::{Sheet, Table},
    read::{
        sheet::{self, Joined},
        table::Grid,
    },
};
use proptest::{collection::vec, prelude::*, sample::select, test_runner::RngSeed};

use crate::support::{Workspace, test_data};

fn join(text: impl AsRef<[u8]>, samples: [&str; 2]) -> popscape::Result<Joined> {
    sheet::join(&Grid::parse("sheet".as_ref(), text.as_ref().to_vec())?, &samples.map(String::from))
}

#[test]
fn mangled_and_decorated_names_are_joined_one_to_one() {
    let text = "id,group\n1-b,B\n1-a,A\n";
    for samples in [
        ["X1.a", "X1.b"],
        ["aln/1-a.sorted.bam", "aln/1-b.sorted.bam"],
        ["1-aAligned.out.bam", "1-bAligned.out.bam"],
    ] {
        let joined = join(text, samples).unwrap();
        assert_eq!(joined.columns, Table::default().text("group", ["A", "B"]));
        assert_eq!(joined.respelled[0], [samples[1], "1-b"]);
    }
    assert!(join(text, ["1-a_L1", "1-a_L2"]).is_err());
    assert_eq!(join("id,group\nx,A\nCD4+,B\n", ["x", "CD4-"]).unwrap().absent, ["CD4-"]);
}

#[test]
fn repeated_rows_join_on_the_columns_that_agree() {
    let joined = join("id,fastq,group\na,a1.fq,A\na,a2.fq,A\nb,b1.fq,B\nb,b2.fq,B\n", ["a", "b"]).unwrap();
    assert_eq!(joined.columns, Table::default().text("group", ["A", "B"]));
    assert_eq!(joined.disagreeing, ["fastq"]);
}

#[test]
fn plinks_cluster_file_gives_the_group() {
    for (text, samples) in [
        ("f1 a A\nf2 b B\n", ["a", "b"]),
        ("z z C\na a A\nb b B\n", ["a", "b"]),
        ("f1 1 A\nf2 1 B\n", ["f1_1", "f2_1"]),
    ] {
        let columns = join(text, samples).unwrap().columns;
        assert_eq!(
            columns.column("group"),
            Table::default().text("group", ["A", "B"]).column("group"),
            "{text}"
        );
    }
}

#[test]
fn windows_1252_is_decoded() {
    let columns = join(b"id;site\nJos\xe9;Z\xfcrich\nb;\x8aibenik\n", ["José", "b"]).unwrap().columns;
    assert_eq!(columns, Table::default().text("site", ["Zürich", "Šibenik"]));
}

#[test]
fn a_column_that_differs_for_every_sample_is_not_the_default_grouping() {
    let columns = Table::default().text("group", ["a", "b", "c", "d"]).text("sex", ["f", "m", "f", "m"]);
    assert_eq!(Sheet { columns, ..Sheet::default() }.likely_group_column(), Some("sex"));
}

#[test]
fn a_sheet_turns_the_table_and_its_error_values_leave_a_quantity() {
    let work = Workspace::new();
    work.write("t.csv", ",x,y,z\na,1.5,9,3\nb,2.5,7,4\nc,4.5,8,1\nd,6.5,3,2\ne,7.5,1,6\nf,9.5,2,5\n");
    work.write("s.csv", "id,rin,age\na,#DIV/0!,3\nb,7.4,4\nc,9.2,old\nd,Inf,5\ne,6.9,6\nf,8.1,7\n");
    let said = work.run(&["pca", "t.csv", "--samples", "s.csv", "-o", "out"]);
    let said = said.split_whitespace().collect::<Vec<_>>().join(" ");
    assert!(said.contains("Took 2 cells") && said.contains("`age` counts as labels"), "{said}");
    assert_eq!(work.column("out/samples.tsv", "sample"), ["a", "b", "c", "d", "e", "f"]);
    let first =
        ["column", "groups", "samples"].map(|name| work.column("out/association.tsv", name).remove(0));
    assert_eq!(first, ["rin", "NA", "4"]);
}

#[test]
fn a_mistyped_name_is_refused_before_any_analysis() {
    let work = Workspace::new();
    let [counts, sheet] = ["counts", "samples"].map(|name| test_data(&format!("expression/{name}.tsv")));
    // The PCA would be refused for want of memory, if the run came so far.
    let command = ["run", &counts, "--samples", &sheet, "--memory", "200kB", "--threads", "1", "-o", "out"];
    assert!(work.exits(1, &command).contains("the PCA needs"));
    for (flag, name, code, hint) in [
        ("--color-by", "treatmnt", 2, "there are treatment"),
        ("--color-by", "clustr", 2, "there are cluster"),
        ("--color-by", "gene1500", 1, "does not vary"),
        ("--shape-by", "bach", 2, "there are batch"),
        ("--group-by", "x", 1, "it has treatment, batch"),
        ("--batch", "x", 1, "it has treatment, batch"),
        ("--order-by", "x", 1, "it has treatment, batch"),
        ("--outgroup", "contrl", 1, "are control"),
    ] {
        let said = work.exits(code, &[&command[..], &[flag, name]].concat());
        assert!(said.contains(flag) && said.contains(hint), "{said}");
    }
}

#[test]
fn every_column_of_the_results_passes_the_early_check_of_names() {
    let work = Workspace::new();
    for input in ["expression/counts.tsv", "genotypes/kg500.vcf.gz"].map(test_data) {
        work.run(&["run", &input, "--cut-k", "2", "--no-figures", "-o", "out"]);
        for column in work.text("out/samples.tsv").lines().next().unwrap().split('\t') {
            let plan = work.command(&["plan", &input, "--color-by", column]).output().unwrap().stdout;
            let plan = String::from_utf8(plan).unwrap();
            assert!(
                plan.contains("[stages.figures]") && !plan.contains("[stages.names]"),
                "no ANALYSIS.columns has {column}"
            );
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(3), cases: 400, ..ProptestConfig::default() })]

    #[test]
    fn any_text_joins_some_sample_or_is_refused(
        pieces in vec(select(&["\t", "\t", "\n", "\n", ",", ";", " ", "\"", "1", "0.5", "NA", "é", "a", "#", "X", "_"][..]), 0..40),
    ) {
        let joined = join(pieces.concat(), ["a", "1"]);
        prop_assert!(joined.is_err() || joined.is_ok_and(|joined| joined.absent.len() < 2));
    }
}
