//! What a VAE tells the user.

use crate::{
    data::wording::{count, thousands},
    method::embed::vae::{Architecture, Assessment, Likelihood, Matrix, Size, Vae, VaeParams},
    pipeline::Context,
};

const KINGMA: &str = "Kingma DP, Welling M (2014). Auto-encoding variational Bayes. International Conference on Learning Representations.";
const BATTEY: &str = "Battey CJ, Coffing GC, Kern AD (2021). Visualizing population structure with variational autoencoders. G3 11, jkaa036.";
const MAATEN: &str = "van der Maaten L, Hinton G (2008). Visualizing data using t-SNE. Journal of Machine Learning Research 9, 2579-2605.";

pub fn tell(vae: &Vae, params: &VaeParams, matrix: Matrix, context: &mut Context) {
    let Assessment { held_out, gain, .. } = vae.assessment;
    let name = if params.architecture == Architecture::Autoencoder { "autoencoder" } else { "VAE" };
    let baseline = if vae.likelihood == Likelihood::Binomial { "allele frequencies" } else { "gene means" };
    let rival = format!("{} better than {baseline} alone", count(held_out, "held-out sample"));
    let measure = format!("a gain in log-likelihood of {:.1} a sample", (gain * 10.0).round() / 10.0 + 0.0);
    context.finding(match vae.embedding.informative {
        Some(0) => format!(
            "With the {name}, no structure was found: it does not predict {rival} ({measure}). \
             Read no groups into its picture."
        ),
        _ => format!("The {name} found structure: it predicts {rival} ({measure})."),
    });
    if params.search_network_sizes && vae.size.depth > 0 {
        let (tried, kept) = (count(vae.tried.len(), "network"), layers(vae.size));
        context.decision(
            format!("Of {tried}, the one with {kept} did best on the held-out samples."),
            "--depth, --width",
        );
    }
    if params.architecture != Architecture::Compact && vae.kept_epoch == params.max_epochs {
        context.warning(format!("The {name} was still improving at its last epoch; raise --max-epochs."));
    }
    describe(vae, params, matrix, context);
}

fn layers(Size { depth, width }: Size) -> String {
    match depth {
        0 => "no hidden layer".to_owned(),
        _ => format!("{} of {}", count(depth, "hidden layer"), count(width, "unit")),
    }
}

fn describe(vae: &Vae, params: &VaeParams, matrix: Matrix, context: &mut Context) {
    let (likelihood, feature) = match vae.likelihood {
        Likelihood::Binomial => ("binomial", "variant"),
        Likelihood::Gaussian => ("Gaussian", "gene"),
        Likelihood::NegativeBinomial => ("negative binomial", "gene"),
    };
    let kind = match params.architecture {
        Architecture::Autoencoder => "An autoencoder",
        _ => "A variational autoencoder (Kingma and Welling 2014)",
    };
    let mut text = format!(
        "{kind} with {} and a {likelihood} likelihood for {} was trained by Adam on {} samples and assessed on {} others. \
         Its encoder and decoder each had {}",
        count(params.latent_dim, "latent dimension"),
        count(matrix.features(), feature),
        thousands(vae.assessment.training),
        thousands(vae.assessment.held_out),
        layers(vae.size),
    );
    let mut citations = if params.architecture == Architecture::Autoencoder { vec![] } else { vec![KINGMA] };
    match vae.pcs {
        None => {
            text +=
                &format!(", after Battey et al. (2021); the weights of epoch {} were kept.", vae.kept_epoch);
            citations.push(BATTEY);
        }
        Some(pcs) => {
            text += &format!(
                ". The encoder read {}, and the latent means were drawn weakly towards the leading ones",
                count(pcs, "PC")
            );
            if vae.size.depth > 0 {
                text += " and also trained to keep neighbours together with the t-SNE objective (van der Maaten and Hinton 2008)";
                citations.push(MAATEN);
            }
            text += ".";
        }
    }
    context.method(text, &citations);
}
