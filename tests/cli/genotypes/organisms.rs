//! The defaults on samples that are not outbred, unrelated diploids.

use std::collections::BTreeSet;

use rand::seq::SliceRandom;
use rand_distr::Beta;

use super::*;

/// A sample's alleles at each variant; none where the call is missing.
type Genome = Vec<Vec<u8>>;

struct Cohort {
    rng: Xoshiro256PlusPlus,
    /// Each population's allele frequencies.
    populations: Vec<Vec<f64>>,
    samples: Vec<Genome>,
    space: Workspace,
}

impl Cohort {
    fn new(populations: usize, fst: f64, variants: usize) -> Self {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(11);
        let source: Vec<f64> = (0..variants).map(|_| rng.gen_range(0.1..0.9)).collect();
        let scale = (1.0 - fst) / fst;
        let mut drift = |p: &f64| rng.sample(Beta::new(p * scale, (1.0 - p) * scale).unwrap());
        let populations = (0..populations).map(|_| source.iter().map(&mut drift).collect()).collect();
        Self { rng, populations, samples: Vec::new(), space: Workspace::new() }
    }

    /// A genome with one set of chromosomes from each of `sources`.
    fn draw(&mut self, sources: &[usize]) -> Genome {
        let call = |variant: usize| {
            sources
                .iter()
                .map(|&source| u8::from(self.rng.gen_bool(self.populations[source][variant])))
                .collect()
        };
        (0..self.populations[0].len()).map(call).collect()
    }

    fn add(&mut self, count: usize, sources: &[usize]) {
        for _ in 0..count {
            let genome = self.draw(sources);
            self.samples.push(genome);
        }
    }

    fn add_child(&mut self, parents: [&Genome; 2]) {
        let mut call = |variant: usize| {
            let gametes = parents.map(|parent| &parent[variant]).map(|alleles| {
                alleles.choose_multiple(&mut self.rng, alleles.len() / 2).copied().collect::<Vec<_>>()
            });
            gametes.concat()
        };
        let child = (0..parents[0].len()).map(&mut call).collect();
        self.samples.push(child);
    }

    /// Writes `in.vcf`, with each variant at the contig and position that `place` gives.
    fn write_at(&self, place: impl Fn(usize) -> String) {
        let record = |variant: usize| {
            let call = |genome: &Genome| match &genome[variant][..] {
                [] => ".".to_owned(),
                alleles => alleles.iter().map(u8::to_string).collect::<Vec<_>>().join("/"),
            };
            format!(
                "{} A G . GT {}",
                place(variant),
                self.samples.iter().map(call).collect::<Vec<_>>().join(" ")
            )
        };
        let names: Vec<String> = (0..self.samples.len()).map(|sample| format!("s{sample}")).collect();
        self.space.write(
            "in.vcf",
            vcf(&names.join(" "), &(0..self.samples[0].len()).map(record).collect::<Vec<_>>()),
        );
    }

    /// Runs a command on unplaced loci, and returns its messages.
    fn run(&self, command: &str, flags: &[&str]) -> String {
        self.write_at(|variant| format!("tag{variant} 10"));
        self.space.run(&[&[command, "in.vcf", "-o", "out"], flags].concat())
    }

    fn pairs(&self) -> BTreeSet<[usize; 2]> {
        let side = |column| {
            self.space.column("out/relatives.tsv", column).into_iter().map(|name| name[1..].parse().unwrap())
        };
        side("sample1").zip(side("sample2")).map(<[usize; 2]>::from).collect()
    }

    /// Asserts that the clusters are runs of samples of these sizes.
    #[track_caller]
    fn assert_clusters(&self, sizes: &[usize]) {
        let clusters = self.space.column("out/clusters.tsv", "cluster");
        let runs: Vec<usize> = clusters.chunk_by(|a, b| a == b).map(<[_]>::len).collect();
        assert_eq!((&runs[..], clusters.iter().collect::<BTreeSet<_>>().len()), (sizes, sizes.len()));
    }
}

fn all_pairs(samples: std::ops::Range<usize>) -> impl Iterator<Item = [usize; 2]> {
    samples.clone().flat_map(move |a| (a + 1..samples.end).map(move |b| [a, b]))
}

#[test]
fn pseudo_haploids_among_diploids_join_their_populations() {
    let mut cohort = Cohort::new(3, 0.015, 12_000);
    for population in 0..3 {
        cohort.add(27, &[population; 2]);
        cohort.add(3, &[population]);
    }
    assert_mentions(&cohort.run("cluster", &["--no-figures"]), &["unusually low", "9 samples"]);
    cohort.assert_clusters(&[30; 3]);
    let inbreeding = cohort.space.numbers("out/samples.tsv", "inbreeding");
    assert!(inbreeding[0].abs() < 0.1 && inbreeding[29] > 0.95, "{inbreeding:?}");
}

#[test]
fn selfed_samples_join_their_populations_and_are_measured() {
    let mut cohort = Cohort::new(3, 0.015, 12_000);
    for population in 0..3 {
        cohort.add(27, &[population; 2]);
        for _ in 0..3 {
            let parent = cohort.draw(&[population; 2]);
            cohort.add_child([&parent, &parent]);
        }
    }
    cohort.run("cluster", &["--no-figures"]);
    cohort.assert_clusters(&[30; 3]);
    let inbreeding = cohort.space.numbers("out/samples.tsv", "inbreeding");
    assert!((inbreeding[29] - 0.5).abs() < 0.05, "{inbreeding:?}");
}

#[test]
fn a_haploid_outbreak_is_listed_and_one_of_it_can_be_kept() {
    let mut cohort = Cohort::new(1, 0.1, 3000);
    cohort.add(40, &[0]);
    for copy in 0..25 {
        let mut genome = cohort.samples[39].clone();
        genome[copy][0] ^= 1;
        cohort.samples.push(genome);
    }
    cohort.run("kinship", &[]);
    assert_eq!(cohort.pairs(), all_pairs(39..65).collect());
    assert_eq!(cohort.space.text("out/relatives.keep.txt").lines().count(), 40);
    assert_eq!(cohort.space.column("out/samples.tsv", "family")[38..41], ["NA", "family1", "family1"]);
}

#[test]
fn hybrids_and_mixed_tubes_are_nobodys_relatives() {
    let mut cohort = Cohort::new(2, 0.4, 4000);
    cohort.add(30, &[0, 0]);
    cohort.add(30, &[1, 1]);
    cohort.add(4, &[0, 1]);
    for _ in 0..3 {
        let alleles = cohort.draw(&[0; 6]);
        cohort.samples.push(
            alleles.iter().map(|all| vec![*all.iter().min().unwrap(), *all.iter().max().unwrap()]).collect(),
        );
    }
    assert_mentions(&cohort.run("kinship", &[]), &["mixed in one tube, in 3 samples"]);
    assert_eq!(cohort.pairs(), BTreeSet::new());
}

#[test]
fn half_sibs_and_tetraploid_broods_are_placed_in_their_populations() {
    for (ploidy, shares_mother) in [(2, false), (4, true)] {
        let mut cohort = Cohort::new(2, 0.08, 6000);
        for brood in 0..24 {
            let sources = vec![brood / 12; ploidy];
            let [father, mother] = [(); 2].map(|()| cohort.draw(&sources));
            for _ in 0..4 {
                let mother = if shares_mother { mother.clone() } else { cohort.draw(&sources) };
                cohort.add_child([&father, &mother]);
            }
        }
        cohort.run("cluster", &["--no-figures"]);
        let (found, right): (_, BTreeSet<_>) =
            (cohort.pairs(), (0..24).flat_map(|brood| all_pairs(4 * brood..4 * brood + 4)).collect());
        assert!(
            found.is_subset(&right) && 20 * found.len() >= 19 * right.len(),
            "{} of {}",
            found.len(),
            right.len()
        );
        cohort.assert_clusters(&[48; 2]);
    }
}

#[test]
fn a_clonal_lineage_is_one_cluster_and_leaves_the_others_whole() {
    let mut cohort = Cohort::new(2, 0.25, 2500);
    cohort.add(35, &[0, 0]);
    let lineage = cohort.draw(&[1, 1]);
    cohort.samples.extend(vec![lineage; 50]);
    cohort.run("cluster", &["--no-figures"]);
    cohort.assert_clusters(&[35, 50]);
}

#[test]
fn tags_of_a_w_chromosome_make_no_clusters() {
    let mut cohort = Cohort::new(2, 0.04, 4000);
    cohort.add(50, &[0, 0]);
    cohort.add(50, &[1, 1]);
    for (sample, genome) in cohort.samples.iter_mut().enumerate() {
        genome.iter_mut().step_by(40).for_each(|call| *call = vec![0, u8::from(sample % 3 == 0)]);
    }
    assert_mentions(&cohort.run("cluster", &["--no-figures"]), &["sex-linked"]);
    assert_eq!(cohort.space.column("out/pca.variance.tsv", "reflects")[..2], ["structure", "few_loci"]);
    cohort.assert_clusters(&[50; 2]);
}

#[test]
fn loci_end_to_end_on_one_contig_are_not_pruned_away() {
    let mut cohort = Cohort::new(2, 0.08, 1200);
    cohort.add(15, &[0, 0]);
    cohort.add(15, &[1, 1]);
    cohort.write_at(|variant| format!("all {}", 1 + 90 * variant));
    cohort.space.run(&["cluster", "in.vcf", "--no-figures", "-o", "out"]);
    assert!(cohort.space.text("out/prune.bim").lines().count() > 1000);
    cohort.assert_clusters(&[15; 2]);
}

#[test]
fn fst_is_zero_between_haploids_and_diploids_of_one_population() {
    let mut cohort = Cohort::new(1, 0.1, 6000);
    cohort.add(10, &[0, 0]);
    cohort.add(6, &[0]);
    let rows: String = (0..16)
        .map(|sample| {
            format!(
                "s{sample}\t{}\n",
                match sample {
                    0..10 => "a",
                    10..13 => "b",
                    _ => "c",
                }
            )
        })
        .collect();
    cohort.space.write("sheet.tsv", format!("sample\tpopulation\n{rows}"));
    cohort.run("distance", &["--samples", "sheet.tsv", "--of", "groups", "--no-figures"]);
    let matrix = cohort.space.text("out/distance.phy");
    let values: Vec<f64> = matrix.split_whitespace().skip(1).filter_map(|cell| cell.parse().ok()).collect();
    assert!(values.len() == 9 && values.iter().all(|&fst| fst < 0.015), "{matrix}");
}

#[test]
fn a_sparse_outgroup_stays_and_losing_many_samples_is_a_warning() {
    let mut cohort = Cohort::new(2, 0.3, 1000);
    cohort.add(16, &[0, 0]);
    cohort.add(1, &[1, 1]);
    for genome in &mut cohort.samples[13..] {
        genome[..700].fill(Vec::new());
    }
    let messages = cohort.run("tree", &["--outgroup", "s16", "--no-figures"]);
    assert_mentions(&messages, &["Kept as the outgroup", "Missing calls cost 3 of the 17"]);
    assert!(cohort.space.text("out/nj.nwk").contains("s16:"));
}

#[test]
fn twenty_variants_give_no_relatives() {
    let mut cohort = Cohort::new(1, 0.1, 20);
    cohort.add(200, &[0, 0]);
    assert_mentions(&cohort.run("kinship", &[]), &["too few to tell relatives"]);
    assert_eq!(cohort.pairs(), BTreeSet::new());
}

#[test]
fn fitted_and_new_samples_are_both_projected_where_the_fit_puts_them() {
    let mut cohort = Cohort::new(2, 0.01, 12_000);
    cohort.add(80, &[0, 0]);
    cohort.add(80, &[1, 1]);
    cohort
        .space
        .write("fit.txt", (0..160).step_by(2).map(|sample| format!("s{sample}\n")).collect::<String>());
    cohort.run("vae", &["--fit-on", "fit.txt", "--no-figures"]);
    assert_eq!(cohort.space.column("out/vae.tsv", "set")[1], "placed");
    cohort.space.run(&["project", "in.vcf", "--model", "out", "--no-figures", "-o", "new"]);
    let spread = |file: &str, first: usize| {
        cohort.space.numbers(file, "PC1").iter().skip(first).step_by(2).map(|score| score.abs()).sum::<f64>()
    };
    let fitted = spread("out/pca.tsv", 0);
    for (file, first) in [("out/pca.tsv", 1), ("new/projected.tsv", 0), ("new/projected.tsv", 1)] {
        let ratio = spread(file, first) / fitted;
        assert!((0.85..1.15).contains(&ratio), "{file}, from {first}: {ratio}");
    }
}
