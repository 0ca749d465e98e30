//! A proving key as the prover sees it, whichever tool made it.

use std::sync::Arc;

use ark_ff::PrimeField;
use proofmill_arith::{GroupSpec, PairingCurve, Scalar};
use proofmill_device::timeline;
use proofmill_poly::sparse::CsrExt;
use proofmill_poly::sparse::{Csr, Entry};

use super::origin::Origin;
use crate::error::Error;
use crate::proof::VerifyingKey;
use crate::queries::Queries;
use crate::zkey::ZkeyExt;
use crate::zkey::{Coefficient, Coefficients, Zkey};

/// A and B in host memory.
pub(super) type Matrices<F> = [Arc<Csr<F>>; 2];

pub(super) enum MatrixSource<F> {
    /// A zkey's entries, which are sorted into rows while the devices start.
    Stored(Coefficients<F>),
    Built(Matrices<F>),
}

/// A key in host memory whose lists have the right lengths, with the matrices of its circuit.
pub struct ProvingKey<E: PairingCurve> {
    pub(super) origin: Origin,
    pub(super) verifying_key: VerifyingKey<E>,
    pub(super) queries: Queries<E>,
    pub(super) wires: usize,
    pub(super) public: usize,
    pub(super) domain_size: usize,
    pub(super) matrices: MatrixSource<E::ScalarField>,
}

impl<E: PairingCurve> ProvingKey<E> {
    /// Shares the long lists of `key`.
    pub fn from_zkey(key: &Zkey<E>) -> Result<Self, Error> {
        key.validate_header()?;
        Ok(Self {
            origin: Origin::Snarkjs,
            verifying_key: key.verifying_key.clone(),
            queries: key.queries.clone(),
            wires: key.wires,
            public: key.public,
            domain_size: key.domain_size,
            matrices: MatrixSource::Stored(key.coefficients.clone()),
        })
    }

    /// A key whose H holds powers of τ, and whose sizes the caller has checked.
    pub(crate) fn with_powers_of_tau(
        verifying_key: VerifyingKey<E>,
        queries: Queries<E>,
        matrices: [Csr<E::ScalarField>; 2],
    ) -> Self {
        Self {
            origin: Origin::Libsnark,
            wires: queries.a.len(),
            public: verifying_key.public(),
            domain_size: matrices[0].rows(),
            verifying_key,
            queries,
            matrices: MatrixSource::Built(matrices.map(Arc::new)),
        }
    }

    /// The number of wires, the constant included.
    pub fn wires(&self) -> usize {
        self.wires
    }

    /// The number of public signals.
    pub fn public(&self) -> usize {
        self.public
    }

    /// The prover's points.
    pub fn queries(&self) -> &Queries<E> {
        &self.queries
    }

    /// A rough time for one dense proof on the CPU.
    pub fn cpu_seconds(&self) -> f64 {
        let bits = E::ScalarField::MODULUS_BIT_SIZE as usize;
        let sum = |group, terms| proofmill_msm::cpu_seconds(&group, bits, terms);
        let g1 = GroupSpec::of::<E::G1Curve>;
        let over_wires =
            2.0 * sum(g1(), self.wires) + sum(GroupSpec::of::<E::G2Curve>(), self.wires);
        // The NTTs take about half as long as the sum over H.
        over_wires + 1.5 * sum(g1(), self.domain_size)
    }

    pub(super) fn matrices(&self) -> Result<Matrices<E::ScalarField>, Error> {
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
