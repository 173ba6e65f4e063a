//! Divisive analysis (Kaufman and Rousseeuw 1990, chapter 6).
//!
//! A split leaves each item's sum of distances within its new cluster, so peeling one item off a
//! cluster costs one row, not the whole matrix.

use crate::{
    Progress, Result,
    data::{Dendrogram, Distances, Merge},
    method::agglomerate::triangle,
};

/// An item of the cluster that is being split.
#[derive(Clone, Copy)]
struct Member {
    item: usize,
    /// Its sum of distances to the items that stay.
    to_rest: f64,
    /// Its sum of distances to the splinter group.
    to_splinter: f64,
}

/// Splits clusters from the top down; a cluster's height is its diameter. Among items that are
/// tied to leave a cluster, the first goes.
pub fn diana(distances: &Distances, progress: &dyn Progress) -> Result<Dendrogram> {
    triangle::check(distances)?;
    let items = distances.names.len();
    progress.start(items as u64 - 1);
    let member = |(item, to_rest)| Member { item, to_rest, to_splinter: 0.0 };
    let all: Vec<Member> = distances.row_sums().into_iter().enumerate().map(member).collect();

    // Clusters are numbered down from the root's number, so that each comes after its parts.
    let mut merges = vec![Merge { left: 0, right: 0, height: 0.0 }; items - 1];
    let mut next = 2 * items - 2;
    let mut pending = vec![(next, all)];
    while let Some((cluster, members)) = pending.pop() {
        let parts = split(distances, members);
        let height = farthest(distances, &parts);
        let [left, right] = parts.map(|part| match part[..] {
            [only] => only.item,
            _ => {
                next -= 1;
                pending.push((next, part));
                next
            }
        });
        merges[cluster - items] = Merge { left, right, height };
        progress.advance(1);
    }
    // A diameter is the greatest distance across any split within the cluster.
    let mut tree = Dendrogram { merges };
    tree.peaks().into_iter().zip(&mut tree.merges).for_each(|(peak, merge)| merge.height = peak);
    Ok(tree)
}

/// The splinter group and the rest. The item that lies farthest from the others starts the group,
/// and others follow while any is nearer, on average, to the group than to the rest: most so first.
fn split(distances: &Distances, mut rest: Vec<Member>) -> [Vec<Member>; 2] {
    let mut splinter: Vec<Member> = Vec::new();
    while rest.len() > 1 {
        let (staying, gone) = ((rest.len() - 1) as f64, splinter.len().max(1) as f64);
        let gains =
            rest.iter().map(|member| member.to_rest / staying - member.to_splinter / gone).enumerate();
        let (next_out, gain) =
            gains.fold((0, f64::MIN), |best, next| if next.1 > best.1 { next } else { best });
        if gain <= 0.0 && !splinter.is_empty() {
            break;
        }
        let leaver = rest.remove(next_out);
        for member in rest.iter_mut().chain(&mut splinter) {
            let distance = f64::from(distances.get(leaver.item, member.item));
            member.to_rest -= distance;
            member.to_splinter += distance;
        }
        splinter.push(leaver);
    }
    splinter.sort_by_key(|member| member.item);
    splinter.iter_mut().for_each(|member| member.to_rest = member.to_splinter);
    rest.iter_mut().chain(&mut splinter).for_each(|member| member.to_splinter = 0.0);
    [splinter, rest]
}

/// The greatest distance from one part to the other.
fn farthest(distances: &Distances, [one, other]: &[Vec<Member>; 2]) -> f64 {
    let across = one.iter().flat_map(|a| other.iter().map(|b| distances.get(a.item, b.item)));
    across.fold(f32::MIN, f32::max).into()
}
