/* proofmill's Groth16 verifier, with the function and results of rapidsnark's.
 *
 * Link with -lrapidsnark. It needs no device, and any thread may call it.
 */
#ifndef PROOFMILL_VERIFIER_H
#define PROOFMILL_VERIFIER_H

#ifdef __cplusplus
extern "C" {
#endif

#define VERIFIER_VALID_PROOF 0
/* The pairing fails, or a point or a signal is out of range. */
#define VERIFIER_INVALID_PROOF 1
/* A text is NULL or malformed, the number of signals is wrong, or anyone can forge proofs for the
 * key because it has had no contribution. For tests, PROOFMILL_ALLOW_FORGEABLE_KEY=1 allows that. */
#define VERIFIER_ERROR 2

/* Takes the NUL-terminated texts of proof.json, public.json and verification_key.json. Unless the
 * proof is valid, the reason goes to `error`, cut to fit and with a NUL. `error` may be NULL. */
int groth16_verify(const char *proof, const char *signals, const char *verification_key,
                   char *error, unsigned long error_size);

#ifdef __cplusplus
}
#endif

#endif
