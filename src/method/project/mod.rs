//! Placing new samples on a saved model.
