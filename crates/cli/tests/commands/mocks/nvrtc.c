/* NVRTC 13, which compiles anything at once into a word. */

#include <stddef.h>
#include <string.h>

static const char CUBIN[] = "cubin";

int nvrtcVersion(int *major, int *minor) { return *major = 13, *minor = 0; }
int nvrtcGetNumSupportedArchs(int *count) { return *count = 2, 0; }
int nvrtcGetSupportedArchs(int *list) { return list[0] = 80, list[1] = 90, 0; }
int nvrtcCreateProgram(void) { return 0; }
int nvrtcCompileProgram(void) { return 0; }
int nvrtcDestroyProgram(void) { return 0; }
int nvrtcGetProgramLogSize(void) { return 1; }
int nvrtcGetProgramLog(void) { return 1; }
int nvrtcGetCUBINSize(void *unit, size_t *size) { return *size = sizeof CUBIN, 0; }
int nvrtcGetCUBIN(void *unit, char *cubin) { return memcpy(cubin, CUBIN, sizeof CUBIN), 0; }
