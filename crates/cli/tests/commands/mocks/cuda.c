/* NVIDIA's driver, as far as finding one card. Compile it with VERSION, MAJOR and INIT defined.
 * With OPENS the card also opens and loads kernels, but has no memory for a job. */

#include <stddef.h>
#include <stdio.h>

enum { SUCCESS = 0, OUT_OF_MEMORY = 2 };
enum { SHARED_MEMORY = 8, CAPABILITY_MAJOR = 75, CAPABILITY_MINOR = 76 };

int cuDriverGetVersion(int *version) {
    *version = VERSION;
    return SUCCESS;
}

int cuInit(unsigned flags) { return INIT; }

int cuGetErrorString(int error, const char **text) {
    *text = error == OUT_OF_MEMORY ? "out of memory" : "driver/library version mismatch";
    return SUCCESS;
}

int cuDeviceGetCount(int *count) {
    *count = 1;
    return SUCCESS;
}

int cuDeviceGet(int *device, int ordinal) {
    *device = ordinal;
    return SUCCESS;
}

int cuDeviceGetName(char *name, int length, int device) {
    snprintf(name, length, "Mock card");
    return SUCCESS;
}

int cuDeviceTotalMem_v2(size_t *bytes, int device) {
    *bytes = (size_t)16 << 30;
    return SUCCESS;
}

int cuDeviceGetAttribute(int *value, int attribute, int device) {
    *value = attribute == CAPABILITY_MAJOR ? MAJOR : attribute == CAPABILITY_MINOR ? 0 : 1024;
    if (attribute == SHARED_MEMORY) *value = 48 << 10;
    return SUCCESS;
}

#ifdef OPENS
int cuDevicePrimaryCtxRetain(void **context, int device) { return SUCCESS; }
int cuDevicePrimaryCtxRelease_v2(int device) { return SUCCESS; }
int cuCtxPushCurrent_v2(void *context) { return SUCCESS; }
int cuCtxPopCurrent_v2(void **context) { return SUCCESS; }
int cuCtxSynchronize(void) { return SUCCESS; }
int cuStreamCreate(void **stream, unsigned flags) { return SUCCESS; }
int cuStreamSynchronize(void *stream) { return SUCCESS; }
int cuStreamDestroy_v2(void *stream) { return SUCCESS; }
int cuModuleLoadData(void **module, const void *image) { return SUCCESS; }
int cuModuleUnload(void *module) { return SUCCESS; }

int cuMemGetInfo_v2(size_t *free, size_t *total) {
    *free = *total = 0;
    return SUCCESS;
}
#else
/* The card is full. */
int cuDevicePrimaryCtxRetain(void **context, int device) { return OUT_OF_MEMORY; }
#endif
