//! `paint` and `roh` on unlinked variants whose tracts are known. tests/peers has linked ones.

use std::fmt::Write;

use popscape::read::genetic_map;
use rand::{Rng, SeedableRng};
use rand_distr::{Beta, Distribution};
use rand_xoshiro::Xoshiro256PlusPlus as Random;

use crate::support::{Workspace, test_data};

/// On each of two contigs.
const VARIANTS: usize = 1500;
const SPACING: usize = 20_000;
const PAINT: [&str; 8] = ["paint", "in.vcf", "--samples", "sheet.tsv", "--sources", "A,B", "-o", "out"];
const ROH: [&str; 4] = ["roh", "in.vcf", "-o", "out"];

/// The source of each variant of a chromosome.
type Origins = Vec<usize>;

/// Samples of two sources.
struct Cohort {
    random: Random,
    frequencies: Vec<[f64; 2]>,
    groups: Vec<&'static str>,
    origins: Vec<[Origins; 2]>,
    calls: Vec<Vec<[bool; 2]>>,
}

impl Cohort {
    fn new(fst: f64) -> Self {
        let mut random = Random::seed_from_u64(1);
        let mut drift = |_| {
            let (p, scale) = (random.gen_range(0.1..0.9), (1.0 - fst) / fst);
            [0; 2].map(|_| Beta::new(p * scale, (1.0 - p) * scale).unwrap().sample(&mut random))
        };
        let frequencies = (0..2 * VARIANTS).map(&mut drift).collect();
        Self { random, frequencies, groups: Vec::new(), origins: Vec::new(), calls: Vec::new() }
    }

    /// Adds samples with `share` of B, mixed ten generations ago. An inbred one has two equal chromosomes.
    fn with(mut self, group: &'static str, samples: usize, share: f64, inbred: bool) -> Self {
        for _ in 0..samples {
            let mut chromosome = || {
                let mut source = 0;
                let next = |variant: usize| {
                    if variant.is_multiple_of(VARIANTS) || self.random.gen_bool(10.0 * SPACING as f64 / 1e8) {
                        source = usize::from(self.random.gen_bool(share));
                    }
                    (source, self.random.gen_bool(self.frequencies[variant][source]))
                };
                (0..2 * VARIANTS).map(next).unzip::<_, _, Origins, Vec<bool>>()
            };
            let first = chromosome();
            let second = if inbred { first.clone() } else { chromosome() };
            self.calls.push(first.1.into_iter().zip(second.1).map(Into::into).collect());
            self.origins.push([first.0, second.0]);
            self.groups.push(group);
        }
        self
    }

    fn admixed(fst: f64, inbred: bool) -> Self {
        Self::new(fst).with("mixed", 40, 0.4, inbred).with("A", 30, 0.0, inbred).with("B", 30, 1.0, inbred)
    }

    /// Writes `in.vcf` and `sheet.tsv`. `place` gives each variant's contig and position.
    fn write_at(&mut self, missing: f64, place: impl Fn(usize) -> (String, usize)) -> Workspace {
        let mut vcf =
            "##fileformat=VCFv4.2\n#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT".to_owned();
        let mut sheet = "sample\tpopulation\n".to_owned();
        for (sample, group) in self.groups.iter().enumerate() {
            write!(vcf, "\ts{sample}").and(writeln!(sheet, "s{sample}\t{group}")).unwrap();
        }
        for variant in 0..2 * VARIANTS {
            let (contig, position) = place(variant);
            write!(vcf, "\n{contig}\t{position}\t.\tA\tG\t.\t.\t.\tGT").unwrap();
            for [a, b] in self.calls.iter().map(|calls| calls[variant]) {
                let call = ["\t0/0", "\t0/1", "\t1/1"][usize::from(a) + usize::from(b)];
                vcf.push_str(if self.random.gen_bool(missing) { "\t./." } else { call });
            }
        }
        let workspace = Workspace::new();
        workspace.write("in.vcf", vcf + "\n");
        workspace.write("sheet.tsv", sheet);
        workspace
    }

    fn write(&mut self, missing: f64) -> Workspace {
        self.write_at(missing, place)
    }

    /// A sample's true share of B.
    fn share(&self, sample: usize) -> f64 {
        self.origins[sample].concat().iter().sum::<usize>() as f64 / (4 * VARIANTS) as f64
    }

    /// The share of the painted variants that have the right pair of sources.
    fn accuracy(&self, workspace: &Workspace) -> f64 {
        let sources = ["source1", "source2"].map(|name| workspace.column("out/tracts.tsv", name));
        let mut verdicts = Vec::new();
        for (row, (sample, variants)) in spans(workspace, "out/tracts.tsv").into_iter().enumerate() {
            let painted = sources.iter().filter(|column| column[row] == "B").count();
            let [first, second] = &self.origins[sample];
            verdicts.extend(variants.map(|variant| first[variant] + second[variant] == painted));
        }
        assert_eq!(verdicts.len(), 40 * 2 * VARIANTS, "each variant lies in one tract");
        verdicts.iter().filter(|&&is_right| is_right).count() as f64 / verdicts.len() as f64
    }
}

fn place(variant: usize) -> (String, usize) {
    (format!("chr{}", variant / VARIANTS + 1), (variant % VARIANTS + 1) * SPACING)
}

/// The sample and the variants of each row.
fn spans(workspace: &Workspace, file: &str) -> Vec<(usize, std::ops::Range<usize>)> {
    let [samples, contigs] = ["sample", "contig"].map(|name| workspace.column(file, name));
    let [starts, ends] = ["start", "end"].map(|name| workspace.numbers(file, name));
    let span = |row: usize| {
        let first = if contigs[row] == "chr1" { 0 } else { VARIANTS };
        let variants = first + (starts[row] as usize - 1) / SPACING..first + ends[row] as usize / SPACING;
        (samples[row][1..].parse().unwrap(), variants)
    };
    (0..samples.len()).map(span).collect()
}

fn generations(workspace: &Workspace) -> f64 {
    workspace.numbers("out/tracts.groups.tsv", "generations")[0]
}

#[test]
fn inbred_mosaics_are_painted_and_not_dated() {
    let mut cohort = Cohort::admixed(0.2, true);
    let workspace = cohort.write(0.1);
    workspace.run(&PAINT);
    assert!(cohort.accuracy(&workspace) > 0.95 && generations(&workspace).is_nan());
}

#[test]
fn mosaics_are_painted_and_dated_with_or_without_missing_calls() {
    for missing in [0.0, 0.1] {
        let mut cohort = Cohort::admixed(0.2, false);
        let workspace = cohort.write(missing);
        workspace.run(&PAINT);
        let (accuracy, generations) = (cohort.accuracy(&workspace), generations(&workspace));
        assert!(accuracy > 0.95 && (7.5..12.5).contains(&generations), "{missing}: {accuracy} {generations}");
        let shares = workspace.numbers("out/samples.tsv", "share_B");
        assert!((0..40).all(|sample| (shares[sample] - cohort.share(sample)).abs() < 0.05));
        assert!(shares[40].is_nan() && workspace.column("out/samples.tsv", "source")[40] == "A");
        assert!(workspace.text("out/figures/tracts.svg").contains("s39"));
    }
}

#[test]
fn without_sources_the_unadmixed_samples_of_each_ancestry_stand_for_them() {
    let mut cohort = Cohort::admixed(0.2, false);
    let workspace = cohort.write(0.0);
    workspace.run(&["paint", "in.vcf", "-k", "2", "-o", "out"]);
    let sources = workspace.column("out/samples.tsv", "source");
    let [a, b] = [&sources[40], &sources[70]];
    assert!(
        a != b
            && sources[40..70].iter().all(|source| source == a)
            && sources[70..].iter().all(|source| source == b)
    );
    let shares = workspace.numbers("out/samples.tsv", &format!("share_{b}"));
    let painted: Vec<usize> = (0..40).filter(|&sample| sources[sample] == "NA").collect();
    assert!(
        painted.len() > 35
            && painted.iter().all(|&sample| (shares[sample] - cohort.share(sample)).abs() < 0.05)
    );
}

#[test]
fn threads_change_no_byte() {
    let workspace = Cohort::admixed(0.2, false).with("inbred", 3, 0.0, true).write(0.02);
    for (command, file) in [(&PAINT[..], "out/tracts.tsv"), (&ROH, "out/roh.tsv")] {
        let [one, three] = ["1", "3"].map(|threads| {
            workspace.run(&[command, &["--threads", threads, "--no-cache"]].concat());
            [file, "out/samples.tsv"].map(|file| workspace.bytes(file))
        });
        assert!(one == three);
    }
}

#[test]
fn a_map_with_twice_the_distance_halves_the_generations() {
    let workspace = Cohort::admixed(0.2, false).write(0.0);
    workspace.run(&PAINT);
    let without = generations(&workspace);
    workspace.write("plink.map", "1 a 0 0\n1 b 60 30000000\n2 c 0 0\n2 d 60 30000000\n");
    workspace.write(
        "1.txt",
        "Chromosome\tPosition(bp)\tRate(cM/Mb)\tMap(cM)\nchr1\t0\t2\t0\nchr1\t1000000\t2\t2\n",
    );
    for flags in [["--map", "plink.map"], ["--map", "1.txt"], ["--cm-per-mb", "2"]] {
        let messages = workspace.run(&[&PAINT[..], &flags].concat());
        assert!((2.0 * generations(&workspace) / without - 1.0).abs() < 0.06);
        assert_eq!(messages.contains("no distances on chr2"), flags[1] == "1.txt");
    }

    workspace.run(&["import", "in.vcf", "-o", "bed"]);
    let in_morgans = |line: &str| {
        let [contig, id, _, position, alt, reference] = line.split('\t').collect::<Vec<_>>()[..] else {
            panic!("{line}")
        };
        format!("{contig} {id} {} {position} {alt} {reference}\n", position.parse::<f64>().unwrap() * 2e-8)
    };
    workspace.write(
        "bed/genotypes.bim",
        workspace.text("bed/genotypes.bim").lines().map(in_morgans).collect::<String>(),
    );
    assert!(
        workspace.run(&[&["paint", "bed/genotypes.bed"], &PAINT[2..]].concat()).contains("own genetic map")
    );
    assert!((2.0 * generations(&workspace) / without - 1.0).abs() < 0.06);

    workspace.write("other.map", "I a 0 0\nI b 60 30000000\n");
    assert!(
        workspace
            .exits(1, &[&PAINT[..], &["--map", "other.map"]].concat())
            .contains("none of the genotypes' contigs")
    );
}

#[test]
fn a_map_may_have_unknown_and_stray_points_but_must_rise() {
    let workspace = Workspace::new();
    let read = |text: &str| {
        workspace.write("map", text);
        genetic_map::read(&[workspace.path("map")]).map_err(|error| error.to_string())
    };
    let point = |(centimorgans, megabases)| format!("1 . {centimorgans} {megabases}000000\n");
    let text: String = [1, 2, 40, 4, 0, 6, 7, 8].into_iter().zip(1..).map(point).collect();
    let map = read(&text).unwrap().unwrap();
    assert_eq!([3, 5, 10].map(|megabases| map.on("chr1")(megabases * 1_000_000).round()), [3.0, 5.0, 10.0]);
    assert!(read("pos chr cM\n100 1 0.5\n900000 1 1.5\n").unwrap().unwrap().covers("1"));
    assert_eq!(read("1 a 0 100\n1 b 0 200\n"), Ok(None));
    assert!(read("1 a 3 100\n1 b 2 200\n1 c 1 300\n").unwrap_err().contains("another assembly"));
    assert!(read("1 a 0 100\n1 b x 200\n").unwrap_err().contains("line 2"));
}

#[test]
fn data_that_cannot_carry_the_models_are_refused_with_the_reason() {
    let mut cohort = Cohort::admixed(0.2, false);
    let tags = cohort.write_at(0.0, |variant| (format!("tag{}", variant / 2), 10 + variant % 2));
    let unplaced = cohort.write_at(0.0, |variant| ("Un".into(), 1 + variant * SPACING));
    let sparse =
        cohort.write_at(0.0, |variant| (format!("c{}", variant / 100), (1 + variant % 100) * 3_000_000));
    for command in [&PAINT[..], &ROH] {
        assert!(tags.exits(1, command).contains("3,000 variants lie on tags or scaffolds"));
        assert!(unplaced.exits(1, command).contains("no known place"));
    }
    assert!(sparse.exits(1, &PAINT).contains("with 0.3 usable variants a centimorgan"));
    assert!(sparse.exits(1, &ROH).contains("with 0.3 a megabase"));
    assert!(Cohort::admixed(0.001, false).write(0.0).exits(1, &PAINT).contains("A and B are too close"));

    let workspace = cohort.with("few", 4, 0.0, false).write(0.0);
    let with_sources =
        |code, sources| workspace.exits(code, &[&PAINT[..5], &[sources, "-o", "out"]].concat());
    assert!(with_sources(1, "A,few").contains("few has 4 samples"));
    assert!(with_sources(2, "A,b").contains("no sample is in a group `b`"));
    assert!(with_sources(2, "A,A").contains("two different groups"));
    assert!(workspace.exits(1, &[&PAINT[..], &["--memory", "100KB"]].concat()).contains("--memory"));
    assert!(workspace.exits(1, &["roh", &test_data("points/iris.tsv"), "-o", "out"]).contains("genotypes"));
    workspace.write("in.vcf", workspace.text("in.vcf").replace("\t0/1", "\t0/0/0/1"));
    assert!(workspace.exits(1, &ROH).contains("polyploid"));
}

#[test]
fn a_planted_run_is_found_and_stops_at_a_gap() {
    let mut cohort = Cohort::new(0.01).with("A", 40, 0.0, false);
    cohort.calls[7][400..900].iter_mut().for_each(|call| call[1] = call[0]);
    cohort.calls[7][600] = [true, false];
    let workspace = cohort.write(0.02);
    workspace.run(&ROH);
    let [(sample, found)] = &spans(&workspace, "out/roh.tsv")[..] else {
        panic!("{}", workspace.text("out/roh.tsv"))
    };
    assert!(*sample == 7 && found.start.abs_diff(400) < 12 && found.end.abs_diff(900) < 12);
    assert!((workspace.numbers("out/samples.tsv", "f_roh")[7] - 500.0 / 3000.0).abs() < 0.01);
    assert!(workspace.text("out/figures/roh.svg").contains("8 to 16 Mb"));

    workspace.run(&[&ROH[..], &["--exclude-region", "chr1:12000001-15000000"]].concat());
    assert_eq!(workspace.numbers("out/roh.tsv", "end")[0], 12e6);
    assert_eq!(workspace.numbers("out/roh.tsv", "start")[1], 15.02e6);
}

#[test]
fn a_drifted_population_is_not_read_as_inbred() {
    let mut cohort = Cohort::new(0.1);
    cohort.frequencies.iter_mut().for_each(|[_, p]| *p = if *p > 0.5 { 0.99 } else { 0.01 });
    cohort.frequencies.iter_mut().step_by(25).for_each(|[_, p]| *p = 0.5);
    let workspace = cohort.with("A", 60, 0.0, false).with("B", 20, 1.0, false).write(0.0);
    let f_roh = |flags: &[&str]| {
        workspace.run(&[&ROH[..], flags].concat());
        workspace.numbers("out/samples.tsv", "f_roh")[60..].iter().sum::<f64>() / 20.0
    };
    let found = [&[][..], &["--frequencies", "groups", "--samples", "sheet.tsv"], &["--frequencies", "all"]]
        .map(f_roh);
    assert!(found[0] < 0.02 && found[1] < 0.02 && found[2] > 0.1, "{found:?}");
}
