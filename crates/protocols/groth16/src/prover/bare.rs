//! The keys of arkworks and bellman, which hold only points. Their matrices come from running the
//! circuit's code.

use std::sync::Arc;

use ark_ec::AffineRepr;
use ark_ec::short_weierstrass::Affine;
use proofmill_arith::{Curve, PairingCurve, Scalar};
use proofmill_device::timeline;
use proofmill_formats::points::in_group;
use proofmill_poly::sparse::CsrExt;
use proofmill_poly::sparse::{Csr, Entry};

use super::key::{Matrices, MatrixSource, ProvingKey};
use super::origin::Origin;
use crate::error::Error;
use crate::proof::VerifyingKey;
use crate::queries::Queries;

/// A key without matrices. Its long lists of points are not checked.
pub struct BareKey<E: PairingCurve> {
    /// The part that checks proofs.
    pub verifying_key: VerifyingKey<E>,
    /// The prover's points. The length of H tells which basis it holds.
    pub queries: Queries<E>,
}

/// What a circuit's code has said of its constraints.
pub struct Constraints<F> {
    /// The number of wires, the constant included.
    pub wires: usize,
    /// The number of public signals, which are wires 1 to `public`.
    pub public: usize,
    /// The number of constraints.
    pub count: usize,
    /// The terms of A and of B, in order of their rows. Those at the same place add up.
    pub terms: [Vec<Term>; 2],
    /// The values that the terms name.
    pub coefficients: Vec<F>,
}

/// One term of a matrix. It is small, since a large circuit has a billion.
#[derive(Clone, Copy)]
pub struct Term {
    /// The number of its constraint.
    pub row: u32,
    /// The wire that it multiplies.
    pub wire: u32,
    /// Its place in [`Constraints::coefficients`].
    pub coefficient: u32,
}

impl<F: Scalar> Constraints<F> {
    /// Like snarkjs, these tools append a row for the constant and for each public signal.
    fn domain_size(&self) -> usize {
        (self.count + self.public + 1).next_power_of_two()
    }

    fn into_matrices(self) -> Result<Matrices<F>, Error> {
        let _span = timeline::span("read matrices");
        let [a, b] = &self.terms;
        let stored = |matrix, term: &Term| Entry {
            matrix,
            row: term.row,
            column: term.wire,
            raw: self.coefficients[term.coefficient as usize],
        };
        let entry = |index: usize| match index.checked_sub(a.len() + b.len()) {
            None if index < a.len() => stored(0, &a[index]),
            None => stored(1, &b[index - a.len()]),
            Some(wire) => Entry {
                matrix: 0,
                row: (self.count + wire) as u32,
                column: wire as u32,
                raw: F::ONE,
            },
        };
        let entries = a.len() + b.len() + self.public + 1;
        let matrices = Csr::build(self.domain_size(), self.wires, entries, entry, |raw| raw)?;
        Ok(matrices.map(Arc::new))
    }
}

impl<E: PairingCurve> BareKey<E> {
    /// Checks that the key has the sizes that `circuit` needs, and joins the two.
    pub fn with_circuit(
        self,
        circuit: Constraints<E::ScalarField>,
    ) -> Result<ProvingKey<E>, Error> {
        let wires = circuit.wires;
        let public = circuit.public;
        let domain_size = circuit.domain_size();
        check_count("public inputs", self.verifying_key.public(), public)?;
        check_count(
            "private variables",
            self.queries.l.len(),
            wires - public - 1,
        )?;
        check_count("points in IC", self.verifying_key.ic.len(), public + 1)?;
        check_count("points in A", self.queries.a.len(), wires)?;
        check_count("points in B in G1", self.queries.b1.len(), wires)?;
        check_count("points in B in G2", self.queries.b2.len(), wires)?;
        let origin = if self.queries.h.len() == domain_size {
            Origin::ArkCircom
        } else {
            check_count("points in H", self.queries.h.len(), domain_size - 1)?;
            Origin::Libsnark
        };
        self.check_setup_points()?;
        Ok(ProvingKey {
            origin,
            verifying_key: self.verifying_key,
            queries: self.queries,
            wires,
            public,
            domain_size,
            matrices: MatrixSource::Built(circuit.into_matrices()?),
        })
    }

    /// With δ the identity or outside its group, blinding would not hide the witness.
    fn check_setup_points(&self) -> Result<(), Error> {
        let verifying = &self.verifying_key;
        check_setup_point("alpha in G1", &verifying.alpha_g1)?;
        check_setup_point("beta in G1", &self.queries.beta_g1)?;
        check_setup_point("delta in G1", &self.queries.delta_g1)?;
        check_setup_point("beta in G2", &verifying.beta_g2)?;
        check_setup_point("gamma in G2", &verifying.gamma_g2)?;
        check_setup_point("delta in G2", &verifying.delta_g2)?;
        let is_sound = verifying.ic.iter().all(Affine::is_on_curve);
        is_sound.then_some(()).ok_or(Error::KeyPoint("IC"))
    }
}

fn check_setup_point<C: Curve>(name: &'static str, point: &Affine<C>) -> Result<(), Error> {
    let is_sound = in_group(point).is_ok() && !point.is_zero();
    is_sound.then_some(()).ok_or(Error::KeyPoint(name))
}

/// Checks that a key has as many of something as its circuit needs.
pub fn check_count(what: &'static str, key: usize, circuit: usize) -> Result<(), Error> {
    let mismatch = Error::OtherCircuit { what, key, circuit };
    (key == circuit).then_some(()).ok_or(mismatch)
}
