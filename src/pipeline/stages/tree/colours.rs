use serde::{Deserialize, Serialize};

use super::inputs::{cluster_labels, cluster_name};
use crate::{
    Result,
    data::{Clustering, Groups, Leaves, Sheet, Tree},
    pipeline::{Context, Inputs, Kind, Slot, Stage, Value},
    report::palette::{cluster_color, group_colors},
    write::tree::{Colouring, itol, nexus},
};

/// Writes trees for FigTree and iTOL. It is a stage of its own so that no tree waits for the clusters.
#[derive(Clone, Debug, Default, clap::Args, Serialize, Deserialize)]
pub struct ColourTrees {}

impl Stage for ColourTrees {
    const KIND: &str = "tree-colors";
    const ABOUT: &str = "Write trees as Nexus, and their colours for iTOL";
    const INPUTS: &[Slot] =
        &[Slot::many(&[Kind::Tree]), Slot::optional(&[Kind::Sheet]), Slot::optional(&[Kind::Clustering])];
    const OUTPUT: Kind = Kind::Nothing;
    const SUMS_UP: bool = true;

    fn run(&self, inputs: &Inputs, context: &mut Context) -> Result<Value> {
        for (name, tree) in inputs.all::<Tree>() {
            let by_group = inputs.find().and_then(|sheet| by_group(tree, sheet));
            let by_cluster = inputs.find().and_then(|clustering| by_cluster(tree, clustering));
            let mut colourings: Vec<Colouring> =
                [by_group, by_cluster, by_cut(inputs, name)].into_iter().flatten().collect();
            for by in &colourings {
                context.file_at(&format!("{name}.itol.{}.txt", by.title), |out| {
                    itol::write_strip(out, &tree.names, by)
                })?;
            }
            colourings.retain(|by| by.groups.labels.iter().any(Option::is_some));
            context.file_at(&format!("{name}.nex"), |out| nexus::write(out, tree, &colourings))?;
        }
        Ok(Value::Nothing)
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

fn by_cut(inputs: &Inputs, stage: &str) -> Option<Colouring> {
    let table = inputs.records().find(|record| record.stage == stage)?.table("clusters")?;
    let clusters = table.column("cluster")?.as_numbers()?;
    Some(numbered("cut", clusters.iter().map(|&cluster| Some(cluster as usize - 1)).collect()))
}

fn numbered(title: &'static str, labels: Vec<Option<usize>>) -> Colouring {
    let clusters = 0..labels.iter().flatten().max().map_or(0, |last| last + 1);
    let names = clusters.clone().map(|cluster| (cluster + 1).to_string()).collect();
    let colours = clusters.map(|cluster| cluster_color(cluster).to_string()).collect();
    Colouring { title, groups: Groups { names, labels }, colours }
}
