//! Products with coded calls.
