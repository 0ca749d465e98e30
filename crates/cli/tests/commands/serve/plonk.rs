//! A `.zkey` is served whatever its protocol.

use serde_json::json;

use crate::serve::client::{JSON, WTNS, cube_signals, cube_witness, until};
use crate::serve::process::{Process, with_keys};

#[test]
fn keys_of_plonk_and_fflonk_are_served() {
    let folder = with_keys(&["cube"]);
    folder
        .run("plonk dev-setup circuit.r1cs keys/plonk.zkey")
        .succeeds();
    let service = Process::start(folder, "");
    (service
        .folder
        .run("fflonk dev-setup circuit.r1cs keys/fflonk.zkey"))
    .succeeds();
    until(|| {
        service
            .get("/v1/circuits")
            .json(200)
            .as_array()
            .unwrap()
            .len()
            == 3
    });
    for name in ["plonk", "fflonk"] {
        let job = service.submit(name, &cube_witness(3, 0));
        let mut proved = service.outcome(&job)["result"].clone();
        assert_eq!(proved["publicSignals"], cube_signals(3));
        let key = service.get(&format!("/v1/circuits/{name}/verification-key"));
        service
            .folder
            .write("verification_key.json", key.json(200).to_string());
        service
            .folder
            .write("proof.json", proved["proof"].to_string());
        service
            .folder
            .write("public.json", proved["publicSignals"].to_string());
        service
            .folder
            .snarkjs(&format!("{name} verify verification_key.json"));

        let verify = |proved: &serde_json::Value| {
            service.post(&format!("{name}/verify"), JSON, proved.to_string())
        };
        assert_eq!(verify(&proved).json(200), json!({"valid": true}));
        proved["publicSignals"] = cube_signals(4);
        assert_eq!(verify(&proved).json(200)["valid"], false);
        (service.post(&format!("{name}/prove"), WTNS, cube_witness(3, 1)))
            .refuses(422, "not satisfy gate");
    }
}
