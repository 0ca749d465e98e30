/* Calls every function of the library, rightly and wrongly. mod.rs prepares its folder:
 *
 *   circuit.zkey, verification_key.json
 *   far.zkey          the same key, behind an unused section of 4 GiB
 *   N.wtns, N.json    a witness and its public signals, for N from 0 to 31
 *   wrong.wtns        a witness that breaks a constraint
 *   short.wtns        one that lacks its last value
 *
 * `caller all` leaves proof.json and public.json there. `caller fails TEXT` expects proving to
 * fail with TEXT in the message, and `caller refuses TEXT` expects that of verifying.
 */
#define _POSIX_C_SOURCE 200809L

#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "prover.h"
#include "verifier.h"

#define CHECK(condition) \
  ((condition) ? (void)0 : (fprintf(stderr, "line %d: %s\n", __LINE__, #condition), exit(1)))

enum { THREADS = 32, UNTOUCHED = '#' };

typedef unsigned long long ull;

typedef struct {
  const char *bytes;
  ull size;
} File;

typedef struct {
  char proof[PROOFMILL_ANY_PROOF_SIZE], signals[1024], error[512];
  ull proof_size, signals_size;
} Reply;

#define BYTES(file) (file).bytes, (file).size
#define OUT(r) (r).proof, &(r).proof_size, (r).signals, &(r).signals_size
#define ERR(r) (r).error, sizeof((r).error)

static File key, witnesses[THREADS];
static char *verification_key, *signals[THREADS];
static ull proof_room, signals_room;
static void *shared;

/* Read-only, so that a write to an input would crash. */
static File map(const char *name) {
  struct stat status;
  int descriptor = open(name, O_RDONLY);
  CHECK(descriptor >= 0 && fstat(descriptor, &status) == 0);
  void *bytes = mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, descriptor, 0);
  CHECK(bytes != MAP_FAILED && close(descriptor) == 0);
  return (File){bytes, (ull)status.st_size};
}

static char *read_text(const char *name) {
  File file = map(name);
  return strndup(file.bytes, file.size);
}

static void write_text(const char *name, const char *text) {
  FILE *file = fopen(name, "w");
  CHECK(file && fputs(text, file) >= 0 && fclose(file) == 0);
}

static Reply *reset(Reply *r) {
  memset(r, UNTOUCHED, sizeof *r);
  r->proof_size = proof_room;
  r->signals_size = signals_room;
  return r;
}

static int prove(void *handle, File witness, Reply *r) {
  return groth16_prover_prove(handle, BYTES(witness), OUT(*r), ERR(*r));
}

static void check_proved(int result, Reply *r, int witness) {
  if (result != PROVER_OK) fprintf(stderr, "%s\n", r->error);
  CHECK(result == PROVER_OK);
  CHECK(r->proof_size == strlen(r->proof) && r->proof[r->proof_size + 1] == UNTOUCHED);
  CHECK(r->signals_size == strlen(r->signals) && r->signals[r->signals_size + 1] == UNTOUCHED);
  CHECK(strcmp(r->signals, signals[witness]) == 0);
  CHECK(!strpbrk(r->proof, " \n") && !strstr(r->proof, "curve"));
  CHECK(groth16_verify(r->proof, r->signals, verification_key, ERR(*r)) == VERIFIER_VALID_PROOF);
}

/* Whether the call failed with this result and message, and wrote no output. Resets the reply. */
static int failed(int result, Reply *r, int expected, const char *text) {
  int is_right = result == expected && memchr(r->error, 0, sizeof r->error) && strstr(r->error, text);
  if (!is_right) fprintf(stderr, "result %d: %.300s\n", result, r->error);
  is_right = is_right && r->proof[0] == UNTOUCHED && r->signals[0] == UNTOUCHED;
  reset(r);
  return is_right;
}

static void find_sizes(void) {
  Reply r;
  ull from_file = 0, count = 0;
  groth16_proof_size(&proof_room);
  CHECK(proof_room == 810);
  if (strstr(verification_key, "bls12381")) proof_room = PROOFMILL_ANY_PROOF_SIZE;
  CHECK(groth16_public_size_for_zkey_buf(BYTES(key), &signals_room, ERR(r)) == PROVER_OK);
  CHECK(groth16_public_size_for_zkey_file("circuit.zkey", &from_file, ERR(r)) == PROVER_OK);
  CHECK(sscanf(strstr(verification_key, "nPublic"), "nPublic\": %llu", &count) == 1);
  CHECK(signals_room == 82 * count + 4 && from_file == signals_room);
}

static void every_way_to_prove(void) {
  Reply r, again;
  void *handle = NULL;
  check_proved(prove(shared, witnesses[0], reset(&r)), &r, 0);
  check_proved(prove(shared, witnesses[0], reset(&again)), &again, 0);
  CHECK(strcmp(r.proof, again.proof) != 0);
  write_text("proof.json", r.proof);
  write_text("public.json", r.signals);

  CHECK(groth16_prover_create_zkey_file(&handle, "circuit.zkey", ERR(r)) == PROVER_OK);
  check_proved(prove(handle, witnesses[1], reset(&r)), &r, 1);
  groth16_prover_destroy(handle);
  reset(&r);
  check_proved(groth16_prover(BYTES(key), BYTES(witnesses[2]), OUT(r), ERR(r)), &r, 2);
  reset(&r);
  check_proved(groth16_prover_zkey_file("far.zkey", BYTES(witnesses[3]), OUT(r), NULL, 0), &r, 3);
  reset(&r);
  File far = map("far.zkey");
  CHECK(far.size >> 32 == 1);
  check_proved(groth16_prover(BYTES(far), BYTES(witnesses[4]), OUT(r), ERR(r)), &r, 4);
}

static void short_buffers(void) {
  Reply r;
  ull length = strlen(signals[0]);
  const ull capacities[][2] = {{0, 0}, {100, signals_room}, {proof_room, length}};
  for (int i = 0; i < 3; i++) {
    reset(&r);
    r.proof_size = capacities[i][0];
    r.signals_size = capacities[i][1];
    int result = i ? prove(shared, witnesses[0], &r)
                   : groth16_prover(BYTES(key), BYTES(witnesses[0]), OUT(r), ERR(r));
    CHECK(r.proof_size == proof_room && r.signals_size == length + 1);
    CHECK(failed(result, &r, PROVER_ERROR_SHORT_BUFFER, "give them"));
  }
  r.signals_size = length + 1;
  check_proved(prove(shared, witnesses[0], &r), &r, 0);
}

static void short_messages(void) {
  Reply r;
  ull size;
  /* The message starts with the name, whose second letter takes two bytes. */
  const char *name = "d\xc3\xa9j\xc3\xa0.zkey", *cuts[] = {"", "d", "d", "d\xc3\xa9"};
  for (ull capacity = 0; capacity <= 4; capacity++) {
    reset(&r);
    CHECK(groth16_public_size_for_zkey_file(name, &size, r.error, capacity) == PROVER_ERROR);
    CHECK(r.error[capacity] == UNTOUCHED);
    CHECK(capacity == 0 || strcmp(r.error, cuts[capacity - 1]) == 0);
  }
  CHECK(groth16_public_size_for_zkey_file(name, &size, NULL, 100) == PROVER_ERROR);
}

static void null_pointers(void) {
  Reply r;
  ull size;
  void *handle = NULL;
  File w = witnesses[0], none = {NULL, 100};
  reset(&r);
#define REFUSED(call) CHECK(failed(call, &r, PROVER_ERROR, "null pointer"))
  groth16_proof_size(NULL);
  groth16_prover_destroy(NULL);
  REFUSED(groth16_public_size_for_zkey_buf(BYTES(none), &size, ERR(r)));
  REFUSED(groth16_public_size_for_zkey_buf(BYTES(key), NULL, ERR(r)));
  REFUSED(groth16_public_size_for_zkey_file(NULL, &size, ERR(r)));
  REFUSED(groth16_public_size_for_zkey_file("circuit.zkey", NULL, ERR(r)));
  REFUSED(groth16_prover_create(NULL, BYTES(key), ERR(r)));
  REFUSED(groth16_prover_create(&handle, BYTES(none), ERR(r)));
  REFUSED(groth16_prover_create_zkey_file(NULL, "circuit.zkey", ERR(r)));
  REFUSED(groth16_prover_create_zkey_file(&handle, NULL, ERR(r)));
  REFUSED(prove(NULL, w, &r));
  REFUSED(prove(shared, none, &r));
  REFUSED(groth16_prover(BYTES(none), BYTES(w), OUT(r), ERR(r)));
  REFUSED(groth16_prover(BYTES(key), BYTES(none), OUT(r), ERR(r)));
  REFUSED(groth16_prover_zkey_file(NULL, BYTES(w), OUT(r), ERR(r)));
  REFUSED(groth16_prover_zkey_file("circuit.zkey", BYTES(none), OUT(r), ERR(r)));
  for (int i = 0; i < 4; i++) {
    char *proof = i == 0 ? NULL : r.proof, *out = i == 1 ? NULL : r.signals;
    ull *proof_size = i == 2 ? NULL : &r.proof_size, *out_size = i == 3 ? NULL : &r.signals_size;
    REFUSED(groth16_prover_prove(shared, BYTES(w), proof, proof_size, out, out_size, ERR(r)));
    REFUSED(groth16_prover(BYTES(key), BYTES(w), proof, proof_size, out, out_size, ERR(r)));
    REFUSED(groth16_prover_zkey_file("circuit.zkey", BYTES(w), proof, proof_size, out, out_size, ERR(r)));
  }
  CHECK(handle == NULL);
}

static void bad_inputs(void) {
  Reply r;
  ull size;
  void *handle = NULL;
  File too_short = map("short.wtns"), endless = {key.bytes, (ull)-1};
  CHECK(failed(prove(shared, too_short, reset(&r)), &r, PROVER_INVALID_WITNESS_LENGTH, "wires"));
  CHECK(failed(groth16_prover(BYTES(key), BYTES(too_short), OUT(r), ERR(r)), &r,
               PROVER_INVALID_WITNESS_LENGTH, "wires"));
  CHECK(failed(prove(shared, map("wrong.wtns"), &r), &r, PROVER_ERROR, "no valid proof"));
  CHECK(failed(prove(shared, key, &r), &r, PROVER_ERROR, "should be a witness"));
  CHECK(failed(groth16_prover_create(&handle, BYTES(endless), ERR(r)), &r, PROVER_ERROR, "size"));
  CHECK(failed(groth16_prover_create_zkey_file(&handle, "absent", ERR(r)), &r, PROVER_ERROR, "absent"));
  for (File cut = {key.bytes, 0}; cut.size < key.size; cut.size++) {
    CHECK(failed(groth16_prover_create(&handle, BYTES(cut), ERR(r)), &r, PROVER_ERROR, "zkey: "));
    CHECK(failed(groth16_public_size_for_zkey_buf(BYTES(cut), &size, ERR(r)), &r, PROVER_ERROR, "zkey: "));
  }
  for (File cut = {witnesses[0].bytes, 0}; cut.size < witnesses[0].size; cut.size++) {
    CHECK(failed(prove(shared, cut, &r), &r, PROVER_ERROR, "wtns: "));
  }
  CHECK(handle == NULL);
  check_proved(prove(shared, witnesses[0], &r), &r, 0);
}

static void bad_proofs(void) {
  Reply good, r;
  check_proved(prove(shared, witnesses[0], reset(&good)), &good, 0);
  reset(&r);
#define VERIFY(proof, public) groth16_verify(proof, public, verification_key, ERR(r))
  CHECK(failed(VERIFY(NULL, good.signals), &r, VERIFIER_ERROR, "null pointer"));
  CHECK(failed(VERIFY(good.proof, NULL), &r, VERIFIER_ERROR, "null pointer"));
  CHECK(failed(groth16_verify(good.proof, good.signals, NULL, ERR(r)), &r, VERIFIER_ERROR, "null pointer"));
  CHECK(failed(VERIFY("{", good.signals), &r, VERIFIER_ERROR, "proof: "));
  CHECK(failed(VERIFY(good.proof, "[\"1\"]"), &r, VERIFIER_ERROR, "number of public"));
  if (strcmp(signals[0], "[]") != 0) {
    CHECK(failed(VERIFY(good.proof, signals[1]), &r, VERIFIER_INVALID_PROOF, "not valid"));
    CHECK(failed(VERIFY(good.proof, "[\"1\",\"-1\"]"), &r, VERIFIER_INVALID_PROOF, "negative"));
    /* The proved signals are 5 and 5, and this is 5 + r. */
    const char *aliased = "[\"5\",\"21888242871839275222246405745257275088548364400416034343698204186575808495622\"]";
    CHECK(failed(VERIFY(good.proof, aliased), &r, VERIFIER_INVALID_PROOF, "not below"));
  }
  strstr(good.proof, "\",\"")[-1] ^= 1;
  CHECK(failed(VERIFY(good.proof, good.signals), &r, VERIFIER_INVALID_PROOF, "pi_a"));
}

/* Every other thread has a handle of its own. */
static void *prove_beside_others(void *witness) {
  Reply r;
  void *handle = shared;
  int number = (int)((File *)witness - witnesses);
  if (number % 2) CHECK(groth16_prover_create(&handle, BYTES(key), ERR(r)) == PROVER_OK);
  check_proved(prove(handle, witnesses[number], reset(&r)), &r, number);
  if (number % 2) groth16_prover_destroy(handle);
  return NULL;
}

static void many_threads(void) {
  pthread_t threads[THREADS];
  for (int i = 0; i < THREADS; i++) {
    CHECK(pthread_create(&threads[i], NULL, prove_beside_others, &witnesses[i]) == 0);
  }
  for (int i = 0; i < THREADS; i++) CHECK(pthread_join(threads[i], NULL) == 0);
}

int main(int count, char **arguments) {
  Reply r;
  key = map("circuit.zkey");
  verification_key = read_text("verification_key.json");
  for (int i = 0; i < THREADS; i++) {
    char name[32];
    snprintf(name, sizeof name, "%d.wtns", i);
    witnesses[i] = map(name);
    snprintf(name, sizeof name, "%d.json", i);
    signals[i] = read_text(name);
  }
  find_sizes();
  reset(&r);
  if (count == 3 && strcmp(arguments[1], "fails") == 0) {
    int result = groth16_prover(BYTES(key), BYTES(witnesses[0]), OUT(r), ERR(r));
    CHECK(failed(result, &r, PROVER_ERROR, arguments[2]));
    return 0;
  }
  if (count == 3 && strcmp(arguments[1], "refuses") == 0) {
    Reply good;
    reset(&good);
    CHECK(groth16_prover(BYTES(key), BYTES(witnesses[0]), OUT(good), ERR(good)) == PROVER_OK);
    CHECK(failed(VERIFY(good.proof, good.signals), &r, VERIFIER_ERROR, arguments[2]));
    return 0;
  }
  CHECK(count == 2 && strcmp(arguments[1], "all") == 0);
  CHECK(groth16_prover_create(&shared, BYTES(key), ERR(r)) == PROVER_OK);
  every_way_to_prove();
  short_buffers();
  short_messages();
  null_pointers();
  bad_inputs();
  bad_proofs();
  many_threads();
  groth16_prover_destroy(shared);
  return 0;
}
