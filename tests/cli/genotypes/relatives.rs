//! Kinship and the unrelated set.

use popscape::{
    Memory,
    method::pairs::{KinshipParams, Relatives, Verdict, relatives},
};

use super::*;

fn find(text: &str) -> Relatives {
    let genotypes = read_with(&[text.as_bytes()], &ReadOptions::default()).unwrap();
    relatives(&genotypes, &KinshipParams::default(), Memory::UNLIMITED, &Silent).unwrap()
}

/// Sample 0 is the child of 1 and 2, and sample 4 is sample 3 again.
fn with_family(samples: usize) -> String {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(2);
    let rewrite = |line: &str| {
        let mut fields: Vec<String> = line.split('\t').map(str::to_owned).collect();
        if !line.starts_with('#') {
            let mut gamete = |parent: &str| parent.split('/').nth(rng.gen_range(0..2)).unwrap().to_owned();
            fields[9] = format!("{}/{}", gamete(&fields[10]), gamete(&fields[11]));
            fields[13] = fields[12].clone();
        }
        fields.join("\t") + "\n"
    };
    simulated(&["1", "2"], 1500, samples, unchanged).lines().map(rewrite).collect()
}

#[test]
fn a_child_and_a_duplicate_are_listed_and_set_aside() {
    let (space, text) = (Workspace::new(), with_family(40));
    space.write("in.vcf", &text);
    assert_mentions(&space.run(&["kinship", "in.vcf", "-o", "out"]), &["3 pairs", "s3 = s4"]);
    assert_eq!(space.column("out/relatives.tsv", "sample1"), ["s0", "s0", "s3"]);
    assert_eq!(space.column("out/relatives.tsv", "sample2"), ["s1", "s2", "s4"]);
    assert_eq!(
        space.column("out/relatives.tsv", "relationship"),
        ["first degree", "first degree", "duplicate"]
    );
    assert_eq!(space.numbers("out/relatives.tsv", "ibs0"), [0.0; 3]);
    let unrelated = find(&text).kinship.unrelated;
    assert_eq!((0..40).filter(|&sample| !unrelated[sample]).collect::<Vec<_>>(), [0, 4]);
}

#[test]
fn rare_variants_count_as_they_do_in_the_screen() {
    // Only the exhaustive search goes through the carriers, who are of every kind here.
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(3);
    let text = simulated(&["common", "0/0", "1/1"], 60, 531, |contig, sample, call| match contig {
        "common" => call,
        _ if sample % 30 == 20 && rng.gen_bool(0.4) => ["0/0", "0/1", "1/1", "./."][rng.gen_range(0..4)],
        "0/0" => "0/0",
        _ => "1/1",
    });
    let genotypes = read_with(&[text.as_bytes()], &ReadOptions::default()).unwrap();
    let [screened, exhaustive] = [false, true].map(|exact_kinship| {
        let params = KinshipParams { min_kinship: Some(-99.0), exact_kinship };
        relatives(&genotypes, &params, Memory::UNLIMITED, &Silent).unwrap().kinship.pairs
    });
    assert!(screened.len() == 531 * 530 / 2 && screened == exhaustive);
}

#[test]
fn few_variants_raise_the_cutoff_instead_of_inventing_relatives() {
    let found = find(&simulated(&["1"], 150, 200, unchanged));
    assert!(found.cutoff > 0.15 && found.kinship.pairs.is_empty(), "{found:?}");
}

#[test]
fn inbred_lines_are_unrelated_and_one_of_each_clone_is_fitted() {
    let inbred = find(&simulated(&["1"], 500, 30, |_, _, call| if call == "0/1" { "1/1" } else { call }));
    let mut last = "";
    let clonal = find(&simulated(&["1"], 500, 60, |_, sample, call| {
        last = if sample % 5 == 0 { call } else { last };
        last
    }));
    assert_eq!((inbred.verdict, clonal.verdict), (Verdict::Separated, Verdict::Separated));
    assert_eq!((inbred.kinship.pairs.len(), clonal.kinship.pairs.len()), (0, 12 * 10));
    let fitted =
        [inbred, clonal].map(|found| found.kinship.unrelated.iter().filter(|&&fitted| fitted).count());
    assert_eq!(fitted, [30, 12]);
}
