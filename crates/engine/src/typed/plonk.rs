//! The prover and the setups of PLONK and FFLONK.

use proofmill_device::{Devices, DevicesExt, Error as DeviceError};
use proofmill_formats::mapping::explain_failure;
use proofmill_formats::{PtauFile, R1cs, SnarkjsCurve};
use proofmill_msm::{Options, OptionsExt};
use proofmill_plonk::{Draft, Error, PreparedKey, Proof, Result, Variant, Zkey, ZkeyExt};

use crate::failover::{Attempt, Failover, MaybeDeviceFault, Protocol, in_turn};

impl MaybeDeviceFault for Error {
    fn device_fault(&self) -> Option<&DeviceError> {
        match self {
            Self::Device(fault) => Some(fault),
            _ => None,
        }
    }
}

struct Plonk<E: SnarkjsCurve> {
    key: Zkey<E>,
    options: Options,
}

impl<E: SnarkjsCurve> Protocol for Plonk<E> {
    type Prepared = PreparedKey<E>;
    type Witness = [E::ScalarField];
    type Proof = Proof<E>;
    type Error = Error;

    fn prepare(&self, devices: &Devices) -> Result<PreparedKey<E>> {
        PreparedKey::new(devices, &self.key, &self.options)
    }

    fn attempt(key: &PreparedKey<E>, witness: &Self::Witness) -> Result<Attempt<Proof<E>, Error>> {
        let proof = key.attempt(witness)?;
        Ok(proof.map_or(Attempt::Unexplained(Error::DamagedKey), Attempt::Proved))
    }

    fn self_test(key: &PreparedKey<E>) -> Result<()> {
        key.self_test()
    }

    fn concurrency(key: &PreparedKey<E>) -> usize {
        key.concurrency()
    }

    fn describe(key: &PreparedKey<E>) -> String {
        key.to_string()
    }
}

/// A key of PLONK or FFLONK on one device. Any number of threads may prove with it at once. Dropping it
/// clears the working memory in which its proofs left witnesses.
pub struct Prover<E: SnarkjsCurve>(Failover<Plonk<E>>);

impl<E: SnarkjsCurve> Prover<E> {
    /// Loads `key` onto the first of `devices`, or the first of its stand-ins that takes it.
    pub fn new(devices: &Devices, key: &Zkey<E>, options: &Options) -> Result<Self> {
        let devices = match options.uses_on_any_device() {
            Some(proofs) => devices.for_one_job(proofs as f64 * key.cpu_seconds()),
            None => devices.clone(),
        };
        let (key, options) = (key.clone(), options.clone());
        Failover::new(Plonk { key, options }, &devices).map(Self)
    }

    /// The key in host memory.
    pub fn key(&self) -> &Zkey<E> {
        &self.0.protocol().key
    }

    /// A verified proof for `witness`, whose public signals follow its first value. It is blinded with
    /// fresh randomness from the operating system. Under [`Devices::auto`], a device that fails is logged
    /// and left for the next.
    pub fn prove(&self, witness: &[E::ScalarField]) -> Result<Proof<E>> {
        explain_failure(self.key().powers().bytes(), || self.0.prove(witness))
    }

    /// The device that proofs now run on, described.
    pub fn devices(&self) -> String {
        self.0.describe()
    }

    pub(crate) fn concurrency(&self) -> usize {
        self.0.concurrency()
    }

    pub(crate) fn abandon(self) {
        self.0.abandon();
    }
}

/// The key that snarkjs makes from `circuit` and `ptau`, which need not be prepared for phase 2. It is
/// ready for use, and as trustworthy as that ceremony.
pub fn setup<E: SnarkjsCurve>(
    devices: &Devices,
    variant: Variant,
    circuit: &R1cs<E::ScalarField>,
    ptau: &PtauFile,
) -> Result<Zkey<E>> {
    let draft = Draft::new(variant, circuit)?;
    let devices = devices.for_one_job(draft.cpu_seconds());
    in_turn(devices, |devices| draft.with_ceremony(devices, ptau))
}

/// A key from this process's own secret, which is fit for tests only.
pub fn dev_setup<E: SnarkjsCurve>(
    devices: &Devices,
    variant: Variant,
    circuit: &R1cs<E::ScalarField>,
) -> Result<Zkey<E>> {
    let draft = Draft::new(variant, circuit)?;
    in_turn(devices.for_one_job(draft.cpu_seconds()), |devices| {
        let key = draft.with_own_secret(devices);
        devices.erase();
        key
    })
}
