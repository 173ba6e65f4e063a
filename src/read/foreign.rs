//! Formats that are not read, known by their first bytes so that an error can give the way out.

use std::path::Path;

use crate::{Error, Result};

const FROM_R: &str = "in R, write its matrix with write.table(x, \"counts.tsv\", sep = \"\\t\") \
                      or DropletUtils::write10xCounts, or its genotypes as VCF";
const AS_FASTA: &str = "write it as FASTA or PHYLIP, as `seqret -osformat fasta` does";
const UNPACK: &str = "unpack it first, since only gzip is read as it is";

/// How a file begins, what it then is, and the way out.
const KNOWN: [(&[u8], &str, &str); 15] = [
    (
        b"\x89HDF",
        "an HDF5 file (h5ad, loom or Cell Ranger's h5)",
        "give the 10x folder, or write the matrix with scipy.io.mmwrite to matrix.mtx, \
         beside features.tsv and barcodes.tsv with one name a line",
    ),
    (b"X\n\0\0\0", "an RDS file of R", FROM_R),
    (b"RDX2\n", "an RData file of R", FROM_R),
    (b"RDX3\n", "an RData file of R", FROM_R),
    (b"PAR1\x15", "a Parquet file", "write its table with pandas, as tab-separated text"),
    (b"ARROW1\0", "an Arrow or Feather file", "write its table with pandas, as tab-separated text"),
    (b"\x93NUMPY", "a NumPy array", "write it with scipy.io.mmwrite"),
    (b"BAM\x01", "a BAM file of reads", "call genotypes with bcftools, or count reads with featureCounts"),
    (b"CRAM\x03", "a CRAM file of reads", "call genotypes with bcftools, or count reads with featureCounts"),
    (b"BZh91AY", "compressed with bzip2", UNPACK),
    (b"\xfd7zXZ", "compressed with xz", UNPACK),
    (b"\x28\xb5\x2f\xfd", "compressed with zstd", UNPACK),
    (b"#NEXUS", "a Nexus file", AS_FASTA),
    (b"CLUSTAL ", "a Clustal alignment", AS_FASTA),
    (b"# STOCKHOLM", "a Stockholm alignment", AS_FASTA),
];

/// Refuses a file whose inflated content begins with `head`, if that is a known format or is not text.
pub fn refuse(path: &Path, head: &[u8]) -> Result<()> {
    let head = &head[..head.len().min(1 << 12)];
    let cause = match KNOWN.iter().find(|(start, ..)| head.starts_with(start)) {
        Some((_, what, way_out)) => format!("this is {what}, which popscape does not read; {way_out}"),
        None if head.get(257..262) == Some(b"ustar") && head.contains(&0) => {
            format!("this is a tar archive; {UNPACK}")
        }
        None if head.contains(&0) => {
            "this is a binary file of an unknown kind, or UTF-16 with no byte-order mark; \
             have the program that wrote it export VCF for genotypes, or UTF-8 text for a table"
                .to_owned()
        }
        None => return Ok(()),
    };
    Err(Error::in_file(path, cause))
}
