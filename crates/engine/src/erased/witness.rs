//! What a proof can start from, and the witness that each form becomes.

use std::any::Any;
use std::sync::Arc;

use proofmill_device::timeline;
use proofmill_formats::CauseExt;
use proofmill_formats::{Cause, CurveId, SnarkjsCurve, Source, WtnsFile, public_to_json};

use super::curve::on_curve;
use super::limbs::{read_scalars, write_scalars};
use crate::error::{Error, ErrorKind, Result};

/// What a proof starts from.
#[derive(Clone)]
pub enum Input<'a> {
    /// A circuit's inputs, for the key's generator.
    Json(Source),
    /// A `.wtns` file, or a `.solved` for gnark's key.
    Wtns(Source),
    /// The value of every wire, as plain integers in little-endian 64-bit limbs.
    Limbs(&'a [u64]),
    /// A witness that is ready.
    Values(&'a Witness),
}

type Values<E> = proofmill_formats::Witness<<E as ark_ec::pairing::Pairing>::ScalarField>;

/// The value of every wire, in the form that the prover takes. The last clone clears it.
#[derive(Clone)]
pub struct Witness {
    /// The file to blame if the circuit does not accept it.
    name: Option<String>,
    /// `None` if gnark's solver made it.
    curve: Option<CurveId>,
    values: Arc<dyn Any + Send + Sync>,
}

impl Witness {
    pub(super) fn new<E: SnarkjsCurve>(name: Option<String>, values: Values<E>) -> Self {
        Self {
            name,
            curve: Some(E::ID),
            values: Arc::new(values),
        }
    }

    pub(super) fn solved(name: String, values: Arc<dyn Any + Send + Sync>) -> Self {
        Self {
            name: Some(name),
            curve: None,
            values,
        }
    }

    /// What [`Self::solved`] was given, if it is a `T`.
    pub(super) fn as_solved<T: Any>(&self) -> Result<&T> {
        (self.values.downcast_ref()).ok_or_else(|| self.of_another_key())
    }

    fn curve(&self) -> Result<CurveId> {
        self.curve.ok_or_else(|| self.of_another_key())
    }

    fn of_another_key(&self) -> Error {
        let problem = "the witness was read for another kind of key";
        self.blame(Error::new(ErrorKind::Input, problem))
    }

    /// Checks, without reading a value, that a `.wtns` fits a circuit.
    pub(super) fn open_file(source: Source, curve: CurveId, wires: usize) -> Result<WtnsFile> {
        let file = WtnsFile::from_bytes(&source.name, source.bytes)?;
        file.check_fits(curve, wires)?;
        Ok(file)
    }

    pub(super) fn from_file(source: Source, curve: CurveId, wires: usize) -> Result<Self> {
        let _span = timeline::span("read witness");
        let name = Some(source.name.clone());
        let file = Self::open_file(source, curve, wires)?;
        on_curve!(curve, E => Ok(Self::new::<E>(name, file.parse::<E>()?)))
    }

    pub(super) fn from_limbs(limbs: &[u64], curve: CurveId, wires: usize) -> Result<Self> {
        on_curve!(curve, E => {
            let values: Values<E> = read_scalars(limbs, "the value of wire", 0)?;
            proofmill_groth16::check_shape(wires, &values)?;
            Ok(Self::new::<E>(None, values))
        })
    }

    /// Checks that it has the curve and the length of a circuit.
    pub(super) fn check_fits(&self, curve: CurveId, wires: usize) -> Result<()> {
        let shape =
            on_curve!(curve, E => proofmill_groth16::check_shape(wires, self.values::<E>()?));
        shape.map_err(|error| self.blame(error))
    }

    /// The values, if they are scalars of `E`.
    pub(super) fn values<E: SnarkjsCurve>(&self) -> Result<&[E::ScalarField]> {
        let found = self.curve()?;
        let values = self.values.downcast_ref::<Values<E>>();
        values.map(|values| &values[..]).ok_or_else(|| {
            let cause = Cause::WrongCurve {
                expected: E::ID,
                found,
            };
            cause
                .in_file(self.name.as_deref().unwrap_or("the witness"))
                .into()
        })
    }

    /// Puts the name of the witness's file to an error that it may have caused.
    pub(super) fn blame(&self, error: impl Into<Error>) -> Error {
        match &self.name {
            Some(name) => error.into().about(name),
            None => error.into(),
        }
    }

    /// The text of a `public.json` for the first `count` signals, of which there must be as many.
    pub(super) fn public_json(&self, count: usize) -> Result<String> {
        on_curve!(self.curve()?, E => Ok(public_to_json(&self.values::<E>()?[1..=count])))
    }

    /// The values in the form of [`Input::Limbs`]. Nothing clears this copy.
    pub fn to_limbs(&self) -> Result<Vec<u64>> {
        on_curve!(self.curve()?, E => Ok(write_scalars(self.values::<E>()?)))
    }
}
