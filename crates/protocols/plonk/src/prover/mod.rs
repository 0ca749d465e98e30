//! A key on one device, and the steps that both protocols' rounds are made of. Polynomials stay on the
//! device from the witness to the last commitment, and every step is a loop, an NTT or an MSM.

mod cosets;
mod kept;
mod memory;
mod resident;
mod run;
mod wiring;

pub use resident::Resident;
pub use run::Run;
