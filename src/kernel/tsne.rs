//! The forces of t-SNE.
