use std::fs;

use crate::support::{Workspace, test_data};

/// Two groups of `samples / 2`, in a table with one row a sample, and their sheet.
fn two_groups(samples: usize, genes: usize) -> Workspace {
    let workspace = Workspace::new();
    let mut table: String = (0..genes).fold("sample".into(), |line, gene| format!("{line},g{gene}"));
    let mut sheet = String::from("sample,site,year,lat,lon");
    for sample in 0..samples {
        let value =
            |gene: usize| ((sample * 31 + gene * 17) as f64).powi(2).sin() + (4 * (sample % 2)) as f64;
        table += &(0..genes).fold(format!("\ns{sample}"), |line, gene| format!("{line},{:.3}", value(gene)));
        sheet += &format!(
            "\ns{sample},{},y{},-17.{sample},{}",
            ["west", "east"][sample % 2],
            sample % 3,
            [178, -172][sample % 2]
        );
    }
    workspace.write("table.csv", table);
    workspace.write("sheet.csv", sheet);
    workspace
}

fn figures(workspace: &Workspace) -> Vec<String> {
    let files = fs::read_dir(workspace.path("out/figures")).unwrap();
    let mut names: Vec<String> = files.map(|file| file.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    for name in names.iter().filter(|name| name.ends_with(".svg")) {
        let svg = workspace.text(&format!("out/figures/{name}"));
        let drawing: Vec<&str> = svg.lines().filter(|line| !line.starts_with("<image")).collect();
        assert!(drawing.iter().all(|line| !line.contains("NaN") && !line.contains("inf")), "{name}");
    }
    names
}

/// The fill of the legend's key that stands before this label.
fn key_color(svg: &str, label: &str) -> String {
    let lines: Vec<&str> = svg.lines().collect();
    let key = lines[lines.iter().rposition(|line| line.ends_with(&format!(">{label}</text>"))).unwrap() - 1];
    key.split_once("fill=\"").unwrap().1[..7].to_owned()
}

#[test]
fn a_command_draws_its_own_figures_unless_told_not_to() {
    let workspace = Workspace::new();
    let vcf = test_data("genotypes/kg500.vcf.gz");
    workspace.run(&["pca", &vcf, "-o", "out"]);
    assert_eq!(
        figures(&workspace),
        ["filter.svg", "pca.loadings.svg", "pca.pairs.svg", "pca.scree.svg", "pca.svg"]
    );
    let share = 100.0 * workspace.numbers("out/pca.variance.tsv", "variance_fraction")[0];
    assert!(workspace.text("out/figures/pca.svg").contains(&format!("PC1 ({share:.1}%)")));
    workspace.run(&["pca", &vcf, "--no-figures", "-o", "bare"]);
    assert!(!workspace.path("bare/figures").exists());
}

#[test]
fn a_group_has_one_colour_in_every_figure() {
    let workspace = two_groups(30, 12);
    workspace.run(&["run", "table.csv", "--samples", "sheet.csv", "--group-by", "site", "-o", "out"]);
    for figure in ["pca", "pca.pairs", "nj", "upgma.circular", "heatmap", "sheet.map"] {
        let svg = workspace.text(&format!("out/figures/{figure}.svg"));
        assert_eq!([key_color(&svg, "east"), key_color(&svg, "west")], ["#0072b2", "#e69f00"], "{figure}");
    }
    assert!(workspace.text("out/figures/sheet.map.svg").contains(">180<"), "the map spans the date line");
}

#[test]
fn a_heatmap_is_red_and_green_only_on_request() {
    use base64::prelude::*;
    let workspace = two_groups(30, 12);
    for (flags, wanted) in [(&[][..], false), (&["--red-green"], true)] {
        workspace.run(&[&["heatmap", "table.csv", "-o", "out"], flags].concat());
        let svg = workspace.text("out/figures/heatmap.svg");
        let mut images = svg
            .split("base64,")
            .skip(1)
            .map(|rest| BASE64_STANDARD.decode(rest.split('"').next().unwrap()).unwrap());
        let palette_begins_green = |png: Vec<u8>| png.windows(7).any(|bytes| bytes == b"PLTE\x00\xff\x00");
        assert_eq!(images.any(palette_begins_green), wanted);
    }
}

#[test]
fn any_column_can_give_the_colours_and_shapes() {
    let workspace = two_groups(30, 12);
    let pca = ["pca", "table.csv", "--samples", "sheet.csv", "-o", "out"];
    workspace.run(&[&pca[..], &["--color-by", "year", "--shape-by", "site"]].concat());
    let svg = workspace.text("out/figures/pca.svg");
    assert_eq!(svg.matches(&key_color(&svg, "y1")).count(), 10 + 1);
    assert_eq!(svg.matches("<circle").count(), 15 + 3 + 1);
    let messages = workspace.exits(2, &[&pca[..], &["--color-by", "Year"]].concat());
    assert!(messages.contains("no column `Year`; there are year"), "{messages}");
}

#[test]
fn three_samples_and_one_axis_still_get_a_report_that_says_what_was_skipped() {
    let workspace = two_groups(3, 5);
    workspace.run(&["run", "table.csv", "--components", "1", "-o", "out"]);
    assert!(figures(&workspace).contains(&"pca.svg".into()));
    assert!(workspace.text("out/report.html").contains("<code>vae</code>: "));
}

#[test]
fn a_crowd_of_samples_becomes_an_image() {
    let workspace = two_groups(8000, 3);
    workspace.run(&["pca", "table.csv", "-o", "out"]);
    let svg = workspace.text("out/figures/pca.svg");
    assert!(svg.contains("<image") && !svg.contains("<circle"));
}
