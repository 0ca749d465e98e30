//! Files that an output must not replace.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use crate::FileKind::{self, Json, Ptau, R1cs, ShockwaveKey, VerifyingKey, Wasm, Wtns, Zkey};
use crate::{Cause, PtauFile, VerifyingKeyFile, ZkeyFile};

/// Checks that the regular file at `path`, if there is one, may give way to one of `kind`.
pub(crate) fn check_replaceable(path: &Path, kind: FileKind) -> Result<(), Cause> {
    match precious_kind(path) {
        Some(found) if found != kind => Err(Cause::WouldOverwrite(found)),
        Some(found) if has_contributions(path, found) => Err(Cause::WouldLoseCeremony(found)),
        _ => Ok(()),
    }
}

/// What the file is, if it is of a kind that lands among the outputs only by a slip, such as a glob.
fn precious_kind(path: &Path) -> Option<FileKind> {
    let mut magic = [0; 4];
    File::open(path).ok()?.read_exact(&mut magic).ok()?;
    match FileKind::sniff(&magic) {
        found @ Some(Zkey | Wtns | R1cs | Ptau | Wasm | ShockwaveKey) => found,
        // JSON may start with space or a byte-order mark.
        Some(Json) | None => VerifyingKeyFile::open(path).ok().map(|_| VerifyingKey),
        Some(_) => None,
    }
}

/// Nothing can make such a file again, since its contributors have discarded their secrets.
fn has_contributions(path: &Path, kind: FileKind) -> bool {
    let count = match kind {
        Zkey => (ZkeyFile::open(path).ok()).and_then(|key| key.contributions().ok()?),
        Ptau => (PtauFile::open(path).ok()).and_then(|ptau| ptau.contributions()),
        _ => None,
    };
    count.is_some_and(|count| count > 0)
}
