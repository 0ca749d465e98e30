//! What proofs leave in memory. These tests watch the whole process's heap, so they have a binary to
//! themselves, and take turns.

mod ceremony;
mod generators;
mod search;
mod secrets;
mod steady;

use parking_lot::Mutex;

use crate::search::Searching;

#[global_allocator]
static HEAP: Searching = Searching;

static TURN: Mutex<()> = Mutex::new(());
