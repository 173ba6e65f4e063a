//! What a result contributes to the figures and the page.

use std::any::Any;

use serde::Serialize;

use super::{Study, layout::cloud::Cloud};
use crate::data::Figure;

/// A result that is shown. `stage` is the name of the stage that gave it.
pub trait Drawn: Any + Sync {
    /// The samples that it shows.
    fn samples(&self) -> &[String];

    /// What the page says of it in large type.
    fn headlines(&self) -> Vec<Headline> {
        Vec::new()
    }

    /// Its samples as points, which get scatter plots and a linked plot on the page.
    fn cloud<'a>(&'a self, _stage: &'a str) -> Option<Cloud<'a>> {
        None
    }

    /// The figures that the page shows as they are.
    fn charts(&self, _stage: &str, _study: &Study) -> Vec<Figure> {
        Vec::new()
    }

    /// Its own linked plot on the page.
    fn panel(&self, _stage: &str, _study: &Study) -> Option<Panel> {
        None
    }

    /// The figures of what the page shows in that panel.
    fn panel_figures(&self, _stage: &str, _study: &Study) -> Vec<Figure> {
        Vec::new()
    }
}

/// A count in large type, such as "12 PCs with structure". The first of each noun is shown.
pub struct Headline {
    pub count: usize,
    pub noun: &'static str,
    /// What follows the noun.
    pub rest: String,
    /// Whether it is the size of the data, which comes before what was found.
    pub is_size: bool,
}

impl Headline {
    /// A count of what was found.
    pub fn found(count: usize, noun: &'static str, rest: &str) -> Self {
        Self { count, noun, rest: rest.to_owned(), is_size: false }
    }

    /// A count of what was analysed.
    pub fn size(count: usize, noun: &'static str, rest: &str) -> Self {
        Self { is_size: true, ..Self::found(count, noun, rest) }
    }
}

/// A plot that an analysis's own script draws on the page.
#[derive(Serialize)]
pub struct Panel {
    /// The key under which the script registers itself in `PANELS`.
    pub name: &'static str,
    #[serde(skip)]
    pub script: &'static str,
    /// What that script is given.
    pub data: serde_json::Value,
}
