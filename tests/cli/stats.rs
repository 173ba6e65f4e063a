use rand::{Rng, SeedableRng};
use rand_distr::Beta;
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::support::{Workspace, reference_data};

const VARIANTS: usize = 4000;

/// A VCF and its sheet in the making.
struct Cohort {
    random: Xoshiro256PlusPlus,
    /// Each sample's group, and its call at each variant.
    samples: Vec<(String, Vec<String>)>,
}

/// How a group's samples are called.
#[derive(Clone, Copy)]
struct Calls {
    ploidy: usize,
    /// The chance that all the alleles of a call are copies of one.
    inbreeding: f64,
    missing: f64,
}

const OUTBRED: Calls = Calls { ploidy: 2, inbreeding: 0.0, missing: 0.0 };
const PSEUDO_HAPLOID: Calls = Calls { inbreeding: 1.0, ..OUTBRED };

impl Cohort {
    /// No samples yet, and the allele frequencies of their ancestors.
    fn new() -> (Self, Vec<f64>) {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
        let source = (0..VARIANTS).map(|_| random.gen_range(0.2..0.8)).collect();
        (Self { random, samples: Vec::new() }, source)
    }

    fn drifted(&mut self, from: &[f64], fst: f64) -> Vec<f64> {
        let scale = (1.0 - fst) / fst;
        let drift =
            |p: &f64| self.random.sample(Beta::new(p * scale + 1e-6, (1.0 - p) * scale + 1e-6).unwrap());
        from.iter().map(drift).collect()
    }

    fn add(&mut self, group: &str, size: usize, frequencies: &[f64], calls: Calls) {
        for _ in 0..size {
            let call = |&p: &f64| {
                let mut alleles: Vec<_> =
                    (0..calls.ploidy).map(|_| ["0", "1"][usize::from(self.random.gen_bool(p))]).collect();
                if self.random.gen_bool(calls.inbreeding) {
                    alleles = vec![alleles[0]; calls.ploidy];
                }
                if self.random.gen_bool(calls.missing) { ".".to_owned() } else { alleles.join("/") }
            };
            let calls = frequencies.iter().map(call).collect();
            self.samples.push((group.to_owned(), calls));
        }
    }

    /// A workspace with `in.vcf`, its two chromosomes as `1.vcf` and `2.vcf`, and `sheet.tsv`. The groups lie
    /// a degree apart on the equator.
    fn write(&self) -> Workspace {
        let space = Workspace::new();
        let names: String = (0..self.samples.len()).map(|sample| format!("\ts{sample}")).collect();
        let header = format!("#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT{names}\n");
        let record = |variant: usize| {
            let calls: Vec<&str> = self.samples.iter().map(|(_, calls)| &*calls[variant]).collect();
            format!(
                "{}\t{}\t.\tA\tG\t.\t.\t.\tGT\t{}\n",
                1 + 2 * variant / VARIANTS,
                1 + variant * 100_000,
                calls.join("\t")
            )
        };
        let halves =
            [0..VARIANTS / 2, VARIANTS / 2..VARIANTS].map(|half| half.map(record).collect::<String>());
        space.write("in.vcf", format!("{header}{}", halves.concat()));
        space.write("1.vcf", format!("{header}{}", halves[0]));
        space.write("2.vcf", format!("{header}{}", halves[1]));
        let row = |(sample, (group, _)): (usize, &(String, _))| {
            format!("s{sample}\t{group}\t{}\t0\n", group.as_bytes()[0] - b'A')
        };
        space.write(
            "sheet.tsv",
            format!(
                "sample\tpopulation\tlon\tlat\n{}",
                self.samples.iter().enumerate().map(row).collect::<String>()
            ),
        );
        space
    }
}

fn stats(space: &Workspace, flags: &[&str]) -> String {
    space.run(&[&["stats", "in.vcf", "--samples", "sheet.tsv", "-o", "out"], flags].concat())
}

/// A number in the row whose first cells are `groups`, separated by spaces.
fn cell(space: &Workspace, file: &str, groups: &str, column: &str) -> f64 {
    let (file, start) = (format!("out/{file}.tsv"), groups.replace(' ', "\t") + "\t");
    let row = space.text(&file).lines().skip(1).position(|line| line.starts_with(&start));
    space.numbers(&file, column)[row.unwrap_or_else(|| panic!("{file} has no row {groups}"))]
}

#[track_caller]
fn assert_near(found: &[f64], expected: f64, tolerance: f64) {
    assert!(found.iter().all(|x| (x - expected).abs() < tolerance), "{found:?}, not {expected}");
}

/// (((A, B), C), O), in which B has a third of its genes from C, and D is half A and half O.
fn history() -> Workspace {
    let (mut cohort, source) = Cohort::new();
    let [outgroup, ingroup] = [0.15, 0.05].map(|fst| cohort.drifted(&source, fst));
    let [c, sisters] = [0.1, 0.1].map(|fst| cohort.drifted(&ingroup, fst));
    let [a, b] = [0.02, 0.02].map(|fst| cohort.drifted(&sisters, fst));
    let mix =
        |a: &[f64], b: &[f64], share: f64| Vec::from_iter(a.iter().zip(b).map(|(a, b)| a + share * (b - a)));
    let (b, d) = (cohort.drifted(&mix(&b, &c, 0.3), 0.08), mix(&a, &outgroup, 0.5));
    for (group, frequencies) in [("A", &a), ("B", &b), ("C", &c), ("D", &d), ("O", &outgroup)] {
        cohort.add(group, 6, frequencies, Calls { missing: 0.05, ..OUTBRED });
    }
    cohort.write()
}

#[test]
fn groups_of_one_gene_pool_are_alike_however_they_are_called() {
    for ploidy in [2, 4] {
        let (mut cohort, source) = Cohort::new();
        cohort.add("A", 12, &source, OUTBRED);
        cohort.add("B", 3, &source, PSEUDO_HAPLOID);
        cohort.add("C", 5, &source, Calls { ploidy, inbreeding: 0.5, missing: 0.15 });
        cohort.add("D", 3, &source, Calls { ploidy, ..OUTBRED });
        let space = cohort.write();
        assert!(stats(&space, &[]).contains("No f3 is significantly negative"));
        let diversity = |column| space.numbers("out/diversity.tsv", column);
        assert_near(&diversity("he"), 0.44, 0.012);
        // Three alleles are all alike with a chance of 1 - 3p(1 - p).
        assert_near(&diversity("allelic_richness"), 1.66, 0.02);
        assert_near(&diversity("private_alleles"), diversity("private_alleles")[0], 15.0);
        diversity("fis")
            .iter()
            .zip([0.0, 1.0, 0.5, 0.0])
            .for_each(|(&fis, truth)| assert_near(&[fis], truth, 0.025));
        let fst = space.numbers("out/fst.tsv", "fst");
        assert_near(&fst, 0.0, 0.02);
        assert!(fst.iter().any(|&fst| fst < 0.0), "negative estimates stay: {fst:?}");
        assert_near(&space.numbers("out/f3.tsv", "z"), 0.0, 3.5);

        stats(&space, &["--as-is"]);
        assert!(cell(&space, "fst", "A B", "fst") > 0.08, "two copies of one allele are not independent");
        assert_near(&[cell(&space, "fst", "A D", "fst")], 0.0, 0.01);
    }
}

#[test]
fn planted_private_alleles_are_counted() {
    let (mut cohort, source) = Cohort::new();
    let fixed =
        |every: usize| Vec::from_iter((0..source.len()).map(|variant| f64::from(variant % every == 0)));
    cohort.add("A", 9, &fixed(10), OUTBRED);
    cohort.add("B", 3, &fixed(20), OUTBRED);
    cohort.add("C", 3, &fixed(20), OUTBRED);
    let space = cohort.write();
    assert!(stats(&space, &[]).contains("200 variable sites"));
    for column in ["private_alleles", "private_observed"] {
        assert_eq!(space.numbers("out/diversity.tsv", column), [200.0, 0.0, 0.0]);
    }
}

#[test]
fn f3_finds_the_mixture_and_d_the_gene_flow() {
    let space = history();
    let messages = stats(&space, &["--outgroup", "O"]);
    assert!(messages.contains("1 group to be admixed: D (of A and O"), "{messages}");
    assert!(cell(&space, "d", "A B C O", "d") > 0.0 && cell(&space, "d", "A B C O", "significant") == 1.0);
    assert_eq!(cell(&space, "d", "A C B O", "significant"), 0.0, "A and C are not sisters");
    assert_eq!(["f3", "d"].map(|file| space.column(&format!("out/{file}.tsv"), "z").len()), [30, 12]);

    let all = [space.text("out/f3.tsv"), space.text("out/d.tsv")];
    assert!(stats(&space, &["--outgroup", "s29", "--all-triples-up-to", "3"]).contains("Of 12 triples"));
    for (file, all) in ["out/f3.tsv", "out/d.tsv"].into_iter().zip(all) {
        assert!(space.text(file).lines().all(|line| all.contains(line)), "a shortlist changes no number");
    }
    assert_eq!(
        [cell(&space, "f3", "D A O", "significant"), cell(&space, "d", "A B D O", "significant")],
        [1.0; 2]
    );
    let refusal =
        space.exits(1, &["stats", "in.vcf", "--samples", "sheet.tsv", "--outgroup", "s299", "-o", "out"]);
    assert!(refusal.contains("nearest name is s29"), "{refusal}");
}

#[test]
fn run_and_parts_give_the_same_tables_and_the_trees_fst() {
    let space = history();
    stats(&space, &["--outgroup", "O", "--threads", "1"]);
    for part in ["1", "2"] {
        space.run(&["census", &format!("{part}.vcf"), "-o", part]);
    }
    for part in ["1", "2"] {
        let census = ["--census", "1/genotypes.census", "2/genotypes.census"];
        space.run(&[&["part", &format!("{part}.vcf"), "-o", &format!("part{part}")], &census[..]].concat());
    }
    let parts = ["part1/genotypes.part", "part2/genotypes.part"];
    space.run(
        &[&["run", "--samples", "sheet.tsv", "--outgroup", "O", "--threads", "3", "-o", "run"], &parts[..]]
            .concat(),
    );
    for file in ["diversity.tsv", "fst.tsv", "f3.tsv", "d.tsv", "isolation.tsv", "figures/stats.fst.svg"] {
        assert_eq!(space.text(&format!("out/{file}")), space.text(&format!("run/{file}")), "{file}");
    }
    assert!(space.text("run/report.html").contains("Fst between groups"));
    let of_tree = space.text("run/groups.distance.phy").split_whitespace().nth(3).unwrap().parse().unwrap();
    assert_near(&[cell(&space, "fst", "A B", "fst")], of_tree, 1e-6);
}

#[test]
fn an_undefined_pair_costs_nothing_else() {
    let (mut cohort, source) = Cohort::new();
    for (group, size, calls) in
        [("A", 4, OUTBRED), ("B", 4, OUTBRED), ("C", 4, OUTBRED), ("D", 1, PSEUDO_HAPLOID)]
    {
        cohort.add(group, size, &source, calls);
    }
    for (sample, (_, calls)) in cohort.samples.iter_mut().enumerate().take(8) {
        calls[sample / 4 * VARIANTS / 2..][..VARIANTS / 2].fill(".".to_owned());
    }
    let space = cohort.write();
    let messages = stats(&space, &["--max-variant-missing", "1"]);
    assert!(
        messages.contains("varies in them: A and B.") && messages.contains("no diversity or Fst: D."),
        "{messages}"
    );
    let is_known = space.numbers("out/fst.tsv", "fst").into_iter().map(|fst| fst.abs() < 0.03);
    assert_eq!(Vec::from_iter(is_known), [false, true, false, true, false, false]);
}

#[test]
fn distance_isolates_groups_along_a_line_and_not_on_islands() {
    for is_line in [true, false] {
        let (mut cohort, mut source) = Cohort::new();
        for group in ["A", "B", "C", "D", "E", "F", "G"] {
            let own = cohort.drifted(&source, 0.03);
            cohort.add(group, 3, &own, OUTBRED);
            source = if is_line { own } else { source };
        }
        let space = cohort.write();
        stats(&space, &[]);
        assert_eq!(space.column("out/isolation.tsv", "among"), ["samples", "groups"]);
        assert_eq!(cell(&space, "isolation", "groups", "p_value") < 0.02, is_line);
        assert!(space.path("out/figures/isolation.groups.svg").exists());
    }
}

#[test]
fn without_a_sheet_the_clusters_are_compared_and_said_to_be() {
    let (mut cohort, source) = Cohort::new();
    for group in ["A", "B"] {
        let own = cohort.drifted(&source, 0.1);
        cohort.add(group, 20, &own, OUTBRED);
    }
    let space = cohort.write();
    assert!(space.run(&["stats", "in.vcf", "-o", "out"]).contains("found in these same genotypes"));
    assert_near(&[cell(&space, "fst", "cluster1 cluster2", "fst")], 0.1, 0.01);
    space.run(&["stats", "in.vcf", "--outgroup", "s0,s1", "-o", "out"]);
    assert_eq!(cell(&space, "diversity", "s0,s1", "samples"), 2.0);
}

#[test]
#[ignore = "needs POPSCAPE_DATA"]
fn the_thousand_genomes_give_the_published_statistics() {
    let [vcf, sheet] =
        ["kg2504.vcf.gz", "labels.tsv"].map(|file| reference_data(&format!("genotypes/kg2504/{file}")));
    let space = Workspace::new();
    space.run(&["stats", &vcf, "--samples", &sheet, "--as-is", "--outgroup", "YRI", "-o", "out"]);
    for (file, groups, columns, expected) in [
        ("fst", "CEU YRI", ["fst", "se"], [0.13849205, 0.00219261]),
        ("fst", "CHB JPT", ["fst", "se"], [0.00747965, 0.00022743]),
        ("f3", "ASW CEU YRI", ["f3", "se"], [-0.00388162, 0.00009036]),
        ("d", "CEU MXL CHB", ["f4", "f4_se"], [0.00277870, 0.00016290]),
        ("d", "CEU MXL CHB", ["d", "se"], [0.06104216, 0.00345244]),
    ] {
        for (column, expected) in columns.into_iter().zip(expected) {
            assert_near(&[cell(&space, file, groups, column)], expected, 2e-8);
        }
    }
}
