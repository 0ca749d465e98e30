// RISC Zero's Groth16 prover with its key kept on the card.
//
// The crate's own entry point uploads the key again for each proof. This holds the two objects
// that it would build, the key and the prover, for as long as the caller likes.

// Enables the constructor that starts from a zkey alone.
#define SRS_READ_COEFFS
#include <ffi.cu>

#include "shim.cuh"

struct ResidentProver {
    SRS key;
    groth16_prover prover;

    ResidentProver(const uint8_t* zkey, size_t bytes)
        : key(first_card().id(), zkey, bytes), prover(key) {
        // The prover masks each witness with a fixed vector and takes the mask's sums off again.
        // Its constructor starts the first of those sums without waiting for the mask to be
        // written, so that one is taken again here.
        point_t& sum = prover.fuzzed_results.a;
        throw_if_failed(
            prover.msm_g1.invoke(sum, key.get_a(), key.get_a_size(), prover.d_fuzz, false));
        sum.cneg(true);
    }
};

extern "C" Status risc0_load(const uint8_t* zkey, size_t bytes, ResidentProver** out) {
    return guarded([&] { *out = new ResidentProver(zkey, bytes); });
}

// `prove` uploads the witness on one stream and reads it on another without waiting in between.
// With the same values already in place, a read that comes too early still gets the right ones.
extern "C" Status risc0_place_witness(ResidentProver* resident, const fr_t* witness) {
    return guarded([&] {
        groth16_prover& prover = resident->prover;
        resident->key.gpu.HtoD(&prover.d_witness[0], witness, prover.witness_size);
        resident->key.gpu.sync();
    });
}

// The witness is plain integers, and the points are in Montgomery form.
extern "C" Status risc0_prove(ResidentProver* resident, const fr_t* witness, void* a, void* b,
                              void* c) {
    return guarded([&] {
        groth16_proof proof = resident->prover.prove(witness);
        memcpy(a, &proof.a, sizeof proof.a);
        memcpy(b, &proof.b, sizeof proof.b);
        memcpy(c, &proof.c, sizeof proof.c);
    });
}

extern "C" void risc0_release(ResidentProver* resident) {
    destroy(resident);
}
