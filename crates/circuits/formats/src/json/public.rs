//! The list of public signals.

use bytes::Bytes;
use proofmill_arith::PairingCurve;
use serde_json::value::RawValue;

use super::document;
use super::node::Node;
use crate::{Cause, Error, Rejection, constructors, named};

/// A `public.json` whose outline has been checked.
pub struct PublicFile {
    name: String,
    list: Box<RawValue>,
}

impl PublicFile {
    constructors!();

    fn outline(name: String, bytes: Bytes) -> Result<Self, Cause> {
        let list = document::list(&bytes)?;
        Ok(Self { name, list })
    }

    /// The number of signals.
    pub fn count(&self) -> Result<usize, Error> {
        let list = Node::new("signal", &self.list);
        named(&self.name, || Ok(list.items()?.len()))
    }

    /// Reads the signals. There must be `expected` of them, each from 0 to r − 1.
    pub fn parse<E: PairingCurve>(&self, expected: usize) -> Result<Vec<E::ScalarField>, Error> {
        named(&self.name, || {
            let list = Node::new("signal", &self.list);
            let signals = list.items()?;
            let found = signals.len();
            if found != expected {
                return Err(Cause::Rejected(Rejection::PublicCount { expected, found }));
            }
            let outside = |index| Cause::Rejected(Rejection::PublicRange(index));
            (signals.enumerate())
                .map(|(index, signal)| signal.element()?.ok_or_else(|| outside(index)))
                .collect()
        })
    }
}
