use std::collections::BTreeMap;

use ndarray::{Array, ArrayD, Dimension};
use serde::{Deserialize, Serialize, de::DeserializeOwned};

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
