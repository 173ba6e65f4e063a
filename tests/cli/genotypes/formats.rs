//! The same calls in each format, and the formats that are only named.

use super::*;

/// Each file's name and content. The first is the input.
type Files<'a> = &'a [(&'a str, &'a [u8])];

/// Four samples at three variants, whose REF is the commoner allele.
const CALLS: [&str; 3] = ["0 1 2 0", "1 NaN 0 0", "0 0 0 0"];
const MAP: &[u8] = b"1 v1 0 10\n1 v2 0 20\n2 v3 0 30\n";
const SNP: &[u8] = b" v1 1 0.0 10 A G\n v2 1 0.0 20 C T\n v3 2 0.0 30 G X\n";
const IND: &[u8] = b" a M north\n b F north\n c U south\n d U south\n";
const PSAM: &[u8] = b"#IID\tSEX\na\tNA\nb\tNA\nc\tNA\nd\tNA\n";
const HAPMAP: &str =
    "rs# alleles chrom pos strand assembly# center protLSID assayLSID panelLSID QCcode a b c d\n";

fn load(files: Files, options: &ReadOptions) -> Result<Genotypes> {
    let space = Workspace::new();
    files.iter().for_each(|(name, content)| space.write(name, content));
    let path = space.path(files[0].0);
    assert_eq!(popscape::read::format::detect(&path)?, popscape::read::format::Format::Genotypes);
    read(&[path], options, SpillPolicy::unlimited(), &Silent).map(|(genotypes, _)| genotypes)
}

#[track_caller]
fn assert_same_calls(files: Files) -> Genotypes {
    let genotypes = load(files, &ReadOptions::default()).unwrap();
    assert_eq!(rows(&genotypes), CALLS);
    assert_eq!(genotypes.samples(), ["a", "b", "c", "d"]);
    genotypes
}

#[track_caller]
fn assert_fails(files: Files, words: &[&str]) {
    assert_mentions(&load(files, &ReadOptions::default()).unwrap_err().to_string(), words);
}

#[test]
fn a_ped_counts_the_rarer_allele() {
    let ped = b"f c0 0 0 1 -9 G G A A A A\n";
    assert_fails(&[("in.ped", ped)], &["in.map", "side by side"]);
    assert_fails(&[("in.ped", &ped[..23]), ("in.map", MAP)], &["in.ped, line 1", "3 variants"]);
    let spaced = b"f a 0 0 1 -9 A A T C G G\nf b 0 0 1 -9 G A 0 0 G G\r\ng c 0 0 1 -9 G G C C G G\ng d 0 0 1 -9 A A C C G G";
    let genotypes = assert_same_calls(&[("in.ped.gz", &gzip(spaced)), ("in.map", MAP)]);
    assert_eq!(genotypes.variants().get(1).alternate, "T");
    assert_eq!(genotypes.families.of("c"), Some("g"));
    let compound =
        b"f a 0 0 1 -9 11 42 33\nf b 0 0 1 -9 31 00 33\ng c 0 0 1 -9 33 22 33\ng d 0 0 1 -9 11 22 33\n";
    assert_same_calls(&[("in.map", b"1 v1 10\n1 v2 20\n2 v3 30\n"), ("in.ped", compound)]);
}

#[test]
fn a_raw_file_is_read_without_its_dominance_columns() {
    let raw = "FID IID PAT MAT SEX PHENOTYPE v_1_G(/A) v_1_HET v2_T v3_0\n\
               0 a 0 0 0 -9 0 0 1 0\n0 b 0 0 0 -9 1 1 NA 0\n0 c 0 0 0 -9 2 0 0 0\n0 d 0 0 0 -9 0 0 0 0\n";
    let genotypes = assert_same_calls(&[("in.txt", raw.as_bytes())]);
    let first = genotypes.variants().get(0);
    assert_eq!([first.id, first.reference, first.alternate], ["v_1", "A", "G"]);
    assert_fails(&[("in.raw", raw.replace("NA", "3").as_bytes())], &["line 3", "sample b at v2_T"]);
}

#[test]
fn hapmap_calls_have_two_letters_or_one() {
    for calls in [["AA AG GG AA", "TC NN CC CC", "GG GG GG GG"], ["A R G A", "Y N C C", "G G G G"]] {
        let line = |(site, calls)| format!("{site} + NA NA NA NA NA NA {calls}\n");
        let lines: String =
            ["v1 A/G 1 10", "v2 C/T 1 20", "v3 G 2 30"].into_iter().zip(calls).map(line).collect();
        let text = (HAPMAP.to_owned() + &lines).replace(' ', "\t");
        assert_same_calls(&[("in.hmp.txt", text.as_bytes())]);
        assert_fails(&[("in", text.replace("G\n", "7\n").as_bytes())], &["line 4", "sample d"]);
    }
}

#[test]
fn a_dart_report_has_one_row_for_a_snp_or_two() {
    let header = "*,*,*,*,A1,A2,A3,A4\nAlleleID,SNP,SnpPosition,CallRate,a,b,c,d\n";
    let one = "7|F|0-4:A>G,4:A>G,4,1,0,2,1,0\n7|F|0-9:C>T,9:C>T,9,1,2,-,0,0\n8|F|0-0:G>A,0:G>A,0,1,0,0,0,0\n";
    let two = "7|F|0--4,,4,1,1,1,0,1\n7|F|0-4,4:A>G,4,1,0,1,1,0\n7|F|0--9,,9,1,1,-,1,1\n7|F|0-9,9:C>T,9,1,1,-,0,0\n\
               8|F|0--0,,0,1,1,1,1,1\n8|F|0-0,0:G>A,0,1,0,0,0,0\n";
    for rows in [one, two] {
        let genotypes = assert_same_calls(&[("in.csv", (header.to_owned() + rows).as_bytes())]);
        assert_eq!(genotypes.variants().contigs, ["7", "8"]);
        assert_eq!(genotypes.variants().locus(1), (0, 10));
    }
    let counts = header.to_owned() + &two.replace("0,1,1,0\n", "0,14,9,0\n");
    assert_fails(&[("in.csv", counts.as_bytes())], &["line 3", "sample b", "counts"]);
    let cut = header.to_owned() + two.rsplit_once("8|").unwrap().0;
    assert_fails(&[("in.csv", cut.as_bytes())], &["line 7", "second row"]);
}

#[test]
fn eigenstrat_counts_the_reference_allele_as_text_or_packed() {
    let records = |records: &[&[u8]]| -> Vec<u8> {
        records.iter().flat_map(|record| record.iter().copied().chain([0; 48]).take(48)).collect()
    };
    let packed = records(&[b"GENO   4   3 0 0", &[0b10_01_00_10], &[0b01_11_10_10], &[0b10_10_10_10]]);
    let transposed =
        records(&[b"TGENO 4 3 0 0", &[0b10_01_10_00], &[0b01_11_10_00], &[0b00_10_10_00], &[0b10_10_10_00]]);
    for geno in [&b"2102\n1922\n2222\n"[..], &packed, &transposed] {
        let genotypes = assert_same_calls(&[("in.geno", geno), ("in.snp", SNP), ("in.ind", IND)]);
        assert_eq!(genotypes.families.of("a"), Some("north"));
        assert_fails(
            &[("in.geno", &geno[..geno.len() - 2]), ("in.snp", SNP), ("in.ind", IND)],
            &["cut short"],
        );
    }
}

/// A `.pgen` of four samples, from each record's kind and bytes.
fn pgen(records: &[(u8, &[u8])]) -> Vec<u8> {
    let mut bytes = vec![0x6c, 0x1b, 0x10, records.len() as u8, 0, 0, 0, 4, 0, 0, 0, 0x44];
    bytes.extend((20 + 2 * records.len() as u64).to_le_bytes());
    bytes.extend(records.iter().map(|(kind, _)| kind));
    bytes.extend(records.iter().map(|(_, record)| record.len() as u8));
    bytes.extend(records.iter().flat_map(|(_, record)| *record));
    bytes
}

fn load_pgen(calls: &[u8], alternates: &[&str], options: &ReadOptions) -> Result<Vec<String>> {
    let lines =
        (1..).zip(alternates).map(|(position, alternate)| format!("1\t{position}\t.\tA\t{alternate}\n"));
    let pvar = "##note\n#CHROM\tPOS\tID\tREF\tALT\n".to_owned() + &lines.collect::<String>();
    load(&[("in.pgen", calls), ("in.pvar", pvar.as_bytes()), ("in.psam", PSAM)], options)
        .map(|found| rows(&found))
}

#[test]
fn each_compression_of_a_pgen_is_read() {
    let calls = pgen(&[
        (0, &[0b00_10_01_00]),
        (2, &[1, 3, 0b11]),
        (3, &[0]),
        (1, &[2, 0b0110, 1, 0, 0b01]),
        (4, &[2, 1, 0b10_01, 2]),
        (7, &[1, 2, 0b00]),
    ]);
    let expected = ["0 1 2 0", "0 1 2 NaN", "2 1 0 2", "1 2 2 0", "0 1 0 2", "NaN NaN 0 NaN"];
    let all = ReadOptions::default();
    assert_eq!(load_pgen(&calls, &["G"; 6], &all).unwrap(), expected);
    // The third record rests on the first, which is not read.
    let late = ReadOptions { region: vec!["1:3".into()], ..Default::default() };
    assert_eq!(load_pgen(&calls, &["G"; 6], &late).unwrap(), expected[2..]);
    assert_mentions(
        &load_pgen(&calls, &["G"; 5], &all).unwrap_err().to_string(),
        &["6 variants", "5 variants"],
    );
    assert!((3..calls.len()).all(|length| load_pgen(&calls[..length], &["G"; 6], &all).is_err()));
}

#[test]
fn a_pgen_may_have_phases_dosages_and_further_alleles() {
    let calls = pgen(&[
        (0x30, &[0b00_10_01_00, 0b10, 1, 0, 0x00, 0x10]),
        (0x60, &[0b11_10_01_00, 0b1000, 0x00, 0x60]),
        (0x08, &[0b00_10_01_00, 0x00, 1, 1, 1]),
    ]);
    let read =
        |dosages| load_pgen(&calls, &["G", "G", "G,T"], &ReadOptions { dosages, ..Default::default() });
    assert_eq!(read(false).unwrap(), ["0 1 2 0", "0 1 2 NaN", "0 1 2 0"]);
    assert_eq!(read(true).unwrap(), ["0.25 1 2 0", "0 1 2 1.5", "0 1 2 0"]);
}

#[test]
fn a_bim_may_lack_centimorgans_and_hide_variants() {
    let (bed, fam) = (&[0x6c, 0x1b, 1, 0b10_11, 0b00_11][..], &b"0 a 0 0 0\n0 b 0 0 0\n"[..]);
    let read =
        |bim| rows(&load(&[("in.bed", bed), ("in.bim", bim), ("in.fam", fam)], &Default::default()).unwrap());
    assert_eq!(read(b"1 v1 10 G A\n1 v2 20 G A\n"), ["0 1", "0 2"]);
    assert_eq!(read(b"1 v1 0 -10 G A note\n1 v2 0 20 G A note\n"), ["0 2"]);
}

#[test]
fn other_formats_are_named_and_never_taken_for_a_table() {
    let lines = |line: &dyn Fn(usize) -> String| (0..12).map(|row| line(row) + "\n").collect::<String>();
    for (content, name) in [
        ("title\nloc1\nloc2\nPop\na , 0101 0102\n".to_owned(), "Genepop"),
        ("marker\tallele1\tallele2\tInd0\tInd0\tInd0\n1_5\t0\t2\t0.9\t0.1\t0\n".into(), "Beagle"),
        ("\0".repeat(16) + "bgen", "BGEN"),
        ("CHR\tSNP\t(C)M\tPOS\tCOUNTED\tALT\t0_a\n".into(), ".traw"),
        (lines(&|row| format!("s{} 1 120 124 98 {row} 7 3", row / 2)), "STRUCTURE"),
        (lines(&|row| format!("s{row} 1 120 124 -9 -9 7 3")), "STRUCTURE"),
        (lines(&|row| format!("s{row},0,1,2,NA,0,2,1")), "0, 1 and 2"),
        (lines(&|row| format!("s{row},AA,AG,GG,--,CT,CC,TT")), "table of calls"),
    ] {
        assert_fails(&[("in.txt", content.as_bytes())], &[name, "not read"]);
    }
}
