//! Safe calls into `cuda/prover.cu`.

use std::ffi::c_void;
use std::ptr;

use anyhow::{Context, Result};
use ark_bn254::{Bn254, Fr, G1Affine, G2Affine};
use ark_ff::PrimeField;
// Only the shim calls it, and Rust links no crate that it does not name.
use blst as _;
use peers_harness::{Status, Timed, timed};
use proofmill_arith::as_bytes_mut;
use proofmill_groth16::{Proof, Zkey};

unsafe extern "C" {
    fn risc0_load(zkey: *const u8, bytes: usize, prover: &mut *mut c_void) -> Status;
    fn risc0_place_witness(prover: *mut c_void, witness: *const [u64; 4]) -> Status;
    fn risc0_prove(
        prover: *mut c_void,
        witness: *const [u64; 4],
        a: *mut u8,
        b: *mut u8,
        c: *mut u8,
    ) -> Status;
    fn risc0_release(prover: *mut c_void);
}

/// A witness as the peer takes it: integers, not in Montgomery form.
pub struct PlainWitness(Vec<[u64; 4]>);

impl PlainWitness {
    pub fn new(values: &[Fr]) -> Self {
        Self(values.iter().map(|value| value.into_bigint().0).collect())
    }
}

/// The peer's prover, with its key on the card.
pub struct Prover {
    handle: *mut c_void,
    wires: usize,
}

impl Prover {
    /// The peer reads a snarkjs file with all ten sections in order and its entries sorted by row,
    /// which is how a key from `dev_setup` is written.
    pub fn load(zkey: &Zkey<Bn254>) -> Result<Self> {
        let mut file = Vec::new();
        zkey.write(&mut file).context("writing the peer's key")?;
        let mut handle = ptr::null_mut();
        // SAFETY: the file is whole and valid, and the peer keeps no pointer into it.
        unsafe { risc0_load(file.as_ptr(), file.len(), &mut handle).into_result() }?;
        Ok(Self {
            handle,
            wires: zkey.wires,
        })
    }

    /// One proof. The time covers the peer's `prove`, with its upload of the witness.
    pub fn timed_proof(&mut self, witness: &PlainWitness) -> Result<Timed<Proof<Bn254>>> {
        assert_eq!(witness.0.len(), self.wires);
        let witness = witness.0.as_ptr();
        // SAFETY: the handle is live, and there is a value for each wire.
        unsafe { risc0_place_witness(self.handle, witness).into_result() }?;
        timed(|| {
            let mut a = [G1Affine::identity()];
            let mut c = [G1Affine::identity()];
            let mut b = [G2Affine::identity()];
            // SAFETY: as above, and the peer lays out points as `proofmill_arith::Element` does.
            unsafe {
                risc0_prove(
                    self.handle,
                    witness,
                    as_bytes_mut(&mut a).as_mut_ptr(),
                    as_bytes_mut(&mut b).as_mut_ptr(),
                    as_bytes_mut(&mut c).as_mut_ptr(),
                )
                .into_result()
            }?;
            let [a] = a;
            let [b] = b;
            let [c] = c;
            anyhow::Ok(Proof { a, b, c })
        })
    }
}

impl Drop for Prover {
    fn drop(&mut self) {
        // SAFETY: the handle came from `risc0_load`, and is not used again.
        unsafe { risc0_release(self.handle) }
    }
}
