//! Hashes and contributions as people compare them.

use std::path::Path;

use proofmill_engine::ceremony::{Contribution, Hash};

/// `title`, and under it the hash in snarkjs's four lines.
pub fn titled(title: &str, hash: &Hash) -> String {
    let words = hash.as_chunks().0.iter().copied().map(u32::from_be_bytes);
    let words: Vec<_> = words.map(|word| format!("{word:08x}")).collect();
    let lines: Vec<_> = words.chunks(4).map(|line| line.join(" ")).collect();
    format!("{title}:\n    {}", lines.join("\n    "))
}

/// The hash that a contributor publishes, and the next challenge if there is one.
fn hashes(contribution: &Contribution) -> String {
    let own = titled("Contribution hash", &contribution.hash);
    match &contribution.next_challenge {
        Some(next) => format!("{own}\n{}", titled("Next challenge hash", next)),
        None => own,
    }
}

/// Not on standard output, which may be where the file went.
pub fn wrote(path: &Path, contributions: &[Contribution]) {
    contributions
        .iter()
        .for_each(|contribution| log::info!("{}", hashes(contribution)));
    log::info!("OK! Wrote {}.", path.display());
}

/// Every contribution of a verified file. A name is anyone's text, so it is quoted and escaped.
pub fn history(contributions: &[Contribution]) -> String {
    let entries = (1..)
        .zip(contributions)
        .map(|(number, contribution): (usize, _)| {
            let mut entry = format!("Contribution #{number}");
            if !contribution.name.is_empty() {
                entry += &format!(" {:?}", contribution.name);
            }
            if let Some(beacon) = &contribution.beacon {
                entry += &format!(
                    ", from the beacon {} with the exponent {}",
                    beacon.value(),
                    beacon.exponent()
                );
            }
            format!("{entry}\n{}\n", hashes(contribution))
        });
    Vec::from_iter(entries).join("\n")
}
