template ToBits(n) {
    signal input in;
    signal output out[n];
    var sum = 0;
    for (var i = 0; i < n; i++) {
        out[i] <-- (in >> i) & 1;
        out[i] * (out[i] - 1) === 0;
        sum += out[i] * (1 << i);
    }
    sum === in;
}

template FromBits(n) {
    signal input in[n];
    signal output out;
    var sum = 0;
    for (var i = n - 1; i >= 0; i--) sum = 2 * sum + in[i];
    out <== sum;
}

template IsZero() {
    signal input in;
    signal output out;
    signal inverse;
    inverse <-- in == 0 ? 0 : 1 / in;
    out <== 1 - in * inverse;
    in * out === 0;
}

// Whether one word of n bits is below another.
template Below(n) {
    signal input in[2];
    signal output out;
    component bits = ToBits(n + 1);
    bits.in <== (1 << n) + in[1] - in[0] - 1;
    out <== bits.out[n];
}

// The sum of three rows of bits, from their parities and majorities.
template Add3(n) {
    signal input in[3][n];
    signal output out[n + 2];
    signal both[n];
    signal parity[n];
    signal majority[n];
    var sum = 0;
    for (var i = 0; i < n; i++) {
        both[i] <== in[0][i] * in[1][i];
        var differ = in[0][i] + in[1][i] - 2 * both[i];
        parity[i] <== differ + in[2][i] * (1 - 2 * differ);
        majority[i] <== both[i] + in[2][i] * differ;
        sum += (parity[i] + 2 * majority[i]) * 2 ** i;
    }
    component bits = ToBits(n + 2);
    bits.in <== sum;
    for (var i = 0; i < n + 2; i++) out[i] <== bits.out[i];
}

// The product of two integers of two limbs, in four limbs of n bits.
template Multiply(n) {
    signal input in[2][2];
    signal output out[4];
    signal product[2][2];
    var column[4] = [0, 0, 0, 0];
    for (var i = 0; i < 2; i++) {
        for (var j = 0; j < 2; j++) {
            product[i][j] <== in[0][i] * in[1][j];
            column[i + j] += product[i][j];
        }
    }
    var carry = 0;
    for (var i = 0; i < 4; i++) {
        out[i] <-- (column[i] + carry) % (1 << n);
        carry = (column[i] + carry) \ (1 << n);
    }
}

// With no inputs, it runs as soon as it is made.
template Powers(n) {
    signal output out[3];
    for (var i = 0; i < 3; i++) out[i] <== (n + 2) ** (40 * i + 1);
}

