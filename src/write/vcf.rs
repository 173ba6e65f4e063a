//! Diploid calls as VCF 4.2.

use std::io::{self, Write};

use super::tsv::write_lines;
use crate::data::Genotypes;

/// Writes unphased calls, with each dosage rounded to a whole number.
pub fn write(out: &mut dyn Write, genotypes: &Genotypes) -> io::Result<()> {
    let variants = genotypes.variants();
    writeln!(out, "##fileformat=VCFv4.2\n##source=popscape")?;
    let contigs: Vec<String> = variants.contigs.iter().map(|name| name.replace(is_reserved, "_")).collect();
    contigs.iter().try_for_each(|contig| writeln!(out, "##contig=<ID={contig}>"))?;
    writeln!(out, "##FORMAT=<ID=GT,Number=1,Type=String,Description=\"Genotype\">")?;
    writeln!(
        out,
        "#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT\t{}",
        genotypes.samples().join("\t")
    )?;
    write_lines(out, variants.len(), genotypes.samples().len(), |line, index| {
        let site = variants.get(index);
        let (contig, id) = (&contigs[site.contig as usize], site.id.replace(char::is_whitespace, "_"));
        line.extend(
            format!("{contig}\t{}\t{id}\t{}\t{}\t.\t.\t.\tGT", site.position, site.reference, site.alternate)
                .bytes(),
        );
        for dosage in genotypes.dosages(index) {
            let call = if dosage.is_nan() { 3 } else { (dosage + 0.5) as usize };
            line.extend_from_slice([b"\t0/0", b"\t0/1", b"\t1/1", b"\t./."][call]);
        }
    })
}

/// Whether the specification bars this character from a contig's name.
fn is_reserved(character: char) -> bool {
    character.is_whitespace() || "\\,\"'`()[]{}<>".contains(character)
}
