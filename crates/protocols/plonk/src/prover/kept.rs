//! Vectors that depend only on the key.

use std::sync::{Arc, OnceLock};

use proofmill_arith::Vector;

use crate::error::Result;

/// A vector that stays on the device if memory allows, and is otherwise made again for each use.
pub(super) struct Kept<T>(Option<OnceLock<Arc<Vector<T>>>>);

impl<T> Kept<T> {
    pub fn new(stays: bool) -> Self {
        Self(stays.then(OnceLock::new))
    }

    pub fn get(&self, make: impl FnOnce() -> Result<Vector<T>>) -> Result<Arc<Vector<T>>> {
        if let Some(vector) = self.0.as_ref().and_then(OnceLock::get) {
            return Ok(vector.clone());
        }
        let vector = Arc::new(make()?);
        if let Some(place) = &self.0 {
            _ = place.set(vector.clone());
        }
        Ok(vector)
    }
}
