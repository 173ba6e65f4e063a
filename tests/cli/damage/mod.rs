//! Small valid files with seeded damage, through every parser. `fuzz/` searches further.

mod parsers;

use proptest::{
    prelude::*,
    sample::{Index, select},
    test_runner::{Config, RngSeed, TestRunner},
};

const INSERTIONS: &[&[u8]] = &[
    b"",
    b"\t",
    b"\n",
    b"\r",
    b" ",
    b"\"",
    b",",
    b";",
    b":",
    b".",
    b"/",
    b"-",
    b"0",
    b"\0",
    b"\xff",
    b"\xc3\xa9",
    b"NA",
    b"1e999",
    b"999999999",
    b"99999999999999999999",
];

/// Replaces a few short runs of `valid` in many ways, and gives each result to `parse`.
fn survives(valid: &[u8], parse: fn(&[u8])) {
    let config =
        Config { cases: 300, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() };
    let edits = prop::collection::vec((any::<Index>(), 0..4usize, select(INSERTIONS)), 0..4);
    let outcome = TestRunner::new(config).run(&edits, |edits| {
        let mut bytes = valid.to_vec();
        for (place, length, insertion) in edits {
            let start = place.index(bytes.len());
            bytes.splice(start..bytes.len().min(start + length), insertion.iter().copied());
        }
        parse(&bytes);
        Ok(())
    });
    outcome.unwrap();
}

macro_rules! damaged {
    ($($parser:ident),+) => {$(
        #[test]
        fn $parser() {
            survives(include_bytes!(concat!("../../../fuzz/seeds/", stringify!($parser), "/valid")), parsers::$parser);
        }
    )+};
}
damaged!(
    vcf,
    bcf,
    plink,
    pgen,
    ped,
    raw,
    hapmap,
    dart,
    eigenstrat,
    table,
    market,
    sheet,
    distances,
    alignment,
    model,
    plan,
    genetic_map
);
