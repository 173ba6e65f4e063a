//! A saved model.

use std::{
    io::Read,
    path::{Path, PathBuf},
};

use ndarray::ArrayD;
use safetensors::{Dtype, SafeTensors, tensor::TensorView};

use super::open;
use crate::{
    Error, Result,
    data::{Archive, Manifest, Tensor},
};

const NOT_A_MODEL: &str =
    "this is not a popscape model; give the model.safetensors that `run` or `pca` wrote";

/// The model file that `path` stands for: itself, or the one in it if it is a results folder.
pub(crate) fn locate(path: &Path) -> PathBuf {
    if path.is_dir() { path.join("model.safetensors") } else { path.to_owned() }
}

/// Reads a model file.
pub fn read(path: &Path) -> Result<Archive> {
    // The file begins with a length of eight bytes and the metadata. Any other is refused unread.
    let start = format!(r#"{{"__metadata__":{{"{}""#, Manifest::KEY);
    let (head, mut stream) = open::peek(open::raw(path)?, 8 + start.len() as u64).map_err(Error::io(path))?;
    if head.get(8..) != Some(start.as_bytes()) {
        return Err(Error::in_file(path, NOT_A_MODEL));
    }
    let mut bytes = Vec::new();
    stream.read_to_end(&mut bytes).map_err(Error::io(path))?;
    parse(&bytes).map_err(|cause| Error::in_file(path, cause))
}

/// The archive in the bytes of a model file, or what is wrong with them. No array is allocated
/// that is larger than its bytes in the file.
pub fn parse(bytes: &[u8]) -> std::result::Result<Archive, String> {
    fn damaged(cause: impl std::fmt::Display) -> String {
        format!("the model is damaged or cut short ({cause}); copy or fit it again")
    }
    let (_, header) = SafeTensors::read_metadata(bytes).map_err(damaged)?;
    let json = header.metadata().as_ref().and_then(|keys| keys.get(Manifest::KEY)).ok_or(NOT_A_MODEL)?;
    let manifest: serde_json::Value = serde_json::from_str(json).map_err(damaged)?;
    if let Some(format) = manifest["format"].as_u64().filter(|&format| format > Manifest::FORMAT.into()) {
        let newest = Manifest::FORMAT;
        return Err(format!(
            "the model has format {format} and this popscape reads up to {newest}; upgrade it"
        ));
    }
    let Manifest { blake3, settings, .. } = serde_json::from_value(manifest).map_err(damaged)?;
    let mut archive = Archive { settings, ..Archive::default() };
    for (name, view) in SafeTensors::deserialize(bytes).map_err(damaged)?.iter() {
        let tensor =
            tensor(&view).ok_or_else(|| damaged(format!("`{name}` has an impossible type or shape")))?;
        archive.tensors.insert(name.to_owned(), tensor);
    }
    if archive.digest() == blake3 { Ok(archive) } else { Err(damaged("its checksum does not match")) }
}

fn tensor(view: &TensorView) -> Option<Tensor> {
    fn array<T: bytemuck::Pod>(view: &TensorView) -> Option<ArrayD<T>> {
        // An array of no elements could claim any length along its other axes.
        let plausible = !view.data().is_empty() || view.shape().iter().all(|&length| length <= 1 << 16);
        ArrayD::from_shape_vec(view.shape(), bytemuck::pod_collect_to_vec(view.data()))
            .ok()
            .filter(|_| plausible)
    }
    match view.dtype() {
        Dtype::F32 => array(view).map(Tensor::F32),
        Dtype::F64 => array(view).map(Tensor::F64),
        Dtype::U64 => array(view).map(Tensor::U64),
        Dtype::U8 => array(view).map(Tensor::U8),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use ndarray::array;

    use super::*;

    fn saved() -> (Archive, Vec<u8>) {
        let mut archive = Archive::default();
        archive.put("a", array![[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]].reversed_axes());
        archive.put("b", array![1.5f32]);
        archive.put_names("c", &["x\ny".into()]);
        archive.put_setting("d", &7);
        let mut bytes = Vec::new();
        crate::write::model::write(&mut bytes, &archive).unwrap();
        (archive, bytes)
    }

    #[test]
    fn what_is_written_is_read() {
        let (archive, bytes) = saved();
        assert_eq!(parse(&bytes), Ok(archive));
    }

    #[test]
    fn no_cut_or_changed_byte_gives_another_model() {
        let (archive, bytes) = saved();
        for index in 0..bytes.len() {
            assert!(parse(&bytes[..index]).is_err());
            let mut changed = bytes.clone();
            changed[index] ^= 1;
            assert!(parse(&changed).ok().is_none_or(|read| read == archive), "byte {index}");
        }
    }

    #[test]
    fn absurd_shapes_are_refused() {
        for shape in ["[1000000000000,1000000000000]", "[0,1000000000000]"] {
            let header = format!(
                r#"{{"__metadata__":{{"popscape":"{{\"format\":1,\"blake3\":\"\",\"settings\":{{}}}}"}},
                "a":{{"dtype":"F64","shape":{shape},"data_offsets":[0,0]}}}}"#
            );
            let bytes = [&(header.len() as u64).to_le_bytes(), header.as_bytes()].concat();
            let cause = parse(&bytes).unwrap_err();
            assert!(cause.contains("damaged") && !cause.contains("checksum"), "{cause}");
        }
    }
}
