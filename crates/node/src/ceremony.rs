//! Phase 2 of a trusted setup.
//!
//! The engine works from files to files, so that it can read back what it wrote. Arrays therefore pass
//! through a temporary folder. None of these files is secret.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use napi::Env;
use napi_derive::napi;
use proofmill_engine::ceremony::{Ceremony, Contributor, Error as CeremonyError, VerifiedZkey};
use proofmill_engine::output::Outputs;
use proofmill_engine::{Devices, ErrorKind, FileKind, Secret, Variant, plonk_setup, setup};
use tempfile::TempDir;

use crate::error::{Error, Result};
use crate::file::{File, paths};
use crate::job::{self, Pending, Reply};
use crate::keys::ROLE as KEY;
use crate::lane::LONG;
use crate::witnesses::CIRCUIT;

const POWERS: &str = "the powers of tau";
const PARAMETERS: &str = "the parameters";

/// The temporary files of one job, each under the name that messages should call it by.
#[derive(Default)]
struct Scratch {
    folder: Option<TempDir>,
    output: Option<PathBuf>,
}

impl Scratch {
    fn path(&mut self, role: &str) -> Result<PathBuf> {
        let folder = self.folder.take().map_or_else(TempDir::new, Ok);
        Ok(self
            .folder
            .insert(folder.map_err(unusable)?)
            .path()
            .join(role))
    }

    fn input(&mut self, file: &File, role: &str) -> Result<PathBuf> {
        if let Some(path) = file.path() {
            return Ok(path.into());
        }
        let path = self.path(role)?;
        let mut copy = std::fs::File::create(&path).map_err(unusable)?;
        let written = file.read_memory(|all| all.iter().try_for_each(|it| copy.write_all(it)))?;
        written.map_err(unusable)?;
        Ok(path)
    }

    fn output(&mut self, path: Option<String>) -> Result<PathBuf> {
        if let Some(path) = path {
            return Ok(path.into());
        }
        let path = self.path("the output")?;
        Ok(self.output.insert(path).clone())
    }

    fn hide_in(&self, message: &str) -> String {
        let Some(folder) = &self.folder else {
            return message.to_owned();
        };
        message.replace(&*folder.path().join("").to_string_lossy(), "")
    }
}

fn unusable(error: io::Error) -> Error {
    let message = format!("a temporary file cannot be used: {error}; give paths, or set TMPDIR");
    Error::new(ErrorKind::File, message)
}

/// Starts `step`. If it succeeds, an output that has no path is the reply's last part.
fn start(
    env: &Env,
    step: impl FnOnce(&Devices, &mut Scratch, &mut Reply) -> Result<()> + Send + 'static,
) -> Pending<'_> {
    job::start(env, &LONG, move |reply| {
        let mut scratch = Scratch::default();
        reply.is_valid = true;
        let outcome = step(&Devices::from_environment()?, &mut scratch, reply);
        (reply.lines.iter_mut()).for_each(|line| *line = scratch.hide_in(line));
        outcome.map_err(|Error { code, message }| {
            let message = scratch.hide_in(&message);
            Error { code, message }
        })?;
        if let Some(output) = scratch.output.as_ref().filter(|_| reply.is_valid) {
            reply.push(std::fs::read(output).map_err(unusable)?);
        }
        Ok(())
    })
}

/// For a call that answers `false` if a file fails a check.
fn judge<T>(
    outcome: std::result::Result<T, CeremonyError>,
    reply: &mut Reply,
) -> Result<Option<T>> {
    match outcome {
        Err(error) if error.failed_check().is_some() => {
            reply.is_valid = false;
            reply.lines.push(error.to_string());
            Ok(None)
        }
        other => Ok(Some(other?)),
    }
}

#[napi]
pub fn new_key(env: &Env, circuit: File, powers: File, new: Option<String>) -> Pending<'_> {
    start(env, move |devices, scratch, reply| {
        let (r1cs, ptau) = (circuit.open(CIRCUIT)?, powers.open(POWERS)?);
        let new = scratch.output(new)?;
        let output = Outputs::check([(FileKind::Zkey, &new)], &paths(&[&circuit, &powers]))?;
        reply.push(setup(devices, r1cs, ptau, output, &|_| ())?);
        Ok(())
    })
}

#[napi]
pub fn new_plonk_key(
    env: &Env,
    is_fflonk: bool,
    circuit: File,
    powers: File,
    new: Option<String>,
) -> Pending<'_> {
    let variant = if is_fflonk {
        Variant::Fflonk
    } else {
        Variant::Plonk
    };
    start(env, move |devices, scratch, _| {
        let (r1cs, ptau) = (circuit.open(CIRCUIT)?, powers.open(POWERS)?);
        let new = scratch.output(new)?;
        let output = Outputs::check([(FileKind::Zkey, &new)], &paths(&[&circuit, &powers]))?;
        plonk_setup(devices, variant, r1cs, Some(ptau), output, &|_| ())?;
        Ok(())
    })
}

#[napi]
pub fn contribute(
    env: &Env,
    old: File,
    new: Option<String>,
    name: String,
    entropy: String,
) -> Pending<'_> {
    let who = Contributor::new(&name, &Secret::from(entropy.into_bytes()));
    add(env, old, new, Ok(who))
}

#[napi]
pub fn beacon(
    env: &Env,
    old: File,
    new: Option<String>,
    name: String,
    value: String,
    exponent: u32,
) -> Pending<'_> {
    let who = Contributor::beacon(&name, &value, exponent);
    add(env, old, new, who.map_err(Error::from))
}

fn add(env: &Env, old: File, new: Option<String>, who: Result<Contributor>) -> Pending<'_> {
    start(env, move |devices, scratch, reply| {
        let (who, old, new) = (who?, scratch.input(&old, KEY)?, scratch.output(new)?);
        reply.push(
            Ceremony::new(devices)
                .contribute_to_zkey(old, new, &who)?
                .hash,
        );
        Ok(())
    })
}

#[napi]
pub fn verify_from_circuit(env: &Env, circuit: File, powers: File, key: File) -> Pending<'_> {
    let files = [(circuit, CIRCUIT), (powers, POWERS), (key, KEY)];
    verify(env, files, |it, [a, b, c]| it.verify_zkey(a, b, c))
}

#[napi]
pub fn verify_from_first(env: &Env, first: File, powers: File, key: File) -> Pending<'_> {
    let files = [(first, "the first key"), (powers, POWERS), (key, KEY)];
    verify(env, files, |it, [a, b, c]| {
        it.verify_zkey_from_first(a, b, c)
    })
}

fn verify<'env>(
    env: &'env Env,
    files: [(File, &'static str); 3],
    check: fn(Ceremony<'_>, [&Path; 3]) -> std::result::Result<VerifiedZkey, CeremonyError>,
) -> Pending<'env> {
    start(env, move |devices, scratch, reply| {
        let [start, powers, key] = files.map(|(file, role)| scratch.input(&file, role));
        let outcome = check(Ceremony::new(devices), [&start?, &powers?, &key?]);
        let Some(verified) = judge(outcome, reply)? else {
            return Ok(());
        };
        if verified.contributions.is_empty() {
            log::warn!("a key has had no contribution, so anyone can forge proofs for it");
        }
        // Contributors look for their hashes here. A name is anyone's text, so it is escaped.
        for (number, contribution) in (1..).zip(verified.contributions) {
            let (name, hash) = (contribution.name, hex::encode(contribution.hash));
            (reply.lines).push(format!("Contribution #{number} {name:?}: {hash}"));
        }
        Ok(())
    })
}

#[napi]
pub fn export_bellman(env: &Env, key: File, parameters: Option<String>) -> Pending<'_> {
    start(env, move |devices, scratch, _| {
        let (key, parameters) = (scratch.input(&key, KEY)?, scratch.output(parameters)?);
        Ok(Ceremony::new(devices).export_bellman(key, parameters)?)
    })
}

#[napi]
pub fn contribute_to_bellman(
    env: &Env,
    curve: String,
    old: File,
    new: Option<String>,
    entropy: String,
) -> Pending<'_> {
    let who = Contributor::new("", &Secret::from(entropy.into_bytes()));
    start(env, move |devices, scratch, reply| {
        let (old, new) = (scratch.input(&old, PARAMETERS)?, scratch.output(new)?);
        let made = Ceremony::new(devices).contribute_to_bellman(&curve, old, new, &who)?;
        reply.push(made.hash);
        Ok(())
    })
}

#[napi]
pub fn import_bellman(
    env: &Env,
    old: File,
    parameters: File,
    new: Option<String>,
    name: String,
) -> Pending<'_> {
    start(env, move |devices, scratch, reply| {
        let old = scratch.input(&old, KEY)?;
        let (parameters, new) = (
            scratch.input(&parameters, PARAMETERS)?,
            scratch.output(new)?,
        );
        let outcome = Ceremony::new(devices).import_bellman(old, parameters, new, &name);
        judge(outcome, reply).map(drop)
    })
}
