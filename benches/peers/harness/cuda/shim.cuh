// What every shim needs. Include it after sppark's headers.
#pragma once

#include <cstdint>
#include <cstdlib>
#include <memory>
#include <stdexcept>
#include <string>

// Null for success, or a message that lasts until this thread's next call. `Status` in Rust.
using Status = const char*;

// Runs `work`, and keeps its exceptions from unwinding into Rust.
template <class Work>
Status guarded(Work work) {
    static thread_local std::string message;
    try {
        work();
        return nullptr;
    } catch (const std::exception& error) {
        // The runtime would otherwise report this error again in the next comparison.
        (void)cudaGetLastError();
        message = error.what();
        return message.c_str();
    }
}

inline void throw_if_failed(RustError error) {
    std::unique_ptr<char, decltype(&free)> message(error.message, free);
    if (error.code != 0)
        throw std::runtime_error(message ? message.get() : "error " + std::to_string(error.code));
}

// sppark allocates in every MSM, from a pool that by default hands its memory back to the driver
// at each wait. Letting the pool keep it spares the peer that cost, as proofmill's pool does ours.
inline const gpu_t& first_card() {
    const gpu_t& gpu = select_gpu(0);
    cudaMemPool_t pool;
    uint64_t keep = UINT64_MAX;
    CUDA_OK(cudaDeviceGetDefaultMemPool(&pool, gpu.cid()));
    CUDA_OK(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &keep));
    return gpu;
}

// sppark's destructors throw once the device has faulted, which would end the process before the
// fault is reported. The object is then left alone.
template <class T>
void destroy(T* object) {
    if (cudaDeviceSynchronize() == cudaSuccess)
        delete object;
}
