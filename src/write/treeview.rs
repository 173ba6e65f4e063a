//! Java TreeView files.
