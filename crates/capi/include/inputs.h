/* Proofs from a circuit's inputs, by way of circom's .wasm. rapidsnark has nothing like them.
 *
 * The results, the handles and the rules for buffers are those of prover.h. No witness leaves the
 * library, and each is cleared once it is proved. Further arguments:
 *
 *   wasm, wasm_size      The bytes of a whole .wasm file, which are copied.
 *   wasm_path            The name of such a file. A .sym beside it lets messages name components.
 *   limits               What one witness may use, or NULL for the defaults.
 *   inputs, inputs_size  The bytes of an input.json, with no NUL.
 *
 * A generator with more or fewer wires than the key gives PROVER_INVALID_WITNESS_LENGTH. Inputs that
 * are malformed, or that the circuit refuses, give PROVER_ERROR.
 */
#ifndef PROOFMILL_INPUTS_H
#define PROOFMILL_INPUTS_H

#include "prover.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Zero stands for the default. */
typedef struct {
  proofmill_size memory_bytes; /* 4 GiB */
  proofmill_size milliseconds; /* ten minutes */
} proofmill_limits;

/* One proof of a batch. The members are the arguments of proofmill_prover_prove, and its result. */
typedef struct {
  const void *inputs;
  proofmill_size inputs_size;
  char *proof;
  proofmill_size proof_size;
  char *signals;
  proofmill_size signals_size;
  char *error;
  proofmill_size error_size;
  int result;
} proofmill_job;

/* These two make a handle that takes inputs as well as witnesses. Free it with groth16_prover_destroy.
 * The first does not copy the key's bytes: keep them unchanged until then. */
int proofmill_prover_create(void **handle,
                            const void *zkey, proofmill_size zkey_size,
                            const void *wasm, proofmill_size wasm_size,
                            const proofmill_limits *limits,
                            char *error, proofmill_size error_size);
int proofmill_prover_create_files(void **handle,
                                  const char *zkey_path, const char *wasm_path,
                                  const proofmill_limits *limits,
                                  char *error, proofmill_size error_size);

/* Calculates a witness, proves it and verifies the proof. The handle survives any failure. */
int proofmill_prover_prove(void *handle,
                           const void *inputs, proofmill_size inputs_size,
                           char *proof, proofmill_size *proof_size,
                           char *signals, proofmill_size *signals_size,
                           char *error, proofmill_size error_size);

/* Proves `count` jobs, and calculates the next witnesses on spare cores while proofs run. A bad job
 * fails alone, and each gets its own result and message. It returns PROVER_OK if all have that result,
 * and otherwise PROVER_ERROR. No two jobs may share a buffer that is written. */
int proofmill_prover_prove_batch(void *handle,
                                 proofmill_job *jobs, proofmill_size count,
                                 char *error, proofmill_size error_size);

/* Makes a single proof, and prepares no more than it repays. The witness is calculated while the key
 * loads. */
int proofmill_full_prove(const char *zkey_path, const char *wasm_path,
                         const proofmill_limits *limits,
                         const void *inputs, proofmill_size inputs_size,
                         char *proof, proofmill_size *proof_size,
                         char *signals, proofmill_size *signals_size,
                         char *error, proofmill_size error_size);

#ifdef __cplusplus
}
#endif

#endif
