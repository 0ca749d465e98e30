//! Each library makes the same points as the other, and verifies the other's.

use ark_bls12_381::Bls12_381;
use ark_bn254::Bn254;
use ark_ec::pairing::Pairing;
use ark_ff::{AdditiveGroup, Field, UniformRand};
use ark_poly::univariate::{DensePolynomial, SparsePolynomial};
use ark_poly::{DenseUVPolynomial, Polynomial as _};
use ark_poly_commit::kzg10::{self, KZG10, Powers, UniversalParams, VerifierKey};
use proofmill_arith::PairingCurve;
use proofmill_device::Devices;
use proofmill_kzg::{Committer, Opening, Polynomial, Verifier};
use proofmill_msm::Options;
use proofmill_testkit::{
    accelerator_name, awkward_values, cpu, on_each_backend, random_values, rng,
};

type Dense<E> = DensePolynomial<<E as Pairing>::ScalarField>;
type Peer<E> = KZG10<E, Dense<E>>;

pub fn arkworks_string<E: Pairing>(max_degree: usize) -> UniversalParams<E> {
    Peer::<E>::setup(max_degree, false, &mut rng(1)).unwrap()
}

/// Both libraries over one reference string.
pub struct Sides<'a, E: PairingCurve> {
    committer: Committer<E>,
    verifier: Verifier<E>,
    peer_powers: Powers<'a, E>,
    peer_key: VerifierKey<E>,
}

impl<'a, E: PairingCurve> Sides<'a, E> {
    pub fn new(
        devices: &Devices,
        powers: &'a [E::G1Affine],
        [h, beta_h]: [E::G2Affine; 2],
    ) -> Self {
        Self {
            committer: Committer::new(devices, powers, &Options::default()).unwrap(),
            verifier: Verifier::new(powers[0], [h, beta_h]).unwrap(),
            peer_powers: Powers {
                powers_of_g: powers.into(),
                powers_of_gamma_g: Vec::new().into(),
            },
            peer_key: VerifierKey {
                g: powers[0],
                gamma_g: powers[0],
                h,
                beta_h,
                prepared_h: h.into(),
                prepared_beta_h: beta_h.into(),
            },
        }
    }

    fn compare(&self, ours: &impl Polynomial<E::ScalarField>, theirs: &Dense<E>) {
        let commitment = self.committer.commit(ours).unwrap();
        let (peer_commitment, blinding) =
            Peer::commit(&self.peer_powers, theirs, None, None).unwrap();
        assert_eq!(commitment, peer_commitment.0);

        for point in [E::ScalarField::ZERO, UniformRand::rand(&mut rng(2))] {
            let opening = self.committer.open(ours, point).unwrap();
            let proof = kzg10::Proof {
                w: opening.proof,
                random_v: None,
            };
            let key = &self.peer_key;
            assert!(Peer::check(key, &peer_commitment, point, opening.value, &proof).unwrap());

            let peer_proof = Peer::open(&self.peer_powers, theirs, point, &blinding).unwrap();
            let peer_opening = Opening {
                value: theirs.evaluate(&point),
                proof: peer_proof.w,
            };
            assert_eq!(opening, peer_opening);
            (self.verifier.verify(&commitment, point, &peer_opening)).unwrap();
        }
    }

    pub fn check_agreement(&self) {
        let top = self.committer.max_degree();
        let mut rng = rng(3);
        assert_eq!(top + 1, self.peer_powers.size());
        for length in [0, 1, 2, top / 2, top / 2 + 2, top, top + 1] {
            let dense = Dense::<E>::from_coefficients_vec(random_values(length, &mut rng));
            self.compare(&dense, &dense);
        }
        let awkward = Dense::<E>::from_coefficients_vec(awkward_values(top + 1, &mut rng));
        let mut padded = awkward.clone();
        padded.coeffs.resize(2 * top, E::ScalarField::ZERO);
        self.compare(&padded, &awkward);

        for exponents in [&[][..], &[0], &[top], &[top, 1, top / 2, 1, 0]] {
            let values = random_values(exponents.len(), &mut rng);
            let terms: Vec<_> = exponents.iter().copied().zip(values).collect();
            let mut dense = vec![E::ScalarField::ZERO; top + 1];
            terms.iter().for_each(|(i, value)| dense[*i] += value);
            let dense = Dense::<E>::from_coefficients_vec(dense);
            self.compare(&SparsePolynomial::from_coefficients_vec(terms), &dense);
        }

        let one = E::ScalarField::ONE;
        let mut zero_on_top =
            SparsePolynomial::from_coefficients_slice(&[(0, one), (2 * top, one)]);
        zero_on_top[1].1 = E::ScalarField::ZERO;
        self.compare(&zero_on_top, &Dense::<E>::from_coefficients_slice(&[one]));
    }
}

fn agree_over_an_arkworks_string<E: PairingCurve>(devices: &Devices) {
    let string = arkworks_string::<E>(200);
    Sides::<E>::new(devices, &string.powers_of_g, [string.h, string.beta_h]).check_agreement();
}

on_each_backend! {
    on_bn254 => agree_over_an_arkworks_string::<Bn254>;
}

#[test]
fn on_bls12_381() {
    agree_over_an_arkworks_string::<Bls12_381>(&cpu());
}

#[test]
fn a_polynomial_that_fills_the_budget_is_opened() {
    const LEN: usize = 1 << 16;
    let string = arkworks_string::<Bn254>(200);
    let powers = Vec::from_iter(string.powers_of_g.into_iter().cycle().take(LEN));
    let polynomial = Dense::<Bn254>::from_coefficients_vec(random_values(LEN, &mut rng(5)));
    let small = accelerator_name().parse::<Devices>().unwrap();
    let [expected, found] = [cpu(), small.with_memory(32 * LEN)].map(|on| {
        let committer = Committer::<Bn254>::new(&on, &powers, &Options::default()).unwrap();
        committer.open(&polynomial, 7.into()).unwrap()
    });
    assert_eq!(found, expected);
}
