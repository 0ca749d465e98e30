/* NVIDIA's driver, as far as finding one card. Compile it with VERSION, MAJOR and INIT defined.
 * With OPENS the card also opens and loads kernels, but has no memory for a job. With HANGS too it
 * takes work and never finishes it. With INTEGRATED its memory is the host's. */

#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { SUCCESS = 0, OUT_OF_MEMORY = 2, NOT_READY = 600 };
enum { SHARED_MEMORY = 8, CLOCK_RATE = 13, IS_INTEGRATED = 18, CAPABILITY_MAJOR = 75, CAPABILITY_MINOR = 76 };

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
    if (attribute == CLOCK_RATE) *value = 1500000;
#ifndef INTEGRATED
    if (attribute == IS_INTEGRATED) *value = 0;
#endif
    return SUCCESS;
}

#ifdef OPENS
int cuDevicePrimaryCtxRetain(void **context, int device) { return SUCCESS; }
int cuCtxPushCurrent_v2(void *context) { return SUCCESS; }
int cuCtxPopCurrent_v2(void **context) { return SUCCESS; }
int cuStreamCreate(void **stream, unsigned flags) { return SUCCESS; }
int cuModuleLoadData(void **module, const void *image) { return SUCCESS; }

static _Atomic int is_busy = 0;

static int poll_card(void) { return is_busy ? NOT_READY : SUCCESS; }

static int wait_for_card(void) {
    while (is_busy) pause();
    return SUCCESS;
}

int cuStreamQuery(void *stream) { return poll_card(); }
int cuEventQuery(void *event) { return poll_card(); }
int cuCtxSynchronize(void) { return wait_for_card(); }
int cuStreamSynchronize(void *stream) { return wait_for_card(); }
int cuMemFree_v2(void *buffer) { return wait_for_card(); }
int cuDevicePrimaryCtxRelease_v2(int device) { return wait_for_card(); }
int cuStreamDestroy_v2(void *stream) { return SUCCESS; }
int cuModuleUnload(void *module) { return SUCCESS; }

int cuMemGetInfo_v2(size_t *free, size_t *total) {
    *free = *total = 0;
#ifdef HANGS
    *free = *total = (size_t)16 << 30;
#endif
    return SUCCESS;
}

int cuMemAlloc_v2(void **buffer, size_t bytes) { return *buffer = malloc(1), SUCCESS; }
int cuMemHostAlloc(void **address, size_t bytes) { return *address = malloc(bytes), SUCCESS; }
int cuMemcpyHtoDAsync_v2(void) { return is_busy = 1, SUCCESS; }
int cuMemcpyDtoDAsync_v2(void) { return SUCCESS; }
int cuMemsetD32Async(void) { return SUCCESS; }
int cuModuleGetFunction(void) { return SUCCESS; }
int cuLaunchKernel(void) { return SUCCESS; }
int cuEventCreate(void) { return SUCCESS; }
int cuEventRecord(void) { return SUCCESS; }
int cuEventDestroy_v2(void) { return SUCCESS; }
int cuStreamWaitEvent(void) { return SUCCESS; }
#else
/* The card is full. */
int cuDevicePrimaryCtxRetain(void **context, int device) { return OUT_OF_MEMORY; }
#endif
