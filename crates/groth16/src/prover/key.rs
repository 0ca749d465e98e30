//! A proving key as the prover sees it, whichever tool made it.

use std::sync::Arc;

use proofmill_arith::{PairingCurve, Points, Scalar};
use proofmill_device::timeline;
use proofmill_formats::{Coefficient, Coefficients, VerifyingKey, Zkey};
use proofmill_sparse::{Csr, Entry};

use super::origin::Origin;
use crate::Error;

/// A and B in host memory.
pub(super) type Matrices<F> = [Arc<Csr<F>>; 2];

pub(super) enum MatrixSource<F> {
    /// A zkey's entries, which are sorted into rows while the devices start.
    Stored(Coefficients<F>),
    Built(Matrices<F>),
}

/// The fields mean what they do in a [`Zkey`], except that `origin` says what `h` holds.
pub(super) struct Key<E: PairingCurve> {
    pub origin: Origin,
    pub verifying_key: VerifyingKey<E>,
    pub beta_g1: E::G1Affine,
    pub delta_g1: E::G1Affine,
    pub wires: usize,
    pub public: usize,
    pub domain_size: usize,
    pub matrices: MatrixSource<E::ScalarField>,
    pub a: Points<E::G1Curve>,
    pub b1: Points<E::G1Curve>,
    pub b2: Points<E::G2Curve>,
    pub c: Points<E::G1Curve>,
    pub h: Points<E::G1Curve>,
}

impl<E: PairingCurve> From<Zkey<E>> for Key<E> {
    fn from(key: Zkey<E>) -> Self {
        Self {
            origin: Origin::Snarkjs,
            verifying_key: key.verifying_key,
            beta_g1: key.beta_g1,
            delta_g1: key.delta_g1,
            wires: key.wires,
            public: key.public,
            domain_size: key.domain_size,
            matrices: MatrixSource::Stored(key.coefficients),
            a: key.a,
            b1: key.b1,
            b2: key.b2,
            c: key.c,
            h: key.h,
        }
    }
}

impl<E: PairingCurve> Key<E> {
    pub fn matrices(&self) -> Result<Matrices<E::ScalarField>, Error> {
        match &self.matrices {
            MatrixSource::Stored(entries) => sort_into_rows(entries, self.domain_size, self.wires),
            MatrixSource::Built(matrices) => Ok(matrices.clone()),
        }
    }
}

fn sort_into_rows<F: Scalar>(
    entries: &Coefficients<F>,
    rows: usize,
    wires: usize,
) -> Result<Matrices<F>, Error> {
    let _span = timeline::span("read matrices");
    let entry = |index| {
        let stored = entries.get(index);
        Entry {
            matrix: stored.matrix as usize,
            row: stored.row,
            column: stored.wire,
            raw: stored.raw,
        }
    };
    let matrices = Csr::build(rows, wires, entries.len(), entry, Coefficient::value_of)?;
    Ok(matrices.map(Arc::new))
}
