use ndarray::{Array2, array};
use proptest::{collection::vec, prelude::*, sample::select, test_runner::RngSeed};

use super::*;

fn files(files: &[(&str, &str)]) -> Result<(Features, Remarks)> {
    let paths: Vec<PathBuf> = files.iter().map(|(name, _)| name.into()).collect();
    let contents = files.iter().map(|(name, text)| Ok((name.into(), text.as_bytes().to_vec())));
    from_contents(&paths, contents, &TableFormat::default(), Memory(1 << 30))
}

fn table(text: &str) -> Features {
    files(&[("t.txt", text)]).unwrap_or_else(|error| panic!("{error}\n{text}")).0
}

fn refusal(text: &str) -> String {
    files(&[("t.txt", text)]).map(|(table, _)| table).unwrap_err().to_string()
}

#[test]
fn every_dress_of_a_table_reads_the_same() {
    let dresses = [
        "gene\ta\tb\ng1\t1.5\t2\ng2\t3\t4000\n",
        "\"\",\"a\",\"b\"\r\n\"g1\",1.5,2\r\n\"g2\",3,4e3",
        "gene;a;b\rg1;1,5;2\rg2;3;4.000\r",
        "a\tb\ng1\t1.5\t2\ng2\t3\t4000\n",
        "\"a\" \"b\"\n\"g1\" 1.5 2\n\"g2\" 3 4000\n",
        "My experiment,,\n,,\n# made today, by me\ngene,a,b\n\ng1, 1.5 ,2\n,,\ng2,3,\"4,000\"\nTotal,4.5,4002\nSource: the lab,,\n",
        "#gene\ta\tb\t\ng1\t1.5\t2\t\ng2\t3\t4000\t\n",
        ",gene,a,b\n,g1,1.5,2\n,g2,3,4000\n",
        "# Program:featureCounts\nGeneid\tChr\tStart\tEnd\tStrand\tLength\ta\tb\ng1\t1\t5\t9\t+\t4\t1.5\t2\ng2\t2\t1\t8\t-\t7\t3\t4000\n",
        "gene_id\tgene_name\ta\tb\ng1\tTP53\t1.5\t2\ng2\t\t3\t4000\n__no_feature\t\t9\t9\n",
        "#1.2\n2\t2\nName\tDescription\ta\tb\ng1\t7\t1.5\t2\ng2\t8\t3\t4000\n",
        "#1.3\n2\t2\t1\t1\nid\tcode\ta\tb\ndose\tna\t1\t2\ng1\t7\t1.5\t2\ng2\t8\t3\t4000\n",
        "ID\tNAME\tGWEIGHT\tGORDER\ta\tb\nEWEIGHT\t\t\t\t1\t2\nEORDER\t\t\t\t2\t1\ng1\tx\t1\t2\t1.5\t2\ng2\ty\t1\t1\t3\t4000\n",
        "GID\tID\tNAME\tGWEIGHT\ta\tb\nAID\t\t\t\tARRY0X\tARRY1X\nGENE1X\tg1\tx\t1\t1.5\t2\nGENE0X\tg2\ty\t1\t3\t4000\n",
        "sample\tg1\tg2\tsite\na\t1.5\t3\tOslo\nb\t2\t4000\tRome\n",
    ];
    for dress in dresses {
        let Features { samples, genes, values, .. } = table(dress);
        assert_eq!([samples, genes], [["a", "b"], ["g1", "g2"]], "{dress}");
        assert_eq!(values, array![[1.5, 3.0], [2.0, 4000.0]], "{dress}");
    }
}

#[test]
fn a_series_matrix_describes_its_samples() {
    let read = table(
        "!Series_title\t\"x\"\n!Sample_characteristics_ch1\t\"sex: f\"\t\"sex: m\"\n!series_matrix_table_begin\n\
         \"ID_REF\"\t\"GSM1\"\t\"GSM2\"\n\"1007_at\"\t5.5\tnull\n!series_matrix_table_end\n",
    );
    assert_eq!(read.sample_annotations, Table::default().text("sex", ["f", "m"]));
    assert!(read.values[[0, 0]] == 5.5 && read.values[[1, 0]].is_nan());
}

#[test]
fn files_of_one_sample_are_joined_by_gene() {
    let star = "N_unmapped\t9\t9\t9\nN_noFeature\t9\t9\t9\ng1\t11\t1\t10\ng2\t21\t1\t20\n";
    let salmon = "Name\tLength\tEffectiveLength\tTPM\tNumReads\ng1\t9\t8.5\t0.5\t5\ng2\t9\t8.5\t0.5\t6\n";
    let (read, remarks) = files(&[
        ("a.counts.txt", "g2\t2\ng1\t1\n__ambiguous\t7\n"),
        ("b_ReadsPerGene.out.tab", star),
        ("c/quant.sf", salmon),
    ])
    .unwrap();
    assert_eq!(read.samples, ["a", "b", "c"]);
    assert_eq!(read.values, array![[2.0, 1.0], [20.0, 10.0], [6.0, 5.0]]);
    assert_eq!(remarks.strandedness, ["reverse-stranded"]);
}

#[test]
fn names_may_be_numbers_or_absent() {
    assert_eq!(table("gene\t20\t007\n001\t1\t2\n").samples, ["20", "007"]);
    assert_eq!(table("gene\t20\t007\n001\t1\t2\n").genes, ["001"]);
    assert_eq!(table("s1,s2\n5,6\n7,8\n").values, array![[5.0, 7.0], [6.0, 8.0]]);
}

#[test]
fn missing_cells_have_many_spellings() {
    assert_eq!(
        table("gene,a,b,c,d,e,f\ng1,,NA,NaN,null,#N/A,1\n").values.iter().filter(|x| x.is_nan()).count(),
        5
    );
}

#[test]
fn faults_are_named_by_line_and_cell() {
    for (text, parts) in [
        ("gene,a,b\ng1,1,2\ng2,oops,3\ng3,4,5\n", ["line 3", "`oops` in column `a`"]),
        ("gene,a,b\ng1,-,2\ng2,-,3\ng3,-,5\ng4,7,5\n", ["line 2", "`-` in column `a`"]),
        ("gene,a,b\ng1,1,-Inf\ng2,2,-Inf\n", ["line 2", "infinite"]),
        ("gene\ta\tb\ng1\t1.234\t2\ng2\t567\t3\n", ["line 2", "thousands"]),
        ("gene,a,b\ng1,1,2\ng2,3,4\ng3,5", ["line 4", "cut short"]),
        ("gene,a,b\ng1,1,2\ng2,3,4,5\ng3,5,6\n", ["line 3", "4 cells"]),
        ("gene,a,a\ng1,1,2\n", ["`a`", "twice"]),
        ("#1.2\n1000000000\t2\nName\tDescription\ta\tb\ng1\tx\t1\t2\n", ["line 2", "cut short"]),
    ] {
        let message = refusal(text);
        assert!(parts.iter().all(|part| message.contains(part)), "{message}");
    }
}

#[test]
fn repeated_and_dated_ids_are_kept_and_reported() {
    let (read, remarks) = files(&[("t", "gene,a\n1-Mar,1\nx,2\n1-Mar,3\n1-Mar#2,4\nMARCH1,5\n")]).unwrap();
    assert_eq!(read.genes, ["1-Mar", "x", "1-Mar#3", "1-Mar#2", "MARCH1"]);
    assert_eq!([remarks.repeated, remarks.dates], [["1-Mar"]; 2]);
}

#[test]
fn our_own_tables_give_only_their_axes() {
    let read = table("sample\tage\tPC1\tPC2\tcluster\n'=a\t30\t100\t2\t1\nb\t40\t300\t4\t2\n");
    assert_eq!(read.samples, ["=a", "b"]);
    assert!(read.coordinates && read.values == array![[100.0, 2.0], [300.0, 4.0]]);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(3), cases: 400, ..ProptestConfig::default() })]

    #[test]
    fn no_text_causes_a_panic(pieces in vec(select(&[
        "\t", "\t", "\t", "\n", "\n", ",", ";", " ", "\r", "\"", "1", "2", "0.5", "NA", "é", "a", "b", "#", "#1.2", "#1.3", "sample",
        "GID", "GWEIGHT", "EWEIGHT", "N_unmapped", "!series_matrix_table_begin", "!series_matrix_table_end", "PC1",
    ][..]), 0..40)) {
        let text = pieces.concat();
        if let Ok((read, _)) = files(&[("t", &text)]) {
            prop_assert_eq!(read.values.dim(), (read.samples.len(), read.genes.len()));
        }
    }

    #[test]
    fn what_is_written_reads_back(cells in vec(prop::option::of(-40_000..40_000_i32), 6), name in "[a-c\"=,; ]{0,5}x") {
        let values = Array2::from_shape_fn((2, 3), |(i, j)| cells[3 * i + j].map_or(f64::NAN, |x| f64::from(x) / 4.0));
        let name = name.trim().to_owned();
        let written = Features::new(vec!["s".into(), name.clone()], vec!["g".into(), name, "h".into()], values);
        let mut text = Vec::new();
        crate::write::features::write(&mut text, &written)?;
        let read = table(&String::from_utf8(text)?);
        prop_assert_eq!(format!("{read:?}"), format!("{written:?}"));
    }
}
