//! Which files an output may replace: an empty one, or one of its own kind.
//!
//! JSON has no magic number, so a kind is known by its members. The tests are strict, since a
//! circuit that verifies proofs has inputs that look much like one.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{ErrorKind, Read};
use std::path::Path;

use proofmill_arith::PairingCurve;
use proofmill_ceremony::phase1::Ptau;
use proofmill_formats::FileKindExt;
use proofmill_formats::{FileKind, Source};
use proofmill_groth16::ZkeyFileExt;
use proofmill_groth16::{ZkeyFile, gnark};
use serde::de::IgnoredAny;
use serde_json::value::RawValue;

use crate::error::OutputFault;

/// Those of each protocol, which `protocol` and `curve` may accompany.
const MEMBERS_OF_PROOFS: [&str; 3] = [
    "pi_a pi_b pi_c",
    "A B C Z T1 T2 T3 Wxi Wxiw eval_a eval_b eval_c eval_s1 eval_s2 eval_zw",
    "polynomials evaluations",
];
/// More than the longest magic number, and than the first two members of an export.
const START_BYTES: u64 = 256;
/// The contract of a key with a million public signals is shorter.
const MOST_CONTRACT_BYTES: usize = 256 << 20;
/// How our timelines start. They can be too long to parse.
const START_OF_TRACE: &[u8] = b"{\"traceEvents\"";

/// Checks that the regular file at `path`, if there is one, may give way to one of kind `output`.
pub(super) fn check_replaceable(path: &Path, output: FileKind) -> Result<(), OutputFault> {
    let mut start = Vec::new();
    match File::open(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(()),
        file => file?.take(START_BYTES).read_to_end(&mut start)?,
    };
    if start.is_empty() {
        return Ok(());
    }
    if output == FileKind::GnarkProof && is_gnark_proof(path) {
        return Ok(());
    }
    let found = match FileKind::sniff(&start) {
        _ if start.starts_with(START_OF_TRACE) => Some(FileKind::Trace),
        // JSON may start with space or a byte-order mark.
        Some(FileKind::Json) | None => kind_of_export(&start, output)
            .or_else(|| kind_of_json(path))
            .or_else(|| is_contract(path).then_some(FileKind::Contract)),
        found => found,
    };
    let has_no_magic = matches!(
        output,
        FileKind::Challenge | FileKind::Response | FileKind::MpcParams
    );
    if found.is_none() && has_no_magic {
        return Err(OutputFault::MayBeCeremony);
    }
    if found != Some(output) {
        return Err(OutputFault::WouldOverwrite { found, output });
    }
    if has_contributions(path, output) {
        return Err(OutputFault::WouldLoseCeremony(output));
    }
    Ok(())
}

/// What `export json` writes can be too long to parse, so it is known by how it starts. A witness
/// looks like public signals of which the first is 1, and is taken for what `output` is.
fn kind_of_export(start: &[u8], output: FileKind) -> Option<FileKind> {
    let text = String::from_utf8_lossy(start).replace(char::is_whitespace, "");
    let strings: Vec<_> = text.split('"').skip(1).step_by(2).collect();
    match (text.chars().next()?, strings.as_slice()) {
        ('{', ["n8", "prime", ..]) => Some(FileKind::R1csJson),
        ('{', ["protocol", _, "n8q", ..]) => Some(FileKind::ZkeyJson),
        ('{', ["q", _, "power", "contributions", ..]) => Some(FileKind::PtauJson),
        ('[', ["1", ..]) if output == FileKind::WtnsJson => Some(output),
        _ => None,
    }
}

/// Whether the file is a verifier and nothing more, from us or snarkjs. Scripts often rename the
/// contract, so its name is no guide.
fn is_contract(path: &Path) -> bool {
    const ORDER: &str =
        "21888242871839275222246405745257275088548364400416034343698204186575808495617";
    let source = Source::open(path).ok();
    let source = source.filter(|it| it.bytes.len() <= MOST_CONTRACT_BYTES);
    let text = source.and_then(|it| it.text().ok()).unwrap_or_default();
    let lines_with = |start: &str| {
        let lines = text.lines().map(str::trim_start);
        lines.filter(|line| line.starts_with(start)).count()
    };
    [lines_with("contract "), lines_with("function verifyProof(")] == [1, 1]
        && text.contains("staticcall")
        && text.contains(ORDER)
}

/// gnark's proofs have no magic number, but nothing else reads as one.
fn is_gnark_proof(path: &Path) -> bool {
    fn is_on<E: PairingCurve>(file: &Source) -> bool {
        gnark::Proof::<E>::from_bytes(&file.name, file.bytes.clone(), usize::MAX).is_ok()
    }
    Source::open(path).is_ok_and(|file| {
        is_on::<ark_bn254::Bn254>(&file)
            || is_on::<ark_bls12_381::Bls12_381>(&file)
            || is_on::<ark_bls12_377::Bls12_377>(&file)
    })
}

/// `None` unless the file is JSON.
fn kind_of_json(path: &Path) -> Option<FileKind> {
    let source = Source::open(path).ok()?;
    let text = FileKind::Json.decode_json(&source.bytes).ok()?;
    // rapidsnark writes `null` for no signals, and pads its files with NULs.
    let text = text.trim_end_matches('\0');
    if let Ok(items) = serde_json::from_str::<Option<Vec<&RawValue>>>(text) {
        let is_number = |item: &&RawValue| {
            let text = item.get().trim_matches('"');
            let (radix, digits) = text.strip_prefix("0x").map_or((10, text), |hex| (16, hex));
            !digits.is_empty() && digits.chars().all(|digit| digit.is_digit(radix))
        };
        let are_signals = items.iter().flatten().all(is_number);
        return Some(if are_signals {
            FileKind::PublicSignals
        } else {
            FileKind::Json
        });
    }
    let members: BTreeMap<String, IgnoredAny> = serde_json::from_str(text).ok()?;
    let has_all = |names: &str| names.split(' ').all(|name| members.contains_key(name));
    let is_label = |name: &&String| ["protocol", "curve"].contains(&name.as_str());
    let unlabelled = members.len() - members.keys().filter(is_label).count();
    let has_exactly = |names: &str| has_all(names) && names.split(' ').count() == unlabelled;
    Some(if MEMBERS_OF_PROOFS.into_iter().any(has_exactly) {
        FileKind::Proof
    } else if has_all("nPublic vk_delta_2 IC") || has_all("nPublic power k1 k2 X_2") {
        FileKind::VerifyingKey
    } else {
        FileKind::Json
    })
}

/// Nothing can make such a file again, since its contributors have discarded their secrets.
fn has_contributions(path: &Path, kind: FileKind) -> bool {
    let count = match kind {
        FileKind::Zkey => ZkeyFile::open(path)
            .ok()
            .and_then(|key| key.contributions().ok()?),
        FileKind::Ptau => Source::open(path)
            .ok()
            .and_then(|source| Ptau::open(&source).ok()?.contributions()),
        _ => None,
    };
    count.is_some_and(|count| count > 0)
}
