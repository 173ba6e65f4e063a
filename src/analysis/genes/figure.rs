//! The leading markers of each group, as a heatmap.

use ndarray::Array2;
use serde::{Deserialize, Serialize};

use crate::{
    data::{Features, Figure, Groups, labels::members, pick},
    method::profiles::Values,
    pipeline::{Output, Taken, View},
    report::{
        Drawn, Study,
        branches::{Direction, STRIP},
        cells::{self, Cells, MAX_NAMED},
        draw::Canvas,
        palette::WHITE,
    },
};

/// About how many genes are drawn, and the most for one group.
const GENES: usize = 60;
const MAX_GENES_A_GROUP: usize = 12;

/// What the figure draws. It is empty if there are no markers, or too many groups to name theirs.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct LeadingMarkers {
    /// The samples that have a group, sorted by it.
    samples: Vec<String>,
    /// The sheet's column that gives the groups; `None` for clusters.
    column: Option<String>,
    symbols: Vec<String>,
    /// For each gene, a sample of the group that it marks.
    owners: Vec<usize>,
    /// Genes × samples.
    z_scores: Array2<f32>,
}

impl LeadingMarkers {
    /// The first few genes of each group's list. A gene that marks several is drawn for the first.
    pub fn new(table: &Features, column: Option<&str>, groups: &Groups, lists: &[Vec<usize>]) -> Self {
        if lists.len() > MAX_NAMED[0] {
            return Self::default();
        }
        let each = (GENES / lists.len().max(1)).clamp(1, MAX_GENES_A_GROUP);
        let members = members(&groups.labels, lists.len());
        let (mut genes, mut owners, mut first_sample) = (Vec::new(), Vec::new(), 0);
        for (list, members) in lists.iter().zip(&members) {
            let new: Vec<usize> =
                list.iter().copied().filter(|gene| !genes.contains(gene)).take(each).collect();
            genes.extend(new);
            owners.resize(genes.len(), first_sample);
            first_sample += members.len();
        }
        let mut shown = table.select(&members.concat(), &genes);
        Values::ZScores.apply(&mut shown);
        Self {
            column: column.map(str::to_owned),
            symbols: shown.gene_symbols().into_iter().map(str::to_owned).collect(),
            owners,
            z_scores: shown.values.t().mapv(|z| z as f32),
            samples: shown.samples,
        }
    }

    fn figure(&self, stage: &str, study: &Study) -> Option<Figure> {
        let groups = self
            .column
            .as_ref()
            .map_or_else(|| study.coloring("cluster"), |column| study.sheet_coloring(column));
        let groups = groups.filter(|_| !self.symbols.is_empty())?;
        let [genes, samples] = [self.symbols.len(), self.samples.len()].map(|count| Vec::from_iter(0..count));
        let cells = Cells::new(self.z_scores.view(), &genes, &samples, study.red_green);
        let mut canvas = Canvas::default();
        let area = cells.draw(&mut canvas);

        let rows = study.rows(&self.samples);
        let down = Direction::Right { corner: [0.0, 0.0], pitch: area.height() / genes.len() as f64 };
        down.strip(&mut canvas, &groups.of(&pick(&rows, &self.owners)), area.right + 3.0, WHITE);
        cells.name_rows(&mut canvas, area, area.right + STRIP + 6.0, &self.symbols);
        let strips = study.strips_after([groups], &rows);
        cells::draw_strips_above(&mut canvas, area, &strips);
        cells.name_columns(&mut canvas, area, &self.samples);
        cells.draw_legends(&mut canvas, area, "z-score", &Vec::from_iter(&strips));

        let (title, caption) = match self.column {
            Some(_) => {
                ("Markers of the groups", "The genes that best set each group apart from all other samples.")
            }
            None => (
                "Markers of the clusters",
                "The genes that best set each cluster apart. The clusters were found from the same data, so these \
                 describe them and are no evidence that they are real.",
            ),
        };
        Some(Figure { leads: true, ..Figure::new(stage.to_owned(), title, caption, canvas) })
    }
}

impl Taken for LeadingMarkers {
    const NOUN: &str = "marker genes";
}

impl Output for LeadingMarkers {
    fn views() -> Vec<View> {
        vec![View::new::<Self, dyn Drawn>(|result| result)]
    }
}

impl Drawn for LeadingMarkers {
    fn samples(&self) -> &[String] {
        &self.samples
    }

    fn charts(&self, stage: &str, study: &Study) -> Vec<Figure> {
        self.figure(stage, study).into_iter().collect()
    }
}
