/* The system's OpenCL, whose first device is called a GPU of UNITS while devices are chosen. When it is opened
 * it is what it is, since PoCL takes minutes to compile kernels that are written for a card. Link
 * this against the loader, which supplies the other functions. */

#define _GNU_SOURCE
#include <dlfcn.h>
#include <stddef.h>
#include <stdint.h>

enum { DEVICE_TYPE = 0x1000, COMPUTE_UNITS = 0x1002, GPU = 1 << 2 };

typedef int32_t GetInfo(void *, uint32_t, size_t, void *, size_t *);

int32_t clGetDeviceInfo(void *device, uint32_t name, size_t size, void *value, size_t *written) {
    static int answers = 0;
    GetInfo *real = (GetInfo *)dlsym(RTLD_NEXT, "clGetDeviceInfo");
    int32_t status = real(device, name, size, value, written);
    if (name == DEVICE_TYPE && value != NULL && answers++ == 0) *(uint64_t *)value = GPU;
    if (name == COMPUTE_UNITS && value != NULL && answers == 1) *(uint32_t *)value = UNITS;
    return status;
}
