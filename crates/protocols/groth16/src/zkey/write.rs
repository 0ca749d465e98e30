//! Writing a zkey straight from the memory that holds it.

use std::io::{self, Write};
use std::slice;

use proofmill_arith::as_bytes;
use proofmill_formats::CurveIdExt;

use proofmill_formats::SnarkjsCurve;
use proofmill_formats::container::count_bytes;
use proofmill_formats::mapping::check_unchanged;

use super::key::Zkey;
use super::sections::{
    A, B1, B2, C, CIRCUIT_HASH_BYTES, COEFFICIENTS, CONTRIBUTIONS, FORMAT, GROTH16, H, HEADER, IC,
    PROTOCOL,
};

impl<E: SnarkjsCurve> Zkey<E> {
    /// Writes a file that snarkjs proves with. A key that fails [`Self::validate`] is refused
    /// before the first byte.
    ///
    /// A `Zkey` does not keep its ceremony's transcript, so `proofmill zkey verify` cannot check the
    /// file. Section 10 is written only to record that there was no contribution.
    pub fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        let uncontributed = self.contributions == Some(0);
        let circuit_hash = uncontributed.then_some(&[0; CIRCUIT_HASH_BYTES]);
        self.write_with(out, [3, 4, 5, 6, 7, 8, 9], circuit_hash)
    }

    /// Sections 3 to 9 go in this `order`. Section 10 is written if there is a `circuit_hash` for it.
    pub(crate) fn write_with(
        &self,
        out: &mut dyn Write,
        order: [usize; 7],
        circuit_hash: Option<&[u8; CIRCUIT_HASH_BYTES]>,
    ) -> io::Result<()> {
        self.validate().map_err(io::Error::other)?;
        let key = &self.verifying_key;
        let base_prime = E::ID.base_prime();
        let scalar_prime = E::ID.scalar_prime();
        let header: &[&[u8]] = &[
            &count_bytes(base_prime.len())?,
            &base_prime,
            &count_bytes(scalar_prime.len())?,
            &scalar_prime,
            &count_bytes(self.wires)?,
            &count_bytes(self.public)?,
            &count_bytes(self.domain_size)?,
            as_bytes(slice::from_ref(&key.alpha_g1)),
            as_bytes(slice::from_ref(&self.queries.beta_g1)),
            as_bytes(slice::from_ref(&key.beta_g2)),
            as_bytes(slice::from_ref(&key.gamma_g2)),
            as_bytes(slice::from_ref(&self.queries.delta_g1)),
            as_bytes(slice::from_ref(&key.delta_g2)),
        ];
        let entries = count_bytes(self.coefficients.len())?;
        let lists: [(_, &[&[u8]]); _] = [
            (IC, &[as_bytes(&key.ic)]),
            (COEFFICIENTS, &[&entries, self.coefficients.bytes()]),
            (A, &[self.queries.a.bytes()]),
            (B1, &[self.queries.b1.bytes()]),
            (B2, &[self.queries.b2.bytes()]),
            (C, &[self.queries.l.bytes()]),
            (H, &[self.queries.h.bytes()]),
        ];

        FORMAT.write_start(out, 9 + u32::from(circuit_hash.is_some()))?;
        PROTOCOL.write(out, &[&count_bytes(GROTH16)?])?;
        HEADER.write(out, header)?;
        for id in order {
            let (section, parts) = lists[id - 3];
            section.write(out, parts)?;
        }
        if let Some(hash) = circuit_hash {
            CONTRIBUTIONS.write(out, &[hash, &count_bytes(0)?])?;
        }
        check_unchanged(self.queries.h.bytes()).map_err(io::Error::other)
    }
}
