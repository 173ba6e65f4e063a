//! Which contigs are sex chromosomes or organelles.

use super::{Census, FilterParams, SampleCounts};
use crate::data::without_chr;

const SEX: [&str; 7] = ["X", "Y", "Z", "W", "XY", "PAR1", "PAR2"];
const MITOCHONDRIA: [&str; 6] = ["M", "MT", "Mito", "MtDNA", "mitochondria", "mitochondrion"];
const PLASTIDS: [&str; 6] = ["C", "Pt", "Pltd", "cpDNA", "chloroplast", "plastid"];
/// X, Y and the mitochondrion: of humans in RefSeq and GenBank, and of mice in RefSeq.
const ACCESSIONS: [&str; 9] = [
    "NC_000023",
    "NC_000024",
    "NC_012920",
    "CM000685",
    "CM000686",
    "J01415",
    "NC_000086",
    "NC_000087",
    "NC_005089",
];
/// A contig that makes C and M letters of the alphabet.
const LETTERED: &str = "D";
/// PLINK's codes for the human X, Y, pseudoautosomal region and mitochondrion.
const CODES: [&str; 4] = ["23", "24", "25", "26"];
/// The last human autosome, with which those codes are compared.
const CONTROL: &str = "22";
/// Contigs that make X a Roman numeral.
const ROMAN: [&str; 2] = ["IX", "XI"];
/// A contig that no human has.
const BEYOND_CODES: &str = "27";

fn is_any<T: AsRef<str>>(contig: &str, names: &[T]) -> bool {
    names.iter().any(|name| without_chr(contig).eq_ignore_ascii_case(without_chr(name.as_ref())))
}

/// The chromosome that a contig is, or is a piece of: `X` of `chrX_KI270880v1_alt` and of `SUPER_X`.
fn chromosome(contig: &str) -> &str {
    let name =
        ["SUPER_", "chromosome_"].iter().find_map(|prefix| contig.strip_prefix(prefix)).unwrap_or(contig);
    let is_piece = ["_alt", "_random", "_fix", "_unloc", "_genome"].iter().any(|mark| name.contains(mark));
    name.split(if is_piece { '_' } else { '.' }).next().unwrap_or(name)
}

fn is_named_sex(contig: &str) -> bool {
    let name = chromosome(contig);
    // Only an accession has a version after its dot.
    let is_versioned = contig.contains('.') && !contig.contains('_');
    is_any(name, &ACCESSIONS)
        || (!is_versioned && [&SEX[..], &MITOCHONDRIA, &PLASTIDS].iter().any(|names| is_any(name, names)))
}

/// Whether a contig's name is that of a sex chromosome or organelle in some genome.
pub(super) fn may_be_sex(contig: &str) -> bool {
    is_named_sex(contig) || is_any(contig, &CODES)
}

/// Whether a rule looks at a contig, so that a census must count it apart.
pub(super) fn is_looked_at(contig: &str, params: &FilterParams) -> bool {
    may_be_sex(contig)
        || is_any(contig, &ROMAN)
        || is_any(contig, &[CONTROL, BEYOND_CODES, LETTERED])
        || is_any(contig, &params.sex_contigs)
}

/// The contigs to leave out.
pub(super) fn left_out(census: &Census, params: &FilterParams) -> Vec<String> {
    let contigs = || census.groups.keys();
    let named = |names: &[&str]| contigs().any(|contig| is_any(contig, names));
    if params.sex_contigs != ["auto"] {
        return contigs()
            .filter(|contig| !contig.is_empty() && is_any(contig, &params.sex_contigs))
            .cloned()
            .collect();
    }
    let coded = named(&CODES) && !named(&[BEYOND_CODES]) && !named(&["X", "Z"]) && codes_are_sex(census);
    let is_ordinal = |contig: &str| {
        (is_any(chromosome(contig), &["X"]) && named(&ROMAN))
            || (is_any(contig, &["C", "M"]) && named(&[LETTERED]))
    };
    let is_sex =
        |contig: &&String| (is_named_sex(contig) && !is_ordinal(contig)) || (coded && is_any(contig, &CODES));
    let sex: Vec<String> = contigs().filter(is_sex).cloned().collect();
    if sex.len() == census.groups.len() { Vec::new() } else { sex }
}

/// Whether contig 23, 24 or 26 is haploid in far more samples than an autosome appears to be
/// through inbreeding.
fn codes_are_sex(census: &Census) -> bool {
    let autosomes = census.total(|contig| !may_be_sex(contig));
    let share = |code: &str| haploid_share(&census.total(|contig| is_any(contig, &[code])), &autosomes);
    let control = share(CONTROL);
    ["23", "24", "26"].into_iter().any(|code| share(code) > (3.0 * control).max(0.1))
}

/// The share of samples with under a tenth of the heterozygous calls that their autosomes predict,
/// where those predict enough to tell.
fn haploid_share(contig: &SampleCounts, autosomes: &SampleCounts) -> f64 {
    let is_haploid = |&sample: &usize| {
        let expected = autosomes.heterozygosity(sample) * contig.called(sample);
        expected >= 10.0 && (contig.heterozygous[sample] as f64) < 0.1 * expected
    };
    (0..contig.missing.len()).filter(is_haploid).count() as f64 / contig.missing.len() as f64
}
