/* The calls take a key of any protocol, and a short buffer is told the room that its proofs need. */
#include <assert.h>
#include <stdio.h>
#include <string.h>

#include "inputs.h"
#include "verifier.h"

static char proof[PROOFMILL_PLONK_PROOF_SIZE], signals[256], key[8192], error[512];

static int prove(proofmill_size *room) {
  const char *inputs = "{\"x\": 3, \"offset\": 5}";
  proofmill_size signals_size = 0;
  assert(groth16_public_size_for_zkey_file("circuit.zkey", &signals_size, error, sizeof error) == PROVER_OK);
  return proofmill_full_prove("circuit.zkey", "circuit.wasm", NULL, inputs, strlen(inputs), proof, room,
                              signals, &signals_size, error, sizeof error);
}

int main(void) {
  proofmill_size room = 0;
  groth16_proof_size(&room);
  assert(prove(&room) == PROVER_ERROR_SHORT_BUFFER && room == sizeof proof);
  assert(prove(&room) == PROVER_OK && strcmp(signals, "[\"35\",\"5\"]") == 0);

  FILE *file = fopen("verification_key.json", "r");
  assert(file && fread(key, 1, sizeof key - 1, file) > 0 && fclose(file) == 0);
  assert(groth16_verify(proof, signals, key, error, sizeof error) == VERIFIER_VALID_PROOF);
  assert(groth16_verify(proof, "[\"36\",\"5\"]", key, error, sizeof error) == VERIFIER_INVALID_PROOF);
  return 0;
}
