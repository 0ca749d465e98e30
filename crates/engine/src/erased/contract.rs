//! A key's verifier as a contract for the EVM.

use ark_bn254::Bn254;
use proofmill_formats::Protocol;
use proofmill_groth16::{Zkey, solidity_verifier};

use super::key::Key;
use super::verifier::Forgeable;
use crate::error::{Error, ErrorKind, Result};

/// Ethereum deploys at most 24,576 bytes of code (EIP-170). A signal takes about 80 in Groth16's.
const MOST_SIGNALS_SURE_TO_DEPLOY: usize = 280;

impl Key {
    /// The Solidity source of a contract that verifies its proofs. Nobody can warn the users of a
    /// deployed contract, so it refuses a forgeable key as every verifier does.
    pub fn contract(&self, forgeable: Forgeable) -> Result<String> {
        let info = self.info();
        let (protocol, text) = if let Some(key) = self.downcast::<Zkey<Bn254>>() {
            (Protocol::Groth16, solidity_verifier(&key.verifying_key))
        } else if let Some(key) = self.downcast::<proofmill_plonk::Zkey<Bn254>>() {
            let key = key.verifying_key();
            (
                key.variant().protocol(),
                proofmill_plonk::solidity_verifier(key),
            )
        } else {
            let problem = format_args!(
                "is on the curve {}, but the contract takes only bn128; compile the circuit with \
                 `-p bn128`",
                info.curve
            );
            return Err(Error::new(ErrorKind::WrongCurve, problem).about(&info.name));
        };
        forgeable.check(info.is_forgeable, protocol, &info.name)?;
        info.warn_if_for_tests();
        if protocol == Protocol::Groth16 && info.public > MOST_SIGNALS_SURE_TO_DEPLOY {
            log::warn!(
                "with {} public signals the contract may exceed Ethereum's limit of 24,576 bytes; \
                 publish a hash of them instead",
                info.public
            );
        }
        Ok(text)
    }
}
