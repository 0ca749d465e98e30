//! Groth16's prover and setups, on any pairing.

use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use proofmill_arith::PairingCurve;
use proofmill_ceremony::phase1::bases_for_domain;
use proofmill_ceremony::{Check, Error as CeremonyError, Job};
use proofmill_device::DevicesExt;
use proofmill_device::{Devices, Error as DeviceError, timeline};
use proofmill_formats::PtauFileExt;
use proofmill_formats::R1csExt;
use proofmill_formats::mapping::{explain_failure, while_unchanged};
use proofmill_formats::{
    Cause as FileCause, CauseExt, PreparedPtau, PreparedPtauExt, PtauFile, R1cs, SnarkjsCurve,
};
use proofmill_groth16::{
    DevSetup, Error, InitialZkey, PreparedKey, Progress, Proof, ProvingKey, Setup, Zkey,
    check_count,
};
use proofmill_msm::Options;
use proofmill_msm::OptionsExt;

use super::batch::for_each_index;
use crate::failover::{Attempt, Failover, MaybeDeviceFault, Protocol, in_turn};

impl MaybeDeviceFault for Error {
    fn device_fault(&self) -> Option<&DeviceError> {
        match self {
            Self::Device(fault) => Some(fault),
            _ => None,
        }
    }
}

struct Groth16<E: PairingCurve> {
    key: Arc<ProvingKey<E>>,
    options: Options,
}

impl<E: PairingCurve> Protocol for Groth16<E> {
    type Prepared = PreparedKey<E>;
    type Witness = [E::ScalarField];
    type Proof = Proof<E>;
    type Error = Error;

    fn prepare(&self, devices: &Devices) -> Result<PreparedKey<E>, Error> {
        PreparedKey::new(devices, &self.key, &self.options)
    }

    fn attempt(
        key: &PreparedKey<E>,
        witness: &[E::ScalarField],
    ) -> Result<Attempt<Proof<E>, Error>, Error> {
        Ok(match key.attempt(witness)? {
            Some(proof) => Attempt::Proved(proof),
            None => Attempt::Unexplained(key.blame()),
        })
    }

    fn self_test(key: &PreparedKey<E>) -> Result<(), Error> {
        key.self_test()
    }

    fn concurrency(key: &PreparedKey<E>) -> usize {
        key.concurrency()
    }

    fn describe(key: &PreparedKey<E>) -> String {
        key.to_string()
    }
}

/// A proving key loaded onto devices. Any number of threads may prove with it at once.
///
/// Dropping it clears the working memory in which its proofs left witnesses.
pub struct Prover<E: PairingCurve>(Failover<Groth16<E>>);

impl<E: PairingCurve> Prover<E> {
    /// Loads `key` onto `devices`, with as large tables as the memory budget allows. If few proofs
    /// are wanted, say so with [`Options::uses`], and only what they repay is prepared.
    pub fn new(devices: &Devices, key: &Zkey<E>, options: &Options) -> Result<Self, Error> {
        if key.verifying_key.is_forgeable() {
            log::warn!("the key has had no contribution, so anyone can forge proofs for it");
        }
        Self::load(devices, ProvingKey::from_zkey(key)?, options)
    }

    /// A verified proof for `witness`, with fresh blinding values. Its public signals are
    /// `witness[1..=key.public]`.
    ///
    /// A witness that does not satisfy the circuit costs two proofs and gives
    /// [`Error::WitnessOrKey`]. Under [`Devices::auto`], a device that fails is logged and left
    /// for the next.
    pub fn prove(&self, witness: &[E::ScalarField]) -> Result<Proof<E>, Error> {
        explain_failure(self.key().queries().h.bytes(), || self.0.prove(witness))
    }

    /// A proof for each witness, in order. A bad witness fails alone.
    pub fn prove_batch(&self, witnesses: &[&[E::ScalarField]]) -> Vec<Result<Proof<E>, Error>> {
        self.map(witnesses, |witness| self.prove(witness))
    }

    /// Calls `work` for each item, on as many threads as keep the devices busy: one proof's upload
    /// and check overlap another's kernels. Use it to read, prove and write a long series without
    /// holding every witness in memory.
    pub fn map<T: Sync, R: Send>(&self, items: &[T], work: impl Fn(&T) -> R + Sync) -> Vec<R> {
        let results: Vec<_> = items.iter().map(|_| Mutex::new(None)).collect();
        for_each_index(items.len(), self.0.concurrency(), &|index| {
            *results[index].lock() = Some(work(&items[index]));
        });
        results.into_iter().filter_map(Mutex::into_inner).collect()
    }

    /// The devices that proofs now run on, described.
    pub fn devices(&self) -> String {
        self.0.describe()
    }

    /// The same key for any number of proofs with no tables, which is loaded when first wanted.
    pub(super) fn for_later(&self, devices: &Devices) -> Self {
        let protocol = Groth16 {
            key: self.0.protocol().key.clone(),
            options: Options::default().no_table(),
        };
        Self(Failover::unloaded(protocol, devices))
    }

    /// Loads the key if it is not on its devices. The next proof would meet any error again.
    pub(super) fn warm(&self) {
        _ = self.0.current();
    }

    pub(super) fn is_loaded(&self) -> bool {
        self.0.is_loaded()
    }

    pub(super) fn erase(&self) {
        self.0.erase();
    }

    pub(crate) fn abandon(self) {
        self.0.abandon();
    }
}

/// What other layers need of [`Prover`], and users do not.
pub trait ProverExt<E: PairingCurve>: Sized {
    /// The same for a key of any origin.
    fn load(devices: &Devices, key: ProvingKey<E>, options: &Options) -> Result<Self, Error>;

    /// The key in host memory.
    fn key(&self) -> &ProvingKey<E>;

    /// How many proofs at once keep the devices busy.
    fn concurrency(&self) -> usize;

    /// Leaves its devices until its next proof, if a GPU among them has fewer than `bytes` to spare.
    fn make_way(&self, bytes: usize);

    /// [`Prover::prove`] for the values that a circuit's code assigned, of which it made `public`
    /// public.
    fn prove_assigned(&self, public: usize, witness: &[E::ScalarField]) -> Result<Proof<E>, Error>;
}

impl<E: PairingCurve> ProverExt<E> for Prover<E> {
    fn load(devices: &Devices, key: ProvingKey<E>, options: &Options) -> Result<Self, Error> {
        let devices = match options.uses_on_any_device() {
            Some(proofs) => devices.for_one_job(proofs as f64 * key.cpu_seconds()),
            None => devices.clone(),
        };
        let key = Arc::new(key);
        let protocol = Groth16 {
            key: key.clone(),
            options: options.clone(),
        };
        explain_failure(key.queries().h.bytes(), || {
            Failover::new(protocol, &devices).map(Self)
        })
    }

    fn concurrency(&self) -> usize {
        self.0.concurrency()
    }

    fn make_way(&self, bytes: usize) {
        self.0
            .leave_if(|gpu| gpu.unreserved() < bytes, Duration::ZERO);
    }

    fn key(&self) -> &ProvingKey<E> {
        &self.0.protocol().key
    }

    fn prove_assigned(&self, public: usize, witness: &[E::ScalarField]) -> Result<Proof<E>, Error> {
        check_count("public inputs", self.key().public(), public)?;
        let private = witness.len().saturating_sub(public + 1);
        check_count("private variables", self.key().queries().l.len(), private)?;
        self.prove(witness)
    }
}

/// Makes the key that `snarkjs groth16 setup` makes, on the first of `devices`. If `ptau` is not
/// prepared for phase 2, the bases that this circuit needs are found first. `progress` is told, from
/// any thread, what fraction is done.
///
/// The key is not sound until someone has contributed to it, as `proofmill zkey contribute` does.
pub fn setup<E: SnarkjsCurve>(
    devices: &Devices,
    circuit: &R1cs<E::ScalarField>,
    ptau: &PtauFile,
    progress: &(dyn Fn(f64) + Sync),
) -> Result<InitialZkey<E>, Error> {
    // The part of the whole that finding the bases is taken to be.
    let share = if ptau.is_prepared() { 0.0 } else { 0.9 };
    while_unchanged(&[circuit.stored(), ptau.stored()], || {
        let log_size = Setup::<E>::log_size(circuit)?;
        let points = if ptau.is_prepared() {
            let _span = timeline::span("check ptau");
            ptau.prepared::<E>(log_size)?
        } else {
            find_bases(devices, ptau, log_size, &|done| progress(share * done))?
        };
        let setup = Setup::new(circuit, points);
        let progress = |done| progress(share + (1.0 - share) * done);
        let devices = devices.for_one_job(setup.cpu_seconds());
        let points = in_turn(devices, |devices| setup.sum(&devices.open()?[0], &progress))?;
        Ok(setup.finish(points))
    })
}

fn find_bases<E: SnarkjsCurve>(
    devices: &Devices,
    ptau: &PtauFile,
    log_size: u32,
    progress: Progress<'_>,
) -> Result<PreparedPtau<E>, Error> {
    let progress = |done| {
        progress(done);
        Ok(())
    };
    in_turn(devices.clone(), |devices| {
        let job = Job {
            progress: &progress,
            ..Job::new(devices)
        };
        bases_for_domain(&job, ptau, log_size).map_err(|error| match error {
            CeremonyError::File(error) => Error::File(error),
            CeremonyError::Device(error) => Error::Device(error),
            CeremonyError::Randomness(error) => Error::Randomness(error),
            CeremonyError::Invalid {
                file,
                check: Check::Point(name, fault),
            } => Error::File(FileCause::malformed(name, fault).in_file(file)),
            other => Error::Unsupported(other.to_string()),
        })
    })
}

/// Makes a key for `circuit` from secrets that this process draws from the operating system, on
/// the first of `devices`.
///
/// **For tests only.** Whoever ran this could have kept the secrets, and could then forge proofs.
/// The key records that it has had no contribution.
pub fn dev_setup<E: PairingCurve>(
    devices: &Devices,
    circuit: &R1cs<E::ScalarField>,
) -> Result<Zkey<E>, Error> {
    dev_setup_with_progress(devices, circuit, &|_| ())
}

pub(crate) fn dev_setup_with_progress<E: PairingCurve>(
    devices: &Devices,
    circuit: &R1cs<E::ScalarField>,
    progress: Progress<'_>,
) -> Result<Zkey<E>, Error> {
    while_unchanged(&[circuit.stored()], || {
        let setup = DevSetup::<E>::new(circuit)?;
        in_turn(devices.for_one_job(setup.cpu_seconds()), |devices| {
            let key = setup.run(&devices.open()?[0], progress);
            // The scalars that went to the device give away the secrets.
            devices.erase();
            key
        })
    })
}
