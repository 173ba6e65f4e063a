use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::{
    Result,
    data::{Alignment, Distances, Table, wording::count},
    pipeline::{Context, Stage},
    read,
};

/// Reads an alignment in FASTA or PHYLIP.
#[derive(Clone, Debug, Default, clap::Args, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[command(next_help_heading = "Alignments")]
pub struct ReadAlignment {
    /// The file
    #[arg(skip)]
    pub path: PathBuf,
    /// Name each sequence by its whole FASTA header, not the first word
    #[arg(long)]
    pub whole_names: bool,
}

impl Stage for ReadAlignment {
    const KIND: &str = "read-alignment";
    const ABOUT: &str = "Read an alignment in FASTA or PHYLIP";
    type Inputs<'a> = ();
    type Output = Alignment;

    fn files(&self) -> Vec<PathBuf> {
        vec![self.path.clone()]
    }

    fn run(&self, (): Self::Inputs<'_>, context: &mut Context) -> Result<Alignment> {
        let (alignment, shortened) = read::alignment::read(&self.path, self.whole_names)?;
        let (sequences, columns) = (alignment.names.len(), alignment.sequences[0].len());
        context.finding(format!("Read {} of {}.", count(sequences, "sequence"), count(columns, "column")));
        if shortened {
            context.decision("Each sequence is named by the first word of its header.", "--whole-names");
        }
        context.sample_columns(Table::of_samples(&alignment.names));
        Ok(alignment)
    }
}

/// Reads a distance matrix.
#[derive(Clone, Debug, Default, clap::Args, Serialize, Deserialize)]
pub struct ReadDistances {
    /// The file
    #[arg(skip)]
    pub path: PathBuf,
}

impl Stage for ReadDistances {
    const KIND: &str = "read-distances";
    const ABOUT: &str = "Read a PHYLIP matrix or a labelled square table";
    type Inputs<'a> = ();
    type Output = Distances;

    fn files(&self) -> Vec<PathBuf> {
        vec![self.path.clone()]
    }

    fn run(&self, (): Self::Inputs<'_>, context: &mut Context) -> Result<Distances> {
        let distances = read::distances::read(&self.path, context.runtime.memory, context.runtime.progress)?;
        context.finding(format!("Read the distances between {}.", count(distances.names.len(), "sample")));
        context.sample_columns(Table::of_samples(&distances.names));
        Ok(distances)
    }
}
