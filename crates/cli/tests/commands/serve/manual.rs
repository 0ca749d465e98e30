//! The commands of `docs/service.md`, run as written but for the port.

use crate::folder::{Folder, Outcome};
use crate::serve::process::Process;

const MANUAL: &str = include_str!("../../../../../docs/service.md");

#[test]
fn the_manual_s_commands_run() {
    let (tour, _) = MANUAL.split_once("## Routes").unwrap();
    let blocks = tour.split("```sh\n").skip(1);
    let script: String = (blocks.map(|rest| rest.split_once("```").unwrap().0)).collect();
    let (before, rest) = script.split_once("\nproofmill serve").unwrap();
    let (flags, after) = rest.split_once('\n').unwrap();

    let folder = Folder::cube();
    folder.create_folder("examples/cube");
    for (name, bytes) in folder.contents("") {
        folder.write(&format!("examples/cube/{}", name.display()), bytes);
    }
    let run = |folder: &Folder, script: &str| {
        let mut shell = folder.tool("bash", "-euo pipefail -c");
        Outcome::of(shell.arg(script).env("no_proxy", "*")).succeeds()
    };
    run(&folder, &before.replace("\ncircom ", "\ncircom2 "));

    let mut command = folder.command(&format!("serve {flags} --listen 127.0.0.1:0"));
    command.env_remove("PROOFMILL_TOKEN");
    let service = Process::spawn(folder, command);
    let after = after.replace("127.0.0.1:8080", &service.address.to_string());
    run(&service.folder, &after).prints(&["OK!", r#"{"valid":true}"#, r#""status":"done""#]);
}
