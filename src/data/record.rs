use serde::{Deserialize, Serialize};

use super::Table;

/// What a stage has to tell, apart from its result: small enough to keep for the whole run.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Record {
    /// The stage's name in the plan.
    pub stage: String,
    /// The kind of stage, such as `pca`.
    pub kind: String,
    /// Why it was skipped, if it was.
    pub skipped: Option<String>,
    /// Its decisions, findings and warnings.
    pub notes: Vec<Note>,
    /// Its columns for `samples.tsv`, each table led by `sample`.
    pub sample_columns: Vec<Table>,
    /// The tables that it wrote, each under the middle of its file name: `variance` for
    /// `pca.variance.tsv`, and the empty string for `pca.tsv`.
    pub tables: Vec<(String, Table)>,
    /// The files that it wrote, relative to the results folder.
    pub files: Vec<String>,
}

impl Record {
    /// The table written under `name`.
    pub fn table(&self, name: &str) -> Option<&Table> {
        self.tables.iter().find(|(written, _)| written == name).map(|(_, table)| table)
    }
}

/// One thing to tell the user, in plain sentences.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Note {
    /// What sort of thing it is.
    pub topic: Topic,
    /// The sentences.
    pub text: String,
    /// The flag that overrides a decision.
    pub flag: Option<String>,
}

/// What a [`Note`] is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Topic {
    /// A choice made for the user.
    Decision,
    /// A result.
    Finding,
    /// Something that deserves a look.
    Warning,
    /// A sentence for a paper's methods section.
    Method,
    /// A reference that such a sentence cites.
    Citation,
}
