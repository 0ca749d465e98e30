/* Calls every function of shockwave.h, rightly and wrongly, beside the files of examples/cube. It
 * leaves verifier.key, proof.bin and public.json there. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "shockwave.h"

static char error[512];

#define ERR error, sizeof error
#define CHECK(condition) \
  ((condition) ? (void)0 : (fprintf(stderr, "line %d: %s: %s\n", __LINE__, #condition, error), exit(1)))
#define FAILS(call, result, text) CHECK((call) == (result) && strstr(error, text))

static void write_file(const char *name, const void *bytes, size_t size) {
  FILE *file = fopen(name, "wb");
  CHECK(file && fwrite(bytes, 1, size, file) == size && fclose(file) == 0);
}

static char *proof, *signals;
static proofmill_size proof_room, signals_room, proof_size, signals_size;

/* Offers the buffers, but for `missing` bytes of the proof's. */
static int prove(const proofmill_shockwave *handle, const void *input, size_t size, size_t missing) {
  proof_size = proof_room - missing;
  signals_size = signals_room;
  return proofmill_shockwave_prove(handle, input, size, proof, &proof_size, signals, &signals_size, ERR);
}

int main(void) {
  char witness[512];
  FILE *file = fopen("witness.wtns", "rb");
  CHECK(file);
  size_t witness_size = fread(witness, 1, sizeof witness, file);
  CHECK(feof(file) && fclose(file) == 0);
  const char *inputs = "{\"x\": 2, \"offset\": 1}";

  proofmill_shockwave *handle = NULL;
  FAILS(proofmill_shockwave_create(&handle, "witness.wtns", NULL, NULL, ERR), PROVER_ERROR, "is a witness");
  FAILS(proofmill_shockwave_create(&handle, "circuit.r1cs", "absent", NULL, ERR), PROVER_ERROR, "absent: ");
  FAILS(proofmill_shockwave_create(&handle, NULL, NULL, NULL, ERR), PROVER_ERROR, "null pointer");
  CHECK(handle == NULL);
  proofmill_shockwave_destroy(handle);

  const void *key;
  proofmill_size key_size;
  CHECK(proofmill_shockwave_create(&handle, "circuit.r1cs", NULL, NULL, ERR) == PROVER_OK);
  FAILS(proofmill_shockwave_sizes(handle, NULL, &signals_room, ERR), PROVER_ERROR, "null pointer");
  CHECK(proofmill_shockwave_sizes(handle, &proof_room, &signals_room, ERR) == PROVER_OK);
  /* One more byte shows that nothing is written after the proof. */
  proof = calloc(proof_room + 1, 1);
  signals = calloc(signals_room, 1);
  CHECK(proof && signals);
  proof[proof_room] = 7;
  FAILS(prove(handle, inputs, strlen(inputs), 0), PROVER_ERROR, "input: ");
  FAILS(prove(handle, witness, witness_size, 1), PROVER_ERROR_SHORT_BUFFER, "give them");
  CHECK(proof_size == proof_room && !proof[0] && !signals[0]);
  CHECK(prove(handle, witness, witness_size, 0) == PROVER_OK && strcmp(signals, "[\"35\",\"5\"]") == 0);
  proofmill_shockwave_destroy(handle);

  CHECK(proofmill_shockwave_create(&handle, "circuit.r1cs", "circuit.wasm", NULL, ERR) == PROVER_OK);
  FAILS(proofmill_shockwave_key(NULL, &key, &key_size, ERR), PROVER_ERROR, "null pointer");
  CHECK(proofmill_shockwave_key(handle, &key, &key_size, ERR) == PROVER_OK);
  CHECK(proofmill_shockwave_verify(key, key_size, signals, proof, proof_size, ERR) == VERIFIER_VALID_PROOF);
  witness[witness_size - 32] ^= 1;
  FAILS(prove(handle, witness, witness_size, 0), PROVER_ERROR, "fails constraint");
  CHECK(prove(handle, inputs, strlen(inputs), 0) == PROVER_OK && strcmp(signals, "[\"11\",\"1\"]") == 0);
  CHECK(proof_size == proof_room && proof[proof_room] == 7 && signals_size == strlen(signals));
  write_file("verifier.key", key, key_size);
  write_file("proof.bin", proof, proof_size);
  write_file("public.json", signals, signals_size);

  const char *other = "[\"12\",\"1\"]";
  FAILS(proofmill_shockwave_verify(key, key_size, other, proof, proof_size, ERR), VERIFIER_INVALID_PROOF, "not valid");
  FAILS(proofmill_shockwave_verify(key, key_size, signals, proof, 100, ERR), VERIFIER_ERROR, "cut short");
  FAILS(proofmill_shockwave_verify(NULL, 0, signals, proof, proof_size, ERR), VERIFIER_ERROR, "null pointer");
  proofmill_shockwave_destroy(handle);
  return 0;
}
