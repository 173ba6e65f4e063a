use serde::{Deserialize, Serialize};

use super::{
    BuiltTree,
    inputs::{cluster_labels, cluster_name},
};
use crate::{
    Result,
    data::{Clustering, Groups, Leaves, Sheet, Tree},
    pipeline::{Context, Named, Stage},
    report::palette::{cluster_color, group_colors},
    write::tree::{Colouring, itol, nexus},
};

/// Writes trees for FigTree and iTOL. It is a stage of its own so that no tree waits for the clusters.
#[derive(Clone, Debug, Default, clap::Args, Serialize, Deserialize)]
pub struct ColourTrees {}

impl Stage for ColourTrees {
    const KIND: &str = "tree-colors";
    const ABOUT: &str = "Write trees as Nexus, and their colours for iTOL";
    const SUMS_UP: bool = true;
    type Inputs<'a> = (Vec<Named<'a, BuiltTree>>, Option<&'a Sheet>, Option<&'a Clustering>);
    type Output = ();

    fn run(&self, (trees, sheet, clustering): Self::Inputs<'_>, context: &mut Context) -> Result<()> {
        for (name, BuiltTree { tree, cut }) in trees {
            let by_group = sheet.and_then(|sheet| by_group(tree, sheet));
            let by_cluster = clustering.and_then(|clustering| by_cluster(tree, clustering));
            let by_cut = cut.as_ref().map(|cut| numbered("cut", cut.iter().copied().map(Some).collect()));
            let mut colourings: Vec<Colouring> =
                [by_group, by_cluster, by_cut].into_iter().flatten().collect();
            for by in &colourings {
                context.file_at(&format!("{name}.itol.{}.txt", by.title), |out| {
                    itol::write_strip(out, &tree.names, by)
                })?;
            }
            colourings.retain(|by| by.groups.labels.iter().any(Option::is_some));
            context.file_at(&format!("{name}.nex"), |out| nexus::write(out, tree, &colourings))?;
        }
        Ok(())
    }
}

fn by_group(tree: &Tree, sheet: &Sheet) -> Option<Colouring> {
    let (palette, column) = (group_colors(sheet), sheet.group_by.as_ref()?);
    let groups = Groups::from_cells(&match tree.leaves {
        Leaves::Samples => sheet.cells(column, &tree.names)?,
        Leaves::Groups => {
            tree.names.iter().map(|name| palette.contains_key(name).then_some(&**name)).collect()
        }
        Leaves::Genes => return None,
    });
    let colours = groups.names.iter().map(|name| palette[name].to_string()).collect();
    Some(Colouring { title: "group", groups, colours })
}

fn by_cluster(tree: &Tree, clustering: &Clustering) -> Option<Colouring> {
    let cluster_named = |name: &String| (0..clustering.k).find(|&cluster| cluster_name(cluster) == *name);
    let labels = match tree.leaves {
        Leaves::Samples => cluster_labels(clustering, &tree.names),
        Leaves::Groups => tree.names.iter().map(cluster_named).collect(),
        Leaves::Genes => return None,
    };
    Some(numbered("cluster", labels))
}

fn numbered(title: &'static str, labels: Vec<Option<usize>>) -> Colouring {
    let clusters = 0..labels.iter().flatten().max().map_or(0, |last| last + 1);
    let names = clusters.clone().map(|cluster| (cluster + 1).to_string()).collect();
    let colours = clusters.map(|cluster| cluster_color(cluster).to_string()).collect();
    Colouring { title, groups: Groups { names, labels }, colours }
}
