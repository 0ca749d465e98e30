//! `devices`

use proofmill_engine::{Listing, survey};

use crate::console;
use crate::error::Result;

pub fn run() -> Result<()> {
    survey()
        .iter()
        .try_for_each(|listing| console::print(line(listing)))
}

fn line(listing: &Listing) -> String {
    let state = match (listing.description.as_str(), &listing.problem) {
        (description, None) => description.to_owned(),
        ("", Some(problem)) => format!("not usable: {problem}"),
        (description, Some(problem)) => format!("{description}; not usable: {problem}"),
    };
    format!("{:9} {state}", listing.name)
}
