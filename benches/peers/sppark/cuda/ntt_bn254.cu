// sppark's forward NTT over BN254's scalars, in Montgomery form, on a vector that stays on the card.
#define FEATURE_BN254
#include <ff/alt_bn128.hpp>
#include <ntt/ntt.cuh>

#include "shim.cuh"

struct DeviceVector {
    const gpu_t& gpu;
    uint32_t log_size;
    dev_ptr_t<fr_t> values;

    explicit DeviceVector(uint32_t log_size)
        : gpu(first_card()), log_size(log_size), values(size_t{1} << log_size) {}
};

extern "C" Status sppark_ntt_root(uint32_t log_size, void* root) {
    return guarded([&] {
        if (log_size > MAX_LG_DOMAIN_SIZE)
            throw std::runtime_error("it has no root of unity for a domain this large");
        memcpy(root, &forward_roots_of_unity[log_size], sizeof(fr_t));
    });
}

extern "C" Status sppark_ntt_upload(const void* values, uint32_t log_size, DeviceVector** out) {
    return guarded([&] {
        auto vector = std::make_unique<DeviceVector>(log_size);
        vector->gpu.HtoD(vector->values.data(), values, vector->values.size());
        vector->gpu.sync();
        *out = vector.release();
    });
}

extern "C" Status sppark_ntt_forward(DeviceVector* vector, bool to_bit_reversed) {
    return guarded([&] {
        stream_t& stream = vector->gpu;
        auto order = to_bit_reversed ? NTT::InputOutputOrder::NR : NTT::InputOutputOrder::NN;
        NTT::Base_dev_ptr(stream, vector->values.data(), vector->log_size, order,
                          NTT::Direction::forward, NTT::Type::standard);
        stream.sync();
    });
}

extern "C" Status sppark_ntt_download(const DeviceVector* vector, void* values) {
    return guarded([&] {
        vector->gpu.DtoH(static_cast<fr_t*>(values), vector->values.data(), vector->values.size());
        vector->gpu.sync();
    });
}

extern "C" void sppark_ntt_release(DeviceVector* vector) {
    destroy(vector);
}
