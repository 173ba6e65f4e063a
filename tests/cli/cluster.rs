use std::{collections::BTreeSet, fmt::Write};

use linfa::{
    DatasetBase,
    traits::{Fit, Predict},
};
use ndarray::{Array1, Array2, Axis, array};
use popscape::{
    data::Archive,
    method::cluster::{ClusterModel, ClusterParams, Covariance, CrossTable, KRange, Method},
};
use rand::{Rng, SeedableRng};
use rand_distr::StandardNormal;
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::support::{Workspace, reference_data, test_data};

/// Gaussian clusters of unit variance and the given sizes, in order, at random far-flung centres.
pub fn blobs(sizes: &[usize], axes: usize) -> (Array2<f64>, Vec<usize>) {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(7);
    let mut normal = |rows| Array2::<f64>::from_shape_simple_fn((rows, axes), || rng.sample(StandardNormal));
    let labels: Vec<usize> = sizes.iter().enumerate().flat_map(|(label, &size)| vec![label; size]).collect();
    ((normal(sizes.len()) * 12.0).select(Axis(0), &labels) + normal(labels.len()), labels)
}

pub fn table_of(points: &Array2<f64>) -> String {
    let mut text = (0..points.ncols()).fold("sample".to_owned(), |header, axis| format!("{header}\tx{axis}"));
    for (sample, row) in points.rows().into_iter().enumerate() {
        write!(text, "\ns{sample}").unwrap();
        row.iter().for_each(|x| write!(text, "\t{x}").unwrap());
    }
    text + "\n"
}

fn rand_index<A: Ord, B: Ord>(a: &[A], b: &[B]) -> f64 {
    fn codes<T: Ord>(labels: &[T]) -> Vec<usize> {
        let names: BTreeSet<&T> = labels.iter().collect();
        labels.iter().map(|label| names.range::<&T, _>(..label).count()).collect()
    }
    CrossTable::new((100, 100), codes(a).into_iter().zip(codes(b))).adjusted_rand_index()
}

fn arguments<'a>(table: &'a str, flags: &'a str) -> Vec<&'a str> {
    let fixed = ["cluster", table, "--on", "input", "--as-is", "-o", "out"];
    fixed.into_iter().chain(flags.split_whitespace()).collect()
}

/// Clusters a table as it is, and returns the workspace and the messages.
fn cluster(table: &str, flags: &str) -> (Workspace, String) {
    let workspace = Workspace::new();
    workspace.write("points.tsv", table);
    let messages = workspace.run(&arguments("points.tsv", flags));
    (workspace, messages)
}

fn labels(workspace: &Workspace) -> Vec<String> {
    workspace.column("out/clusters.tsv", "cluster")
}

fn points(name: &str) -> String {
    std::fs::read_to_string(test_data(&format!("points/{name}.tsv"))).unwrap()
}

#[test]
fn three_points_have_the_worked_sums_of_squares() {
    let (workspace, _) = cluster(&points("three"), "--method kmeans -k 1..3");
    assert_eq!(workspace.numbers("out/clusters.selection.tsv", "wcss"), [8.0, 0.5, 0.0]);
    assert_eq!(labels(&workspace), ["1", "1", "2"]);
}

/// The values are scikit-learn's best of 30 starts.
#[test]
fn iris_reaches_the_known_optima() {
    let (workspace, _) = cluster(&points("iris"), "--method kmeans -k 3");
    assert!((workspace.numbers("out/clusters.selection.tsv", "wcss")[0] - 78.8514).abs() < 1e-4);
    let species: Vec<usize> = (0..150).map(|iris| iris / 50).collect();
    let known = [
        ("spherical", -384.314, 0.730),
        ("diagonal", -307.178, 0.759),
        ("tied", -256.354, 0.941),
        ("full", -180.185, 0.904),
    ];
    for (covariance, log_likelihood, index) in known {
        let (workspace, _) = cluster(&points("iris"), &format!("-k 3 --covariance {covariance}"));
        let found = workspace.numbers("out/clusters.selection.tsv", "log_likelihood")[0];
        assert!((-0.002..0.4).contains(&(found - log_likelihood)), "{covariance}: {found}");
        assert!(rand_index(&labels(&workspace), &species) > index - 0.001, "{covariance}");
    }
}

#[test]
fn kmeans_and_the_full_mixture_agree_with_linfa() {
    let (points, _) = blobs(&[200, 150, 100], 3);
    let data = DatasetBase::from(points.clone());
    let k = Some(KRange::only(3));
    let agree = |ours: &ClusterModel, means: &Array2<f64>, labels: Array1<usize>| {
        let found: Array1<usize> = ours.predict(&points);
        assert_eq!(rand_index(&found.to_vec(), &labels.to_vec()), 1.0);
        assert!((&ours.means().row(found[0]) - &means.row(labels[0])).abs().sum() < 1e-3);
    };
    let ours = ClusterParams { method: Method::Kmeans, k, ..ClusterParams::default() }.fit(&data).unwrap();
    let theirs = linfa_clustering::KMeans::params(3).tolerance(1e-9).fit(&data).unwrap();
    agree(&ours, theirs.centroids(), theirs.predict(&points));

    let ours = ClusterParams { covariance: Some(Covariance::Full), k, ..ClusterParams::default() }
        .fit(&data)
        .unwrap();
    let theirs = linfa_clustering::GaussianMixtureModel::params(3).fit(&data).unwrap();
    let labels: Array1<usize> = theirs.predict(&points);
    let covariance = theirs.covariances().index_axis(Axis(0), labels[0]);
    assert!((ours.mixture.components[0].spread.matrix() - covariance).abs().sum() < 1e-2);
    agree(&ours, theirs.means(), labels);
}

#[test]
fn the_search_goes_on_as_far_as_there_are_clusters() {
    let (points, truth) = blobs(&(20..55).collect::<Vec<_>>(), 8);
    for method in ["gmm", "kmeans"] {
        let (workspace, _) = cluster(&table_of(&points), &format!("--method {method}"));
        assert_eq!(rand_index(&labels(&workspace), &truth), 1.0, "{method}");
        assert!(workspace.numbers("out/clusters.summary.tsv", "samples").is_sorted_by(|a, b| a >= b));
    }
    let (workspace, messages) = cluster(&table_of(&points), "-k 2..4");
    assert_eq!(workspace.numbers("out/clusters.selection.tsv", "k").into_iter().reduce(f64::max), Some(4.0));
    assert!(messages.contains("largest that -k allows"), "{messages}");
}

#[test]
fn one_cloud_is_one_cluster() {
    for (samples, axes, method) in [(30, 2, "gmm"), (500, 1, "gmm"), (500, 6, "gmm"), (500, 6, "kmeans")] {
        let (workspace, _) = cluster(&table_of(&blobs(&[samples], axes).0), &format!("--method {method}"));
        assert!(labels(&workspace).iter().all(|label| label == "1"), "{samples} x {axes}, {method}");
    }
}

#[test]
fn k_chosen_on_a_part_of_the_samples_is_fitted_to_all() {
    let (points, truth) = blobs(&[900, 500, 200], 4);
    for method in ["gmm", "kmeans"] {
        let (workspace, messages) =
            cluster(&table_of(&points), &format!("--search-samples 300 --method {method}"));
        assert_eq!(rand_index(&labels(&workspace), &truth), 1.0);
        assert!(messages.contains("300 of the samples"), "{messages}");
    }
}

/// A table of 400 genes: each sample's `factors` times random effects, and noise.
fn expression(factors: &Array2<f64>, noise: f64) -> String {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(3);
    let mut normal = |rows| Array2::<f64>::from_shape_simple_fn((rows, 400), || rng.sample(StandardNormal));
    table_of(&(factors.dot(&normal(factors.ncols())) + normal(factors.nrows()) * noise + 10.0))
}

/// Clusters such a table on its PCs.
fn cluster_expression(table: &str, flags: &[&str]) -> (Workspace, String) {
    let workspace = Workspace::new();
    workspace.write("genes.tsv", table);
    let fixed = ["cluster", "genes.tsv", "--samples-in", "rows", "--no-figures", "-o", "out"];
    let messages = workspace.run(&[&fixed, flags].concat());
    (workspace, messages)
}

#[test]
fn a_curved_gradient_is_one_cluster_and_is_called_continuous() {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
    let places = Array2::<f64>::from_shape_simple_fn((240, 2), || rng.gen_range(0.0..std::f64::consts::PI));
    let wave = |(sample, wave): (usize, usize)| {
        let [x, y] = [(wave + 1) % 3, (wave + 1) / 3].map(|turns| turns as f64);
        (x * places[[sample, 0]]).cos() * (y * places[[sample, 1]]).cos() / (x + y)
    };
    let table = expression(&Array2::from_shape_fn((240, 8), wave), 1.0);
    let (workspace, messages) = cluster_expression(&table, &[]);
    assert!(
        labels(&workspace).iter().all(|label| label == "1") && messages.contains("continuous"),
        "{messages}"
    );
    let (workspace, messages) = cluster_expression(&table, &["--no-substructure"]);
    assert!(labels(&workspace).contains(&"2".into()) && messages.contains("No gap"), "{messages}");
}

#[test]
fn hybrids_do_not_make_two_species_one() {
    let share = |(sample, _): (usize, usize)| ((sample as f64 - 50.0) / 50.0).clamp(0.0, 1.0);
    let (workspace, _) = cluster_expression(&expression(&Array2::from_shape_fn((150, 1), share), 0.5), &[]);
    let found = labels(&workspace);
    let [first, second] = [0, 100].map(|start| &found[start..start + 50]);
    let species: Vec<usize> = (0..100).map(|sample| sample / 50).collect();
    assert!(rand_index(&[first, second].concat(), &species) > 0.9, "{found:?}");
}

#[test]
fn few_replicates_are_clusters_and_none_is_an_outlier() {
    for sizes in [&[2, 2][..], &[3, 3, 2], &[4; 9], &[2; 7]] {
        let truth = blobs(sizes, 1).1;
        let conditions = Array2::from_shape_fn((truth.len(), sizes.len()), |(i, k)| f64::from(truth[i] == k));
        for method in ["gmm", "kmeans"] {
            let (workspace, _) = cluster_expression(&expression(&conditions, 0.3), &["--method", method]);
            assert_eq!(rand_index(&labels(&workspace), &truth), 1.0, "{sizes:?}, {method}");
            assert!(!workspace.column("out/clusters.tsv", "outlier").contains(&"true".into()));
        }
    }
}

#[test]
fn identical_samples_leave_the_cluster_beside_them_whole() {
    let (mut points, truth) = blobs(&[30, 30, 30], 2);
    (30..90)
        .for_each(|sample| (0..2).for_each(|axis| points[[sample, axis]] = points[[sample / 30 * 30, axis]]));
    assert_eq!(rand_index(&labels(&cluster(&table_of(&points), "").0), &truth), 1.0);
}

#[test]
fn a_far_sample_is_an_outlier_that_keeps_its_nearest_cluster() {
    let (mut points, truth) = blobs(&[120, 80], 3);
    let away = (&points.row(0) - &points.row(199)) / 2.0;
    points.row_mut(0).scaled_add(1.0, &away);
    for flags in ["", "--method kmeans -k 2", "--method dbscan --eps 2.5"] {
        let (workspace, _) = cluster(&table_of(&points), flags);
        let outliers = workspace.column("out/clusters.tsv", "outlier");
        assert_eq!(outliers.iter().rposition(|outlier| outlier == "true"), Some(0), "{flags}");
        assert_eq!(rand_index(&labels(&workspace), &truth), 1.0, "{flags}");
    }
}

#[test]
fn dbscan_follows_rings_with_a_radius_of_its_own_choosing() {
    let ring = |(i, axis): (usize, usize)| (1 + i / 300) as f64 * (i as f64 + axis as f64 * 1.57).sin();
    let (workspace, _) =
        cluster(&table_of(&Array2::from_shape_fn((600, 2), ring)), "--method dbscan --min-points 12");
    assert_eq!(rand_index(&labels(&workspace), &(0..600).map(|i| i / 300).collect::<Vec<_>>()), 1.0);
}

#[test]
fn close_clusters_merge_into_coarse_groups_and_slices_are_unstable() {
    let (mut points, truth) = blobs(&[60, 55, 50, 45], 4);
    points.slice_mut(ndarray::s![115.., 0]).mapv_inplace(|x| x + 1000.0);
    let (workspace, _) = cluster(&table_of(&points), "--stability 5");
    assert_eq!(rand_index(&labels(&workspace), &truth), 1.0);
    assert_eq!(workspace.numbers("out/clusters.summary.tsv", "coarse_cluster"), [1.0, 1.0, 2.0, 2.0]);
    assert_eq!(workspace.numbers("out/clusters.levels.tsv", "k2"), [vec![1.0; 115], vec![2.0; 95]].concat());
    assert_eq!(workspace.column("out/clusters.levels.tsv", "k4"), labels(&workspace));
    assert_eq!(workspace.numbers("out/clusters.summary.tsv", "stability"), [1.0; 4]);

    let (_, messages) = cluster(&table_of(&blobs(&[400], 8).0), "--method kmeans -k 6 --stability 5");
    assert!(messages.contains("unstable") && messages.contains("No gap"), "{messages}");
}

#[test]
fn a_swapped_label_is_named_and_changes_no_cluster() {
    let (points, truth) = blobs(&[30, 20, 10], 3);
    let (workspace, _) = cluster(&table_of(&points), "");
    let unlabelled = workspace.bytes("out/clusters.tsv");
    let row =
        |(sample, &group): (usize, &usize)| format!("s{sample}\tg{}\n", if sample == 3 { 2 } else { group });
    workspace.write(
        "sheet.tsv",
        "sample\tkind\n".to_owned() + &truth.iter().enumerate().map(row).collect::<String>(),
    );
    workspace.run(&arguments("points.tsv", "--samples sheet.tsv --group-by kind"));
    assert_eq!(workspace.bytes("out/clusters.tsv"), unlabelled);
    assert_eq!(
        workspace.text("out/clusters.suspects.tsv"),
        "sample\tgroup\tcluster\tresembles\ns3\tg2\t1\tg0\n"
    );
    assert_eq!(workspace.numbers("out/clusters.groups.tsv", "cluster1"), [29.0, 0.0, 1.0]);
}

#[test]
fn degenerate_tables_give_a_sound_result() {
    let (points, truth) = blobs(&[40, 30], 2);
    let with_constant = ndarray::concatenate![Axis(1), points, Array2::from_elem((70, 1), 7.0)];
    let collinear = ndarray::concatenate![Axis(1), points, &points * 2.0];
    let one_column = Array2::from_shape_fn((70, 1), |(i, _)| points[[i, 0]] + 99.0 * truth[i] as f64);
    let two_points = Array2::from_shape_fn((70, 2), |(i, _)| truth[i] as f64);
    for table in [with_constant, collinear, one_column, two_points, &points * 1e-40, &points + 1e9] {
        for flags in ["-k 2", "-k 2 --covariance full", "-k 1..9 --method kmeans"] {
            let (workspace, _) = cluster(&table_of(&table), flags);
            assert_eq!(rand_index(&labels(&workspace), &truth), 1.0, "{flags}: {}", table.row(0));
            assert!(workspace.numbers("out/clusters.tsv", "probability").iter().all(|&p| p > 0.99));
        }
    }
}

#[test]
fn impossible_requests_are_refused_with_the_cause() {
    let workspace = Workspace::new();
    workspace.write("three.tsv", points("three"));
    workspace.write("same.tsv", table_of(&Array2::ones((9, 2))));
    workspace.write("wide.tsv", table_of(&blobs(&[5], 9).0));
    for (table, flags, code, cause) in [
        ("three.tsv", "-k 4", 1, "4 clusters cannot be made of 3 samples"),
        ("three.tsv", "-k 0", 2, "-k must be"),
        ("three.tsv", "-k 3..2", 2, "-k must be"),
        ("three.tsv", "--method kmeans --covariance full", 2, "--covariance must be"),
        ("three.tsv", "--method dbscan", 1, "no cluster"),
        ("same.tsv", "", 1, "no two samples differ"),
        ("wide.tsv", "--covariance full", 1, "--covariance diagonal"),
    ] {
        let messages = workspace.exits(code, &arguments(table, flags));
        assert!(messages.contains(cause), "{messages}");
    }
}

#[test]
fn a_saved_model_assigns_and_draws_points() {
    let (points, truth) = blobs(&[300, 200], 2);
    let points = points.dot(&array![[1.0, 0.8], [0.0, 0.6]]);
    let params = ClusterParams { covariance: Some(Covariance::Full), ..ClusterParams::default() };
    let archive = params.fit(&DatasetBase::from(points.clone())).unwrap().to_archive();
    let model = ClusterModel::from_archive(&archive).unwrap().unwrap();
    assert_eq!(model.assign(points.view()).unwrap().labels, truth);

    let offsets = model.sample(1, 20_000, 1).unwrap() - model.means().row(1);
    let covariance = offsets.t().dot(&offsets) / 20_000.0;
    assert!((covariance - model.mixture.components[1].spread.matrix()).abs().sum() < 0.1);
    assert!(model.sample(2, 1, 1).is_err());

    let mut damaged: Archive = archive.clone();
    damaged.put("cluster.means", Array2::<f64>::zeros((2, 3)));
    assert!(ClusterModel::from_archive(&damaged).is_err());
}

#[test]
fn threads_change_no_byte() {
    let table = table_of(&blobs(&[5000, 3000, 1000], 3).0);
    for flags in ["--stability 2", "--method kmeans -k 2..5"] {
        let outputs = [1, 2, 7].map(|threads| {
            let (workspace, _) = cluster(&table, &format!("{flags} --threads {threads}"));
            ["clusters.tsv", "clusters.selection.tsv", "clusters.summary.tsv"]
                .map(|file| workspace.bytes(&format!("out/{file}")))
        });
        assert!(outputs[0] == outputs[1] && outputs[0] == outputs[2], "{flags}");
    }
}

#[test]
fn human_clusters_are_the_continents_and_project_gives_them_again() {
    let workspace = Workspace::new();
    let (genotypes, sheet) = (test_data("genotypes/kg500.vcf.gz"), test_data("genotypes/kg500.samples.tsv"));
    workspace.run(&["cluster", &genotypes, "--samples", &sheet, "-o", "out"]);
    let [found, known] = ["cluster", "group"].map(|column| workspace.column("out/samples.tsv", column));
    assert!(rand_index(&found, &known) > 0.9, "{}", rand_index(&found, &known));
    assert_eq!(workspace.column("out/clusters.axes.tsv", "PC2"), workspace.column("out/pca.tsv", "PC2"));
    workspace.run(&["project", &genotypes, "--model", "out", "-o", "placed"]);
    let placed = workspace.column("placed/projected.tsv", "cluster");
    let probabilities = workspace.numbers("out/clusters.tsv", "probability");
    let local = workspace.column("out/clusters.summary.tsv", "local");
    for (sample, cluster) in found.iter().enumerate().filter(|&(sample, cluster)| placed[sample] != *cluster)
    {
        assert!(probabilities[sample] < 0.8 || local[cluster.parse::<usize>().unwrap() - 1] == "true");
    }
}

#[test]
#[ignore = "needs POPSCAPE_DATA"]
fn defaults_recover_human_populations() {
    for (set, file, least) in [("kg2504", "kg2504.vcf.gz", 0.62), ("hapmap3", "hapmap3.bed", 0.85)] {
        let workspace = Workspace::new();
        let [genotypes, sheet] =
            [file, "labels.tsv"].map(|file| reference_data(&format!("genotypes/{set}/{file}")));
        workspace.run(&["cluster", &genotypes, "--samples", &sheet, "-o", "out"]);
        let [found, known] = ["cluster", "pop"].map(|column| workspace.column("out/samples.tsv", column));
        let index = rand_index(&found, &known);
        assert!(index >= least, "{set}: {index}");
    }
}
