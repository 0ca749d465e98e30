/* Shockwave: zero-knowledge proofs from a circuit's .r1cs, with no trusted setup.
 *
 * The results, the rules for threads, and the arguments `signals`, `signals_size`, `error` and
 * `error_size` are those of prover.h. `wasm_path` and `limits` are those of inputs.h. Proofs and keys
 * are binary, with no NUL, and are the files that `proofmill shockwave` reads and writes.
 */
#ifndef PROOFMILL_SHOCKWAVE_H
#define PROOFMILL_SHOCKWAVE_H

#include "inputs.h"
#include "verifier.h"

#ifdef __cplusplus
extern "C" {
#endif

/* An indexed circuit on a device. It is no handle for the functions of the other headers. */
typedef struct proofmill_shockwave proofmill_shockwave;

/* Indexes a circuit for many proofs, and stores a handle if it succeeds. The handle keeps its own
 * copy of each file. With NULL for `wasm_path`, it takes only witnesses. */
int proofmill_shockwave_create(proofmill_shockwave **handle,
                               const char *r1cs_path, const char *wasm_path,
                               const proofmill_limits *limits,
                               char *error, proofmill_size error_size);

/* Stores where the verifier's key is, and its length. The bytes last as long as the handle. */
int proofmill_shockwave_key(const proofmill_shockwave *handle,
                            const void **key, proofmill_size *key_size,
                            char *error, proofmill_size error_size);

/* Stores the length of every proof, and room for the public signals of any. */
int proofmill_shockwave_sizes(const proofmill_shockwave *handle,
                              proofmill_size *proof_size, proofmill_size *signals_size,
                              char *error, proofmill_size error_size);

/* Makes a proof, and verifies it before handing it out. `input` is a whole .wtns, or the bytes of an
 * input.json if the handle has a generator. `proof_size` is the buffer's capacity going in, and then
 * the proof's length. Threads take turns on the device. The handle survives any failure. */
int proofmill_shockwave_prove(const proofmill_shockwave *handle,
                              const void *input, proofmill_size input_size,
                              void *proof, proofmill_size *proof_size,
                              char *signals, proofmill_size *signals_size,
                              char *error, proofmill_size error_size);

/* Frees a handle that no call is using. Does nothing with NULL. */
void proofmill_shockwave_destroy(proofmill_shockwave *handle);

/* Gives a result of verifier.h, and needs no device. `signals` is the text of public.json with a NUL. */
int proofmill_shockwave_verify(const void *key, proofmill_size key_size,
                               const char *signals,
                               const void *proof, proofmill_size proof_size,
                               char *error, proofmill_size error_size);

#ifdef __cplusplus
}
#endif

#endif
