use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use serde::{Deserialize, Serialize};

/// Families that are smaller than this on average are households, not populations.
const MIN_GROUP_SIZE: usize = 5;

/// PLINK's family and individual id of each sample, by its name. It is empty if no sample has a family.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Families(Arc<BTreeMap<String, [String; 2]>>);

impl Families {
    /// The FID and IID of each of `names`. The FID `0` stands for none.
    pub fn new(names: &[String], ids: Vec<[String; 2]>) -> Self {
        if ids.iter().all(|[family, _]| family == "0") {
            return Self::default();
        }
        Self(Arc::new(names.iter().cloned().zip(ids).collect()))
    }

    /// Whether no sample has a family.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// A sample's FID and IID, as PLINK writes them.
    pub fn ids<'a>(&'a self, sample: &'a str) -> [&'a str; 2] {
        self.0.get(sample).map_or(["0", sample], |[family, individual]| [family, individual])
    }

    /// A sample's family, if it has one.
    pub fn of<'a>(&'a self, sample: &'a str) -> Option<&'a str> {
        Some(self.ids(sample)[0]).filter(|&family| family != "0")
    }

    /// Whether the families look like populations or breeds.
    pub fn are_groups(&self) -> bool {
        let distinct: BTreeSet<&str> = self.0.keys().filter_map(|sample| self.of(sample)).collect();
        (2..=self.0.len() / MIN_GROUP_SIZE).contains(&distinct.len())
    }
}
