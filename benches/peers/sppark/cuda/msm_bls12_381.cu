#define FEATURE_BLS12_381
#include <ff/bls12-381.hpp>

// The sorting kernel is the same for every curve, and msm_bn254.cu defines it.
#define __MSM_SORT_DONT_IMPLEMENT__
#include "msm.cuh"

extern "C" const MsmCalls SPPARK_MSM_BLS12_381 = {upload, resident, from_host, release};
