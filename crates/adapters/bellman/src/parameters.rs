//! bellman's parameter files.
//!
//! ```text
//! α (G1), β (G1), β (G2), γ (G2), δ (G1), δ (G2)
//! six lists, each led by its length as a big-endian u32: IC, H, L, A, B (G1), B (G2)
//! ```
//!
//! There is no magic number. A ceremony appends its transcript, which is left unread.

use std::fmt;
use std::fs::File;
use std::io::Read;
use std::path::Path;

use ark_bls12_381::{Bls12_381, G1Affine, g1, g2};
use ark_ec::short_weierstrass::Affine;
use proofmill_arith::{Curve, Points};
use proofmill_formats::Cause;
use proofmill_groth16::VerifyingKey;
use rayon::prelude::*;

use crate::Error;
use crate::encoding::decode_point;

/// Points are read this many at a time, so that a false length costs no memory.
const BLOCK: usize = 1 << 15;
/// What messages call parameters that come from no file.
const UNNAMED: &str = "parameters";

/// The proving key of a bellman or bellperson circuit, in host memory.
///
/// Beside a file, it can be made from either library's own `Parameters` with `try_from`.
pub struct Parameters {
    pub(crate) head: Head,
    pub(crate) h: Points<g1::Config>,
    pub(crate) l: Points<g1::Config>,
    /// These three skip the wires that their matrix does not use.
    pub(crate) a: Points<g1::Config>,
    pub(crate) b_g1: Points<g1::Config>,
    pub(crate) b_g2: Points<g2::Config>,
}

/// What bellman calls the verifying key.
pub(crate) struct Head {
    pub verifying_key: VerifyingKey<Bls12_381>,
    pub beta_g1: G1Affine,
    pub delta_g1: G1Affine,
}

impl Parameters {
    /// Reads a file. Every point must be on its curve, and if `checked` also in its subgroup. Leave
    /// that slow test out only for a file whose hash you have checked.
    pub fn open(path: impl AsRef<Path>, checked: bool) -> Result<Self, Error> {
        let name = path.as_ref().display().to_string();
        match File::open(path) {
            Ok(mut file) => Input::new(&name, &mut file).parameters(checked),
            Err(error) => Err(refusal(&name, Cause::Read(error))),
        }
    }

    /// Like [`Self::open`], from any reader, which is left just after the parameters.
    pub fn read(mut reader: impl Read, checked: bool) -> Result<Self, Error> {
        Input::new(UNNAMED, &mut reader).parameters(checked)
    }

    /// The text of a `verification_key.json`, for snarkjs.
    pub fn verifying_key_to_json(&self) -> String {
        self.head.verifying_key.to_json()
    }

    /// The size of its lists.
    pub(crate) fn bytes(&self) -> usize {
        let in_g1 = [&self.h, &self.l, &self.a, &self.b_g1].map(|list| list.bytes().len());
        in_g1.iter().sum::<usize>() + self.b_g2.bytes().len()
    }

    /// Converts a library's encoded verifying key, its lists H, L, A and B in G1, and B in G2.
    pub(crate) fn convert<G1: Sync, G2: Sync>(
        mut head: &[u8],
        [h, l, a, b_g1]: [&[G1]; 4],
        b_g2: &[G2],
        encode_g1: fn(&G1) -> [u8; 96],
        encode_g2: fn(&G2) -> [u8; 192],
    ) -> Result<Self, Error> {
        Ok(Self {
            head: Input::new(UNNAMED, &mut head).head()?,
            h: convert_list("H", h, encode_g1)?,
            l: convert_list("L", l, encode_g1)?,
            a: convert_list("A", a, encode_g1)?,
            b_g1: convert_list("B in G1", b_g1, encode_g1)?,
            b_g2: convert_list("B in G2", b_g2, encode_g2)?,
        })
    }
}

impl fmt::Debug for Parameters {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (f.debug_struct("Parameters"))
            .field("public", &self.head.verifying_key.public())
            .field("private", &self.l.len())
            .finish_non_exhaustive()
    }
}

fn convert_list<C: Curve, T: Sync, const N: usize>(
    list: &str,
    points: &[T],
    encode: fn(&T) -> [u8; N],
) -> Result<Points<C>, Error> {
    let mut converted = Vec::with_capacity(points.len());
    let decode = |index: usize| decode_point(&encode(&points[index]), false);
    extend(&mut converted, list, points.len(), &decode).map_err(|cause| refusal(UNNAMED, cause))?;
    Ok(converted.into())
}

/// Appends `count` points to a list, decoding them in parallel.
fn extend<C: Curve>(
    points: &mut Vec<Affine<C>>,
    list: &str,
    count: usize,
    decode: &(dyn Fn(usize) -> Result<Affine<C>, &'static str> + Sync),
) -> Result<(), Cause> {
    let first = points.len();
    points.par_extend(rayon::iter::repeat_n(Affine::identity(), count));
    let places = points[first..].par_iter_mut().enumerate();
    let fault = places.find_map_first(|(index, place)| {
        let problem = decode(index).map(|point| *place = point).err()?;
        Some(malformed(
            format!("point {} of {list}", first + index),
            problem,
        ))
    });
    fault.map_or(Ok(()), Err)
}

fn malformed(part: String, problem: &str) -> Cause {
    let problem = problem.to_owned();
    Cause::Malformed { part, problem }
}

fn refusal(file: &str, cause: Cause) -> Error {
    let file = file.to_owned();
    proofmill_formats::Error { file, cause }.into()
}

struct Input<'a> {
    name: &'a str,
    reader: &'a mut dyn Read,
}

impl<'a> Input<'a> {
    fn new(name: &'a str, reader: &'a mut dyn Read) -> Self {
        Self { name, reader }
    }

    fn parameters(&mut self, checked: bool) -> Result<Parameters, Error> {
        Ok(Parameters {
            head: self.head()?,
            h: self.list("H", checked)?.into(),
            l: self.list("L", checked)?.into(),
            a: self.list("A", checked)?.into(),
            b_g1: self.list("B in G1", checked)?.into(),
            b_g2: self.list("B in G2", checked)?.into(),
        })
    }

    /// Like bellman, this always tests the subgroups of the verifying key.
    fn head(&mut self) -> Result<Head, Error> {
        let first = self.bytes("alpha in G1", size_of::<G1Affine>(), 0)?;
        let alpha_g1 = decode_point(&first, true);
        let alpha_g1 = alpha_g1.map_err(|_| Error::NotParameters(self.name.to_owned()))?;
        let beta_g1 = self.point("beta in G1")?;
        let beta_g2 = self.point("beta in G2")?;
        let gamma_g2 = self.point("gamma in G2")?;
        let delta_g1 = self.point("delta in G1")?;
        let delta_g2 = self.point("delta in G2")?;
        let verifying_key = VerifyingKey {
            alpha_g1,
            beta_g2,
            gamma_g2,
            delta_g2,
            ic: self.list("IC", true)?,
        };
        Ok(Head {
            verifying_key,
            beta_g1,
            delta_g1,
        })
    }

    fn point<C: Curve>(&mut self, part: &str) -> Result<Affine<C>, Error> {
        let point = decode_point(&self.bytes(part, size_of::<Affine<C>>(), 0)?, true);
        point.map_err(|problem| refusal(self.name, malformed(part.to_owned(), problem)))
    }

    fn list<C: Curve>(&mut self, list: &str, checked: bool) -> Result<Vec<Affine<C>>, Error> {
        let size = size_of::<Affine<C>>();
        let part = format!("the list {list}");
        let length = self.bytes(&part, size_of::<u32>(), 0)?.into_iter();
        let mut left = length.fold(0, |high, byte| high << 8 | usize::from(byte));
        let mut points = Vec::new();
        while left > 0 {
            let count = left.min(BLOCK);
            left -= count;
            let bytes = self.bytes(&part, count * size, left as u64 * size as u64)?;
            let decode = |index: usize| decode_point(&bytes[index * size..][..size], checked);
            extend(&mut points, list, count, &decode).map_err(|cause| refusal(self.name, cause))?;
        }
        Ok(points)
    }

    /// The next `count` bytes of `part`, which goes on for `later` more.
    fn bytes(&mut self, part: &str, count: usize, later: u64) -> Result<Vec<u8>, Error> {
        let mut bytes = Vec::new();
        let cause = match self.reader.take(count as u64).read_to_end(&mut bytes) {
            Ok(found) if found == count => return Ok(bytes),
            Ok(found) => Cause::Truncated {
                part: part.to_owned(),
                missing: (count - found) as u64 + later,
            },
            Err(error) => Cause::Read(error),
        };
        Err(refusal(self.name, cause))
    }
}
