// What panel.rs writes for panel.js.

interface Heatmap {
  stage: string;
  unit: string;
  range: Point;
  colors: string[];
  /** A byte for each block of `steps` genes and samples, in base64. */
  cells: string;
  /** The index and the value of each cell beyond `range`, as 32-bit floats in base64. */
  beyond: string;
  steps: Point;
  rows: number[];
  genes: string[];
  labels: string[];
  modules: Coloring;
  geneTree: PackedBranches;
  /** Absent if the samples are in the order of a column. */
  sampleTree: PackedBranches | null;
}
