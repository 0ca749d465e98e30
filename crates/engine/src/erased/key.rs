//! A proving key in host memory, on any curve and of any protocol.

use std::any::Any;
use std::sync::Arc;

use proofmill_device::{Devices, timeline};
use proofmill_formats::mapping::while_unchanged;
use proofmill_formats::{Protocol, R1csFile, Source, named};
use proofmill_groth16::ZkeyFile;

use super::curve::on_curve;
#[cfg(feature = "witness")]
use super::generator::Generator;
use super::gnark;
use super::protocol::{AnyKey, KeyInfo, ProofSystem};
use super::shockwave::Circuit;
use super::verifier::{Forgeable, Verifier};
use super::witness::{Input, Witness};
use crate::error::{Error, ErrorKind, Result};

/// A proving key whose outline, sizes and coefficients have been checked. Cloning copies none of it.
#[derive(Clone)]
pub struct Key {
    pub(super) inner: Arc<dyn AnyKey>,
    info: KeyInfo,
    #[cfg(feature = "witness")]
    generator: Option<Arc<Generator>>,
}

/// The protocol that a `.zkey` names.
pub(super) fn protocol_of_key(key: &Source) -> Result<Protocol> {
    let read = || named(&key.name, || Protocol::of_zkey(&key.bytes));
    Ok(while_unchanged(&[&key.bytes], read)?)
}

impl Key {
    /// Reads a `.zkey`, whose header gives the protocol and the curve.
    pub fn open(source: Source) -> Result<Self> {
        let protocol = protocol_of_key(&source)?;
        Self::open_as(source, protocol)
    }

    /// The same for a key that must be for `protocol`.
    pub fn open_as(source: Source, protocol: Protocol) -> Result<Self> {
        let _span = timeline::span("read key");
        if protocol == Protocol::Groth16 {
            let file = ZkeyFile::from_bytes(&source.name, source.bytes)?;
            return on_curve!(file.curve(), E => Ok(Self::new(Arc::new(file.parse::<E>()?), source.name)));
        }
        let found = protocol_of_key(&source)?;
        named(&source.name, || found.require(protocol))?;
        let file = proofmill_plonk::ZkeyFile::from_bytes(&source.name, source.bytes)?;
        on_curve!(file.curve(), E => Ok(Self::new(Arc::new(file.parse::<E>()?), source.name)))
    }

    /// Reads an `.r1cs`, which is all that Shockwave's prover needs.
    pub fn for_shockwave(source: Source) -> Result<Self> {
        let _span = timeline::span("read circuit");
        let file = R1csFile::from_bytes(&source.name, source.bytes)?;
        on_curve!(file.curve(), E => {
            Ok(Self::new(Arc::new(Circuit::<E>::new(file.parse::<E>()?)), source.name))
        })
    }

    /// Reads gnark's proving key and the matrices that the Go module exports, and keeps no part of
    /// either. Every point is checked to be on its curve. A compressed key is decompressed on `devices`.
    pub fn for_gnark(key: Source, matrices: Source, devices: &Devices) -> Result<Self> {
        let inner = gnark::open_key(&key, &matrices, devices)?;
        Ok(Self::new(inner, key.name))
    }

    pub(super) fn new(inner: Arc<dyn AnyKey>, name: String) -> Self {
        Self {
            info: inner.info(name),
            inner,
            #[cfg(feature = "witness")]
            generator: None,
        }
    }

    /// The same key, able to take [`Input::Json`].
    #[cfg(feature = "witness")]
    pub fn with_generator(self, generator: impl Into<Arc<Generator>>) -> Result<Self> {
        let generator = generator.into();
        generator.check_fits(&self.info)?;
        let generator = Some(generator);
        Ok(Self { generator, ..self })
    }

    /// The generator that it was given, if any.
    #[cfg(feature = "witness")]
    pub fn generator(&self) -> Option<&Generator> {
        self.generator.as_deref()
    }

    /// What a file stands for: inputs if the key has a generator, unless the file is a `.wtns`.
    pub fn input(&self, file: Source) -> Input<'static> {
        #[cfg(feature = "witness")]
        if self.generator.is_some() && !file.is_witness() {
            return Input::Json(file);
        }
        Input::Wtns(file)
    }

    /// Its curve and sizes.
    pub fn info(&self) -> &KeyInfo {
        &self.info
    }

    /// The contents of the file that a verifier takes, such as `verification_key.json`.
    pub fn verifying_key(&self) -> Result<Vec<u8>> {
        (self.inner.verifying_key()).map_err(|error| error.about(&self.info.name))
    }

    /// The verifier of its proofs.
    pub fn verifier(&self, forgeable: Forgeable) -> Result<Verifier> {
        let key = Source::new(&self.info.name, self.verifying_key()?);
        match self.info.system {
            ProofSystem::Groth16 | ProofSystem::Plonk | ProofSystem::Fflonk => {
                Verifier::open(key, forgeable)
            }
            ProofSystem::Shockwave => Verifier::for_shockwave(key),
            ProofSystem::Gnark => {
                let hash = self.inner.solver().and_then(|solver| solver.hash());
                Verifier::for_gnark(key, hash, forgeable)
            }
        }
    }

    /// Checks that a witness's file has the key's curve and length, without reading a value.
    pub fn check_fits(&self, wtns: &Source) -> Result<()> {
        if let Some(solver) = self.inner.solver() {
            return solver.outline(wtns).map(drop);
        }
        Witness::open_file(wtns.clone(), self.info.circom_curve()?, self.info.wires).map(drop)
    }

    /// Reads or calculates the witness that `input` stands for.
    pub fn witness(&self, input: Input<'_>) -> Result<Witness> {
        match (self.inner.solver(), &input) {
            (Some(solver), Input::Wtns(file)) => {
                let (values, commitments) = solver.outline(file)?;
                return solver.witness(file.name.clone(), values, &commitments);
            }
            // The prover checks that it fits.
            (Some(_), Input::Values(witness)) => return Ok(Witness::clone(witness)),
            _ => {}
        }
        let (curve, wires) = (self.info.circom_curve()?, self.info.wires);
        match input {
            Input::Json(inputs) => self.calculate(inputs),
            Input::Wtns(source) => Witness::from_file(source, curve, wires),
            Input::Limbs(limbs) => Witness::from_limbs(limbs, curve, wires),
            Input::Values(witness) => witness.check_fits(curve, wires).map(|()| witness.clone()),
        }
    }

    /// The witness of gnark's key with these `values` of its wires and points of its `commitments`, both
    /// laid out as in Go's memory. Aligned values are not copied.
    pub fn solved(&self, values: Source, commitments: &[u8]) -> Result<Witness> {
        let other = || Error::new(ErrorKind::Input, "is not gnark's key").about(&self.info.name);
        let solver = self.inner.solver().ok_or_else(other)?;
        solver.witness(values.name, values.bytes, commitments)
    }

    /// The text of the `public.json` that a proof of `input` would have.
    pub fn public_json(&self, input: Input<'_>) -> Result<String> {
        self.witness(input)?.public_json(self.info.public)
    }

    fn calculate(&self, inputs: Source) -> Result<Witness> {
        #[cfg(feature = "witness")]
        if let Some(generator) = &self.generator {
            return generator.calculate(inputs);
        }
        let problem = "holds inputs, but the key has no witness generator; give a witness instead";
        Err(Error::new(ErrorKind::Input, problem).about(inputs.name))
    }

    /// The key as one protocol's own type, for the calls that only that protocol has.
    pub(super) fn downcast<T: Any>(&self) -> Option<&T> {
        (&*self.inner as &dyn Any).downcast_ref()
    }
}
