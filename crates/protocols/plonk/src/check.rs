//! Finding the gate that a witness breaks, on the CPU.

use ark_ff::{AdditiveGroup, Zero};
use proofmill_arith::{PairingCurve, Secret};
use proofmill_device::Devices;
use proofmill_poly::ntt::{Ntt, Transform};
use rayon::prelude::*;

use crate::equations::{QC, SIGMA, gate};
use crate::error::{Error, Result};
use crate::zkey::Zkey;

/// Fails with the first gate that `witness` breaks. It has a value for each wire.
pub fn check_gates<E: PairingCurve>(key: &Zkey<E>, witness: &[E::ScalarField]) -> Result<()> {
    let (n, public) = (key.verifying_key.domain_size(), key.verifying_key.public);
    let mut values = Secret::with_capacity(witness.len() + key.additions.len());
    values.extend_from_slice(witness);
    values[0] = E::ScalarField::ZERO;
    for addition in key.additions.iter() {
        let [left, right] = addition.wires.map(|wire| values[wire as usize]);
        values.push(addition.factors[0] * left + addition.factors[1] * right);
    }
    let mut q = key.fixed[..SIGMA * n].to_vec();
    Ntt::new(&Devices::cpu(), &key.domain(0)?)?.apply_to_slice(Transform::FORWARD, &mut q)?;

    let fails = |&row: &usize| {
        let cells = key
            .columns
            .each_ref()
            .map(|column| values[column[row] as usize]);
        !(gate(cells, std::array::from_fn(|k| q[k * n + row])) + q[QC * n + row]).is_zero()
    };
    // The rows of the public signals say only that those are what they are.
    let Some(gate) = (public..key.columns[0].len())
        .into_par_iter()
        .find_first(fails)
    else {
        return Ok(());
    };
    // A constraint becomes its additions and then one more gate. An addition's last cell is the next new wire.
    let outputs = key.columns[2][public..gate].iter();
    let added = outputs.fold(0, |count, wire| {
        count + usize::from(*wire as usize == key.wires + count)
    });
    let constraint = gate - public - added;
    Err(Error::Unsatisfied { gate, constraint })
}
