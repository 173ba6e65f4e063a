use std::fmt;

use serde::{Deserialize, Serialize};

use crate::data::{
    Alignment, Archive, Clustering, Distances, Embedding, Features, Genotypes, Heatmap, Kinship, Sheet, Tree,
};

/// The type of a stage's result, against which a plan is checked before it runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Kind {
    Genotypes,
    Features,
    Alignment,
    Distances,
    Sheet,
    Kinship,
    Pca,
    Vae,
    Tsne,
    Clustering,
    Tree,
    Heatmap,
    Model,
    /// The stage only writes files.
    Nothing,
}

impl fmt::Display for Kind {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(match self {
            Self::Genotypes => "genotypes",
            Self::Features => "a table",
            Self::Alignment => "an alignment",
            Self::Distances => "distances",
            Self::Sheet => "a sample sheet",
            Self::Kinship => "kinship",
            Self::Pca => "PCs",
            Self::Vae => "a latent space",
            Self::Tsne => "a t-SNE map",
            Self::Clustering => "clusters",
            Self::Tree => "a tree",
            Self::Heatmap => "a heatmap",
            Self::Model => "a model",
            Self::Nothing => "only files",
        })
    }
}

/// A type that a [`Value`] can hold.
pub trait Held {
    /// The content of `value`, if it has this type.
    fn within(value: &Value) -> Option<&Self>;
}

macro_rules! values {
    ($($name:ident),+) => {
        /// A stage's result.
        #[derive(Debug, Serialize, Deserialize)]
        #[allow(missing_docs)]
        pub enum Value {
            Nothing,
            $($name(Box<$name>)),+
        }

        $(
            impl From<$name> for Value {
                fn from(held: $name) -> Self {
                    Self::$name(Box::new(held))
                }
            }

            impl Held for $name {
                fn within(value: &Value) -> Option<&Self> {
                    match value {
                        Value::$name(held) => Some(held),
                        _ => None,
                    }
                }
            }
        )+
    };
}
values!(
    Genotypes, Features, Alignment, Distances, Sheet, Kinship, Embedding, Clustering, Tree, Heatmap, Archive
);

impl Value {
    /// The samples of a result that has some.
    pub fn samples(&self) -> Option<&[String]> {
        Some(match self {
            Self::Genotypes(genotypes) => genotypes.samples(),
            Self::Features(features) => &features.samples,
            Self::Alignment(alignment) => &alignment.names,
            Self::Distances(distances) => &distances.names,
            Self::Embedding(embedding) => &embedding.samples,
            Self::Clustering(clustering) => &clustering.samples,
            _ => return None,
        })
    }
}
