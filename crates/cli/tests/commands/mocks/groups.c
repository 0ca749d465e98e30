/* The system's OpenCL, in which no kernel runs in work-groups of more than 32 threads. Link this
 * against the loader, which supplies the other functions. */

#define _GNU_SOURCE
#include <dlfcn.h>
#include <stddef.h>
#include <stdint.h>

enum { KERNEL_WORK_GROUP_SIZE = 0x11b0 };

typedef int32_t GetInfo(void *, void *, uint32_t, size_t, void *, size_t *);

int32_t clGetKernelWorkGroupInfo(void *kernel, void *device, uint32_t name, size_t size, void *value,
                                 size_t *written) {
    GetInfo *real = (GetInfo *)dlsym(RTLD_NEXT, "clGetKernelWorkGroupInfo");
    int32_t status = real(kernel, device, name, size, value, written);
    if (name == KERNEL_WORK_GROUP_SIZE && value != NULL) *(size_t *)value = 32;
    return status;
}
