use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::{
    Result,
    data::{Table, wording::count},
    method::embed::vae::{Drawn, GenerateParams, Generated, SPACE},
    params::require,
    pipeline::{Context, Stage},
    read, write,
};

/// Draws new samples from a saved model.
#[derive(Clone, Debug, clap::Args, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub struct Generate {
    /// The model file
    #[arg(skip)]
    pub model: PathBuf,
    /// The method's parameters
    #[command(flatten)]
    #[serde(flatten)]
    pub params: GenerateParams,
}

impl Stage for Generate {
    const KIND: &str = "generate";
    const ABOUT: &str = "Draw new genotypes or profiles from a saved model";
    type Inputs<'a> = ();
    type Output = ();

    fn check(&self) -> Result<()> {
        require(!self.model.as_os_str().is_empty(), "--model", "the path of a model file")?;
        self.params.check()
    }

    fn files(&self) -> Vec<PathBuf> {
        vec![self.model.clone()]
    }

    fn run(&self, (): Self::Inputs<'_>, context: &mut Context) -> Result<()> {
        let model = read::model::read(&self.model)?;
        let Generated { latent, drawn } =
            self.params.generate(&model, context.runtime.seed, context.runtime.memory)?;
        let (samples, features) = match &drawn {
            Drawn::Genotypes(genotypes) => {
                context.file("vcf", |out| write::vcf::write(out, genotypes))?;
                (genotypes.samples(), count(genotypes.variants().len(), "variant"))
            }
            Drawn::Table(table) => {
                context.file("tsv", |out| write::features::write(out, table))?;
                (&table.samples[..], count(table.genes.len(), "gene"))
            }
        };
        let points = Table::of_samples(samples).matrix(latent.view(), |axis| SPACE.axis_name(axis));
        context.table("latent", &points)?;
        let source = self.params.cluster.map_or("the whole model".to_owned(), |k| format!("cluster {k}"));
        context.decision(
            format!("Drew {} at {features} from {source}.", count(samples.len(), "sample")),
            "--cluster",
        );
        Ok(())
    }
}
