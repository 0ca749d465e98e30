//! What of a key stays on one device between proofs.

use std::ops::Range;
use std::sync::Arc;

use proofmill_arith::{PairingCurve, Vector};
use proofmill_device::{Device, Devices, DevicesExt, Gate, Pass};
use proofmill_loops::{Loops, Reserved};
use proofmill_msm::{Column, Options, ResidentBases};
use proofmill_poly::dense::powers;
use proofmill_poly::ntt::Transform;

use super::cosets::{COSETS, Cosets};
use super::kept::Kept;
use super::memory::Division;
use super::wiring::Wiring;
use crate::equations::{FIXED, QC, SIGMA};
use crate::error::Result;
use crate::zkey::Zkey;

type Shared<E> = Result<Arc<Vector<<E as ark_ec::pairing::Pairing>::ScalarField>>>;

/// A key on the first of some devices. Any number of threads may prove with it at once.
pub struct Resident<E: PairingCurve> {
    pub(super) key: Zkey<E>,
    devices: Devices,
    pub(super) device: Device,
    pub(super) cosets: Cosets<E::ScalarField>,
    pub(super) wiring: Wiring<E::ScalarField>,
    pub(super) powers: ResidentBases<'static, E::ScalarField>,
    coefficients: Kept<E::ScalarField>,
    roots: Kept<E::ScalarField>,
    sigmas: Kept<E::ScalarField>,
    /// The four selectors that multiply cells, and the three σ.
    on_cosets: [[Kept<E::ScalarField>; 2]; COSETS],
    division: Division,
    /// On a GPU, what makes further proofs wait.
    gate: Option<Gate>,
    _memory: Option<Reserved>,
}

impl<E: PairingCurve> Resident<E> {
    pub fn new(devices: &Devices, key: &Zkey<E>, options: &Options) -> Result<Self> {
        let device = devices.open()?[0].clone();
        let (variant, n) = (key.verifying_key.variant, key.verifying_key.domain_size());
        let columns = vec![Column::shared(
            0,
            &key.powers.slice(0..variant.used_powers(n)),
        )];
        let for_msm = ResidentBases::least_bytes(&device, &columns, options)?;
        let division = Division::new(&device, key, for_msm, options)?;
        let on = Loops::new(devices)?;
        let memory = match (device.gpu(), division.keeps) {
            (Some(_), _) => Some(on.reserve(division.bytes)?),
            (None, true) => on.reserve_if_spare(division.bytes),
            (None, false) => None,
        };
        let keeps = division.keeps && memory.is_some();
        log::debug!(
            "{device} {} the key's polynomials",
            if keeps { "keeps" } else { "streams" }
        );
        let budget = division.budget(&device, variant);
        let resident = Self {
            key: key.clone(),
            devices: devices.clone(),
            cosets: Cosets::new(&device, key.domain(0)?)?,
            wiring: Wiring::new(key, keeps),
            powers: ResidentBases::prepare(&device, columns, options, budget)?,
            coefficients: Kept::new(keeps),
            roots: Kept::new(keeps),
            sigmas: Kept::new(keeps),
            on_cosets: std::array::from_fn(|_| [Kept::new(keeps), Kept::new(keeps)]),
            gate: device.gpu().map(|_| Gate::new(division.concurrency)),
            division,
            device,
            _memory: memory,
        };
        if keeps {
            resident.fixed(&on)?;
            resident.roots(&on)?;
            resident.sigmas(&on)?;
            for coset in 0..COSETS {
                resident.selectors_on(&on, coset)?;
                resident.sigmas_on(&on, coset)?;
            }
            on.wait()?;
        }
        Ok(resident)
    }

    pub fn key(&self) -> &Zkey<E> {
        &self.key
    }

    pub fn devices(&self) -> &Devices {
        &self.devices
    }

    pub fn device(&self) -> &Device {
        &self.device
    }

    /// How many proofs the device admits at once.
    pub fn concurrency(&self) -> usize {
        self.division.concurrency
    }

    /// Waits until there is room for one more proof, and gives it a stream.
    pub fn admit(&self) -> Result<(Loops, Option<Pass<'_>>)> {
        let pass = self.gate.as_ref().map(Gate::enter);
        let on = Loops::new(&self.devices)?;
        Ok((if self.division.keeps { on } else { on.eager() }, pass))
    }

    /// The coefficients of the key's eight polynomials.
    pub(super) fn fixed(&self, on: &Loops) -> Shared<E> {
        self.coefficients.get(|| self.upload(on, 0..FIXED))
    }

    /// ωⁱ.
    pub(super) fn roots(&self, on: &Loops) -> Shared<E> {
        let key = &self.key.verifying_key;
        (self.roots).get(|| Ok(powers(on, key.root, key.domain_size())?))
    }

    /// The three σ on the domain.
    pub(super) fn sigmas(&self, on: &Loops) -> Shared<E> {
        (self.sigmas).get(|| self.values(on, 0, Transform::FORWARD, SIGMA..FIXED))
    }

    /// qL, qR, qO and qM on a coset.
    pub(super) fn selectors_on(&self, on: &Loops, coset: usize) -> Shared<E> {
        let transform = Transform::FORWARD.on_coset();
        self.on_cosets[coset][0].get(|| self.values(on, coset, transform, 0..QC))
    }

    /// The three σ on a coset.
    pub(super) fn sigmas_on(&self, on: &Loops, coset: usize) -> Shared<E> {
        let transform = Transform::FORWARD.on_coset();
        self.on_cosets[coset][1].get(|| self.values(on, coset, transform, SIGMA..FIXED))
    }

    /// A vector that holds qC's coefficients, and where they start.
    pub(super) fn constants(&self, on: &Loops) -> Result<(Arc<Vector<E::ScalarField>>, usize)> {
        Ok(match self.division.keeps {
            true => (self.fixed(on)?, QC * self.key.verifying_key.domain_size()),
            false => (Arc::new(self.upload(on, QC..QC + 1)?), 0),
        })
    }

    fn values(
        &self,
        on: &Loops,
        coset: usize,
        transform: Transform,
        places: Range<usize>,
    ) -> Result<Vector<E::ScalarField>> {
        (self.cosets).apply(on, coset, transform, self.upload(on, places)?)
    }

    fn upload(&self, on: &Loops, places: Range<usize>) -> Result<Vector<E::ScalarField>> {
        let n = self.key.verifying_key.domain_size();
        Ok(on.upload(&self.key.fixed[places.start * n..places.end * n])?)
    }
}
