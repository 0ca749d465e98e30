//! A witness generator whose witnesses can be proved.

use std::fmt;
use std::path::Path;

use proofmill_formats::{CurveId, SnarkjsCurve, Source, Witness};

use crate::{AnyGenerator, Cancel, Error, Inputs, Limits};

/// The `.wasm` that circom makes for a circuit, compiled. Any number of threads may
/// use it at once, and each calculation has a memory of its own.
pub struct Generator {
    inner: AnyGenerator,
    curve: CurveId,
}

impl Generator {
    /// Opens the file or pipe at `path`, and compiles it unless the disk cache has it.
    pub fn open(path: impl AsRef<Path>, limits: Limits) -> Result<Self, Error> {
        Self::on_curve(AnyGenerator::open(&Source::open(path)?, limits)?)
    }

    /// Like [`Self::open`], for the bytes of a whole file, which messages will call `name`.
    pub fn from_bytes(name: &str, bytes: &[u8], limits: Limits) -> Result<Self, Error> {
        Self::on_curve(AnyGenerator::from_bytes(name, bytes, limits)?)
    }

    fn on_curve(inner: AnyGenerator) -> Result<Self, Error> {
        let curve = inner.curve()?;
        Ok(Self { inner, curve })
    }

    /// The curve whose scalars the circuit is over.
    pub fn curve(&self) -> CurveId {
        self.curve
    }

    /// Checks that the witnesses will fit a key on `curve` with `wires` wires.
    pub fn check_fits(&self, curve: CurveId, wires: usize) -> Result<(), Error> {
        self.inner.check_fits(curve, wires)
    }

    /// Runs the circuit on `inputs`, which are all checked first.
    pub fn calculate<E: SnarkjsCurve>(
        &self,
        inputs: &Inputs,
    ) -> Result<Witness<E::ScalarField>, Error> {
        self.inner.calculate::<E>(inputs, &Cancel::new())
    }
}

impl fmt::Debug for Generator {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (f.debug_struct("Generator"))
            .field("name", &self.inner.name())
            .field("curve", &self.curve)
            .field("wires", &self.inner.wires())
            .finish_non_exhaustive()
    }
}
