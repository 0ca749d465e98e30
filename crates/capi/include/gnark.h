/* Groth16 proofs with gnark's keys, on BN254, BLS12-381 and BLS12-377. The Go module is built on this.
 *
 * The results and the rule for `error` are those of prover.h. Any thread may call any function, and
 * threads may share a handle. Every size is in bytes, and a pointer may be NULL if its size is zero.
 *
 * Scalars and points are laid out as in Go's memory: a scalar is four little-endian 64-bit limbs in
 * Montgomery form, and a point of G1 is x and then y in the same way, with zeros for the identity.
 * No buffer is kept after its call returns.
 */
#ifndef PROOFMILL_GNARK_H
#define PROOFMILL_GNARK_H

#include "prover.h"

#ifdef __cplusplus
extern "C" {
#endif

/* A key on the devices that PROOFMILL_DEVICE names. A GPU builds its tables when a second proof begins. */
typedef struct proofmill_gnark proofmill_gnark;

/* `key` is what gnark's WriteTo, WriteRawTo or WriteDump writes, and `key_path` names such a file.
 * `matrices` is what the Go module's WriteMatrices writes, which includes the verifying key. */
int proofmill_gnark_create(proofmill_gnark **handle,
                           const void *key, proofmill_size key_size,
                           const void *matrices, proofmill_size matrices_size,
                           char *error, proofmill_size error_size);
int proofmill_gnark_create_file(proofmill_gnark **handle, const char *key_path,
                                const void *matrices, proofmill_size matrices_size,
                                char *error, proofmill_size error_size);

/* Commitment number `index` to the values of its private wires, as the solver needs it midway.
 * `point_size` is the capacity of `point` going in, and the length of a point coming out. */
int proofmill_gnark_commit(const proofmill_gnark *handle, proofmill_size index,
                           const void *values, proofmill_size values_size,
                           void *point, proofmill_size *point_size,
                           char *error, proofmill_size error_size);

/* Proves from the value of every wire and the point of every commitment, and verifies the proof. If the
 * matrices name a hash of the caller's own, the caller must check the commitments' challenges.
 * The proof is what gnark's WriteRawTo writes, and `proof_size` works as `point_size` does. Either is
 * also set after PROVER_ERROR_SHORT_BUFFER. The handle survives any failure. */
int proofmill_gnark_prove(const proofmill_gnark *handle,
                          const void *wires, proofmill_size wires_size,
                          const void *commitments, proofmill_size commitments_size,
                          void *proof, proofmill_size *proof_size,
                          char *error, proofmill_size error_size);

/* Describes the devices that proofs now run on, in UTF-8 with no NUL. `text_size` works likewise. */
int proofmill_gnark_devices(const proofmill_gnark *handle, void *text, proofmill_size *text_size,
                            char *error, proofmill_size error_size);

/* Frees the devices' memory and clears it of witnesses. No call may be under way. NULL is ignored. */
void proofmill_gnark_destroy(proofmill_gnark *handle);

#ifdef __cplusplus
}
#endif

#endif
