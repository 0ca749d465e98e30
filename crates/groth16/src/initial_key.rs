//! A circuit's first proving key, from a ceremony's powers of τ.
//!
//! Nobody knows τ, α or β, so each point of the key is a sum of the ceremony's points. With Lᵢ the
//! Lagrange basis of the circuit's domain at τ, and γ = δ = 1, wire j has
//!
//! ```text
//! Aⱼ = Σᵢ A[i][j]·Lᵢ      Bⱼ = Σᵢ B[i][j]·Lᵢ, in both groups
//! Kⱼ = Σᵢ A[i][j]·βLᵢ + B[i][j]·αLᵢ + C[i][j]·Lᵢ
//! ```
//!
//! K is IC for the public wires and C for the rest. H is in the ceremony as it is.

use std::sync::atomic::{AtomicUsize, Ordering};

use ark_ec::AffineRepr;
use ark_ff::FftField;
use proofmill_arith::{GroupSpec, Points, Scalar};
use proofmill_combine::{Weights, prepare};
use proofmill_device::{Devices, timeline};
use proofmill_formats::internal::PreparedPtau;
use proofmill_formats::{InitialZkey, PtauFile, R1cs, SnarkjsCurve, VerifyingKey, Zkey};

use crate::Error;
use crate::circuit::{Circuit, Side, WithPublicRows};
use crate::setup::coefficients;

/// K's terms number three bases for each row, in 32 bits.
const MOST_LOG_SIZE: u32 = 30;
/// A term in G2 takes about as long as this many in G1.
const G2_COST: usize = 3;

/// Makes the key that `snarkjs groth16 setup` makes, on the first of `devices`. `ptau` must be
/// prepared for phase 2, and is checked before any device is opened. `progress` is told, from any
/// thread, what fraction of the sums is done.
///
/// The key is not sound until someone has contributed to it, as `snarkjs zkey contribute` does.
pub fn setup<E: SnarkjsCurve>(
    devices: &Devices,
    circuit: &R1cs<E::ScalarField>,
    ptau: &PtauFile,
    progress: &(dyn Fn(f64) + Sync),
) -> Result<InitialZkey<E>, Error> {
    let circuit = &WithPublicRows(circuit);
    let domain_size = circuit.constraints().next_power_of_two().max(2);
    let log_size = domain_size.ilog2();
    let limit = MOST_LOG_SIZE.min(E::ScalarField::TWO_ADICITY - 1);
    if log_size > limit {
        return Err(Error::DomainTooLarge { log_size, limit });
    }
    let checking = timeline::span("check ptau");
    let ptau = ptau.prepared::<E>(log_size)?;
    drop(checking);
    if ptau.lacks_contribution {
        log::warn!("the powers of tau have had no contribution, so the key is fit for tests only");
    }

    let Sums { a, b1, b2, k } = Columns::new(circuit, domain_size).sum(devices, &ptau, progress)?;
    let _span = timeline::span("finish key");
    let public = circuit.public();
    let key = Zkey {
        verifying_key: VerifyingKey {
            alpha_g1: ptau.alpha_g1,
            beta_g2: ptau.beta_g2,
            gamma_g2: E::G2Affine::generator(),
            delta_g2: E::G2Affine::generator(),
            ic: k.iter().take(public + 1).collect(),
        },
        beta_g1: ptau.beta_g1,
        delta_g1: E::G1Affine::generator(),
        wires: circuit.wires(),
        public,
        domain_size,
        coefficients: coefficients(circuit),
        a,
        b1,
        b2,
        c: k.slice(public + 1..k.len()),
        h: ptau.h.clone(),
        contributions: Some(0),
    };
    Ok(InitialZkey::new(key, &ptau))
}

/// One point of each kind for every wire.
struct Sums<E: SnarkjsCurve> {
    a: Points<E::G1Curve>,
    b1: Points<E::G1Curve>,
    b2: Points<E::G2Curve>,
    k: Points<E::G1Curve>,
}

/// The circuit's matrices, transposed. `k` has A, B and C side by side.
struct Columns<F: Scalar> {
    a: Weights<F>,
    b: Weights<F>,
    k: Weights<F>,
}

impl<F: Scalar> Columns<F> {
    fn new(circuit: &dyn Circuit<F>, domain_size: usize) -> Self {
        let _span = timeline::span("transpose circuit");
        let of = |sides: &[Side]| {
            Weights::new(circuit.wires(), &|visit| {
                for row in 0..circuit.constraints() {
                    for (list, side) in sides.iter().enumerate() {
                        let base = (list * domain_size + row) as u32;
                        circuit.terms(*side, row, 0..u32::MAX, &mut |wire, weight| {
                            visit(wire, base, weight);
                        });
                    }
                }
            })
        };
        let (k, (a, b)) = rayon::join(
            || of(&[Side::A, Side::B, Side::C]),
            || (of(&[Side::A]), of(&[Side::B])),
        );
        Self { a, b, k }
    }

    /// Under `auto`, a device that fails hands over to the next.
    fn sum<E: SnarkjsCurve<ScalarField = F>>(
        self,
        devices: &Devices,
        ptau: &PreparedPtau<E>,
        progress: &(dyn Fn(f64) + Sync),
    ) -> Result<Sums<E>, Error> {
        let (g1, g2) = (GroupSpec::of::<E::G1Curve>(), GroupSpec::of::<E::G2Curve>());
        let lists = [
            (&self.a, &g1),
            (&self.b, &g1),
            (&self.b, &g2),
            (&self.k, &g1),
        ];
        let seconds = lists.map(|(weights, group)| weights.cpu_seconds(group));
        let mut devices = devices.for_one_job(seconds.iter().sum());
        loop {
            match (self.sum_on(&devices, ptau, progress), devices.stand_in()) {
                (Err(error), Some(next)) => {
                    log::warn!("passing over a GPU: {error}");
                    devices = next;
                }
                (sums, _) => return Ok(sums?),
            }
        }
    }

    fn sum_on<E: SnarkjsCurve<ScalarField = F>>(
        &self,
        devices: &Devices,
        ptau: &PreparedPtau<E>,
        progress: &(dyn Fn(f64) + Sync),
    ) -> proofmill_device::Result<Sums<E>> {
        let device = &devices.open()?[0];
        prepare::<E>(device)?;
        let total = self.a.terms() + (1 + G2_COST) * self.b.terms() + self.k.terms();
        log::debug!("{device} sums {} terms of A, B and C", self.k.terms());
        let _span = timeline::span("sum points");
        let done = AtomicUsize::new(0);
        let count = |terms: usize| {
            progress((done.fetch_add(terms, Ordering::Relaxed) + terms) as f64 / total as f64);
        };
        let count_g2 = |terms| count(G2_COST * terms);

        let for_k = [&ptau.beta_lagrange, &ptau.alpha_lagrange, &ptau.lagrange_g1];
        Ok(Sums {
            a: self.a.combine(device, &[&ptau.lagrange_g1], &count)?.into(),
            b1: self.b.combine(device, &[&ptau.lagrange_g1], &count)?.into(),
            b2: (self.b.combine(device, &[&ptau.lagrange_g2], &count_g2)?).into(),
            k: self.k.combine(device, &for_k, &count)?.into(),
        })
    }
}
