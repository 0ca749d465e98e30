//! Failover for a program that keeps many keys and gives each device whole jobs.
//!
//! The caller decides when a job runs and which keys stay loaded. The pool decides which devices a
//! job may go to, and what a failure there means.
//!
//! | What happens | What is done |
//! |---|---|
//! | A device fails at the start | Under `auto` it is left out. One that was named is an error |
//! | A driver call or the self-test fails later | The device is retired, and its jobs go to others |
//! | A key does not fit a device | Its jobs go to others for a minute |
//! | No GPU can take a job | Under `auto` it goes to the CPU, which otherwise only stands by |

mod device;
mod devices;

pub use device::{PooledDevice, PooledKey, Verdict};
pub use devices::DevicePool;
