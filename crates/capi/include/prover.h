/* proofmill's Groth16 prover, with the functions, results and buffer rules of rapidsnark's.
 *
 * Link with -lrapidsnark. PROOFMILL_DEVICE chooses the device, and is read once in a process.
 * Any thread may call any function, and threads may share a handle.
 *
 * Arguments that recur:
 *
 *   zkey, zkey_size   The bytes of a whole .zkey file, on BN254 or BLS12-381.
 *   zkey_path         The name of such a file. A handle keeps its own copy. A single proof maps the
 *                     file, and fails if it changes meanwhile.
 *   wtns, wtns_size   The bytes of a whole .wtns file.
 *   proof, signals    Where the proof and the public signals go, as JSON on one line with a NUL.
 *   proof_size,       Going in, the capacities of those two buffers.
 *   signals_size      After PROVER_OK, the lengths of the texts without their NULs.
 *                     After PROVER_ERROR_SHORT_BUFFER, capacities that will do for another try.
 *                     Only PROVER_OK writes to the buffers.
 *   error, error_size Where the message of a failure goes, cut to fit and with a NUL. May be NULL.
 *
 * NULL for any other pointer gives PROVER_ERROR.
 */
#ifndef PROOFMILL_PROVER_H
#define PROOFMILL_PROVER_H

#ifdef __cplusplus
extern "C" {
#endif

/* Older releases of rapidsnark have sizes of `unsigned long`, and so have wrappers written for them,
 * such as go-rapidsnark. cgo tells the two types apart, so define PROOFMILL_LONG_SIZES for those. */
#ifdef PROOFMILL_LONG_SIZES
typedef unsigned long proofmill_size;
#else
typedef unsigned long long proofmill_size;
#endif
typedef char proofmill_sizes_have_64_bits[sizeof(proofmill_size) == 8 ? 1 : -1];

#define PROVER_OK 0
/* Any other failure, such as a damaged key or a witness that does not satisfy the circuit. */
#define PROVER_ERROR 1
#define PROVER_ERROR_SHORT_BUFFER 2
/* The witness has more or fewer values than the circuit has wires. */
#define PROVER_INVALID_WITNESS_LENGTH 3

/* Room for a Groth16 proof on either curve. rapidsnark has no such constant, since it lacks BLS12-381. */
#define PROOFMILL_ANY_PROOF_SIZE 1100
/* Every call takes the keys of PLONK and FFLONK too. This is room for any of their proofs. */
#define PROOFMILL_PLONK_PROOF_SIZE 4096

/* Stores 810, which is room for any Groth16 proof on BN254. Does nothing with NULL. */
void groth16_proof_size(proofmill_size *proof_size);

/* These two store room for the public signals of any proof from the key. */
int groth16_public_size_for_zkey_buf(const void *zkey, proofmill_size zkey_size,
                                     proofmill_size *signals_size,
                                     char *error, proofmill_size error_size);
int groth16_public_size_for_zkey_file(const char *zkey_path,
                                      proofmill_size *signals_size,
                                      char *error, proofmill_size error_size);

/* These two load a key onto the device for many proofs, and store a handle if they succeed.
 * The first does not copy the bytes: keep them unchanged until the handle is destroyed. */
int groth16_prover_create(void **handle,
                          const void *zkey, proofmill_size zkey_size,
                          char *error, proofmill_size error_size);
int groth16_prover_create_zkey_file(void **handle,
                                    const char *zkey_path,
                                    char *error, proofmill_size error_size);

/* Makes a proof, and verifies it before handing it out. The handle survives any failure. */
int groth16_prover_prove(void *handle,
                         const void *wtns, proofmill_size wtns_size,
                         char *proof, proofmill_size *proof_size,
                         char *signals, proofmill_size *signals_size,
                         char *error, proofmill_size error_size);

/* Frees a handle that no call is using. Does nothing with NULL. */
void groth16_prover_destroy(void *handle);

/* These two make a single proof, and prepare no more than it repays. */
int groth16_prover(const void *zkey, proofmill_size zkey_size,
                   const void *wtns, proofmill_size wtns_size,
                   char *proof, proofmill_size *proof_size,
                   char *signals, proofmill_size *signals_size,
                   char *error, proofmill_size error_size);
int groth16_prover_zkey_file(const char *zkey_path,
                             const void *wtns, proofmill_size wtns_size,
                             char *proof, proofmill_size *proof_size,
                             char *signals, proofmill_size *signals_size,
                             char *error, proofmill_size error_size);

#ifdef __cplusplus
}
#endif

#endif
