use serde::{Deserialize, Serialize};

use super::Table;

/// What a stage has to tell, apart from its result: small enough to keep for the whole run.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Record {
    /// The stage's name in the plan.
    pub stage: String,
    /// Why it was skipped, if it was.
    pub skipped: Option<String>,
    /// Its decisions, findings and warnings.
    pub notes: Vec<Note>,
    /// Its columns for `samples.tsv`, each table led by `sample`.
    pub sample_columns: Vec<Table>,
    /// The user's own columns for `samples.tsv`, likewise.
    pub sheet_columns: Vec<Table>,
    /// What the filters took, up to and including this stage.
    pub filters: Vec<FilterStep>,
    /// The figures that need nothing from other stages.
    pub charts: Vec<Figure>,
    /// The files that it wrote, relative to the results folder.
    pub files: Vec<String>,
}

/// What one filter took.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct FilterStep {
    /// What it filters: `sample`, `variant` or `gene`.
    pub noun: String,
    /// Why they went, in words that follow "12 variants".
    pub reason: String,
    /// How many went.
    pub removed: usize,
    /// How many stayed.
    pub remaining: usize,
}

impl FilterStep {
    /// How many it was given.
    pub fn before(&self) -> usize {
        self.removed + self.remaining
    }
}

/// A finished figure.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Figure {
    /// Its file's name less the extension, such as `pca.scree`.
    pub name: String,
    /// What it shows, in a few words.
    pub title: String,
    /// How to read it.
    pub caption: String,
    /// The drawing.
    pub svg: String,
    /// Whether it shows a result, and so comes before the figures that check one.
    pub leads: bool,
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
