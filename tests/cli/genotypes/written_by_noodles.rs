//! Our BCF and BGZF readers against files that an independent library wrote.

use noodles::{
    bcf,
    bgzf::io::writer::{Builder, CompressionLevel},
    vcf::{self as noodles_vcf, variant::io::Write as _},
};

use super::*;

/// What a BCF must declare. The unused keys make the number of `GT` too large for one byte.
fn declarations(unused_keys: usize) -> String {
    let unused =
        (0..unused_keys).map(|key| format!("##INFO=<ID=X{key},Number=0,Type=Flag,Description=\"\">\n"));
    let formats = [("GT", "String"), ("DP", "Integer"), ("GQ", "Integer"), ("DS", "Float")]
        .map(|(id, kind)| format!("##FORMAT=<ID={id},Number=1,Type={kind},Description=\"\">\n"));
    let rest = "##FILTER=<ID=low,Description=\"\">\n##contig=<ID=2>\n##contig=<ID=1>\n";
    unused.chain(formats).collect::<String>() + rest
}

/// The records of a VCF as an uncompressed BCF.
fn to_bcf(text: &str, unused_keys: usize) -> Vec<u8> {
    let text = text.replacen("#CHROM", &(declarations(unused_keys) + "#CHROM"), 1);
    let mut reader = noodles_vcf::io::Reader::new(text.as_bytes());
    let header = reader.read_header().unwrap();
    let mut writer = bcf::io::Writer::from(Vec::new());
    writer.write_header(&header).unwrap();
    for record in reader.record_bufs(&header) {
        writer.write_variant_record(&header, &record.unwrap()).unwrap();
    }
    writer.into_inner()
}

/// The samples, then a line for each variant with its site and its dosages.
fn content(file: &[u8], options: &ReadOptions) -> Vec<String> {
    let genotypes = read_with(&[file], options).unwrap();
    let variants = genotypes.variants();
    let lines = variants.iter().zip(rows(&genotypes)).map(|(site, dosages)| {
        let contig = &variants.contigs[site.contig as usize];
        format!("{contig}:{} {}>{} {dosages}", site.position, site.reference, site.alternate)
    });
    std::iter::once(genotypes.samples().join(" ")).chain(lines).collect()
}

#[test]
fn a_bcf_gives_the_calls_that_were_written() {
    let records = [
        "1 10 A G PASS GT 0/0 0|1 1/1",
        "1 20 ACGTACGTACGTACGTACGT A . GT 1|0 ./. ./1",
        "1 30 A G low GT 0/1 0/1 0/1",
        "1 40 A G,T . GT 0/1 0/2 1/2",
        "1 45 A *,G,T PASS GT 0/1 0/3 3/3",
        "2 50 C T . GT 0/0/0/1 0/1/1/1 1/1/1/1",
        "2 60 C T . GT 1 0/1 0",
        "2 70 C T . DS 0.5 1.25 2",
    ];
    let expected = [
        "a b c",
        "1:10 A>G 0 1 2",
        "1:20 ACGTACGTACGTACGTACGT>A 1 NaN NaN",
        "1:45 A>T NaN 1 2",
        "2:50 C>T 0.5 1.5 2",
        "2:60 C>T 2 1 0",
        "2:70 C>T 0.5 1.25 2",
    ];
    let (text, options) = (vcf("a b c", &records), ReadOptions::default());
    assert_eq!(content(text.as_bytes(), &options), expected);
    for unused_keys in [0, 200] {
        assert_eq!(content(&bgzip(&to_bcf(&text, unused_keys), 60_000), &options), expected);
    }
}

#[test]
fn a_haploid_call_may_be_padded_as_in_bcf_2_1() {
    let mut file = to_bcf(&vcf("a b", &["1 1 A G . GT 0/1 1"]), 0);
    assert_eq!(file.pop(), Some(0x81));
    file.push(0x80);
    assert_eq!(dosages(file), ["1 2"]);
}

#[test]
fn depths_of_every_integer_size_mask_the_calls_of_a_bcf() {
    let record = |deep: u32| format!("1 {deep} A G . GT:DP:GQ 0/1:4:50 0/1:{deep}:50 0/1:9:3 1/1:.:.");
    let file = bgzip(&to_bcf(&vcf("a b c d", &[100, 1000, 100_000].map(record)), 0), 60_000);
    let options = ReadOptions {
        min_depth: Some(5),
        max_depth: Some(2000),
        min_quality: Some(20),
        ..ReadOptions::default()
    };
    let genotypes = read_with(&[&file], &options).unwrap();
    assert_eq!(rows(&genotypes), ["NaN 1 NaN 2", "NaN 1 NaN 2", "NaN NaN NaN 2"]);
}

#[test]
fn records_may_cross_blocks_of_any_size_and_compression_level() {
    let some_missing =
        |_: &str, sample: usize, call| if sample.is_multiple_of(7) && call == "0/1" { "./." } else { call };
    let (text, options) = (simulated(&["1", "2"], 2000, 301, some_missing), ReadOptions::default());
    let expected = content(text.as_bytes(), &options);
    assert_eq!(expected.len(), 4001);
    for bytes in [to_bcf(&text, 0), text.into_bytes()] {
        assert!(content(&bgzip(&bytes, 499), &options) == expected);
        for level in [CompressionLevel::NONE, CompressionLevel::FAST] {
            let mut writer = Builder::default().set_compression_level(level).build_from_writer(Vec::new());
            writer.write_all(&bytes).unwrap();
            assert!(content(&writer.finish().unwrap(), &options) == expected, "{level:?}");
        }
    }
}
