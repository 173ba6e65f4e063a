//! A PLINK 1 fileset, as plink2 writes it: A1 is ALT.

use std::io::{self, Write};

use super::tsv::write_lines;
use crate::data::{BED_MAGIC, Coding, Genotypes};

/// Writes the calls, which must be packed.
pub fn write_bed(out: &mut dyn Write, genotypes: &Genotypes) -> io::Result<()> {
    assert_eq!(genotypes.coding(), Coding::Packed);
    let used_bits = u8::MAX >> (genotypes.samples().len().wrapping_neg() % 4 * 2);
    out.write_all(&BED_MAGIC)?;
    for (last, rest) in genotypes.rows().filter_map(<[u8]>::split_last) {
        out.write_all(rest)?;
        out.write_all(&[last & used_bits])?;
    }
    Ok(())
}

/// Writes the variants.
pub fn write_bim(out: &mut dyn Write, genotypes: &Genotypes) -> io::Result<()> {
    let variants = genotypes.variants();
    write_lines(out, variants.len(), 6, |line, index| {
        let variant = variants.get(index);
        let mut position = itoa::Buffer::new();
        line.extend(variants.contigs[variant.contig as usize].as_bytes());
        for field in
            [variant.id, "0", position.format(variant.position), variant.alternate, variant.reference]
        {
            line.push(b'\t');
            line.extend(if field.is_empty() { "." } else { field }.as_bytes());
        }
    })
}

/// Writes the samples, with no parents, sex or phenotype.
pub fn write_fam(out: &mut dyn Write, genotypes: &Genotypes) -> io::Result<()> {
    genotypes.samples().iter().try_for_each(|sample| {
        let [family, individual] = genotypes.families.ids(sample);
        writeln!(out, "{family}\t{individual}\t0\t0\t0\t-9")
    })
}
