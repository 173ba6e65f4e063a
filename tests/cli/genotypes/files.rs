//! Compression, headers, PLINK filesets and several files.

use super::*;
use crate::support::{reference_data, test_data};

fn small() -> String {
    vcf("a b c", &["1 10 A G PASS GT 0/0 0/1 1/1", "1 20 A G . GT 1|0 ./. 0|0"])
}
const SMALL: [&str; 2] = ["0 1 2", "1 NaN 0"];

#[test]
fn every_compression_gives_the_same() {
    // Several pieces, with lines across their edges.
    let text = simulated(&["1", "2"], 2000, 301, unchanged).into_bytes();
    let (expected, (front, back)) = (dosages(&text), text.split_at(100_001));
    assert_eq!(expected.len(), 4000);
    let joined = [
        [gzip(front), gzip(back)],
        [bgzip(front, 999), bgzip(back, 60_000)],
        [bgzip(front, 60_000), gzip(back)],
    ];
    for file in joined {
        assert!(dosages(file.concat()) == expected);
    }
}

#[test]
fn standard_input_is_read() {
    let space = Workspace::new();
    for input in [small().into_bytes(), gzip(small().as_bytes()), bgzip(small().as_bytes(), 7)] {
        space.command(&["import", "-", "-o", "out"]).write_stdin(input).assert().success();
        assert_eq!(space.bytes("out/genotypes.bed"), [0x6c, 0x1b, 1, 0b00_10_11, 0b11_01_10]);
    }
    assert_eq!(space.text("out/genotypes.bim"), "1\t.\t0\t10\tG\tA\n1\t.\t0\t20\tG\tA\n");
}

#[test]
fn a_file_cut_anywhere_is_refused() {
    let text = small().into_bytes();
    for file in [bgzip(&text, 50), gzip(&text)] {
        for length in 0..file.len() {
            assert!(read_with(&[&file[..length]], &ReadOptions::default()).is_err(), "cut at {length}");
        }
    }
    let blocks = bgzip(&text, 1000);
    assert_refused(&[&blocks[..blocks.len() - 28]], &["line 5", "end marker"]);
    for lost in 2..25 {
        assert_refused(&[&text[..text.len() - lost]], &["line 4", "cut short"]);
    }
}

#[test]
fn a_damaged_block_is_refused_and_leaves_no_output() {
    let mut file = bgzip(simulated(&["1"], 3000, 200, unchanged).as_bytes(), 60_000);
    let middle = file.len() / 2;
    file[middle] ^= 4;
    let space = Workspace::new();
    space.write("in.vcf.gz", file);
    assert_mentions(&space.exits(1, &["import", "in.vcf.gz", "-o", "out"]), &["in.vcf.gz, line", "damaged"]);
    assert!(!space.path("out/genotypes.bed").exists());
}

#[test]
fn no_changed_byte_causes_a_panic() {
    let records =
        ["1 1 A G . GT 0/0 0|1 ./.", "1 2 A G . GT:DP:GQ 0/0:0:9 0/1/1:12 1", "2 3 A G . DS:DP 0.5:1 .:0 2"];
    let (text, mut rng) = (vcf("a b c", &records).into_bytes(), Xoshiro256PlusPlus::seed_from_u64(4));
    let refused = (0..400).filter(|_| {
        let mut changed = text.clone();
        for _ in 0..2 {
            changed[rng.gen_range(0..text.len())] = b"\t\n:/.09 \xff"[rng.gen_range(0..9)];
        }
        read_with(&[&changed], &ReadOptions::default()).is_err()
    });
    assert!((200..400).contains(&refused.count()));
}

#[test]
fn only_the_chrom_line_of_the_header_matters() {
    let header = b"##INFO=<ID=DP,Type=Whatever>\n##INFO=<ID=DP>\nfree text\n##author=Ren\xe9\n\n";
    assert_eq!(dosages([header, small().split_once('\n').unwrap().1.as_bytes()].concat()), SMALL);
    assert_refused(&[b"##fileformat=VCFv4.2\n1\t1\t.\tA\tG\t.\t.\t.\tGT\t0/0\n"], &["no #CHROM"]);
    assert_refused(&[(small() + &small()).as_bytes()], &["line 6", "second header"]);
}

#[test]
fn editors_leave_the_result_as_it_was() {
    let utf16: Vec<u8> = format!("\u{feff}{}", small()).encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(dosages(utf16), SMALL);
    for text in [
        format!("\u{feff}{}", small().split_once('\n').unwrap().1),
        small().replace('\n', "\r\n"),
        small() + "\n\n",
        small().trim_end().to_owned(),
        small().replace('\n', "\t\n"),
        small().replace("\tb\t", "\t b  \t").replace("POS", "POS "),
    ] {
        for file in [bgzip(text.as_bytes(), 1000), text.into_bytes()] {
            let genotypes = read_with(&[&file], &ReadOptions::default()).unwrap();
            assert_eq!(rows(&genotypes), SMALL);
            assert_eq!(genotypes.samples(), ["a", "b", "c"]);
        }
    }
}

#[test]
fn ids_stay_text_through_a_plink_fileset() {
    let space = Workspace::new();
    space.write("in.vcf", vcf("a_1 b:2 c~3 007 12", &["1 1 A G . GT 0/0 0/1 1/1 0/1 0/0"]).replace('~', " "));
    space.run(&["import", "in.vcf", "-o", "out"]);
    space.run(&["kinship", "out/genotypes", "--as-is", "-o", "again"]);
    assert_eq!(space.column("again/samples.tsv", "sample"), ["a_1", "b:2", "c 3", "007", "12"]);
    assert_refused(&[vcf("a b a", &["1 1 A G . GT 0/0 0/1 1/1"]).as_bytes()], &["`a`", "twice"]);
}

#[test]
fn plink_filesets_are_checked() {
    let space = Workspace::new();
    space.write("in.fam", "f1 x 0 0 1 -9\r\nf2  x 0 0 2 -9\r\n");
    space.write("in.bim", "1 rs1 0 1e+05 A G\n");
    space.write("in.bed", [0x6c, 0x1b, 1, 0b1111_1000]);
    space.run(&["import", "in.bed", "in.bim", "in.fam", "-o", "out"]);
    assert_eq!(space.text("out/genotypes.fam"), "f1\tx\t0\t0\t0\t-9\nf2\tx\t0\t0\t0\t-9\n");
    assert_eq!(space.text("out/genotypes.bim"), "1\trs1\t0\t100000\tA\tG\n");
    assert_eq!(space.bytes("out/genotypes.bed")[3..], [0b1000]);
    for (bed, cause) in [
        (&[0x6c, 0x1b, 1][..], "cut short"),
        (&[0x6c, 0x1b, 0, 0, 0], "--make-bed"),
        (b"1\t5\t9\n", "not a PLINK"),
    ] {
        space.write("in.bed", bed);
        assert_mentions(&space.exits(1, &["import", "in", "-o", "out"]), &["in.bed", cause]);
    }
}

#[test]
fn several_files_are_matched_by_sample_name() {
    let other = vcf("c a b", &["2 10 A G . GT 0/0 1/1 0/0/0/1"]);
    let both = read_with(&[small().as_bytes(), other.as_bytes()], &ReadOptions::default()).unwrap();
    assert_eq!(rows(&both), [SMALL[0], SMALL[1], "2 0.5 0"]);
    let strangers = vcf("a b d", &["2 10 A G . GT 0/0 1/1 0/1"]);
    assert_refused(&[small().as_bytes(), strangers.as_bytes()], &["file1", "file0", "lacks c and adds d"]);
    assert_refused(&[small().as_bytes(), other.as_bytes(), small().as_bytes()], &["file2", "file0", "1:10"]);
}

#[test]
fn calls_past_the_memory_limit_are_streamed_with_the_same_result() {
    let space = Workspace::new();
    let spill = SpillPolicy { memory: popscape::Memory(1 << 20), scratch: &space.path("") };
    let paths = [test_data("genotypes/kg500.vcf.gz").into()];
    let [streamed, held] = [spill, SpillPolicy::unlimited()].map(|spill| {
        let (all, _) = read(&paths, &ReadOptions::default(), spill, &Silent).unwrap();
        all.select_samples(&(7..499).collect::<Vec<_>>(), spill).unwrap()
    });
    assert!(streamed.is_streamed() && streamed.is_mapped() && !held.is_mapped());
    assert!(streamed.rows().eq(held.rows()));
}

#[test]
#[ignore = "needs POPSCAPE_DATA"]
fn the_conformance_files_of_the_specification_are_read() {
    let entries = |folder: std::path::PathBuf| folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    let files: Vec<_> = entries(reference_data("genotypes/hts-specs").into()).flat_map(entries).collect();
    assert_eq!(files.len(), 44);
    for file in files {
        let text = std::fs::read_to_string(&file).unwrap();
        let (_, tally) = read(&[file], &ReadOptions::default(), SpillPolicy::unlimited(), &Silent).unwrap();
        assert_eq!(
            tally.records(),
            text.lines().filter(|line| !line.is_empty() && !line.starts_with('#')).count()
        );
    }
}
