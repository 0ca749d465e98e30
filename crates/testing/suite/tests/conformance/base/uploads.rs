//! Uploads that go round the ring of pinned slots.

use proofmill_testkit::{gpu, rng, small_only};
use rand::RngCore;

#[test]
fn long_uploads_from_several_threads_arrive_whole() {
    let gpu = gpu();
    let round_trip = |seed: usize| {
        let mut sent = vec![0; (29 << 20) + 5 * seed];
        rng(seed as u64).fill_bytes(&mut sent);
        let stream = gpu.stream().unwrap();
        let buffer = gpu.scratch(sent.len() + 3).unwrap();
        stream.upload(&sent, &buffer, 3).unwrap();
        let mut received = vec![0; sent.len()];
        stream.download(&buffer, 3, &mut received).unwrap();
        assert!(sent == received);
    };
    std::thread::scope(|scope| {
        for seed in 0..if small_only() { 1 } else { 4 } {
            scope.spawn(move || round_trip(seed));
        }
    });
}
