// sppark's G1 MSM for the curve whose field header was included before this one.
// Points, scalars and sums are in Montgomery form, and a sum is Jacobian.
#pragma once

#include <ec/jacobian_t.hpp>
#include <ec/xyzz_t.hpp>

#define SPPARK_DONT_INSTANTIATE_TEMPLATES
#include <msm/pippenger.cuh>

#include "shim.cuh"

// `MsmCalls` in Rust.
struct MsmCalls {
    Status (*upload)(const void* points, size_t count, void** bases);
    Status (*resident)(void* bases, const void* scalars, size_t count, void* sum);
    Status (*from_host)(const void* points, const void* scalars, size_t count, void* sum);
    void (*release)(void* bases);
};

namespace {

using Jacobian = jacobian_t<fp_t>;
using Bucket = xyzz_t<fp_t>;
using Affine = Bucket::affine_t;
using Msm = msm_t<Bucket, Jacobian, Affine, fr_t>;

constexpr bool MONTGOMERY_SCALARS = true;

Status upload(const void* points, size_t count, void** bases) {
    return guarded([&] {
        const gpu_t& gpu = first_card();
        Msm* msm = new Msm(static_cast<const Affine*>(points), count, sizeof(Affine));
        // The constructor only starts the copy, on a stream that the sums do not wait for.
        gpu.sync();
        *bases = msm;
    });
}

Status resident(void* bases, const void* scalars, size_t count, void* sum) {
    return guarded([&] {
        const Affine* already_uploaded = nullptr;
        Jacobian result;
        throw_if_failed(static_cast<Msm*>(bases)->invoke(
            result, already_uploaded, count, static_cast<const fr_t*>(scalars), MONTGOMERY_SCALARS));
        memcpy(sum, &result, sizeof result);
    });
}

Status from_host(const void* points, const void* scalars, size_t count, void* sum) {
    return guarded([&] {
        first_card();
        Jacobian result;
        throw_if_failed(mult_pippenger<Bucket>(&result, static_cast<const Affine*>(points), count,
                                               static_cast<const fr_t*>(scalars),
                                               MONTGOMERY_SCALARS));
        memcpy(sum, &result, sizeof result);
    });
}

void release(void* bases) {
    destroy(static_cast<Msm*>(bases));
}

}  // namespace
