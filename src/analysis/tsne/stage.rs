use std::borrow::Cow::Borrowed;

use serde::{Deserialize, Serialize};

use super::TsneMap;
use crate::{
    Result,
    analysis::cluster::Coordinates,
    data::{Archive, Embedding, Space, wording::count},
    method::{
        cluster::describe_axes,
        embed::tsne::{TsneParams, embed},
    },
    params::{default_from_flags, require},
    pipeline::{Context, Stage},
};

const SPACE: Space = Space {
    id: Borrowed("Tsne"),
    title: Borrowed("t-SNE map"),
    column: Borrowed("tsne"),
    label: Borrowed("t-SNE "),
    axis: None,
    flag: None,
};

const CITATIONS: [&str; 2] = [
    "van der Maaten L, Hinton G (2008). Visualizing data using t-SNE. Journal of Machine Learning Research \
     9:2579-2605.",
    "van der Maaten L (2014). Accelerating t-SNE using tree-based algorithms. Journal of Machine Learning \
     Research 15:3221-3245.",
];

/// Maps the samples of an embedding, a table or genotypes in two dimensions.
#[derive(Clone, Debug, clap::Args, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[command(next_help_heading = "t-SNE")]
pub struct Tsne {
    /// How many leading PCs or latent axes are mapped [default: those that hold structure]
    #[arg(id = "tsne-axes", long = "tsne-axes", value_name = "N")]
    pub axes: Option<usize>,
    /// The method's parameters
    #[command(flatten)]
    #[serde(flatten)]
    pub params: TsneParams,
}
default_from_flags!(Tsne);

impl Stage for Tsne {
    const KIND: &str = "tsne";
    const ABOUT: &str = "Map the samples in two dimensions by t-SNE";
    type Inputs<'a> = (Coordinates<'a>,);
    type Output = TsneMap;

    fn check(&self) -> Result<()> {
        require(self.axes != Some(0), "--tsne-axes", "at least 1")?;
        self.params.check()
    }

    fn run(&self, (coordinates,): Self::Inputs<'_>, context: &mut Context) -> Result<TsneMap> {
        // One axis alone would be drawn as strings that are not there.
        let given = if let Coordinates::Embedding(embedding) = coordinates { Some(embedding) } else { None };
        let widened = given.filter(|given| given.informative == Some(1)).map(|given| given.shown);
        let points = coordinates.points(self.axes.or(widened), context)?;
        let (n, axes) = points.values.dim();
        context.runtime.memory.require(self.params.bytes_for(n, axes), "t-SNE")?;
        let map =
            embed(points.values.view(), None, &self.params, context.runtime.seed, context.runtime.progress)?;

        let (axes, perplexity) = (
            describe_axes(points.space.as_ref(), axes),
            (self.params.perplexity_for(n) * 10.0).round() / 10.0,
        );
        if self.axes.is_none() && given.is_some() {
            context.decision(format!("t-SNE mapped {axes}."), "--tsne-axes");
        }
        if self.params.perplexity_for(n) < self.params.perplexity {
            context.warning(format!(
                "The perplexity was lowered to {perplexity}, the most that {n} samples allow."
            ));
        }
        let informative = given.and_then(|given| given.informative).map(|axes| axes.min(1) * 2);
        if informative == Some(0) {
            context.warning("No axis holds structure, so any clumps in the t-SNE map are chance.");
        }
        context.finding(format!(
            "The t-SNE map has a KL divergence of {:.3}. It keeps neighbours together; the sizes of its clumps and the gaps between them mean little.",
            map.kl_divergence
        ));
        let text = format!(
            "Samples were mapped from {axes} by Barnes-Hut t-SNE (van der Maaten and Hinton 2008; van der Maaten 2014), with a perplexity of {perplexity} and {}.",
            count(self.params.iterations, "iteration")
        );
        context.method(text, &CITATIONS);

        let embedding = Embedding {
            space: SPACE,
            samples: points.samples,
            coordinates: map.coordinates,
            shown: 2,
            informative,
            fitted: points.fitted,
            regional: Vec::new(),
            regional_features: Vec::new(),
            variance_fractions: Vec::new(),
            model: Archive::default(),
        };
        let table = embedding.table();
        context.table("", &table)?;
        context.sample_columns(table);
        Ok(TsneMap(embedding))
    }
}
