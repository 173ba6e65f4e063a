use std::{collections::HashMap, fmt::Write};

use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::support::{Workspace, test_data};

const VARIANTS: usize = 600;
const QUICK: &[&str] = &["--no-figures", "--width", "16", "--depth", "2"];

/// Writes `in.vcf`, with a twentieth of the calls missing, and returns each group's allele
/// frequencies. Sample `i` is of group `i % groups`.
fn simulate(workspace: &Workspace, samples: usize, groups: usize, ploidy: usize) -> Vec<Vec<f64>> {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(7);
    let mut frequencies = vec![Vec::new(); groups];
    let mut vcf = "##fileformat=VCFv4.2\n#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT".to_owned();
    (0..samples).for_each(|sample| write!(vcf, "\ts{sample}").unwrap());
    for variant in 0..VARIANTS {
        let ancestral = random.gen_range(0.3..0.7);
        frequencies.iter_mut().for_each(|group| group.push(ancestral + random.gen_range(-0.25..0.25)));
        write!(
            vcf,
            "\n{}\t{}\tv{variant}\tA\tG\t.\t.\t.\tGT",
            variant / 60 + 1,
            1_000_000 * (variant % 60 + 1)
        )
        .unwrap();
        for sample in 0..samples {
            let (missing, p) = (random.gen_bool(0.05), frequencies[sample % groups][variant]);
            let allele = |_| if missing { "." } else { ["0", "1"][usize::from(random.gen_bool(p))] };
            write!(vcf, "\t{}", (0..ploidy).map(allele).collect::<Vec<_>>().join("/")).unwrap();
        }
    }
    workspace.write("in.vcf", vcf + "\n");
    frequencies
}

fn vae(workspace: &Workspace, input: &str, out: &str, more: &[&str]) -> String {
    workspace.run(&[&["vae", input, "-o", out], QUICK, more].concat())
}

/// The share of the samples whose nearest other, in two columns of a file, is of their own group.
fn purity(workspace: &Workspace, file: &str, stem: &str, groups: usize) -> f64 {
    let [x, y] = [1, 2].map(|axis| workspace.numbers(file, &format!("{stem}{axis}")));
    let is_pure = |&i: &usize| {
        let distance = |j: &usize| (x[i] - x[*j]).hypot(y[i] - y[*j]);
        let nearest = (0..x.len()).filter(|&j| j != i).min_by(|a, b| distance(a).total_cmp(&distance(b)));
        nearest.unwrap() % groups == i % groups
    };
    (0..x.len()).filter(is_pure).count() as f64 / x.len() as f64
}

/// The root mean square difference between a VCF's allele frequencies and `expected`.
fn frequency_error(vcf: &str, expected: &[f64]) -> f64 {
    let expected: HashMap<String, f64> =
        expected.iter().enumerate().map(|(v, &p)| (format!("v{v}"), p)).collect();
    let square = |line: &str| {
        let cells: Vec<&str> = line.split('\t').collect();
        let alternates = cells[9..].concat().matches('1').count();
        (alternates as f64 / (2 * cells[9..].len()) as f64 - expected[cells[2]]).powi(2)
    };
    let squares: Vec<f64> = vcf.lines().filter(|line| !line.starts_with('#')).map(square).collect();
    (squares.iter().sum::<f64>() / squares.len() as f64).sqrt()
}

#[test]
fn six_groups_that_two_pcs_mix_are_told_apart_whatever_the_threads() {
    let workspace = Workspace::new();
    simulate(&workspace, 120, 6, 2);
    let messages = vae(&workspace, "in.vcf", "one", &["--threads", "1"]);
    assert!(messages.contains("found structure"), "{messages}");
    assert!(purity(&workspace, "one/pca.tsv", "PC", 6) < 0.97);
    assert!(purity(&workspace, "one/vae.tsv", "mean", 6) > 0.99);
    assert!(workspace.numbers("one/vae.tsv", "sd1").iter().all(|sd| (0.01..0.7).contains(sd)));
    assert_eq!(workspace.numbers("one/samples.tsv", "vae2"), workspace.numbers("one/vae.tsv", "mean2"));
    vae(&workspace, "in.vcf", "seven", &["--threads", "7"]);
    for file in ["vae.tsv", "vae.history.tsv", "model.safetensors"] {
        assert!(
            workspace.bytes(&format!("one/{file}")) == workspace.bytes(&format!("seven/{file}")),
            "{file}"
        );
    }
}

#[test]
fn one_population_has_no_structure_even_when_its_pcs_are_not_tested() {
    let workspace = Workspace::new();
    simulate(&workspace, 80, 1, 2);
    let messages = vae(&workspace, "in.vcf", "out", &["--as-is"]);
    assert!(messages.contains("no structure was found"), "{messages}");
    assert_eq!(workspace.column("out/vae.fit.tsv", "depth"), ["2", "0"]);
    assert_eq!(workspace.column("out/vae.fit.tsv", "chosen"), ["no", "yes"]);
}

#[test]
fn two_held_out_samples_give_no_verdict_and_one_real_pc_is_drawn_as_it_is() {
    let workspace = Workspace::new();
    simulate(&workspace, 20, 2, 2);
    let messages = workspace.run(&["vae", "in.vcf", "-o", "out", "--no-figures"]);
    assert!(messages.contains("not tested for structure") && messages.contains("is linear"), "{messages}");
    let ratios = [1, 2].map(|axis| {
        let pcs = workspace.numbers("out/pca.tsv", &format!("PC{axis}"));
        let means = workspace.numbers("out/vae.tsv", &format!("mean{axis}"));
        means.iter().zip(&pcs).map(|(mean, pc)| mean * pc).sum::<f64>()
            / pcs.iter().map(|pc| pc * pc).sum::<f64>()
    });
    assert!((ratios[0] / ratios[1] - 1.0).abs() < 0.05, "{ratios:?}");
}

#[test]
fn generated_genotypes_have_the_frequencies_of_the_whole_or_of_one_cluster() {
    let workspace = Workspace::new();
    let frequencies = simulate(&workspace, 100, 2, 2);
    workspace.run(&[&["run", "in.vcf", "-o", "fit", "-k", "2"], QUICK].concat());
    let generate = |more: &[&str]| {
        workspace.run(
            &[&["generate", "--model", "fit/model.safetensors", "-n", "301", "-o", "new"], more].concat(),
        );
        workspace.text("new/generated.vcf")
    };
    let pooled: Vec<f64> = frequencies[0].iter().zip(&frequencies[1]).map(|(a, b)| (a + b) / 2.0).collect();
    assert!(frequency_error(&generate(&[]), &pooled) < 0.05);
    let first = generate(&["--cluster", &workspace.column("fit/clusters.tsv", "cluster")[0]]);
    assert!(frequency_error(&first, &frequencies[0]) < 0.065);
    assert!(frequency_error(&first, &frequencies[1]) > 0.15);
    let refusal =
        workspace.exits(1, &["generate", "--model", "fit/model.safetensors", "--cluster", "3", "-o", "new"]);
    assert!(refusal.contains("2 clusters"), "{refusal}");
}

#[test]
fn a_saved_encoder_puts_its_own_samples_back_in_their_groups() {
    let workspace = Workspace::new();
    simulate(&workspace, 60, 3, 2);
    for architecture in ["compact", "popvae"] {
        vae(&workspace, "in.vcf", "fit", &["--architecture", architecture, "--max-epochs", "50"]);
        workspace.run(&[
            "project",
            "in.vcf",
            "--model",
            "fit/model.safetensors",
            "-o",
            "new",
            "--no-figures",
        ]);
        let (fitted, placed) =
            (workspace.numbers("fit/vae.tsv", "mean1"), workspace.numbers("new/projected.tsv", "vae1"));
        let moved: f64 = fitted.iter().zip(placed).map(|(a, b)| (a - b).powi(2)).sum();
        assert!(moved < 0.1 * fitted.iter().map(|a| a * a).sum::<f64>(), "{architecture}: {moved}");
    }
}

#[test]
fn popvae_takes_its_own_spellings_and_keeps_the_best_network() {
    let workspace = Workspace::new();
    simulate(&workspace, 60, 3, 4);
    workspace.write("held.txt", "s0\r\ns1\r\ns2\r\ns7\r\nnobody\r\n");
    let flags = "vae in.vcf -o out --no-figures --architecture popvae --max_epochs 30 --batch_size 8 --latent_dim 3 \
                 --patience 8 --search_network_sizes --depth_range 1,2 --width_range 20 --held-out held.txt";
    let messages = workspace.run(&flags.split(' ').collect::<Vec<_>>());
    assert!(messages.contains("nobody") && messages.contains("and it had 4"), "{messages}");
    assert_eq!(workspace.column("out/vae.tsv", "set")[6..9], ["training", "held_out", "training"]);
    assert!(workspace.numbers("out/vae.tsv", "sd3").iter().all(|&sd| sd > 0.0));
    assert!(purity(&workspace, "out/vae.tsv", "mean", 3) > 0.9);
    let losses = workspace.numbers("out/vae.fit.tsv", "held_out_loss");
    assert_eq!(workspace.column("out/vae.fit.tsv", "chosen")[usize::from(losses[1] < losses[0])], "yes");
}

#[test]
fn an_autoencoder_has_no_spread_and_no_kl_term() {
    let workspace = Workspace::new();
    let counts = test_data("expression/counts.tsv");
    vae(&workspace, &counts, "out", &["--architecture", "autoencoder", "--max-epochs", "60"]);
    assert!(workspace.numbers("out/vae.tsv", "sd1").iter().all(|sd| sd.is_nan()));
    assert!(workspace.numbers("out/vae.history.tsv", "held_out_kl").iter().all(|&kl| kl == 0.0));
    assert!(purity(&workspace, "out/vae.tsv", "mean", 2) > 0.9);
}

#[test]
fn a_model_of_counts_separates_the_treatments_and_generates_counts() {
    let workspace = Workspace::new();
    let messages = vae(&workspace, &test_data("expression/counts.tsv"), "fit", &["--train-prop", "0.66"]);
    assert!(messages.contains("found structure"), "{messages}");
    assert!(String::from_utf8_lossy(&workspace.bytes("fit/model.safetensors")).contains("negative-binomial"));
    assert_eq!(purity(&workspace, "fit/vae.tsv", "mean", 2), 1.0);
    workspace.run(&["generate", "--model", "fit/model.safetensors", "-n", "5", "-o", "new"]);
    let counts = workspace.numbers("new/generated.tsv", "generated5");
    assert!(
        counts.iter().all(|count| *count >= 0.0 && count.fract() == 0.0) && counts.iter().sum::<f64>() > 1e4
    );
}

#[test]
fn six_samples_are_enough_and_five_are_refused() {
    let workspace = Workspace::new();
    let columns = |count: usize| {
        let text = std::fs::read_to_string(test_data("expression/ratios.pcl")).unwrap();
        text.lines()
            .map(|line| line.split('\t').take(3 + count).collect::<Vec<_>>().join("\t") + "\n")
            .collect::<String>()
    };
    workspace.write("six.pcl", columns(6));
    vae(&workspace, "six.pcl", "six", &["--latent-dim", "7"]);
    assert!(workspace.numbers("six/vae.tsv", "mean7").iter().all(|mean| mean.is_finite()));
    workspace.write("five.pcl", columns(5));
    assert!(workspace.exits(1, &["vae", "five.pcl", "-o", "five"]).contains("at least 6 samples"));
}

#[test]
fn bad_options_and_models_are_named() {
    let workspace = Workspace::new();
    let table = test_data("expression/ratios.pcl");
    for [flag, value] in [
        ["--latent-dim", "0"],
        ["--train-prop", "1"],
        ["--batch-size", "2000"],
        ["--width", "0"],
        ["--stress-weight", "inf"],
    ] {
        assert!(workspace.exits(2, &["vae", &table, "-o", "out", flag, value]).contains(flag));
    }
    workspace.write("held.txt", "nobody\n");
    assert!(
        workspace.exits(1, &["vae", &table, "-o", "out", "--held-out", "held.txt"]).contains("--held-out")
    );
    workspace.run(&["pca", &table, "-o", "pca", "--no-figures"]);
    assert!(
        workspace
            .exits(1, &["generate", "--model", "pca/model.safetensors", "-o", "out"])
            .contains("has no VAE")
    );
}
