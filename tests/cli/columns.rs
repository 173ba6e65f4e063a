//! Which rows and columns of a table are data.

use popscape::{
    data::{Features, Table},
    read::table::{self, TableFormat},
};

use crate::support::Workspace;

const SAMPLES: [&str; 4] = ["ctl_1", "ctl_2", "trt_1", "trt_2"];

/// A column's name, and its value for each gene.
type Column = (String, Vec<f64>);

fn column(name: &str, value: impl Fn(usize) -> f64) -> Column {
    (name.to_owned(), (0..60).map(value).collect())
}

/// A number from 0 to 1 that follows neither argument.
fn noise(gene: usize, salt: usize) -> f64 {
    (((gene * 31 + salt * 977 + 7) as f64).sin() * 4375.85).abs().fract()
}

/// Counts whose genes differ far more than their samples do.
fn count(gene: usize, sample: usize) -> f64 {
    ((2.0 + 6.0 * noise(gene, 99)).exp() * (0.8 + 0.4 * noise(gene, sample))).round()
}

/// A column for each sample, named by `pattern`.
fn measure(pattern: &str, value: impl Fn(usize, usize) -> f64) -> Vec<Column> {
    (0..4).map(|sample| column(&pattern.replace('*', SAMPLES[sample]), |gene| value(gene, sample))).collect()
}

fn text(columns: &[Column]) -> String {
    let header: String = columns.iter().map(|(name, _)| format!("\t{name}")).collect();
    let cells =
        |gene: usize| columns.iter().map(|(_, values)| format!("\t{}", values[gene])).collect::<String>();
    format!("gene{header}\n{}", (0..60).map(|gene| format!("g{gene}{}\n", cells(gene))).collect::<String>())
}

fn read_as(text: &str, format: &TableFormat) -> Result<Features, String> {
    let work = Workspace::new();
    work.write("t.txt", text);
    table::read(&[work.path("t.txt")], format).map(|(table, _)| table).map_err(|error| error.to_string())
}

fn read(text: &str) -> Result<Features, String> {
    read_as(text, &TableFormat::default())
}

fn with_counts(others: Vec<Column>) -> String {
    text(&[measure("*", count), others].concat())
}

#[test]
fn a_name_alone_never_makes_an_annotation() {
    let named = ["Total", "End", "leaf", "Liver_ID"].iter().zip(4..);
    let table = with_counts(named.map(|(name, sample)| column(name, |gene| count(gene, sample))).collect());
    assert_eq!(read(&table).unwrap().samples.len(), 8);
    let gct = read("#1.2\n1\t3\nName\tDescription\tLiver_ID\tTotal\tEnd\ng1\tna\t3\t4\t7\n").unwrap();
    assert_eq!(gct.samples, ["Liver_ID", "Total", "End"]);
}

#[test]
fn columns_that_their_values_give_away_are_annotations() {
    let sum = |gene| (0..4).map(|sample| count(gene, sample)).sum::<f64>();
    for others in [
        measure("* p", |gene, sample| noise(gene, 10 + sample)),
        vec![column("Summe", sum), column("Mittel", |gene| sum(gene) / 4.0)],
        vec![column("peak", |gene| (0..4).map(|sample| count(gene, sample)).fold(0.0, f64::max))],
        vec![column("size", |gene| (500.0 + 5000.0 * noise(gene, 20)).round())],
        vec![column("taxon", |_| 9606.0), column("effect", |gene| noise(gene, 21) - 0.5)],
        vec![column("baseMean", |gene| count(gene, 5)), column("log2FoldChange", |gene| noise(gene, 22))],
    ] {
        let table = read(&with_counts(others.clone())).unwrap();
        assert_eq!(table.samples, SAMPLES);
        assert_eq!(table.gene_annotations.columns.len(), others.len());
    }
    let peptides = measure("* hits", |gene, sample| (9.0 * noise(gene, sample)).round());
    let areas = measure("* area", |gene, sample| 1e5 * count(gene, sample));
    assert_eq!(
        read(&text(&[peptides, areas].concat())).unwrap().samples,
        SAMPLES.map(|name| format!("{name} area"))
    );
}

#[test]
fn a_column_that_could_be_either_is_refused_until_a_flag_settles_it() {
    let table = with_counts(vec![column("blank", |gene| count(59 - gene, 4))]);
    assert!(read(&table).unwrap_err().contains("--annotations 'blank'"));
    let format = TableFormat { annotations: vec!["blank".into()], ..TableFormat::default() };
    assert_eq!(read_as(&table, &format).unwrap().samples, SAMPLES);
    let only = |pattern: &str| TableFormat { sample_columns: vec![pattern.into()], ..TableFormat::default() };
    assert_eq!(read_as(&table, &only("*")).unwrap().samples.len(), 5);
    assert_eq!(read_as(&table, &only("trt*")).unwrap().samples, SAMPLES[2..]);
    assert!(read_as(&table, &only("x")).unwrap_err().contains("names `x`"));

    let change = with_counts(vec![column("trt_1 over ctl_1", |gene| noise(gene, 23) - 0.5)]);
    assert!(read(&change).unwrap_err().contains("`trt_1 over ctl_1`"));

    let both = [measure("*_count", count), measure("*_fpkm", |gene, sample| count(gene, sample) / 7.3)];
    assert!(read(&text(&both.concat())).unwrap_err().contains("--sample-columns '*_count'"));
}

#[test]
fn a_failed_library_stays_a_sample() {
    let table = with_counts(vec![column("trt_3", |gene| (3.0 * noise(gene, 30)).floor())]);
    assert_eq!(read(&table).unwrap().samples.len(), 5);
}

#[test]
fn known_programs_give_their_quantities_under_the_samples_names() {
    for table in [
        "Protein IDs\tIntensity\tIntensity a\tLFQ intensity a\tLFQ intensity b\tReverse\tPotential contaminant\n\
         P1\t9\t9\t5\t6\t\t\nP2\t9\t9\t1\t1\t+\t\nP3\t9\t9\t1\t1\t\t+\n",
        "Protein.IDs,Peptides.a,LFQ.intensity.a,LFQ.intensity.b\nP1,3,5,6\n",
        "Protein\ta Spectral Count\tb Spectral Count\ta Intensity\tb Intensity\nP1\t1\t1\t5\t6\n",
        "ID\ta.AVG_Signal\ta.Detection Pval\tb.AVG_Signal\tb.Detection Pval\nP1\t5\t0\t6\t0.1\n",
        "UNIQID\tNAME\tGWEIGHT\ta\tb\nAID\t\t\tARRY0X\tARRY1X\nEWEIGHT\t\t\t1\t1\nP1\tx\t1\t5\t6\n",
    ] {
        let Features { samples, values, .. } = read(table).unwrap();
        assert_eq!(
            (samples, values),
            (vec!["a".to_owned(), "b".into()], ndarray::array![[5.0], [6.0]]),
            "{table}"
        );
    }
}

#[test]
fn a_first_row_of_numbers_is_a_header_only_under_a_heading() {
    let body = "ENSG02\t9\t3\t8\t4\nENSG03\t7\t7\t1\t5\n";
    assert_eq!(read(&format!("ENSG01\t4\t5\t6\t9\n{body}")).unwrap().genes.len(), 3);
    assert_eq!(read(&format!("locus\t0\t12\t6\t24\n{body}")).unwrap().samples, ["0", "12", "6", "24"]);
}

#[test]
fn characteristics_of_a_series_matrix_go_by_key_and_its_ids_are_never_data() {
    let table = read(
        "!Sample_characteristics_ch1\tage: 30\tsex: F\n!Sample_characteristics_ch1\tsex: M\t\n\
         !series_matrix_table_begin\nID_REF\tGSM1\tGSM2\n1.1\t5\t6\n!series_matrix_table_end\n",
    )
    .unwrap();
    assert_eq!(table.genes, ["1.1"]);
    assert_eq!(
        table.sample_annotations,
        Table::default().optional_text("age", [Some("30"), None]).text("sex", ["M", "F"])
    );
}

#[test]
fn genotype_codes_are_not_taken_for_expression() {
    let codes = text(&measure("*", |gene, sample| (3.0 * noise(gene, sample)).floor()));
    assert!(read(&codes).unwrap_err().contains("look like genotypes"));
    let format = TableFormat { sample_columns: vec!["*".into()], ..TableFormat::default() };
    assert_eq!(read_as(&codes, &format).unwrap().samples, SAMPLES);
}
