// What data.rs writes. A `rows` list gives each item's row in `columns`.

type Point = [number, number];
type Pen = CanvasRenderingContext2D;

interface Data {
  columns: Column[];
  colorings: Coloring[];
  shapes: Point[][];
  look: [radius: number, opacity: number];
  clouds: Cloud[];
  map: SampleMap | null;
  trees: Tree[];
  heatmaps: Heatmap[];
}

interface Column {
  name: string;
  cells: (string | number | null)[];
}

interface Level {
  label: string;
  color: string;
  shape: number;
}

interface Coloring {
  name: string;
  /** The last stands for a missing value. */
  levels: Level[];
  codes: number[];
  range: Point | null;
}

interface Ellipse {
  label: string;
  color: string;
  center: Point;
  u: Point;
  v: Point;
}

/** By pair of axes, such as "0,1". */
type Ellipses = Record<string, Ellipse[] | undefined>;

interface Cloud {
  title: string;
  stage: string;
  rows: number[];
  /** An axis has values of its own, or the index of a column. */
  axes: [title: string, values: number[] | number][];
  mixtures: [column: string, ellipses: Ellipses][];
  reference: Ellipses;
}

interface SampleMap {
  rows: number[];
  places: Point[];
  offsets: Point[];
  window: [Point, Point];
  aspect: number;
  land: Point[][];
}

/** See `Branches` in branches.js. */
interface PackedBranches {
  height: number;
  size: number[];
  back: number[];
  depth: number[];
  beyond: number[];
  offset: number[];
  support: (number | null)[];
}

interface Tree {
  stage: string;
  rooted: boolean;
  rows: number[];
  branches: PackedBranches;
}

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

/** What lies under the pointer. */
interface Hit {
  title: string;
  details: [string, string][];
  /** The samples that a click selects. */
  rows: number[];
}
