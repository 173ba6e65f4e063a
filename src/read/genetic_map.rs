//! Genetic maps: PLINK's `.map` and `.bim`, and tables with a header such as HapMap's.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use super::open;
use crate::{
    Error, Result,
    data::{GeneticMap, MapPoint, without_chr},
};

/// The share of a map's points that must be in order. A linkage map has a few that are not.
const MIN_IN_ORDER: f64 = 0.8;
/// A map is in Morgans if it is below both of these, in its own units: the end of its longest contig,
/// and its rate a megabase.
const MAX_MORGANS: [f64; 2] = [10.0, 0.06];

/// The columns of the contig, the position and the centimorgans.
type Columns = [usize; 3];
const PLINK: Columns = [0, 3, 2];

/// Reads one map from `paths`. `None` if they hold no genetic distances, as in most `.bim` files.
pub fn read(paths: &[PathBuf]) -> Result<Option<GeneticMap>> {
    let mut contigs = BTreeMap::new();
    for path in paths {
        add_points(path, &open::into_string(open::bytes(path)?), &mut contigs)?;
    }
    let count = |contigs: &BTreeMap<String, Vec<MapPoint>>| contigs.values().map(Vec::len).sum::<usize>();
    for points in contigs.values_mut() {
        points.sort_by_key(|point| point.0);
        // PLINK writes 0 for what is not known. It can be true only of the first point.
        let first = points[0].0;
        points.retain(|&(position, centimorgans)| centimorgans != 0.0 || position == first);
        points.dedup_by_key(|point| point.0);
    }
    let given = count(&contigs);
    contigs.values_mut().for_each(|points| *points = longest_in_order(points));
    if (count(&contigs) as f64) < MIN_IN_ORDER * given as f64 {
        let cause = "its centimorgans do not rise with its positions; is it a map of another assembly?";
        return Err(Error::in_file(&paths[0], cause));
    }
    let longest = contigs.values().flatten().map(|point| point.1).fold(0.0, f64::max);
    let map = GeneticMap::new(contigs.clone());
    if longest < MAX_MORGANS[0] && map.as_ref().is_some_and(|map| map.rate < MAX_MORGANS[1]) {
        contigs.values_mut().flatten().for_each(|point| point.1 *= 100.0);
        return Ok(GeneticMap::new(contigs));
    }
    Ok(map)
}

fn add_points(path: &Path, text: &str, contigs: &mut BTreeMap<String, Vec<MapPoint>>) -> Result<()> {
    let (mut columns, mut fields) = (PLINK, Vec::new());
    for (line, number) in text.lines().zip(1..) {
        fields.clear();
        fields.extend(line.split_ascii_whitespace());
        let value = |field: &str| fast_float2::parse::<f64, _>(field).ok().filter(|x| x.abs() < 1e15);
        let [contig, position, centimorgans] = columns.map(|column| fields.get(column).copied());
        if let (Some(contig), Some(position), Some(centimorgans)) =
            (contig, position.and_then(value), centimorgans.and_then(value))
            && !contig.starts_with('#')
        {
            // PLINK marks a variant that is to be left out with a negative position.
            if position >= 0.0 {
                let point = (position as u64, centimorgans);
                match contigs.get_mut(without_chr(contig)) {
                    Some(points) => points.push(point),
                    None => drop(contigs.insert(without_chr(contig).to_owned(), vec![point])),
                }
            }
        } else if let Some(named) = named_columns(&fields) {
            // Files that were joined end to end repeat their header.
            columns = named;
        } else if !fields.is_empty() && !line.starts_with('#') && centimorgans != Some("NA") {
            let cause = "a genetic map needs PLINK's four columns (contig, id, centimorgans, position), or a \
                         header that names the chromosome, the position and the centimorgans, as HapMap's does";
            return Err(Error::at_line(path, number, cause));
        }
    }
    Ok(())
}

/// The columns that a header names, in the words of HapMap, Eagle or SHAPEIT.
fn named_columns(header: &[&str]) -> Option<Columns> {
    let find = |is_it: fn(&str) -> bool| {
        header.iter().position(|name| is_it(name.trim_start_matches('#').to_lowercase().as_str()))
    };
    Some([
        find(|name| name.starts_with("chr") || name == "contig")?,
        find(|name| name.starts_with("pos") || name == "bp")?,
        find(|name| name == "cm" || name.ends_with("(cm)"))?,
    ])
}

/// As many of the points as can be kept without the centimorgans falling, by patience sorting.
fn longest_in_order(points: &[MapPoint]) -> Vec<MapPoint> {
    // The point that ends the best sequence of each length, and the one before each point in its own.
    let (mut ends, mut before) = (Vec::<usize>::new(), Vec::new());
    for (index, point) in points.iter().enumerate() {
        let length = ends.partition_point(|&end| points[end].1 <= point.1);
        before.push(length.checked_sub(1).map(|shorter| ends[shorter]));
        match ends.get_mut(length) {
            Some(end) => *end = index,
            None => ends.push(index),
        }
    }
    let backwards = std::iter::successors(ends.last().copied(), |&index| before[index]);
    let mut kept: Vec<MapPoint> = backwards.map(|index| points[index]).collect();
    kept.reverse();
    kept
}
