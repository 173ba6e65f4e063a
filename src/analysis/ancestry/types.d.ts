// What panel.rs writes for panel.js.

interface Ancestries {
  stage: string;
  /** From left to right. */
  rows: number[];
  blocks: [label: string, samples: number][];
  /** `fractions` is in base64: a byte for each ancestry of each sample. */
  fits: { levels: Level[]; fractions: string }[];
  /** An index into `fits`. */
  chosen: number;
  /** The byte of a fraction of 1. */
  whole: number;
}
