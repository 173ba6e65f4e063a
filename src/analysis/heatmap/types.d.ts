// What panel.rs writes for panel.js.

interface Heatmap {
  stage: string;
  unit: string;
  range: Point;
  colors: string[];
  /** A byte for each block of `steps` genes and samples, in base64. */
  cells: string;
  steps: Point;
  rows: number[];
  genes: string[];
  labels: string[];
  modules: Coloring;
  geneTree: PackedBranches;
  sampleTree: PackedBranches;
}
