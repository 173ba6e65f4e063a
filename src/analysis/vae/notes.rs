//! What a VAE tells the user.

use crate::{
    data::wording::{count, thousands},
    method::embed::vae::{
        Architecture, Assessment, Epoch, Likelihood, Matrix, Safeguard, Size, Vae, VaeParams, Verdict,
    },
    pipeline::Context,
};

const KINGMA: &str = "Kingma DP, Welling M (2014). Auto-encoding variational Bayes. International Conference on Learning Representations.";
const BATTEY: &str = "Battey CJ, Coffing GC, Kern AD (2021). Visualizing population structure with variational autoencoders. G3 11, jkaa036.";
const KRUSKAL: &str = "Kruskal JB (1964). Multidimensional scaling by optimizing goodness of fit to a nonmetric hypothesis. Psychometrika 29, 1-27.";

pub fn tell(vae: &Vae, params: &VaeParams, matrix: Matrix, context: &mut Context) {
    let Assessment { held_out, gain, .. } = vae.assessment;
    let name = if params.architecture == Architecture::Autoencoder { "autoencoder" } else { "VAE" };
    let baseline = if vae.likelihood == Likelihood::Binomial { "allele frequencies" } else { "gene means" };
    let rival = format!("{} better than {baseline} alone", count(held_out, "held-out sample"));
    let measure = format!("a gain in log-likelihood of {:.1} a sample", (gain * 10.0).round() / 10.0 + 0.0);
    context.finding(match vae.verdict {
        Verdict::Structure => format!("The {name} found structure: it predicts {rival} ({measure})."),
        Verdict::NoStructure => format!(
            "With the {name}, no structure was found: it does not predict {rival} ({measure}). \
             Read no groups into its picture."
        ),
        Verdict::Unconfirmed => format!(
            "The {name} does not predict {rival} ({measure}), though some PCs are real. \
             Trust its picture only where it agrees with them."
        ),
        Verdict::TooFew => format!(
            "The {name} was not tested for structure: that takes {} held-out samples, and it had {held_out}. \
             Trust its picture only where it agrees with the real PCs.",
            Assessment::MIN_JUDGES
        ),
    });
    if vae.size.depth == 0 && vae.embedding.informative.is_some_and(|axes| axes > 0) && vae.tried.len() == 1 {
        context.decision(
            "A network could add only noise to the leading PCs, so the VAE is linear and its map is theirs.",
            "--depth",
        );
    }
    if params.search_network_sizes && vae.size.depth > 0 {
        let (tried, kept) = (count(vae.tried.len(), "network"), layers(vae.size));
        context.decision(
            format!("Of {tried}, the one with {kept} did best on the held-out samples."),
            "--depth, --width",
        );
    }
    if params.architecture != Architecture::Compact && is_improving(&vae.history, params.max_epochs) {
        context.warning(format!("The {name} was still improving at its last epoch; raise --max-epochs."));
    }
    match vae.safeguard {
        Some(Safeguard::SavedPcs) => context.finding(format!(
            "This {name} could memorise its samples' genotypes, so its saved model keeps only what the saved PCs \
             show. `project` will place those samples near their points, not on them."
        )),
        Some(Safeguard::Unsaved) => context.finding(format!(
            "The {name} is not saved: without PCs as an input, its model could give the samples' genotypes away."
        )),
        Some(Safeguard::Frequencies) | None => {}
    }
    describe(vae, params, matrix, context);
}

/// Whether the held-out loss was lowest at the last epoch that was allowed.
fn is_improving(history: &[Epoch], max_epochs: usize) -> bool {
    history
        .get(max_epochs - 1)
        .is_some_and(|last| history.iter().all(|epoch| epoch.held_out_loss >= last.held_out_loss))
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
            text += &format!(". The encoder read {}", count(pcs, "PC"));
            if params.stress_weight > 0.0 {
                text += &format!(
                    ", and the loss was the negative evidence lower bound plus {} times the stress (Kruskal 1964) \
                     between distances in the latent space and on those PCs",
                    params.stress_weight
                );
                citations.push(KRUSKAL);
            }
            text += ".";
        }
    }
    context.method(text, &citations);
}
