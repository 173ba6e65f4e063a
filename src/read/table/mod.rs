//! Tables of measurements.
