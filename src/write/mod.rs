//! Data to bytes, one file a format.

pub mod eigen;
pub mod features;
pub mod model;
pub mod plink;
pub mod tree;
pub mod treeview;
pub mod tsv;
pub mod vcf;
