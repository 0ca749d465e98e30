//! A proving key that stays on its devices, and what can be exported from one.

use std::sync::Arc;

use napi::Env;
use napi_derive::napi;
use parking_lot::Mutex;
use proofmill_engine::{Devices, Export, Forgeable, Gate, Key, Options, Proof, Prover};

use crate::error::{Error, Result};
use crate::file::File;
use crate::hot;
use crate::job::{self, Pending, Reply};
use crate::lane::LONG;

pub const ROLE: &str = "the key";
/// A call does not say how many will follow, so preparing grows with the proofs so far. A script with
/// one proof waits for nothing that it cannot repay, and tables come once they would have been repaid.
const PROOFS_BEFORE_TABLES: usize = 64;

pub struct HotKey {
    pub key: Key,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    proofs: usize,
    loaded: Option<Arc<Loaded>>,
}

struct Loaded {
    prover: Prover,
    /// The count of proofs that it was prepared for. `None` is any number.
    uses: Option<usize>,
    /// Bounds the witnesses in memory.
    places: Gate,
}

impl HotKey {
    pub fn get(file: &File) -> Result<Arc<Self>> {
        hot::get(file, ROLE, |source| {
            let key = Key::open(source)?;
            key.info().warn_if_for_tests();
            let state = Mutex::default();
            Ok(Self { key, state })
        })
    }

    /// Adds the proof that `prove` makes, and its public signals, to `reply`.
    pub fn prove(
        &self,
        reply: &mut Reply,
        prove: impl FnOnce(&Prover) -> Result<Proof>,
    ) -> Result<()> {
        let loaded = self.load(reply)?;
        let _place = loaded.places.enter();
        let proof = prove(&loaded.prover)?;
        reply.push(proof.contents());
        reply.push(proof.public_json());
        Ok(())
    }

    fn load(&self, reply: &mut Reply) -> Result<Arc<Loaded>> {
        let mut state = self.state.lock();
        let (uses, purpose) = match state.proofs {
            0 => (Some(1), "one proof"),
            1..PROOFS_BEFORE_TABLES => (Some(PROOFS_BEFORE_TABLES), "several proofs"),
            _ => (None, "any number of proofs"),
        };
        // An earlier one is dropped here, since the next needs its room on the card.
        let loaded = match state.loaded.take().filter(|loaded| loaded.uses == uses) {
            Some(loaded) => loaded,
            None => {
                let options = uses.map_or_else(Options::default, |it| Options::default().uses(it));
                let prover = self.key.load(&Devices::from_environment()?, &options)?;
                let (name, devices) = (&self.key.info().name, prover.devices());
                (reply.notes).push(format!("loaded {name} onto {devices}, for {purpose}"));
                Arc::new(Loaded {
                    places: Gate::new(prover.concurrency_from_inputs()),
                    prover,
                    uses,
                })
            }
        };
        state.proofs += 1;
        Ok(state.loaded.insert(loaded).clone())
    }
}

#[napi]
pub fn verification_key(env: &Env, key: File) -> Pending<'_> {
    job::start(env, &LONG, move |reply| {
        reply.push(HotKey::get(&key)?.key.verifying_key()?);
        Ok(())
    })
}

#[napi]
pub fn contract(env: &Env, key: File) -> Pending<'_> {
    job::start(env, &LONG, move |reply| {
        reply.push(Key::open(key.open(ROLE)?)?.contract(Forgeable::Refuse)?);
        Ok(())
    })
}

/// Each member of the object is a part of the reply, since finding them would hold up JavaScript.
#[napi]
pub fn key_json(env: &Env, key: File) -> Pending<'_> {
    job::start(env, &LONG, move |reply| {
        let text = in_memory(&Export::key(key.open(ROLE)?)?)?;
        let text = String::from_utf8(text).map_err(Error::internal)?;
        // Only the outermost object's members start a line with one space.
        for member in text.trim_end_matches("\n}").split("\n \"").skip(1) {
            reply.push(format!("\"{}", member.trim_end_matches(',')));
        }
        Ok(())
    })
}

pub fn in_memory(export: &Export) -> Result<Vec<u8>> {
    let mut text = Vec::new();
    export.write(&mut text)?.map_err(Error::internal)?;
    Ok(text)
}
