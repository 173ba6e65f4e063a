//! Genotypes in formats that are not read. They are named, so that none is taken for a table.

use std::path::Path;

use super::recognise::{begins, cells};

const BY_PGDSPIDER: &str = "convert it to VCF with PGDSpider, or export a VCF from the program that made it";
const AS_TABLE: &str = "if these are measurements after all, give --format table";
/// Fewer cells than this do not show what a matrix holds.
const MIN_CELLS: usize = 30;

/// Why a file that begins with `head`, which has these `lines`, cannot be read; `None` if it does
/// not seem to hold genotypes.
pub(super) fn refusal(path: &Path, head: &[u8], lines: &[&str]) -> Option<String> {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let extension = name.trim_end_matches(".gz").rsplit_once('.').map_or("", |(_, extension)| extension);
    match by_signature(head, lines).or_else(|| by_extension(extension)) {
        Some((format, way_out)) => {
            Some(format!("it holds genotypes as {format}, which is not read; {way_out}"))
        }
        None => by_values(lines).map(|(format, way_out)| {
            format!("it seems to hold genotypes as {format}, which is not read; {way_out}; {AS_TABLE}")
        }),
    }
}

/// A format, and the way out.
type Known = (&'static str, &'static str);

const BGEN: Known = ("BGEN", "convert it with plink2 --bgen FILE ref-first --make-pgen");
const STRUCTURE: Known = ("a STRUCTURE file", BY_PGDSPIDER);
const TPED: Known = ("a transposed .ped", "convert it with plink2 --tfile PREFIX --make-bed");
const OXFORD: Known = ("an Oxford .gen or .haps", "convert it with plink2 --gen or --haps, and --make-pgen");
const COUNTS: Known = (
    "a matrix of 0, 1 and 2",
    "give the VCF or PLINK files that it came from, or lay it out as PLINK's .raw",
);

fn by_signature(head: &[u8], lines: &[&str]) -> Option<Known> {
    let first = lines.first().copied().unwrap_or_default();
    let is_genepop = |pair: &[&str]| {
        cells(pair[0]).count() <= 2
            && begins(pair[0], &["pop"])
            && pair[1].split_once(',').is_some_and(|(_, calls)| {
                let is_call = |call: &str| call.len() >= 2 && call.bytes().all(|byte| byte.is_ascii_digit());
                calls.split_whitespace().next().is_some_and(is_call)
            })
    };
    Some(match head {
        [0x6c, 0x1b, ..] => {
            ("PLINK's binary calls", "name it .bed or .pgen, beside its variants and samples")
        }
        [b'B', b'C', b'F', 4, ..] => ("BCF 1", "convert it to VCF with the bcftools of samtools 0.1.19"),
        _ if head.get(16..20) == Some(b"bgen") => BGEN,
        _ if head.starts_with(b"COREARRAY") => ("GDS", "export it with snpgdsGDS2BED or seqGDS2VCF in R"),
        _ if head.contains(&0) && (begins(first, &["GENO"]) || begins(first, &["TGENO"])) => {
            ("packed EIGENSTRAT under another name", "name it .geno, beside its .snp and .ind")
        }
        _ if begins(first, &["marker", "allele1", "allele2"])
            || begins(first, &["marker", "alleleA", "alleleB"]) =>
        {
            ("Beagle likelihoods", "write a BCF with GP instead, as angsd -doBcf 1 -doPost 1 does")
        }
        _ if begins(first, &["CHR", "SNP", "(C)M", "POS"]) => {
            ("PLINK's .traw", "give the fileset that it came from, or export it with plink2 --export A")
        }
        _ if first.starts_with("[Header]") && lines.iter().any(|line| line.contains("Allele1")) => {
            ("an Illumina final report", "export it from GenomeStudio as a PLINK .ped")
        }
        _ if first.eq_ignore_ascii_case("[Profile]") => ("an Arlequin project", BY_PGDSPIDER),
        _ if lines.windows(2).skip(2).any(is_genepop) => ("a Genepop file", BY_PGDSPIDER),
        _ if is_genalex(lines) => {
            ("a GenAlEx sheet", "export it as Genepop, and convert that to VCF with PGDSpider")
        }
        _ => return None,
    })
}

/// It begins with the numbers of loci, samples and populations, and then the size of each population.
fn is_genalex(lines: &[&str]) -> bool {
    let Some(first) = lines.first() else { return false };
    let numbers: Vec<u64> = cells(first).map_while(|cell| cell.parse::<u32>().ok().map(u64::from)).collect();
    let [_, samples, populations, sizes @ ..] = &numbers[..] else { return false };
    let is_titled = lines.get(1).is_some_and(|line| cells(line).any(|cell| cell.parse::<f64>().is_err()));
    let sizes = sizes.get(..*populations as usize).unwrap_or_default();
    is_titled && !sizes.is_empty() && !sizes.contains(&0) && sizes.iter().sum::<u64>() == *samples
}

fn by_extension(extension: &str) -> Option<Known> {
    Some(match extension {
        "bgen" => BGEN,
        "str" | "stru" | "ustr" | "structure" | "strct_in" => STRUCTURE,
        "tped" | "tfam" => TPED,
        "gen" | "haps" => OXFORD,
        "012" => COUNTS,
        "genepop" | "fstat" | "gtx" => ("a Genepop, FSTAT or Genetix file", BY_PGDSPIDER),
        "pvar" | "psam" => ("a part of a PLINK 2 fileset", "put its .pgen beside it"),
        _ => return None,
    })
}

/// Looks at the cells below any header and to the right of any ids.
fn by_values(lines: &[&str]) -> Option<Known> {
    // The last line may be cut, and the first two may be headers.
    let rows: Vec<Vec<&str>> =
        lines.iter().take(lines.len().max(2) - 1).map(|line| cells(line).collect()).collect();
    let body = &rows[rows.len().saturating_sub(1).min(2)..];
    let calls = || body.iter().flat_map(|row| &row[(row.len() / 2).clamp(row.len().min(1), 11)..]).copied();
    let total = calls().count();
    if total < MIN_CELLS || lines[0].starts_with(['>', '%']) {
        return None;
    }
    let share = |test: &dyn Fn(&str) -> bool| calls().filter(|cell| test(cell)).count() as f64 / total as f64;
    let is_gap = |cell: &str| matches!(cell, "NA" | "-" | "." | "-1" | "-9" | "nan" | "NaN");
    let is_count = |cell: &str| matches!(cell.trim_end_matches(".0"), "0" | "1" | "2" | "9") || is_gap(cell);
    // Counts of reads that reach 2 so often would reach 3 as well.
    if calls().all(is_count)
        && share(&|cell| cell.starts_with('2')) > 0.02
        && share(&|cell| cell.starts_with('0')) > 0.02
    {
        return Some(COUNTS);
    }
    if share(&is_written_call) > 0.5 {
        let way_out = "give a .ped its extension and its .map, or lay it out as HapMap";
        return Some(("a table of calls such as A/G or 0/1", way_out));
    }
    let is_allele = |cell: &str| cell == "-9" || cell.parse::<u16>().is_ok();
    let has_two_rows_each = |rows: &[Vec<&str>]| {
        let (pairs, _) = rows.as_chunks::<2>();
        pairs.len() >= 3
            && pairs.iter().all(|[one, other]| one.first() == other.first())
            && pairs[0][0].first() != pairs[1][0].first()
    };
    let is_paired = has_two_rows_each(body) || has_two_rows_each(&body[1..]);
    (calls().all(is_allele) && (is_paired || calls().any(|cell| cell == "-9"))).then_some(STRUCTURE)
}

/// Such as `A`, `AG`, `A/G`, `AB` or `0|1`.
fn is_written_call(cell: &str) -> bool {
    let is_base = |byte: &u8| b"ACGTB".contains(byte);
    match cell.as_bytes() {
        [one] => is_base(one),
        [one, other] => is_base(one) && is_base(other),
        [one, b'/' | b'|' | b':', other] => {
            [one, other].iter().all(|byte| is_base(byte) || b"012".contains(byte))
        }
        _ => false,
    }
}
