/* The system's OpenCL, in which every launch fails. Link this against the loader, which supplies the
 * other functions. */

#include <stdint.h>

enum { OUT_OF_RESOURCES = -5 };

int32_t clEnqueueNDRangeKernel(void) { return OUT_OF_RESOURCES; }
