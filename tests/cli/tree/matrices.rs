use super::{assert_says, distance};
use crate::support::Workspace;

const CLEAN: &str = "3
a_long_name_indeed 0.000000 1.500000 2.000000
Sample 7   1.500000 0.000000 3.250000
12         2.000000 3.250000 0.000000
";

#[test]
fn every_layout_gives_the_same_matrix() {
    let space = Workspace::new();
    let square = "3\na_long_name_indeed 0 1.5 2\nSample 7 1.5 0 3.25\n12 2 3.25 0\n";
    let utf16: Vec<u8> = format!("\u{feff}{square}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let layouts = [
        CLEAN.as_bytes(),
        &utf16,
        b"\xef\xbb\xbf   3\r\n\r\na_long_name_indeed\t0\t15e-1\t2\t\r\nSample 7\t1.5\t-0\t3.25\r\n12\t2\t3.25\t0",
        b"3\ra_long_name_indeed 0 1.5\r  2\rSample 7 1.5 0 3.25\r12 2\r  3.25\r  0\r",
        b"3\na_long_name_indeed\nSample 7\t1.5\n12\t2\t3.25\n",
        b"3\na_long_name_indeed 0\nSample 7   1.5 0\n12 2 3.25 0\n",
        b"\ta_long_name_indeed\tSample 7\t12\na_long_name_indeed\t0\t1.5\t2\nSample 7\t1.5\t0\t3.25\n12\t2\t3.25\t0\n",
        b"\"a_long_name_indeed\";\"Sample 7\";\"12\"\n\"a_long_name_indeed\";0;1,5;2\n\"Sample 7\";1,5;0;3,25\n\"12\";2;3,25;0\n",
        b"id,a_long_name_indeed,Sample 7,12\na_long_name_indeed,0,,\nSample 7,1.5,0,\n12,2,3.25,0\n",
        b"3\na_long_name_indeed 1.5 2\nSample 7\t3.25\n12\n",
        b"3\na_long_name_indeed NA 1.5 2\nSample 7 1.5 NA 3.25\n12 2 3.25 NA\n",
        b"id,a_long_name_indeed,Sample 7,12\na_long_name_indeed,-,1.5,2\nSample 7,,-,3.25\n12,,,-\n",
        b"id,a_long_name_indeed,Sample 7,12\na_long_name_indeed,,,\nSample 7,1.5,,\n12,2,3.25,\n",
    ];
    for layout in layouts {
        space.write("in.txt", layout);
        space.run(&["distance", "in.txt", "-o", "out"]);
        assert_eq!(space.text("out/distance.phy"), CLEAN, "{}", layout.escape_ascii());
    }
}

#[test]
fn a_matrix_of_many_megabytes_is_read_whole_and_checked_throughout() {
    let space = Workspace::new();
    let row = |i: usize| {
        let cells =
            (0..1100).map(|j| format!(" {:.6}", if i == j { 0.0 } else { 1.0 + (i * j % 997) as f64 / 1e3 }));
        format!("{:10}{}\n", format!("s{i}"), cells.collect::<String>())
    };
    let text = format!("1100\n{}", (0..1100).map(row).collect::<String>());
    space.write("in.phy", text.replace('\n', "\r\n"));
    space.run(&["distance", "in.phy", "-o", "out"]);
    assert!(space.text("out/distance.phy") == text);
    space.write("in.phy", text.replace("s1099      1.000000", "s1099      1.100000"));
    let messages = space.exits(1, &["tree", "in.phy", "-o", "out"]);
    assert_says(&messages, "line 1101: the distance from s1099 to s0 is 1.1, but 1 the other way");
}

#[test]
fn a_faulty_matrix_is_refused_with_the_place_and_cause() {
    let space = Workspace::new();
    for (text, cause) in [
        ("3\na 0 1 2\nb 1 0 3\nc 2 4 0\n", "line 4: the distance from c to b is 4, but 3 the other way"),
        ("3\na 0 1 -2\nb 1 0 3\nc -2 3 0\n", "line 2: the distance from a to c is negative"),
        ("3\na\nb NaN\nc 2 3\n", "line 3: the distance from b to a is missing"),
        ("3\na\nb 1\nc 2 NA\n", "from c to b is missing"),
        ("3\na\nb inf\nc 2 3\n", "from b to a is too great"),
        ("2\na 1 0.5\nb 0.5 1\n", "from a to itself is 1, not 0"),
        ("3\na 0 1 2\nb 1 0\nc 2 3 0\n", "line 3: the row of b has 2 of its 3 distances"),
        ("3\na 0 1 2\nb 1 zero 3\nc 2 3 0\n", "after `zero`, which is not a number"),
        ("3\na\nb 1 5\nc 2 3\n", "line 3: b has 2 distances where 1 belong"),
        ("3\na 0 1 2\nb 1 0 3\n", "ends after 2 of its 3 rows"),
        ("2\na\nb 1\nc 2 3\n", "line 4: this comes after the 2 rows"),
        ("3\na\nb 1\na 2 3\n", "two rows are named a"),
        ("1000000000\na\n", "a matrix has 2 to 200,000 rows"),
        (",a,b\na,0,1\nb,2,0\n", "line 3: the distance from b to a is 2, but 1"),
        (",a,b,c\na,0,1,2\nc,2,3,0\nb,1,0,3\n", "line 3: this row is c, but the column in its place is b"),
        (",a,b\na,0,x\nb,1,0\n", "line 2: `x` is not a distance"),
    ] {
        space.write("in.txt", text);
        assert_says(&space.exits(1, &["tree", "in.txt", "-o", "out"]), cause);
        assert!(!space.path("out/nj.nwk").exists());
    }
}

#[test]
fn a_matrix_beyond_the_memory_limit_is_refused_at_its_first_line() {
    let space = Workspace::new();
    space.write("in.phy", "100000\na\n");
    assert_says(&space.exits(1, &["tree", "in.phy", "--memory", "1GB", "-o", "out"]), "needs 20.0 GB");
}

#[test]
fn a_strict_name_may_touch_its_first_distance() {
    let space = Workspace::new();
    for (text, names) in [
        ("2\nChimpanzee0.0000 0.2500\nHomo sapie0.2500 0.0000\n", ["Chimpanzee", "Homo sapie"]),
        ("2\nChimpanzee\nHomo sapie0.2500\n", ["Chimpanzee", "Homo sapie"]),
        ("2\nGCF_000005845.2 0.0 0.25\nb 0.25 0.0\n", ["GCF_000005845.2", "b"]),
    ] {
        space.write("in.phy", text);
        space.run(&["distance", "in.phy", "-o", "out"]);
        assert_eq!(space.column("out/samples.tsv", "sample"), names);
        assert!(space.text("out/distance.phy").lines().last().unwrap().contains(" 0.25"), "{text}");
    }
}

#[test]
fn an_upper_triangle_may_have_its_diagonal() {
    let space = Workspace::new();
    space.write("in.phy", "3\na 0 1.5 2\nb 0 3.25\nc 0\n");
    space.run(&["distance", "in.phy", "-o", "out"]);
    let found =
        [(1, 0), (2, 0), (2, 1)].map(|(row, column)| distance(&space, "out/distance.phy", row, column));
    assert_eq!(found, [1.5, 2.0, 3.25]);
}
