//! Saying which inputs were left out.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use crate::error::values;
use crate::names::{hash, outer_hashes, search, words};

/// Signals that a message lists.
const LISTED: usize = 8;

/// An input as the generator knows it. A bus has an entry, and so has each of its fields.
#[derive(Clone)]
pub(crate) struct Entry {
    pub hash: u64,
    /// Its places among all the circuit's signals.
    pub places: Range<usize>,
}

/// The inputs that none of the `given` names covers, in words. `nearby` may hold their names.
pub(crate) fn describe(mut entries: Vec<Entry>, given: &[&str], nearby: &str) -> String {
    entries.sort_by_key(|entry| (entry.places.start, usize::MAX - entry.places.end));
    let absent = absent(&entries, &given.iter().copied().map(hash).collect());

    let wanted: HashSet<_> = entries.iter().map(|entry| entry.hash).collect();
    let known: HashMap<_, _> = (given.iter().copied().flat_map(outer_hashes))
        .chain(words(nearby))
        .filter(|(hash, _)| wanted.contains(hash))
        .collect();

    let mut is_any_unnamed = false;
    let phrase = |entry: &&Entry| {
        let size = values(entry.places.len());
        let name = known.get(&entry.hash).map(|name| name.to_string());
        if let Some(name) = name.or_else(|| search(entry.hash)) {
            return format!("`{name}` ({size})");
        }
        is_any_unnamed = true;
        let mut around = (entries.iter()).filter(|bus| bus.places.contains(&entry.places.start));
        match around.find_map(|bus| known.get(&bus.hash)) {
            Some(bus) => format!("a field of `{bus}` ({size})"),
            None => format!("a signal of {size}"),
        }
    };
    let phrases: Vec<_> = absent.iter().take(LISTED).map(phrase).collect();
    let mut text = phrases.join(", ");
    match absent.len() {
        0 => text += "the rest",
        1..=LISTED => {}
        count => text += &format!(" and {} more", count - LISTED),
    }
    if is_any_unnamed {
        text += "; a .wasm holds no names, so to see them compile with `circom --sym`";
    }
    text
}

/// The outermost entries with no value at all. Each comes before those inside it in `entries`.
fn absent<'a>(entries: &'a [Entry], given: &HashSet<u64>) -> Vec<&'a Entry> {
    let is_given = |entry: &&Entry| given.contains(&entry.hash);
    // These do not overlap, so their ends rise too.
    let set: Vec<_> = entries.iter().filter(is_given).collect();
    let mut absent: Vec<&Entry> = Vec::new();
    for entry in entries {
        let Range { start, end } = entry.places;
        let next_set = set.get(set.partition_point(|set| set.places.end <= start));
        let has_value = next_set.is_some_and(|set| set.places.start < end);
        if !has_value && absent.last().is_none_or(|outer| outer.places.end <= start) {
            absent.push(entry);
        }
    }
    absent
}
