//! gnark's proving key, joined with its matrices and decoded into the prover's form.

use std::sync::Arc;

use bytes::Bytes;
use proofmill_arith::PairingCurve;
use proofmill_device::{Devices, DevicesExt, timeline};
use proofmill_formats::mapping::while_unchanged;
use proofmill_formats::{Cause, CauseExt, Source, named};

use super::hash::Hash;
use super::key_file::KeyFile;
use super::list::List;
use super::matrices::{Committed, Matrices};
use super::verifying_key::VerifyingKey;
use crate::error::Error;
use crate::prover::ProvingKey;
use crate::queries::Queries;

/// The place of a point that the file leaves out.
const OMITTED: u32 = u32::MAX;

/// A key in host memory whose points are on their curves. It needs its files no longer.
pub struct Key<E: PairingCurve> {
    /// Its L has the identity for each committed wire and each challenge.
    pub groth16: Arc<ProvingKey<E>>,
    /// The key that checks its proofs.
    pub verifying_key: VerifyingKey<E>,
    /// That key as gnark wrote it.
    pub verifying_key_bytes: Bytes,
    /// `None` for one of the user's own, which only the solver's side can check.
    pub hash: Option<Hash>,
    pub(super) commitments: Vec<Commitment<E>>,
}

pub(super) struct Commitment<E: PairingCurve> {
    pub wires: Committed,
    /// Its basis, and that times σ.
    pub bases: [Vec<E::G1Affine>; 2],
}

impl<E: PairingCurve> Key<E> {
    /// A rough time for the CPU to decompress the key in `file`, which is zero if it is unusable.
    pub fn cpu_seconds(file: &Source) -> f64 {
        KeyFile::<E>::outline(&file.bytes).map_or(0.0, |key| key.cpu_seconds())
    }

    /// Reads a key in any of gnark's three forms. Only a compressed one opens `devices`.
    pub fn read(key: &Source, matrices: &Source, devices: &Devices) -> Result<Self, Error> {
        let _span = timeline::span("read key");
        while_unchanged(&[&key.bytes, &matrices.bytes], || {
            let circuit = named(&matrices.name, || Matrices::read(&matrices.bytes))?;
            let file = named(&key.name, || KeyFile::outline(&key.bytes))?;
            let name = format!("the verifying key in {}", matrices.name);
            let verifying_key = VerifyingKey::from_bytes(&name, circuit.verifying_key.clone())?;
            check_together(&file, &circuit, &verifying_key, &key.name)
                .and_then(|()| private_places(&circuit))
                .map_err(|cause| cause.in_file(&matrices.name).into())
                .and_then(|in_k| {
                    std::thread::scope(|scope| {
                        // Starting a GPU is mostly waiting. An error is met again where it matters.
                        if file.cpu_seconds() > 0.0 {
                            scope.spawn(|| devices.open().is_ok());
                        }
                        Self::decode(&key.name, &file, circuit, verifying_key, &in_k, devices)
                    })
                })
        })
    }

    fn decode(
        name: &str,
        file: &KeyFile<E>,
        circuit: Matrices<E::ScalarField>,
        verifying_key: VerifyingKey<E>,
        in_k: &[u32],
        devices: &Devices,
    ) -> Result<Self, Error> {
        let matrices = circuit.build(file.domain_size)?;
        let [in_a, in_b] =
            (file.omitted.each_ref()).map(|mask| places(mask.iter().map(|it| *it == 0)));
        let at = |places: &[u32], index: usize| {
            Some(places[index] as usize).filter(|place| *place != OMITTED as usize)
        };
        let spread = |list: &List, places: &[u32]| {
            list.decode::<E::G1Curve>(name, devices, places.len(), &|index| at(places, index))
        };
        let log_size = file.domain_size.ilog2();
        let reversed = |index: usize| Some(index.reverse_bits() >> (usize::BITS - log_size));
        let queries = Queries {
            beta_g1: file.beta_g1,
            delta_g1: file.delta_g1,
            a: spread(&file.a, &in_a)?.into(),
            // The blinding needs no sum over it.
            b1: Vec::new().into(),
            b2: (file.b2)
                .decode(name, devices, in_b.len(), &|index| at(&in_b, index))?
                .into(),
            l: spread(&file.k, in_k)?.into(),
            h: (file.z.decode(name, devices, file.z.len(), &reversed)?).into(),
        };
        let whole = |list: &List| list.decode(name, devices, list.len(), &Some);
        let mut commitments = Vec::new();
        for (wires, [basis, shifted]) in circuit.commitments.into_iter().zip(&file.bases) {
            let bases = [whole(basis)?, whole(shifted)?];
            commitments.push(Commitment { wires, bases });
        }
        let groth16 = verifying_key.groth16.clone();
        Ok(Self {
            groth16: Arc::new(ProvingKey::with_powers_of_tau(groth16, queries, matrices)),
            verifying_key,
            verifying_key_bytes: circuit.verifying_key,
            hash: circuit.hash,
            commitments,
        })
    }

    /// The size of its lists of points.
    pub fn point_bytes(&self) -> usize {
        let bases = self.commitments.iter().flat_map(|it| &it.bases);
        let lists = self.groth16.queries().lists().map(<[u8]>::len);
        (bases.map(|basis| size_of_val(&basis[..])).chain(lists)).sum()
    }

    /// The number of private wires in each commitment.
    pub fn committed(&self) -> Vec<usize> {
        Vec::from_iter(self.commitments.iter().map(|it| it.wires.private.len()))
    }
}

/// Numbers the wires that a list keeps.
fn places(is_kept: impl Iterator<Item = bool>) -> Vec<u32> {
    let mut next = 0;
    let place = |is_kept: bool| {
        next += u32::from(is_kept);
        if is_kept { next - 1 } else { OMITTED }
    };
    is_kept.map(place).collect()
}

/// The place in K of each private wire. Each commitment must have wires of its own.
fn private_places<F>(circuit: &Matrices<F>) -> Result<Vec<u32>, Cause> {
    let first = circuit.public + 1;
    let mut is_kept = vec![true; circuit.wires - first];
    for Committed { challenge, private } in &circuit.commitments {
        for wire in private.iter().chain([challenge]) {
            let place = (*wire as usize).checked_sub(first);
            match place.and_then(|place| is_kept.get_mut(place)) {
                Some(is_kept) if *is_kept => *is_kept = false,
                _ => {
                    return Err(Cause::malformed(
                        "a commitment",
                        "has a wire that is not its own",
                    ));
                }
            }
        }
    }
    Ok(places(is_kept.into_iter()))
}

fn check_together<E: PairingCurve>(
    key: &KeyFile<E>,
    circuit: &Matrices<E::ScalarField>,
    verifying_key: &VerifyingKey<E>,
    key_name: &str,
) -> Result<(), Cause> {
    let agree = |what: &str, needed: usize, other: &str, found: usize| {
        let problem = || format!("the circuit needs {needed} {what}, but {other} has {found}");
        (needed == found)
            .then_some(())
            .ok_or_else(|| Cause::OtherSetup(problem()))
    };
    let commitments = circuit.commitments.len();
    let rows = circuit.constraints.next_power_of_two();
    agree("wires", circuit.wires, key_name, key.omitted[0].len())?;
    agree("rows", rows, key_name, key.domain_size)?;
    agree("commitments", commitments, key_name, key.bases.len())?;
    let mut private = circuit.wires - circuit.public - 1;
    for (wires, [basis, _]) in circuit.commitments.iter().zip(&key.bases) {
        agree(
            "committed wires",
            wires.private.len(),
            key_name,
            basis.len(),
        )?;
        private = private.saturating_sub(basis.len() + 1);
    }
    agree("other private wires", private, key_name, key.k.len())?;

    let (other, groth16) = ("the verifying key", &verifying_key.groth16);
    agree("public signals", circuit.public, other, groth16.public())?;
    agree(
        "commitments",
        commitments,
        other,
        verifying_key.commitments(),
    )?;
    if (key.alpha_g1, key.beta_g2, key.delta_g2)
        != (groth16.alpha_g1, groth16.beta_g2, groth16.delta_g2)
    {
        let problem = format!("the verifying key is from another setup than {key_name}");
        return Err(Cause::OtherSetup(problem));
    }
    Ok(())
}
