/* Calls every function of inputs.h, rightly and wrongly, beside the files of examples/cube. It leaves
 * proof.json and public.json there. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "inputs.h"
#include "verifier.h"

#define CHECK(condition) \
  ((condition) ? (void)0 : (fprintf(stderr, "line %d: %s\n", __LINE__, #condition), exit(1)))

enum { JOBS = 12 };

typedef struct {
  char *bytes;
  proofmill_size size;
} File;

typedef struct {
  char inputs[64], proof[PROOFMILL_ANY_PROOF_SIZE], signals[256], error[512];
} Buffers;

#define BYTES(file) (file).bytes, (file).size
#define ERR(job) (job).error, (job).error_size
#define ALL(job) \
  (job).inputs, (job).inputs_size, (job).proof, &(job).proof_size, (job).signals, &(job).signals_size, ERR(job)

static File key, verification_key;

static File read_file(const char *name) {
  enum { MOST = 1 << 20 };
  FILE *stream = fopen(name, "rb");
  File file = {calloc(MOST, 1), 0};
  CHECK(stream && file.bytes);
  file.size = fread(file.bytes, 1, MOST - 1, stream);
  CHECK(feof(stream) && fclose(stream) == 0);
  return file;
}

static void write_text(const char *name, const char *text) {
  FILE *file = fopen(name, "w");
  CHECK(file && fputs(text, file) >= 0 && fclose(file) == 0);
}

static proofmill_job job_for(Buffers *b, const char *signal, int x) {
  memset(b, 0, sizeof *b);
  int length = snprintf(b->inputs, sizeof b->inputs, "{\"%s\": %d, \"offset\": 5}", signal, x);
  return (proofmill_job){b->inputs,  (proofmill_size)length, b->proof, sizeof b->proof,
                         b->signals, sizeof b->signals,      b->error, sizeof b->error, PROVER_OK};
}

static void check_proved(int result, proofmill_job *job, int x) {
  char expected[64];
  snprintf(expected, sizeof expected, "[\"%d\",\"5\"]", x * x * x + x + 5);
  if (result != PROVER_OK) fprintf(stderr, "%s\n", job->error);
  CHECK(result == PROVER_OK && strcmp(job->signals, expected) == 0);
  CHECK(job->proof_size == strlen(job->proof) && job->signals_size == strlen(expected));
  CHECK(groth16_verify(job->proof, job->signals, verification_key.bytes, NULL, 0) == VERIFIER_VALID_PROOF);
}

/* Whether the call failed with this result and message, and wrote no output. */
static int failed(int result, proofmill_job *job, int expected, const char *text) {
  int is_right = result == expected && strstr(job->error, text);
  if (!is_right) fprintf(stderr, "result %d: %s\n", result, job->error);
  return is_right && !job->proof[0] && !job->signals[0];
}

static void single_proofs(void *handle) {
  Buffers b;
  proofmill_job job = job_for(&b, "y", 2);
  CHECK(failed(proofmill_prover_prove(handle, ALL(job)), &job, PROVER_ERROR, "inputs: `y` is not an input"));
  job = job_for(&b, "x", 2);
  check_proved(proofmill_prover_prove(handle, ALL(job)), &job, 2);
  write_text("proof.json", job.proof);
  write_text("public.json", job.signals);

  File witness = read_file("witness.wtns");
  job = job_for(&b, "x", 0);
  job.inputs = witness.bytes;
  job.inputs_size = witness.size;
  CHECK(failed(proofmill_prover_prove(handle, ALL(job)), &job, PROVER_ERROR, "is a witness"));
  check_proved(groth16_prover_prove(handle, ALL(job)), &job, 3);

  job = job_for(&b, "x", 4);
  check_proved(proofmill_full_prove("circuit.zkey", "circuit.wasm", NULL, ALL(job)), &job, 4);
}

static void batches(void *handle) {
  static Buffers b[JOBS];
  proofmill_job jobs[JOBS];
  char error[128];
  for (int x = 0; x < JOBS; x++) jobs[x] = job_for(&b[x], "x", x);
  CHECK(proofmill_prover_prove_batch(handle, jobs, JOBS, NULL, 0) == PROVER_OK);
  for (int x = 0; x < JOBS; x++) check_proved(jobs[x].result, &jobs[x], x);

  for (int x = 0; x < JOBS; x++) jobs[x] = job_for(&b[x], x == 0 ? "y" : "x", x);
  jobs[1].proof_size = 10;
  jobs[2].inputs = NULL;
  CHECK(proofmill_prover_prove_batch(handle, jobs, JOBS, error, sizeof error) == PROVER_ERROR);
  CHECK(strstr(error, "3 of 12 jobs"));
  CHECK(failed(jobs[0].result, &jobs[0], PROVER_ERROR, "`y` is not an input"));
  CHECK(failed(jobs[1].result, &jobs[1], PROVER_ERROR_SHORT_BUFFER, "give them") && jobs[1].proof_size == 810);
  CHECK(failed(jobs[2].result, &jobs[2], PROVER_ERROR, "null pointer"));
  for (int x = 3; x < JOBS; x++) check_proved(jobs[x].result, &jobs[x], x);

  CHECK(proofmill_prover_prove_batch(handle, NULL, 0, NULL, 0) == PROVER_OK);
  CHECK(proofmill_prover_prove_batch(handle, NULL, 1, NULL, 0) == PROVER_ERROR);
  CHECK(proofmill_prover_prove_batch(NULL, jobs, JOBS, NULL, 0) == PROVER_ERROR);
  CHECK(jobs[JOBS - 1].result == PROVER_ERROR);
}

static void refusals(void) {
  Buffers b;
  void *handle = NULL;
  proofmill_job job = job_for(&b, "x", 2);
  proofmill_limits tiny = {1, 0};
#define REFUSED(call, text) CHECK(failed(call, &job, PROVER_ERROR, text))
  REFUSED(proofmill_prover_create(&handle, BYTES(key), BYTES(key), NULL, ERR(job)), "wasm: is a proving key");
  REFUSED(proofmill_prover_create(&handle, BYTES(key), NULL, 1, NULL, ERR(job)), "null pointer");
  REFUSED(proofmill_prover_create_files(&handle, "circuit.zkey", "absent", NULL, ERR(job)), "absent: ");
  REFUSED(proofmill_prover_create_files(NULL, "circuit.zkey", "circuit.wasm", NULL, ERR(job)), "null pointer");
  REFUSED(proofmill_full_prove("circuit.zkey", "circuit.wasm", &tiny, ALL(job)), "memory");
  REFUSED(proofmill_full_prove("circuit.zkey", NULL, NULL, ALL(job)), "null pointer");
  REFUSED(proofmill_prover_prove(NULL, ALL(job)), "null pointer");
  CHECK(handle == NULL);
  CHECK(groth16_prover_create(&handle, BYTES(key), ERR(job)) == PROVER_OK);
  REFUSED(proofmill_prover_prove(handle, ALL(job)), "proofmill_prover_create");
  groth16_prover_destroy(handle);
}

int main(void) {
  void *handle = NULL;
  proofmill_limits defaults = {0, 0};
  key = read_file("circuit.zkey");
  verification_key = read_file("verification_key.json");
  File wasm = read_file("circuit.wasm");
  CHECK(proofmill_prover_create(&handle, BYTES(key), BYTES(wasm), &defaults, NULL, 0) == PROVER_OK);
  memset(wasm.bytes, 0, wasm.size);
  single_proofs(handle);
  groth16_prover_destroy(handle);

  CHECK(proofmill_prover_create_files(&handle, "circuit.zkey", "circuit.wasm", NULL, NULL, 0) == PROVER_OK);
  batches(handle);
  groth16_prover_destroy(handle);
  refusals();
  return 0;
}
