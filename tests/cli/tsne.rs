use ndarray::Array2;
use popscape::method::cluster::neighbours::nearest;

use crate::{
    cluster::{blobs, table_of},
    support::{Workspace, test_data},
};

fn map(workspace: &Workspace) -> Array2<f64> {
    let axes = ["tsne1", "tsne2"].map(|axis| workspace.numbers("out/tsne.tsv", axis));
    Array2::from_shape_fn((axes[0].len(), 2), |(sample, axis)| axes[axis][sample])
}

/// The share of samples whose nearest neighbour on the map has their label.
fn accuracy<T: Eq>(map: &Array2<f64>, labels: &[T]) -> f64 {
    let neighbours = nearest(map.view(), 1);
    let agree = neighbours.iter().zip(labels).filter(|(found, label)| labels[found[0].index] == **label);
    agree.count() as f64 / labels.len() as f64
}

const ON_TABLE: [&str; 7] = ["tsne", "points.tsv", "--on", "input", "--as-is", "-o", "out"];

#[test]
fn the_seed_alone_decides_the_map() {
    let (points, labels) = blobs(&[150, 100, 50], 12);
    let maps = [["1", "1"], ["1", "2"], ["1", "7"], ["2", "2"]].map(|[seed, threads]| {
        let workspace = Workspace::new();
        workspace.write("points.tsv", table_of(&points));
        workspace.run(&[&ON_TABLE[..], &["--seed", seed, "--threads", threads]].concat());
        map(&workspace)
    });
    assert!(maps[0] == maps[1] && maps[0] == maps[2] && maps[0] != maps[3]);
    assert_eq!(accuracy(&maps[0], &labels), 1.0);
}

#[test]
fn continents_stay_together_from_pcs_and_from_a_latent_space() {
    for flags in [&["--on", "pca"][..], &["--on", "vae", "--latent-dim", "4"]] {
        let workspace = Workspace::new();
        let (genotypes, sheet) =
            (test_data("genotypes/kg500.vcf.gz"), test_data("genotypes/kg500.samples.tsv"));
        workspace.run(&[&["tsne", &genotypes, "--samples", &sheet, "-o", "out"], flags].concat());
        assert!(accuracy(&map(&workspace), &workspace.column("out/samples.tsv", "group")) > 0.95);
    }
}

#[test]
fn few_or_repeated_samples_give_a_finite_map_or_a_reason() {
    let workspace = Workspace::new();
    for points in [blobs(&[4], 1).0, Array2::from_shape_fn((200, 2), |(i, _)| (i % 2) as f64)] {
        workspace.write("points.tsv", table_of(&points));
        workspace.run(&ON_TABLE);
        assert!(map(&workspace).iter().all(|x| x.is_finite()));
    }
    workspace.write("points.tsv", table_of(&blobs(&[3], 2).0));
    assert!(workspace.exits(1, &ON_TABLE).contains("at least 4 samples"));
}
