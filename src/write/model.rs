//! A model as a safetensors file.

use std::io::{self, Write};

use safetensors::{Dtype, tensor::TensorView};

use crate::data::{Archive, Manifest, Tensor};

/// Writes an archive. The same archive always gives the same bytes.
pub fn write(out: &mut dyn Write, archive: &Archive) -> io::Result<()> {
    let contents: Vec<_> = archive.tensors.values().map(Tensor::shape_and_bytes).collect();
    let mut views = Vec::new();
    for ((name, tensor), (shape, bytes)) in archive.tensors.iter().zip(&contents) {
        let dtype = match tensor {
            Tensor::F32(_) => Dtype::F32,
            Tensor::F64(_) => Dtype::F64,
            Tensor::U64(_) => Dtype::U64,
            Tensor::U8(_) => Dtype::U8,
        };
        views.push((name, TensorView::new(dtype, shape.to_vec(), bytes).map_err(io::Error::other)?));
    }
    let manifest =
        Manifest { format: Manifest::FORMAT, blake3: archive.digest(), settings: archive.settings.clone() };
    // A single key, since safetensors writes several in no fixed order.
    let metadata = [(Manifest::KEY.to_owned(), serde_json::to_string(&manifest)?)].into();
    out.write_all(&safetensors::serialize(views, Some(metadata)).map_err(io::Error::other)?)
}
