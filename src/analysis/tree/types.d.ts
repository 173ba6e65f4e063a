// What mod.rs writes for panel.js.

interface Tree {
  stage: string;
  rooted: boolean;
  rows: number[];
  branches: PackedBranches;
}
