//! solc and an EVM as the judges of a verifier in Solidity, for any protocol.

use std::io::{Seek, Write};
use std::process::Command;

use serde_json::{Value, json};

/// How a contract is compiled.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Build {
    /// Without the optimiser, as Hardhat, Foundry and Remix do by default.
    Plain,
    /// With the optimiser, for 200 runs.
    Optimised,
    /// The same through solc's IR.
    ThroughIr,
    /// With the optimiser of solc 0.7.0.
    Oldest,
}

/// A contract to deploy, and the calls to make to it.
#[derive(Clone)]
pub struct Trial<'a> {
    /// Solidity that imports nothing.
    pub source: &'a str,
    /// The name of the contract in it.
    pub contract: &'a str,
    /// The name of a view function that returns one word.
    pub function: &'a str,
    /// How to compile it.
    pub build: Build,
    /// The arguments of each call, as [`arguments`] gives them.
    pub calls: &'a [Value],
}

/// What became of a [`Trial`].
#[derive(Debug)]
pub struct Report {
    /// solc's errors and warnings.
    pub complaints: Vec<String>,
    /// The contract's ABI, or `null` if it did not compile.
    pub abi: Value,
    /// The size of its code, if the EVM deployed it.
    pub code_bytes: Option<u64>,
    /// What each call returned, with 1 for `true`, or `None` if it reverted.
    pub answers: Vec<Option<u64>>,
    /// The gas of each call, without the transaction's 21,000 and its calldata.
    pub gas: Vec<u64>,
}

/// The line that `zkey export soliditycalldata` prints, as a JSON list.
pub fn arguments(calldata: &str) -> Value {
    serde_json::from_str(&format!("[{calldata}]")).expect(calldata)
}

/// Runs all the trials in one process, since loading solc takes a second.
pub fn run(trials: &[Trial<'_>]) -> Vec<Report> {
    let tools = std::env::var("PROOFMILL_TEST_TOOLS");
    let tools = tools.expect("scripts/test.sh sets PROOFMILL_TEST_TOOLS");
    let mut input = tempfile::tempfile().unwrap();
    write!(input, "{}", Value::from_iter(trials.iter().map(describe))).unwrap();
    input.rewind().unwrap();
    let mut node = Command::new("node");
    node.args(["--eval", include_str!("evm.cjs")]).stdin(input);
    let output = node.current_dir(format!("{tools}/evm")).output().unwrap();
    let log = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "{log}");
    let reports: Vec<Value> = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(reports.len(), trials.len());
    reports.iter().map(read).collect()
}

fn describe(trial: &Trial<'_>) -> Value {
    let optimizer = json!({ "enabled": trial.build != Build::Plain, "runs": 200 });
    let (compiler, settings) = match trial.build {
        Build::Oldest => ("solc-0.7", json!({ "optimizer": optimizer })),
        Build::ThroughIr => ("solc", json!({ "optimizer": optimizer, "viaIR": true })),
        Build::Plain | Build::Optimised => ("solc", json!({ "optimizer": optimizer })),
    };
    json!({
        "source": trial.source,
        "contract": trial.contract,
        "function": trial.function,
        "calls": trial.calls,
        "compiler": compiler,
        "settings": settings,
    })
}

fn read(report: &Value) -> Report {
    let list = |name: &str| report[name].as_array().unwrap().iter();
    Report {
        complaints: list("complaints").map(Value::to_string).collect(),
        abi: report["abi"].clone(),
        code_bytes: report["codeBytes"].as_u64(),
        answers: list("calls").map(|call| call["answer"].as_u64()).collect(),
        gas: list("calls")
            .map(|call| call["gas"].as_u64().unwrap())
            .collect(),
    }
}
