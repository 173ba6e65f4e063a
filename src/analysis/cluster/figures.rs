//! How the number of clusters was chosen, and who belongs to each.

use ndarray::Array2;

use crate::{
    data::{Clustering, Figure, stats::distinct, wording::thousands},
    method::cluster::{Candidate, Covariance},
    report::{
        Study,
        coloring::{Coloring, Level},
        draw::{
            Area, Canvas, Path, Pen, Text,
            axes::{Axis, Frame},
            grid::Grid,
            legend::{self, Key},
            raster, text,
        },
        palette::{self, INK, MUTED},
    },
};

const BARS: [f64; 2] = [460.0, 100.0];
/// More samples than this are drawn as an image, with neighbours averaged to fit its pixels.
const MAX_BARS: usize = 300;
const PIXELS: [usize; 2] = [1840, 300];
const MAX_NAMED_GROUPS: usize = 40;

/// BIC, the elbow and the silhouette against K.
pub fn selection(stage: &str, candidates: &[Candidate]) -> Option<Figure> {
    let column = |of: fn(&Candidate) -> f64| candidates.iter().map(of).collect::<Vec<_>>();
    let ks = column(|candidate| candidate.k as f64);
    let (names, codes) =
        distinct(candidates.iter().map(|candidate| candidate.covariance.map_or("", Covariance::name)));
    let levels: Vec<Level> =
        names.iter().enumerate().map(|(index, name)| Level::new(name, palette::group_color(index))).collect();
    let chosen = candidates.iter().position(|candidate| candidate.chosen);
    let mut canvas = Canvas::default();
    let mut edge = None;
    for (scores, title) in [
        (column(|candidate| candidate.bic), "BIC (lower is better)"),
        (column(|candidate| candidate.wcss), "Within-cluster sum of squares"),
        (column(|candidate| candidate.silhouette), "Silhouette"),
    ] {
        if !scores.iter().any(|score| score.is_finite()) {
            continue;
        }
        let x = Axis::around("Clusters (K)", ks.iter().copied()).whole();
        let frame =
            Frame { area: Area::new(0.0, 0.0, 150.0, 150.0), x, y: Axis::around(title, scores.to_vec()) }
                .starting_at(edge.map_or(0.0, |edge| edge + 12.0));
        frame.draw(&mut canvas);
        if let Some(row) = chosen {
            canvas.dashed(&frame.upright(ks[row]), Pen(MUTED, 0.6));
            let label = Text::new(&format!("K = {}", ks[row])).centered().color(MUTED);
            canvas.text([frame.at([ks[row], 0.0])[0], -8.0], label);
        }
        for (model, level) in levels.iter().enumerate() {
            let rows = (0..ks.len()).filter(|&row| codes[row] == model && scores[row].is_finite());
            let mut pairs: Vec<[f64; 2]> = rows.map(|row| [ks[row], scores[row]]).collect();
            pairs.sort_by(|a, b| a[0].total_cmp(&b[0]));
            canvas.stroke(&frame.curve(pairs.iter().copied()), Pen(level.color, 1.0));
            pairs.iter().for_each(|&pair| canvas.circle(frame.at(pair), 1.5, level.color));
        }
        edge = Some(canvas.bounds().right);
    }
    let corner = [edge? + 10.0, 0.0];
    if levels.len() > 1 {
        legend::list(&mut canvas, corner, 150.0, "covariance", &levels.iter().collect::<Vec<_>>(), Key::Line);
    }
    let caption = "How well each K fits. The dashed line marks the one that was chosen, before any components were joined or divided.";
    Some(Figure::new(format!("{stage}.selection"), "Number of clusters", caption, canvas))
}

/// The groups of a clustering's samples.
fn groups(study: &Study, clustering: &Clustering) -> Option<Coloring> {
    Some(study.groups()?.of(&study.rows(&clustering.samples)))
}

/// Each group that has samples, with its count in each cluster, in the order of their main clusters.
fn tallies(groups: &Coloring, clustering: &Clustering) -> Vec<(usize, Vec<usize>)> {
    let mut counts = vec![vec![0; clustering.k]; groups.levels.len()];
    groups.codes.iter().zip(&clustering.labels).for_each(|(&group, &cluster)| counts[group][cluster] += 1);
    let mut tallies: Vec<_> =
        counts.into_iter().enumerate().filter(|(_, row)| row.iter().any(|&n| n > 0)).collect();
    tallies.sort_by_key(|(group, row)| {
        (*group == groups.missing(), (0..row.len()).rev().max_by_key(|&k| row[k]))
    });
    tallies
}

/// How many of each group's samples each cluster holds.
pub fn against_groups(study: &Study, stage: &str, clustering: &Clustering) -> Option<Figure> {
    let groups = groups(study, clustering)?;
    let tallies = tallies(&groups, clustering);
    let cells = Array2::from_shape_fn((tallies.len(), clustering.k), |(row, cluster)| {
        let counts = &tallies[row].1;
        let label = if counts[cluster] > 0 { thousands(counts[cluster]) } else { String::new() };
        (counts[cluster] as f64 / counts.iter().sum::<usize>() as f64, label)
    });
    let rows: Vec<&str> = tallies.iter().map(|&(group, _)| groups.levels[group].label.as_str()).collect();
    let numbers: Vec<String> = (1..=clustering.k).map(|cluster| cluster.to_string()).collect();
    let columns: Vec<&str> = numbers.iter().map(String::as_str).collect();
    let grid = Grid {
        rows: &rows,
        columns: &columns,
        cells,
        titles: ["Cluster", &groups.name],
        unit: "share of row",
    };
    let caption =
        "The clusters were found without the groups. A sample alone in its cell may be mislabelled.";
    Some(Figure::new(format!("{stage}.groups"), "Groups against clusters", caption, grid.draw()?))
}

/// One stacked bar a sample, in blocks by group or else by cluster.
pub fn membership(study: &Study, stage: &str, clustering: &Clustering) -> Option<Figure> {
    let clusters = study
        .clusters(study.clusterings.iter().position(|&(name, _)| name == stage)?)
        .of(&study.rows(&clustering.samples));
    let blocks = groups(study, clustering).filter(|groups| groups.present().len() <= MAX_NAMED_GROUPS);
    let blocks = blocks.as_ref().unwrap_or(&clusters);
    let members = blocks.members();
    let order: Vec<usize> = tallies(blocks, clustering).into_iter().map(|(block, _)| block).collect();
    let gap = (60.0 / order.len() as f64).min(2.0);
    let pitch = (BARS[0] - gap * (order.len() - 1) as f64) / clustering.samples.len() as f64;

    let mut canvas = Canvas::default();
    Axis::new("Probability of cluster", [0.0, 1.0]).draw_left(
        &mut canvas,
        Area::new(-4.0, 0.0, 0.0, BARS[1]),
        0.0,
    );
    let mut names = Vec::new();
    let mut left = 0.0;
    for block in order {
        let mut samples = members[block].clone();
        let certainty = |sample: usize| clustering.memberships[[sample, clustering.labels[sample]]];
        samples.sort_by(|&a, &b| {
            clustering.labels[a].cmp(&clustering.labels[b]).then(certainty(b).total_cmp(&certainty(a)))
        });
        let area = Area::new(left, 0.0, pitch * samples.len() as f64, BARS[1]);
        draw_bars(&mut canvas, area, clustering, &samples);
        names.push((area, Text::new(&blocks.levels[block].label)));
        left = area.right + gap;
    }
    name_blocks(&mut canvas, names, &blocks.name);
    legend::draw(&mut canvas, [BARS[0] + 12.0, 0.0], BARS[1] + 30.0, &clusters, Key::Swatch);
    let caption = "How sure the assignment of each sample to a cluster is. These are not ancestry fractions.";
    Some(Figure::new(format!("{stage}.membership"), "Certainty of cluster assignment", caption, canvas))
}

fn draw_bars(canvas: &mut Canvas, area: Area, clustering: &Clustering, samples: &[usize]) {
    let count = if clustering.samples.len() <= MAX_BARS {
        samples.len()
    } else {
        ((PIXELS[0] as f64 * area.width() / BARS[0]) as usize).max(1)
    };
    // Each bar's pieces from the bottom up: the cluster, and the heights that it lies between.
    let bars = (0..count).map(|bar| {
        let first = bar * samples.len() / count;
        let merged = &samples[first..((bar + 1) * samples.len() / count).max(first + 1)];
        (0..clustering.k).scan(0.0, move |top, cluster| {
            let sum: f64 = merged.iter().map(|&sample| clustering.memberships[[sample, cluster]]).sum();
            Some((cluster, std::mem::replace(top, *top + sum / merged.len() as f64), *top))
        })
    });
    if clustering.samples.len() <= MAX_BARS {
        let frame = Frame { area, x: Axis::new("", [0.0, count as f64]), y: Axis::new("", [0.0, 1.0]) };
        let mut paths = vec![Path::default(); clustering.k];
        for (pieces, x) in bars.zip((0..count).map(|bar| bar as f64)) {
            for (cluster, low, high) in pieces.filter(|(_, low, high)| high - low > 1e-3) {
                paths[cluster].rectangle(frame.between([x, low], [x + 1.0, high]));
            }
        }
        paths
            .iter()
            .enumerate()
            .for_each(|(cluster, path)| canvas.fill(path, palette::cluster_color(cluster)));
    } else {
        let mut pixels = vec![0; count * PIXELS[1]];
        for (x, pieces) in bars.enumerate() {
            for (cluster, low, high) in pieces {
                let [top, bottom] =
                    [high, low].map(|share| ((1.0 - share) * PIXELS[1] as f64).round() as usize);
                (top..bottom).for_each(|y| pixels[y * count + x] = (cluster % palette::COLORS) as u8);
            }
        }
        let colors: Vec<_> = (0..palette::COLORS).map(palette::cluster_color).collect();
        canvas.image(area, &raster::png(&pixels, [count, PIXELS[1]], Some(&colors)), true);
    }
}

/// Names each block under its middle, on end if the names would not fit level.
fn name_blocks(canvas: &mut Canvas, names: Vec<(Area, Text)>, title: &str) {
    let overhang: f64 = names.iter().map(|(area, name)| (name.width() - area.width()).max(0.0)).sum();
    let fit = overhang < 45.0;
    let mut edge = f64::MIN;
    let drawn = canvas.measure(|canvas| {
        for (area, name) in names {
            let name = if fit { name.centered() } else { name.size(text::SMALL).ending().turned(-90.0) };
            let mut at = [area.center()[0], area.bottom + if fit { 9.0 } else { 6.0 }];
            at[0] += (edge + if fit { 3.0 } else { 0.0 } - name.area(at).left).max(0.0);
            canvas.stroke(
                &Path::through([[area.center()[0], area.bottom], [at[0], area.bottom + 3.5]]),
                Pen(INK, 0.4),
            );
            edge = canvas.text(at, name).right;
        }
    });
    canvas.text([BARS[0] / 2.0, drawn.bottom + 10.0], Text::new(title).size(text::LARGE).centered());
}
