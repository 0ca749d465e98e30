//! Making and checking proofs. The key decides the protocol.

use napi::Env;
use napi_derive::napi;
use proofmill_engine::{ErrorKind, Forgeable, Input, Verifier, solidity_calldata};

use crate::file::{File, text};
use crate::job::{self, Pending};
use crate::keys::HotKey;
use crate::lane::{LONG, SHORT};
use crate::{hot, witnesses};

const PUBLIC: &str = "the public signals";
const PROOF: &str = "the proof";

/// The witness never reaches JavaScript, which could not clear it.
#[napi]
pub fn full_prove(env: &Env, inputs: String, wasm: File, key: File) -> Pending<'_> {
    let inputs = text(witnesses::INPUTS, inputs);
    job::start(env, &LONG, move |reply| {
        let hot = HotKey::get(&key)?;
        let generator = witnesses::generator(&wasm, reply)?;
        generator.check_fits(hot.key.info())?;
        hot.prove(reply, |prover| Ok(prover.full_prove(&generator, inputs)?))
    })
}

#[napi]
pub fn prove(env: &Env, key: File, witness: File) -> Pending<'_> {
    job::start(env, &LONG, move |reply| {
        let hot = HotKey::get(&key)?;
        let witness = witness.open(witnesses::ROLE)?;
        hot.key.check_fits(&witness)?;
        hot.prove(reply, |prover| {
            Ok(prover.prove_when_free(Input::Wtns(witness))?)
        })
    })
}

#[napi]
pub fn verify(env: &Env, key: File, public: String, proof: String) -> Pending<'_> {
    job::start(env, &SHORT, move |reply| {
        let open = |source| Ok(Verifier::open(source, Forgeable::Refuse)?);
        let verifier = hot::get(&key, "the verification key", open)?;
        match verifier.verify(text(PUBLIC, public), text(PROOF, proof)) {
            Ok(()) => reply.is_valid = true,
            Err(error) => match error.kind() {
                ErrorKind::InvalidProof | ErrorKind::SignalCount => {
                    reply.lines.push(error.to_string());
                }
                _ => return Err(error.into()),
            },
        }
        Ok(())
    })
}

#[napi]
pub fn calldata(env: &Env, public: String, proof: String) -> Pending<'_> {
    job::start(env, &SHORT, move |reply| {
        reply.push(solidity_calldata(text(PUBLIC, public), text(PROOF, proof))?);
        Ok(())
    })
}
