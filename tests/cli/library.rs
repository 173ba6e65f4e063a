//! The library's front gives the commands' numbers.

use popscape::{Runtime, TreeMethod, data::Embedding, write::tree::newick};

use crate::support::{Workspace, test_data};

fn assert_written(space: &Workspace, file: &str, column: &str, embedding: &Embedding, axis: usize) {
    let written = space.numbers(file, column);
    assert_eq!(written.len(), embedding.samples.len());
    for (written, found) in written.iter().zip(embedding.coordinates.column(axis)) {
        assert!((written - found).abs() <= 1e-5 * found.abs() + 1e-9, "{column}: {written} and {found}");
    }
}

#[test]
fn genotypes_and_tables_get_what_run_writes_with_the_same_seed() {
    for input in ["genotypes/kg500.vcf.gz", "expression/counts.tsv"].map(test_data) {
        let space = Workspace::new();
        space.run(&["run", &input, "--seed", "7", "--no-figures", "--no-cache", "-o", "r"]);

        let runtime = Runtime { seed: 7, ..Runtime::default() };
        let data = popscape::prepare(&popscape::open(&[&input], runtime).unwrap(), runtime).unwrap();
        let pcs = popscape::pca(&data, &Default::default(), runtime).unwrap();
        assert_written(&space, "r/pca.tsv", "PC2", &pcs, 1);
        let latent = popscape::vae(&data, &pcs, &Default::default(), runtime).unwrap();
        assert_written(&space, "r/vae.tsv", "mean1", &latent, 0);
        let clusters = popscape::cluster(&data, &pcs, &Default::default(), runtime).unwrap();
        let labels: Vec<String> = clusters.labels.iter().map(|label| (label + 1).to_string()).collect();
        assert!(clusters.k > 1);
        assert_eq!(labels, space.column("r/clusters.tsv", "cluster"));
        let mut text = Vec::new();
        let tree = popscape::tree(&data, TreeMethod::Nj, &Default::default(), runtime).unwrap();
        newick::write(&mut text, &tree).unwrap();
        assert_eq!(text, space.bytes("r/nj.nwk"));
    }
}

#[test]
fn a_table_gets_the_modules_that_heatmap_writes() {
    let (space, input, runtime) = (Workspace::new(), test_data("expression/counts.tsv"), Runtime::default());
    space.run(&["heatmap", &input, "--no-figures", "-o", "r"]);
    let data = popscape::prepare(&popscape::open(&[&input], runtime).unwrap(), runtime).unwrap();
    let heatmap = popscape::heatmap(&data, &Default::default(), runtime).unwrap();
    let modules: Vec<String> = heatmap
        .modules
        .iter()
        .map(|module| module.map_or("NA".into(), |module| module.to_string()))
        .collect();
    assert!(modules.contains(&"1".to_owned()));
    assert_eq!(heatmap.gene_tree.names, space.column("r/genes.tsv", "gene"));
    assert_eq!(modules, space.column("r/genes.tsv", "module"));
}
