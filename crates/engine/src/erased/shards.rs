//! One Groth16 proof from a cluster's workers. Their sums travel as [limbs](super::limbs): two
//! points of G1, then one of G2.

use proofmill_device::Devices;
use proofmill_device::DevicesExt;
use proofmill_formats::mapping::{check_unchanged, while_unchanged};
use proofmill_formats::{PointFault, PublicFile, SnarkjsCurve, Source};
use proofmill_groth16::{Assembler, AssemblyError, KeyShard, PartialSums, ProvingKey, Zkey};
use proofmill_msm::Options;

use super::curve::on_curve;
use super::groth16::to_texts;
use super::key::Key;
use super::limbs::{point_width, read_coordinates, write_point};
use super::proof::Proof;
use super::witness::{Input, Witness};
use crate::error::{Error, ErrorKind, Result};
use crate::failover::Resident;

type Sum = dyn Fn(&Witness) -> Result<Vec<u64>> + Send + Sync;

/// A [`KeyShard`] with its curve erased: one worker's range of a key's points.
pub struct Shard {
    key: Key,
    device: String,
    sum: Resident<Box<Sum>>,
}

impl Shard {
    /// Loads shard `index` of `count` equal ones onto the one device of `devices`.
    pub fn new(key: &Key, devices: &Devices, index: u32, count: u32) -> Result<Self> {
        let [device] = devices.open()? else {
            let problem = "a shard takes one device; give each device a shard of its own";
            return Err(Error::new(ErrorKind::Input, problem));
        };
        let sum: Box<Sum> = on_curve!(key.info().circom_curve()?, E => {
            let whole = proving_key::<E>(key)?;
            let points = whole.queries().h.clone();
            let load = || KeyShard::new(device, &whole, index, count, &Options::default());
            let shard = while_unchanged(&[points.bytes()], load)?;
            Box::new(move |witness| {
                let PartialSums { in_g1, in_g2 } = shard.sums(witness.values::<E>()?)?;
                // Nothing here can verify a sum, so the file is asked whether it stayed as it was.
                check_unchanged(points.bytes())?;
                Ok([in_g1.map(write_point).concat(), write_point(in_g2)].concat())
            })
        });
        Ok(Self {
            key: key.clone(),
            device: device.to_string(),
            sum: Resident::new(sum, devices),
        })
    }

    /// The whole key in host memory.
    pub fn key(&self) -> &Key {
        &self.key
    }

    /// This shard's sums. They are not blinded, so they are as secret as the witness.
    pub fn sums(&self, input: Input<'_>) -> Result<Vec<u64>> {
        (self.sum.value)(&self.key.witness(input)?)
    }

    /// The name and model of its device, for messages.
    pub fn device(&self) -> &str {
        &self.device
    }
}

/// The verified proof that the sums of all of a key's shards make, for the signals in `public`.
pub fn assemble(key: &Key, public: Source, sums: &[&[u64]]) -> Result<Proof> {
    let public = PublicFile::from_bytes(&public.name, public.bytes)?;
    on_curve!(key.info().circom_curve()?, E => {
        let sums = sums.iter().enumerate().map(|(shard, limbs)| read_sums::<E>(shard, limbs));
        let sums = sums.collect::<Result<Vec<_>>>()?;
        let public = public.parse::<E>(key.info().public)?;
        let proof = Assembler::new(&proving_key::<E>(key)?).assemble(&public, &sums)?;
        Ok(to_texts(&proof, &public))
    })
}

fn proving_key<E: SnarkjsCurve>(key: &Key) -> Result<ProvingKey<E>> {
    let other = || {
        Error::new(
            ErrorKind::Input,
            "only a Groth16 key can be divided into shards",
        )
    };
    Ok(ProvingKey::from_zkey(
        key.downcast::<Zkey<E>>().ok_or_else(other)?,
    )?)
}

fn read_sums<E: SnarkjsCurve>(shard: usize, limbs: &[u64]) -> Result<PartialSums<E>> {
    let width = point_width::<E::G1Curve>();
    if limbs.len() != 2 * width + point_width::<E::G2Curve>() {
        let problem =
            format_args!("the sums from shard {shard} are not three points of this curve");
        return Err(Error::new(ErrorKind::Worker, problem));
    }
    let read = || -> std::result::Result<_, PointFault> {
        let in_g1 = |index: usize| read_coordinates(&limbs[index * width..][..width]);
        Ok(PartialSums {
            in_g1: [in_g1(0)?, in_g1(1)?],
            in_g2: read_coordinates(&limbs[2 * width..])?,
        })
    };
    Ok(read().map_err(|fault| AssemblyError::Sum { shard, fault })?)
}
