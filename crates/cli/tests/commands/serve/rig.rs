//! The service inside the test, on a device whose launches the test can hold up or break.

use std::ops::Deref;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Condvar, Mutex};

use proofmill::Devices;
use proofmill_device::DevicesExt;
use proofmill_device::ErrorExt;
use proofmill_device::{Error, Faults};
use proofmill_server::{Access, Config, Limits, Server};
use proofmill_testkit::accelerator_name;

use crate::folder::Folder;
use crate::serve::client::{Client, until};

/// Room for four proofs at once of each of a few small keys.
pub const AMPLE: usize = 1 << 30;

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Mode {
    #[default]
    Sound,
    /// Each launch waits until it is released.
    Holding,
    FailingLaunches,
    WrongAnswers,
    /// The next launch finds no memory.
    ShortOnce,
}

#[derive(Default)]
pub struct Saboteur {
    /// The mode, and how many launches are held.
    state: Mutex<(Mode, usize)>,
    released: Condvar,
    launches: AtomicUsize,
}

impl Faults for Saboteur {
    fn before_launch(&self, kernel: &str) -> Result<(), Error> {
        self.launches.fetch_add(1, Ordering::Relaxed);
        let mut state = self.state.lock().unwrap();
        match state.0 {
            Mode::Holding => {
                state.1 += 1;
                drop(self.released.wait_while(state, |state| state.1 > 0));
                Ok(())
            }
            Mode::FailingLaunches => Err(Error::failed("the test's device", "launching", kernel)),
            Mode::ShortOnce => {
                state.0 = Mode::Sound;
                Err(Error::OutOfMemory {
                    device: "the test's device".into(),
                    needed: 1,
                    available: 0,
                })
            }
            Mode::Sound | Mode::WrongAnswers => Ok(()),
        }
    }

    fn after_download(&self, bytes: &mut [u8]) {
        if self.state.lock().unwrap().0 == Mode::WrongAnswers {
            bytes.chunks_mut(32).for_each(|word| word[0] ^= 1);
        }
    }
}

pub struct Rig {
    saboteur: Arc<Saboteur>,
    client: Client,
    _server: Server,
}

/// The device under test, as the service names it.
pub fn gpu() -> String {
    match accelerator_name() {
        name if name.contains(':') => name,
        family => family + ":0",
    }
}

pub fn gpu_alone(memory: usize) -> Devices {
    gpu().parse::<Devices>().unwrap().with_memory(memory)
}

pub fn gpu_and_cpu(memory: usize) -> Devices {
    let devices: Devices = format!("{},cpu", gpu()).parse().unwrap();
    devices.with_memory(memory)
}

impl Rig {
    pub fn start(folder: &Folder, devices: Devices) -> Self {
        let saboteur = Arc::new(Saboteur::default());
        let server = Server::start(&Config {
            keys: folder.path("keys"),
            shockwave: false,
            listen: "127.0.0.1:0".parse().unwrap(),
            access: Access::Local,
            devices: devices.with_faults(saboteur.clone()),
            limits: Limits::default(),
            generator: Default::default(),
            forgeable: proofmill_engine::Forgeable::Refuse,
        });
        let server = server.unwrap();
        Self {
            saboteur,
            client: Client::new(server.address()),
            _server: server,
        }
    }

    /// Launches that are held stay so.
    pub fn set(&self, mode: Mode) {
        self.saboteur.state.lock().unwrap().0 = mode;
    }

    pub fn launches(&self) -> usize {
        self.saboteur.launches.load(Ordering::Relaxed)
    }

    pub fn await_held(&self, launches: usize) {
        until(|| self.saboteur.state.lock().unwrap().1 == launches);
    }

    pub fn release(&self) {
        self.release_into(Mode::Sound);
    }

    pub fn release_into(&self, mode: Mode) {
        *self.saboteur.state.lock().unwrap() = (mode, 0);
        self.saboteur.released.notify_all();
    }

    /// The circuits whose keys are on the device under test.
    pub fn resident(&self) -> Vec<String> {
        let circuits = self.get("/v1/circuits").json(200);
        (circuits.as_array().unwrap().iter())
            .filter(|one| {
                one["residentOn"]
                    .as_array()
                    .unwrap()
                    .contains(&gpu().into())
            })
            .map(|one| one["name"].as_str().unwrap().to_owned())
            .collect()
    }
}

impl Deref for Rig {
    type Target = Client;

    fn deref(&self) -> &Client {
        &self.client
    }
}

impl Drop for Rig {
    fn drop(&mut self) {
        self.release();
    }
}
