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
  panels: { name: string; data: unknown }[];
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

/** What lies under the pointer. */
interface Hit {
  title: string;
  details: [string, string][];
  /** The samples that a click selects. */
  rows: number[];
}
