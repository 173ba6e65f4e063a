//! Finding a table's genes by the names that a user's file has for them.

use std::collections::HashMap;

use crate::data::Features;

/// The genes of a table, by id and by symbol.
///
/// ```
/// use popscape::{data::Features, method::genes::GeneIndex};
///
/// let genes = ["ENSG00000141510.18", "Myc"].map(String::from).to_vec();
/// let index = GeneIndex::new(&Features::new(vec![], genes, ndarray::Array2::zeros((0, 2))));
/// assert_eq!([index.find("ENSG00000141510"), index.find("MYC")], [[0], [1]]);
/// ```
#[derive(Clone, Debug, Default)]
pub struct GeneIndex {
    exact: HashMap<String, Vec<usize>>,
    /// By the keys that [`loosely`] gives.
    loose: HashMap<String, Vec<usize>>,
}

impl GeneIndex {
    /// Indexes the ids, the symbols, and each member of a group such as `P12345;Q67890`.
    pub fn new(table: &Features) -> Self {
        let mut index = Self::default();
        for (gene, (id, symbol)) in table.genes.iter().zip(table.gene_symbols()).enumerate() {
            // A repeated id has a number behind it.
            let stem = id.rsplit_once('#').map_or(id.as_str(), |(stem, _)| stem);
            let members = [stem, symbol]
                .into_iter()
                .flat_map(|name| name.split(';'))
                .flat_map(|name| name.split("///"));
            for name in [id, symbol].into_iter().chain(members.map(str::trim)) {
                for genes in [index.exact.entry(name.to_owned()), index.loose.entry(loosely(name))] {
                    let genes = genes.or_default();
                    genes.extend((genes.last() != Some(&gene)).then_some(gene));
                }
            }
        }
        index
    }

    /// The genes of this name, in the table's order. Case and versions count only where they decide.
    pub fn find(&self, name: &str) -> &[usize] {
        self.exact.get(name).or_else(|| self.loose.get(&loosely(name))).map_or(&[], Vec::as_slice)
    }
}

/// A name in capitals, and without the version of an Ensembl or RefSeq id.
fn loosely(name: &str) -> String {
    let is_versioned = name.starts_with("ENS") || name.get(2..3) == Some("_");
    let stem = name.rsplit_once('.').filter(|(_, version)| is_versioned && version.parse::<u16>().is_ok());
    stem.map_or(name, |(stem, _)| stem).to_uppercase()
}
