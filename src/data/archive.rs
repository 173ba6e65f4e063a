use std::{borrow::Cow, collections::BTreeMap};

use ndarray::{Array, Array1, ArrayD, Dimension, Ix1};
use serde::{Deserialize, Serialize, de::DeserializeOwned};

use super::{Variant, Variants};
use crate::{Error, Result};

/// An array of one of the element types that a model holds.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[allow(missing_docs)]
pub enum Tensor {
    F32(ArrayD<f32>),
    F64(ArrayD<f64>),
    U64(ArrayD<u64>),
    U8(ArrayD<u8>),
}

impl Tensor {
    /// Its shape, and its elements' bytes with the last index running fastest.
    pub fn shape_and_bytes(&self) -> (&[usize], Cow<'_, [u8]>) {
        fn of<T: bytemuck::Pod>(array: &ArrayD<T>) -> (&[usize], Cow<'_, [u8]>) {
            let reordered =
                || bytemuck::cast_slice(&array.iter().copied().collect::<Vec<T>>()).to_vec().into();
            (
                array.shape(),
                array.as_slice().map_or_else(reordered, |slice| bytemuck::cast_slice(slice).into()),
            )
        }
        match self {
            Self::F32(array) => of(array),
            Self::F64(array) => of(array),
            Self::U64(array) => of(array),
            Self::U8(array) => of(array),
        }
    }
}

/// An element type of [`Tensor`].
pub trait Element: Clone {
    /// Wraps an array.
    fn wrap(array: ArrayD<Self>) -> Tensor;
    /// The array, if the tensor has this element type and no NaN.
    fn unwrap(tensor: &Tensor) -> Option<&ArrayD<Self>>;
}

macro_rules! elements {
    ($($variant:ident($element:ty)),+) => {$(
        impl Element for $element {
            fn wrap(array: ArrayD<Self>) -> Tensor {
                Tensor::$variant(array)
            }

            fn unwrap(tensor: &Tensor) -> Option<&ArrayD<Self>> {
                match tensor {
                    Tensor::$variant(array) if !array.iter().any(|&x| (x as f64).is_nan()) => Some(array),
                    _ => None,
                }
            }
        }
    )+};
}
elements!(F32(f32), F64(f64), U64(u64), U8(u8));

/// What a fitted method needs in order to place or generate samples: named arrays and small
/// settings. Names begin with the method's, as in `pca.loadings`, so that archives merge into one
/// model file. An archive holds no individual's genotypes.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Archive {
    /// The arrays, by name.
    pub tensors: BTreeMap<String, Tensor>,
    /// The settings, by name, each as JSON.
    pub settings: BTreeMap<String, String>,
}

/// What a model file holds besides its arrays, as JSON under the metadata key [`Manifest::KEY`].
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Manifest {
    /// The version of the file's layout.
    pub format: u32,
    /// [`Archive::digest`].
    pub blake3: String,
    /// [`Archive::settings`].
    pub settings: BTreeMap<String, String>,
}

impl Manifest {
    /// The one key of the file's metadata.
    pub const KEY: &str = "popscape";
    /// The format that is written, and the newest that can be read.
    pub const FORMAT: u32 = 1;
}

impl Archive {
    /// Stores an array.
    pub fn put<T: Element, D: Dimension>(&mut self, name: &str, array: Array<T, D>) {
        self.tensors.insert(name.to_owned(), T::wrap(array.into_dyn()));
    }

    /// Stores a setting.
    pub fn put_setting(&mut self, name: &str, value: &impl Serialize) {
        let json = serde_json::to_string(value).expect("settings are plain data");
        self.settings.insert(name.to_owned(), json);
    }

    /// Stores a long list of names, as the bytes of a JSON array.
    pub fn put_names(&mut self, name: &str, names: &[String]) {
        self.put(name, Array1::from(serde_json::to_vec(names).expect("names are plain data")));
    }

    /// Stores variants, as arrays whose names begin with `name`.
    pub fn put_variants(&mut self, name: &str, variants: &Variants) {
        let mut text: Vec<u8> = Vec::new();
        for variant in variants.iter() {
            for piece in [variant.id, "\t", variant.reference, "\t", variant.alternate, "\n"] {
                text.extend(piece.as_bytes());
            }
        }
        self.put_names(&format!("{name}.contigs"), &variants.contigs);
        self.put(&format!("{name}.contig"), Array1::from_iter(variants.iter().map(|v| u64::from(v.contig))));
        self.put(&format!("{name}.position"), Array1::from_iter(variants.iter().map(|v| v.position)));
        self.put(&format!("{name}.text"), Array1::from(text));
    }

    /// Whether an array or a setting has this name.
    pub fn has(&self, name: &str) -> bool {
        self.tensors.contains_key(name) || self.settings.contains_key(name)
    }

    /// An array, in standard layout. Its shape comes from a file, so the caller checks it.
    pub fn get<T: Element, D: Dimension>(&self, name: &str) -> Result<Array<T, D>> {
        let array = self.tensors.get(name).and_then(T::unwrap);
        array
            .and_then(|array| array.as_standard_layout().into_owned().into_dimensionality().ok())
            .ok_or_else(|| Self::damaged(name))
    }

    /// A setting.
    pub fn setting<T: DeserializeOwned>(&self, name: &str) -> Result<T> {
        let json = self.settings.get(name);
        json.and_then(|json| serde_json::from_str(json).ok()).ok_or_else(|| Self::damaged(name))
    }

    /// What [`Archive::put_names`] stored.
    pub fn names(&self, name: &str) -> Result<Vec<String>> {
        serde_json::from_slice(&self.list(name)?).map_err(|_| Self::damaged(name))
    }

    /// What [`Archive::put_variants`] stored.
    pub fn variants(&self, name: &str) -> Result<Variants> {
        let damaged = || Self::damaged(name);
        let mut variants = Variants::on(self.names(&format!("{name}.contigs"))?);
        let contigs: Vec<u64> = self.list(&format!("{name}.contig"))?;
        let positions: Vec<u64> = self.list(&format!("{name}.position"))?;
        let text = String::from_utf8(self.list(&format!("{name}.text"))?).map_err(|_| damaged())?;
        for ((&contig, &position), line) in contigs.iter().zip(&positions).zip(text.split_terminator('\n')) {
            let (id, alleles) = line.split_once('\t').ok_or_else(damaged)?;
            let (reference, alternate) = alleles.split_once('\t').ok_or_else(damaged)?;
            let contig =
                (contig < variants.contigs.len() as u64).then_some(contig as u32).ok_or_else(damaged)?;
            variants.push(Variant { contig, position, id, reference, alternate });
        }
        (variants.len() == contigs.len()).then_some(variants).ok_or_else(damaged)
    }

    /// An array of one dimension.
    pub fn list<T: Element>(&self, name: &str) -> Result<Vec<T>> {
        Ok(self.get::<T, Ix1>(name)?.to_vec())
    }

    /// A digest of all that it holds, by which a damaged file is told.
    pub fn digest(&self) -> String {
        let mut hasher = blake3::Hasher::new();
        for (name, tensor) in &self.tensors {
            let (shape, bytes) = tensor.shape_and_bytes();
            hasher.update(format!("{name}\0{shape:?}\0").as_bytes()).update(&bytes);
        }
        for (name, json) in &self.settings {
            hasher.update(format!("{name}\0{json}\0").as_bytes());
        }
        hasher.finalize().to_string()
    }

    /// Adds all that `other` holds.
    pub fn merge(&mut self, other: &Self) {
        self.tensors.extend(other.tensors.clone());
        self.settings.extend(other.settings.clone());
    }

    /// The error for a part that is absent or does not fit the others.
    pub fn damaged(name: &str) -> Error {
        Error::Data(format!("the model is damaged: its `{name}` is missing or malformed; fit it again"))
    }
}
