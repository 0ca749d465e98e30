//! What is sent, and what the right answer to each is.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use ark_bn254::{Bn254, Fr};
use proofmill::formats::{ProofFile, PublicFile, Witness, WtnsFile, Zkey};
use proofmill::groth16::Verifier;
use proofmill::witness::{Generator, Inputs, Limits};
use rayon::prelude::*;
use serde_json::Value;

use crate::Result;
use crate::service::Answer;

const WTNS: &str = "application/octet-stream";

/// A request, with the status and either the public signals or the phrase that it must get.
pub struct Case {
    pub content_type: &'static str,
    pub body: Vec<u8>,
    pub status: u16,
    public: Vec<Fr>,
    phrase: &'static str,
}

pub struct Cases {
    witnesses: Vec<Witness<Fr>>,
    good: Vec<Case>,
    bad: Vec<Case>,
}

/// Tells right answers from wrong ones.
pub struct Judge(Verifier<Bn254>);

fn wtns(values: &[Fr]) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    Witness::from(values.to_vec()).write(&mut bytes)?;
    Ok(bytes)
}

impl Case {
    fn good(key: &Zkey<Bn254>, witness: &[Fr]) -> Result<Self> {
        Ok(Self {
            content_type: WTNS,
            body: wtns(witness)?,
            status: 200,
            public: witness[1..=key.public].to_vec(),
            phrase: "",
        })
    }

    /// A request with the inputs, and one with their witness.
    pub fn from_inputs(key: &Zkey<Bn254>, wasm: &Path, input: &Path) -> Result<[Self; 2]> {
        let generator = Generator::open(wasm, Limits::default())?;
        let witness = generator.calculate::<Bn254>(&Inputs::open(input)?)?;
        let with_inputs = Self {
            content_type: "application/json",
            body: std::fs::read(input)?,
            ..Self::good(key, &witness)?
        };
        Ok([with_inputs, Self::good(key, &witness)?])
    }
}

impl Cases {
    pub fn read(key: &Zkey<Bn254>, paths: &[PathBuf]) -> Result<Self> {
        let mut witnesses = Vec::new();
        let mut good = Vec::new();
        for path in paths {
            let file = WtnsFile::open(path)?;
            file.check_fits(file.curve(), key.wires)?;
            let witness = file.parse::<Bn254>()?;
            good.push(Case::good(key, &witness)?);
            witnesses.push(witness);
        }

        let first = &witnesses[0];
        let whole = &good[0].body;
        let changed = |wire: usize| {
            let mut values = first.to_vec();
            values[wire] += Fr::from(2);
            wtns(&values)
        };
        let mut unreduced = whole.clone();
        unreduced[whole.len() - size_of::<Fr>()..].fill(0xff);
        let bad = [
            (changed(1)?, 422, "does not satisfy"),
            (whole[..whole.len() - 1].to_vec(), 400, "cut short"),
            (changed(key.wires - 1)?, 422, "does not satisfy"),
            (unreduced, 422, "not below r"),
            (wtns(&first[..key.wires - 1])?, 422, "but the circuit has"),
        ];
        let bad = bad.map(|(body, status, phrase)| Case {
            content_type: WTNS,
            body,
            status,
            public: Vec::new(),
            phrase,
        });
        Ok(Self {
            witnesses,
            good,
            bad: bad.into(),
        })
    }

    pub fn distinct_statements(&self) -> usize {
        HashSet::<&[Fr]>::from_iter(self.good.iter().map(|case| &case.public[..])).len()
    }

    pub fn witnesses(&self, count: usize) -> Vec<&[Fr]> {
        let each = self.witnesses.iter().map(|witness| &witness[..]);
        each.cycle().take(count).collect()
    }

    pub fn good(&self, count: usize) -> Vec<&Case> {
        self.good.iter().cycle().take(count).collect()
    }

    /// Every tenth is bad.
    pub fn mixed(&self, count: usize) -> Vec<&Case> {
        let pick = |index: usize| match index % 10 {
            9 => &self.bad[index / 10 % self.bad.len()],
            _ => &self.good[index % self.good.len()],
        };
        (0..count).map(pick).collect()
    }
}

impl Judge {
    /// A key for measuring need not have had a ceremony.
    pub fn new(key: &Zkey<Bn254>) -> Self {
        Self(Verifier::new(&key.verifying_key).allow_forgeable_key())
    }

    /// Proofs are freshly blinded, so one that is given twice is wrong too.
    pub fn count_wrong(&self, cases: &[&Case], answers: &[Answer]) -> usize {
        let check = |(case, answer): (&&Case, &Answer)| self.check(case, answer).err();
        let wrong: Vec<_> = cases.par_iter().zip(answers).filter_map(check).collect();
        (wrong.iter().take(5)).for_each(|error| eprintln!("wrong answer: {error}"));
        let proofs = || answers.iter().filter(|answer| answer.status == 200);
        let distinct: HashSet<_> = proofs().map(|answer| &answer.text).collect();
        wrong.len() + proofs().count() - distinct.len()
    }

    fn check(&self, case: &Case, Answer { status, text }: &Answer) -> Result<()> {
        if *status != case.status || !text.contains(case.phrase) {
            return Err(format!("{status} for {} {:?}: {text}", case.status, case.phrase).into());
        }
        if *status != 200 {
            return Ok(());
        }
        let proved: Value = serde_json::from_str(text)?;
        let member = |name: &str| proved[name].to_string().into();
        let public = PublicFile::from_bytes("publicSignals", member("publicSignals"))?;
        if public.parse::<Bn254>(case.public.len())? != case.public {
            return Err("the public signals are another request's".into());
        }
        let proof = ProofFile::from_bytes("proof", member("proof"))?.parse()?;
        Ok(self.0.verify(&case.public, &proof)?)
    }
}
