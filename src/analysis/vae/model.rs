//! The VAE's part of a saved model.

use ndarray::ArrayView2;

use super::LatentSpace;
use crate::{
    Result,
    analysis::recipe::ModelPart,
    data::{Archive, Space},
    method::{
        embed::{
            pca,
            vae::{Encoder, SPACE},
        },
        project::{Placed, Placer, Reads},
    },
};

impl ModelPart for LatentSpace {
    fn archive(&self) -> Option<&Archive> {
        Some(&self.0.model).filter(|model| **model != Archive::default())
    }

    /// Even an encoder that reads no PCs takes its features from the PCA.
    fn reads(&self) -> Option<&Space> {
        Some(const { &pca::SPACE })
    }

    fn gives(&self) -> Option<&Space> {
        Some(&self.0.space)
    }
}

pub fn placer(archive: &Archive) -> Result<Option<Box<dyn Placer>>> {
    Ok(Encoder::from_archive(archive)?.map(|encoder| Box::new(encoder) as _))
}

impl Placer for Encoder {
    fn reads(&self) -> Option<Reads<'_>> {
        self.projection().map(|(centres, weights)| Reads::Sums(centres, weights))
    }

    fn place(&self, sums: Option<ArrayView2<f64>>, placed: &mut Placed) -> Result<()> {
        let latent = match sums {
            Some(sums) => self.encode(sums)?,
            None => self.encode(placed.coordinates_in(&pca::SPACE.id)?)?,
        };
        placed.columns =
            std::mem::take(&mut placed.columns).matrix(latent.view(), |axis| SPACE.axis_name(axis));
        placed.coordinates.push((SPACE.id.into(), latent));
        Ok(())
    }
}
