// Times circom's C++ generator at its best: the circuit is loaded, the inputs are parsed, and the
// memory for the signals is mapped before the clock starts. It stops with the witness in memory.
//
//   warm circuit.dat input.json expected.wtns RUNS    prints the milliseconds of each run

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <iostream>
#include <iterator>
#include <string>
#include <vector>

#include "calcwit.hpp"

// circom defines these in files that have no header.
Circom_Circuit* loadCircuit(const std::string& path);
void loadJson(Circom_CalcWit* context, std::string path);
void run(Circom_CalcWit* context);

namespace {

constexpr size_t VALUE_BYTES = sizeof(FrElement::longVal);

// A run that skipped its work would otherwise pass on the values of the run before.
void forget_all_but_inputs(FrElement* signals) {
    FrElement* const inputs = signals + get_main_input_signal_start();
    std::fill(signals + 1, inputs, FrElement{});
    std::fill(inputs + get_main_input_signal_no(), signals + get_total_signal_no(), FrElement{});
}

void read_out(Circom_CalcWit& context, std::vector<char>& witness) {
    for (size_t wire = 0; wire < witness.size() / VALUE_BYTES; wire++) {
        FrElement value;
        context.getWitness(wire, &value);
        Fr_toLongNormal(&value, &value);
        std::memcpy(&witness[wire * VALUE_BYTES], value.longVal, VALUE_BYTES);
    }
}

// The values are the last section of a `.wtns` file.
bool ends_with(const std::vector<char>& file, const std::vector<char>& witness) {
    return file.size() > witness.size() &&
           std::equal(witness.begin(), witness.end(), file.end() - witness.size());
}

}  // namespace

int main(int count, char* arguments[]) {
    const int runs = count == 5 ? std::atoi(arguments[4]) : 0;
    if (runs < 1) {
        std::cerr << "usage: warm circuit.dat input.json expected.wtns RUNS\n";
        return 2;
    }
    std::ifstream stream(arguments[3], std::ios::binary);
    const std::vector<char> expected(std::istreambuf_iterator<char>(stream), {});

    // Setting the last input runs the circuit, which is the warm-up.
    Circom_CalcWit context(loadCircuit(arguments[1]));
    loadJson(&context, arguments[2]);
    std::vector<char> witness(get_size_of_witness() * VALUE_BYTES);

    for (int turn = 0; turn < runs; turn++) {
        forget_all_but_inputs(context.signalValues);
        const auto start = std::chrono::steady_clock::now();
        run(&context);
        read_out(context, witness);
        const auto time = std::chrono::steady_clock::now() - start;
        if (!ends_with(expected, witness)) {
            std::cerr << "the witness is not that of " << arguments[3] << '\n';
            return 1;
        }
        std::cout << std::chrono::duration<double, std::milli>(time).count() << '\n';
    }
}
