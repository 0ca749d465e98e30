//! Which device takes a job, and when.
//!
//! Every circuit has places of its own on every device, and its jobs take them in order of arrival.
//! So no circuit waits for another's queue and none can be starved: those with work share the device.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::{Duration, Instant};

use futures_util::future::select_all;
use parking_lot::Mutex;
use proofmill::formats::WtnsFile;
use proofmill::groth16::Error as ProverError;
use proofmill::{Devices, device};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use crate::Error;
use crate::circuit::Circuit;
use crate::key::Proved;
use crate::metrics::Metrics;
use crate::refusal::{Refusal, Result};
use crate::station::{Station, is_shortage};

/// A key that did not fit an empty device is not tried there again for so long, since trying
/// removes every other key.
const SHORTAGE_TIME: Duration = Duration::from_secs(60);

pub struct Fleet(Vec<Arc<Member>>);

pub struct Member {
    pub station: Station,
    /// It takes only the jobs that are pinned to it, or that no other device can take.
    pub stands_by: bool,
    /// For each circuit. They are closed when the device fails.
    places: Vec<Places>,
    running: AtomicUsize,
}

struct Places {
    free: Arc<Semaphore>,
    /// One, until the key has been loaded and says how many it can use.
    count: AtomicUsize,
    shortage: Mutex<Option<(Instant, String)>>,
}

/// The right to prove once on a device.
pub struct Place {
    member: Arc<Member>,
    _permit: OwnedSemaphorePermit,
}

impl Fleet {
    /// Opens the devices, and loads the keys that fit. A device that was named must work.
    pub fn start(
        devices: &Devices,
        circuits: &[Arc<Circuit>],
        metrics: &Metrics,
    ) -> std::result::Result<Self, Error> {
        let (working, standby) = devices.apart();
        let start = |devices, stands_by| Member::start(devices, stands_by, circuits, metrics);
        let mut members: Vec<Arc<Member>> = Vec::new();
        for devices in working {
            match start(devices, false) {
                Err(error) if standby.is_some() => log::warn!("passing over a GPU: {error}"),
                member => members.push(Arc::new(member?)),
            }
        }
        if let Some(standby) = standby {
            members.push(Arc::new(start(standby, !members.is_empty())?));
        }
        Ok(Self(members))
    }

    pub fn members(&self) -> &[Arc<Member>] {
        &self.0
    }

    /// The name of the device that a client calls `name`.
    pub fn resolve(&self, name: &str) -> Result<String> {
        let name = name.to_ascii_lowercase();
        let names = || self.0.iter().map(|member| member.station.name.clone());
        let found = names().find(|own| *own == name || own.strip_suffix(":0") == Some(&name));
        found.ok_or_else(|| {
            let names = names().collect::<Vec<_>>().join(", ");
            Refusal::malformed(format_args!("there is no such device; use one of {names}"))
        })
    }

    /// Waits for the first free place on the `pinned` device, or on any.
    pub async fn place(&self, circuit: &Circuit, pinned: Option<&str>) -> Result<Place> {
        loop {
            let candidates = self.candidates(circuit, pinned)?;
            let free = |member: &&Arc<Member>| member.places[circuit.index].free.clone();
            let waits = (candidates.iter().map(free)).map(|free| Box::pin(free.acquire_owned()));
            let (permit, position, _) = select_all(waits).await;
            let member = candidates[position].clone();
            if let (Ok(permit), None) = (permit, member.obstacle(circuit)) {
                member.running.fetch_add(1, Relaxed);
                return Ok(Place {
                    member,
                    _permit: permit,
                });
            }
        }
    }

    /// At least one, with the best first: those that hold the key, and of them the least busy.
    fn candidates(&self, circuit: &Circuit, pinned: Option<&str>) -> Result<Vec<&Arc<Member>>> {
        let (mut able, mut obstacles) = (Vec::new(), Vec::new());
        for member in &self.0 {
            if pinned.is_none_or(|name| name == member.station.name) {
                match member.obstacle(circuit) {
                    Some(obstacle) => obstacles.push(obstacle),
                    None => able.push(member),
                }
            }
        }
        if able.is_empty() {
            return Err(Refusal::unavailable(obstacles.join("; ")));
        }
        if able.iter().any(|member| !member.stands_by) {
            able.retain(|member| !member.stands_by);
        }
        able.sort_by_cached_key(|one| (!one.station.holds(circuit), one.running.load(Relaxed)));
        Ok(able)
    }
}

impl Member {
    fn start(
        devices: Devices,
        stands_by: bool,
        circuits: &[Arc<Circuit>],
        metrics: &Metrics,
    ) -> std::result::Result<Self, device::Error> {
        let places = |_| Places {
            free: Arc::new(Semaphore::new(1)),
            count: AtomicUsize::new(1),
            shortage: Mutex::default(),
        };
        let member = Self {
            station: Station::open(devices, circuits, metrics.clone())?,
            stands_by,
            places: circuits.iter().map(places).collect(),
            running: AtomicUsize::new(0),
        };
        for circuit in circuits.iter().filter(|_| !stands_by) {
            match member.station.load_beside(circuit) {
                Ok(Some(key)) => member.places[circuit.index].widen(key.concurrency()),
                Ok(None) => {}
                Err(error) if is_shortage(&error) => member.note_shortage(circuit, &error),
                Err(ProverError::Device(fault)) => return Err(fault),
                Err(error) => log::warn!("{:?} cannot be loaded: {error}", circuit.name),
            }
        }
        Ok(member)
    }

    pub fn has_failed(&self) -> bool {
        self.places[0].free.is_closed()
    }

    /// Why it cannot take the circuit's jobs now.
    fn obstacle(&self, circuit: &Circuit) -> Option<String> {
        if self.has_failed() {
            return Some(format!("{} has failed", self.station.name));
        }
        let shortage = self.places[circuit.index].shortage.lock();
        let recent = (shortage.as_ref()).filter(|(time, _)| time.elapsed() < SHORTAGE_TIME);
        recent.map(|(_, message)| message.clone())
    }

    fn note_shortage(&self, circuit: &Circuit, error: &ProverError) {
        log::warn!("{:?} does not fit: {error}", circuit.name);
        *self.places[circuit.index].shortage.lock() = Some((Instant::now(), error.to_string()));
    }

    fn retire(&self, fault: &device::Error) {
        if !self.has_failed() {
            log::error!("{} is taken out of use: {fault}", self.station.name);
        }
        self.places.iter().for_each(|places| places.free.close());
        self.station.clear();
    }
}

impl Places {
    /// Half as many again as the prover's concurrency, since a job also converts its witness here.
    fn widen(&self, concurrency: usize) {
        let wanted = concurrency + concurrency / 2;
        let before = self.count.fetch_max(wanted, Relaxed);
        self.free.add_permits(wanted.saturating_sub(before));
    }
}

impl Place {
    pub fn device(&self) -> &str {
        &self.member.station.name
    }

    /// Blocks for the job's outcome, or gives `None` if the job must go to another device.
    pub fn prove(&self, circuit: &Arc<Circuit>, witness: &WtnsFile) -> Option<Result<Proved>> {
        let member = &self.member;
        let ready = |concurrency| member.places[circuit.index].widen(concurrency);
        match member.station.prove(circuit, witness, ready) {
            Ok(proved) => return Some(Ok(proved)),
            Err(error) if is_shortage(&error) => member.note_shortage(circuit, &error),
            Err(ProverError::Device(fault)) => member.retire(&fault),
            Err(error) => return Some(Err(refusal(error))),
        }
        None
    }
}

impl Drop for Place {
    fn drop(&mut self) {
        self.member.running.fetch_sub(1, Relaxed);
    }
}

fn refusal(error: ProverError) -> Refusal {
    match error {
        ProverError::WitnessOrKey => Refusal::wrong_witness(
            "the witness does not satisfy the circuit, or the service's key is damaged; find the \
             constraint with `proofmill wtns check circuit.r1cs witness.wtns`",
        ),
        ProverError::File(error) => Refusal::wrong_witness(error),
        error => Refusal::internal(error),
    }
}
