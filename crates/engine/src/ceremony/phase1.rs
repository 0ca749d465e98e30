//! The commands of `powersoftau`.

use std::path::{Path, PathBuf};

use proofmill_ceremony::phase1::{self, Ptau, Verified};
use proofmill_ceremony::{Contribution, Hash};
use proofmill_formats::FileKind;

use super::error::Error;
use super::runner::{Ceremony, Contributor, curve_named, open};
use crate::output::Outputs;

impl Ceremony<'_> {
    /// `powersoftau new`: starts a ceremony on `bn128` or `bls12381`, for circuits of up to 2^`power` rows. Returns
    /// its first challenge.
    pub fn new_ptau(&self, curve: &str, power: u32, new: impl AsRef<Path>) -> Result<Hash, Error> {
        let curve = curve_named(curve)?;
        self.write([], (FileKind::Ptau, new.as_ref()), &|job, [], out| {
            phase1::create(job, curve, power, out)
        })
    }

    /// `powersoftau contribute` or `powersoftau beacon`.
    pub fn contribute_to_ptau(
        &self,
        old: impl AsRef<Path>,
        new: impl AsRef<Path>,
        who: &Contributor,
    ) -> Result<Contribution, Error> {
        self.write(
            [old.as_ref()],
            (FileKind::Ptau, new.as_ref()),
            &|job, [old], out| phase1::contribute(job, &Ptau::open(old)?, &who.0, out),
        )
    }

    /// `powersoftau prepare phase2`: adds the Lagrange bases, which spare each setup the work of finding them.
    pub fn prepare_ptau(&self, old: impl AsRef<Path>, new: impl AsRef<Path>) -> Result<(), Error> {
        self.write(
            [old.as_ref()],
            (FileKind::Ptau, new.as_ref()),
            &|job, [old], out| phase1::prepare(job, &Ptau::open(old)?, out),
        )
    }

    /// `powersoftau verify`.
    pub fn verify_ptau(&self, ptau: impl AsRef<Path>) -> Result<Verified, Error> {
        self.read([ptau.as_ref()], &|job, [ptau]| {
            Ok(phase1::verify(job, &Ptau::open(ptau)?)?)
        })
    }

    /// `powersoftau truncate`: beside `NAME.ptau`, writes `NAME_01.ptau` and so on for every lower power, and returns
    /// their paths. All are found writable before the first is written.
    pub fn truncate_ptau(&self, ptau: impl AsRef<Path>) -> Result<Vec<PathBuf>, Error> {
        self.truncate(ptau.as_ref()).map_err(Error)
    }

    fn truncate(&self, path: &Path) -> crate::error::Result<Vec<PathBuf>> {
        let inputs = open([path])?;
        let ptau = Ptau::open(&inputs[0])?;
        let paths = Vec::from_iter((1..ptau.power()).map(|power| {
            let mut name = path.with_extension("").into_os_string();
            name.push(format!("_{power:02}.ptau"));
            PathBuf::from(name)
        }));
        let outputs = paths
            .iter()
            .map(|new| Outputs::check([(FileKind::Ptau, new)], &[path]));
        for (power, output) in (1..).zip(outputs.collect::<Result<Vec<_>, _>>()?) {
            // Each file is as long as all before it.
            let part = 0.5f64.powi((ptau.power() - power) as i32);
            let progress = |done| (self.progress)(part * (1.0 + done));
            let one = self.clone().with_progress(&progress);
            one.fill(&inputs, output, &|job, _, out| {
                phase1::truncate(job, &ptau, power, out)
            })?;
        }
        Ok(paths)
    }

    /// `powersoftau export challenge`. Returns the challenge's hash.
    pub fn export_challenge(
        &self,
        ptau: impl AsRef<Path>,
        challenge: impl AsRef<Path>,
    ) -> Result<Hash, Error> {
        self.write(
            [ptau.as_ref()],
            (FileKind::Challenge, challenge.as_ref()),
            &|job, [ptau], out| phase1::export_challenge(job, &Ptau::open(ptau)?, out),
        )
    }

    /// `powersoftau challenge contribute`. A response records neither a name nor a beacon.
    pub fn contribute_to_challenge(
        &self,
        curve: &str,
        challenge: impl AsRef<Path>,
        response: impl AsRef<Path>,
        who: &Contributor,
    ) -> Result<Contribution, Error> {
        let curve = curve_named(curve)?;
        self.write(
            [challenge.as_ref()],
            (FileKind::Response, response.as_ref()),
            &|job, [challenge], out| {
                phase1::contribute_to_challenge(job, curve, challenge, &who.0, out)
            },
        )
    }

    /// `powersoftau import response`: verifies `response`, and records it under `name`. Without `keeps_points`, the
    /// new file has only the records, which is enough to import the next response.
    pub fn import_response(
        &self,
        old: impl AsRef<Path>,
        response: impl AsRef<Path>,
        new: impl AsRef<Path>,
        name: &str,
        keeps_points: bool,
    ) -> Result<Contribution, Error> {
        let inputs = [old.as_ref(), response.as_ref()];
        self.write(
            inputs,
            (FileKind::Ptau, new.as_ref()),
            &|job, [old, response], out| {
                phase1::import_response(job, &Ptau::open(old)?, response, name, keeps_points, out)
            },
        )
    }
}
