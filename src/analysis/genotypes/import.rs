use serde::{Deserialize, Serialize};

use crate::{
    Error, Result,
    data::{Coding, Genotypes, wording::some_of},
    pipeline::{Context, Stage},
    write::plink,
};

/// Writes a PLINK fileset.
#[derive(Clone, Debug, Default, clap::Args, Serialize, Deserialize)]
pub struct WritePlink {}

impl Stage for WritePlink {
    const KIND: &str = "write-plink";
    const ABOUT: &str = "Write a PLINK fileset";
    type Inputs<'a> = (&'a Genotypes,);
    type Output = ();

    fn run(&self, (genotypes,): Self::Inputs<'_>, context: &mut Context) -> Result<()> {
        if genotypes.coding() == Coding::Bytes {
            return Err(Error::Unsuitable(
                "a .bed cannot hold polyploid calls or dosages without rounding them; \
                 give the input to the other commands as it is"
                    .into(),
            ));
        }
        context.file("bed", |out| plink::write_bed(out, genotypes))?;
        context.file("bim", |out| plink::write_bim(out, genotypes))?;
        context.file("fam", |out| plink::write_fam(out, genotypes))?;
        let spaced = some_of(genotypes.samples().iter().filter(|name| name.contains(' ')));
        if !spaced.is_empty() {
            context.warning(format!("PLINK itself cannot read sample ids with spaces: {spaced}."));
        }
        Ok(())
    }
}
