#define FEATURE_BN254
#include <ff/alt_bn128.hpp>

#include "msm.cuh"

extern "C" const MsmCalls SPPARK_MSM_BN254 = {upload, resident, from_host, release};
