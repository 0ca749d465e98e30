//! The one switch that lets a library verify with a key for which anyone can forge proofs.

/// The environment variable that allows it, for tests.
pub const ALLOW_FORGEABLE_KEY: &str = "PROOFMILL_ALLOW_FORGEABLE_KEY";

/// Whether [`ALLOW_FORGEABLE_KEY`] says yes. Any value that does not is a no.
pub fn forgeable_keys_are_allowed() -> bool {
    let value = std::env::var(ALLOW_FORGEABLE_KEY).unwrap_or_default();
    let value = value.trim().to_ascii_lowercase();
    matches!(value.as_str(), "1" | "true" | "yes" | "on")
}
