// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity >=0.7.0 <0.9.0;

/// @title FFLONK verifier
/// @notice Checks the proofs of one circuit, on BN254
/// @dev Written by proofmill, after ePrint 2021/1167. C0, C1 and C2 interleave 8, 4 and 3 polynomials. The
/// values of those at xi, and at xi OMEGA for C2, are the remainders by Z0 = X^8 - xi, Z1 = X^4 - xi and
/// Z2 = (X^3 - xi)(X^3 - xi OMEGA).
contract FflonkVerifier {
    // Where each part of a proof starts. A point is x then y.
    uint256 private constant C1 = 0;
    uint256 private constant C2 = 2;
    uint256 private constant W1 = 4;
    uint256 private constant W2 = 6;
    uint256 private constant QL = 8;
    uint256 private constant QR = 9;
    uint256 private constant QM = 10;
    uint256 private constant QO = 11;
    uint256 private constant QC = 12;
    uint256 private constant S1 = 13;
    uint256 private constant S2 = 14;
    uint256 private constant S3 = 15;
    uint256 private constant A = 16;
    uint256 private constant B = 17;
    uint256 private constant C = 18;
    uint256 private constant Z = 19;
    uint256 private constant NEXT_Z = 20;
    uint256 private constant NEXT_T1 = 21;
    uint256 private constant NEXT_T2 = 22;
    uint256 private constant INV = 23;

    // INV inverts OF_INV xi^20 Z0 Z1^2 Z2^2 (xi^n - 1) times the signals' denominators, with each Z at y.
    uint256 private constant OF_INV = __OF_INV__;
    // 1 / (OMEGA - 1).
    uint256 private constant OVER_STEP = __OVER_STEP__;

    // The challenges, and what follows from them.
    struct State {
        uint256 beta;
        uint256 gamma;
        uint256 xi;
        uint256 alpha;
        uint256 y;
        // y^3 - xi.
        uint256 cubic;
        uint256 z0;
        // Z1, Z2, xi, xi^n - 1 and the signals' denominators, and later the inverse of each.
        uint256[5] over;
    }

    /// @notice Whether the proof is valid for these public signals
    /// @dev Too little gas also gives false, or reverts.
    /// @param proof Its four points, then its fifteen evaluations and an inverse
    /// @param pubSignals The circuit's outputs, then its public inputs
    /// @return True only for a valid proof
    function verifyProof(
        bytes32[24] calldata proof,
        uint256[__LENGTH__] calldata pubSignals
    ) public view returns (bool) {
        uint256[24] memory words;
        // solhint-disable-next-line no-inline-assembly
        assembly {
            calldatacopy(words, proof, 0x300)
        }
        if (!_areInRange(words, QL, pubSignals)) return false;
        uint256[2] memory key = _commitments();
        State memory s = _challenges(key, words, pubSignals);
        Lagrange memory basis = _lagrange(pubSignals, s.xi);
        if (!_invert(s, basis, words[INV])) return false;
        return _opens(key, words, s, basis);
    }

    // C0.
    function _commitments() private pure returns (uint256[2] memory key) {
        __COMMITMENTS__();
    }

    function _challenges(
        uint256[2] memory key,
        uint256[24] memory proof,
        uint256[__LENGTH__] calldata signals
    ) private pure returns (State memory s) {
        s.beta = _challenge(abi.encodePacked(key, signals), proof, C1, 2);
        s.gamma = _challenge(abi.encode(s.beta), proof, 0, 0);
        uint256 seed = _challenge(abi.encode(s.gamma), proof, C2, 2);
        s.xi = _power(seed, 24);
        s.alpha = _challenge(abi.encode(seed), proof, QL, 15);
        s.y = _challenge(abi.encode(s.alpha), proof, W1, 2);
    }

    function _power(uint256 base, uint256 exponent) private pure returns (uint256 result) {
        // solhint-disable-next-line no-inline-assembly
        assembly {
            for { result := 1 } exponent { exponent := shr(1, exponent) } {
                if and(exponent, 1) { result := mulmod(result, base, R) }
                base := mulmod(base, base, R)
            }
        }
    }

    // Checks the proof's inverse, and peels the five that are needed off it.
    function _invert(State memory s, Lagrange memory basis, uint256 inv) private pure returns (bool) {
        uint256 cube = _power(s.y, 3);
        s.cubic = _minus(cube, s.xi);
        s.z0 = _minus(_power(s.y, 8), s.xi);
        uint256[5] memory over = s.over;
        over[0] = _minus(mulmod(cube, s.y, R), s.xi);
        over[1] = mulmod(s.cubic, _minus(cube, mulmod(s.xi, OMEGA, R)), R);
        (over[2], over[3], over[4]) = (s.xi, basis.vanishing, basis.denominators);
        inv = mulmod(mulmod(inv, OF_INV, R), _power(s.xi, 19), R);
        inv = mulmod(mulmod(inv, s.z0, R), mulmod(over[0], over[1], R), R);

        uint256[5] memory before;
        uint256 product = 1;
        for (uint256 i = 0; i < 5; ++i) {
            before[i] = product;
            product = mulmod(product, over[i], R);
        }
        if (mulmod(product, inv, R) != 1) return false;
        for (uint256 i = 5; i > 0; ) {
            --i;
            product = mulmod(inv, before[i], R);
            inv = mulmod(inv, over[i], R);
            over[i] = product;
        }
        return true;
    }

    function _opens(
        uint256[2] memory key,
        uint256[24] memory proof,
        State memory s,
        Lagrange memory basis
    ) private view returns (bool) {
        Sum memory shifted;
        _add(shifted, key[0], key[1], 1);
        uint256 value = _remainder0(proof, s.y);

        uint256 weight = mulmod(mulmod(s.alpha, s.z0, R), s.over[0], R);
        _add(shifted, proof[C1], proof[C1 + 1], weight);
        value = _timesPlus(weight, _remainder1(proof, s, basis), value);

        weight = mulmod(mulmod(mulmod(s.alpha, s.alpha, R), s.z0, R), s.over[1], R);
        _add(shifted, proof[C2], proof[C2 + 1], weight);
        value = _timesPlus(weight, _remainder2(proof, s, basis), value);

        _add(shifted, 1, 2, _minus(0, value));
        _add(shifted, proof[W1], proof[W1 + 1], _minus(0, s.z0));
        _add(shifted, proof[W2], proof[W2 + 1], s.y);
        Sum memory opened;
        (opened.x, opened.y) = (proof[W2], proof[W2 + 1]);
        return _pairs(opened, shifted);
    }

    function _remainder0(uint256[24] memory proof, uint256 y) private pure returns (uint256 sum) {
        sum = _timesPlus(_timesPlus(proof[S3], y, proof[S2]), y, proof[S1]);
        sum = _timesPlus(_timesPlus(sum, y, proof[QC]), y, proof[QM]);
        sum = _timesPlus(_timesPlus(sum, y, proof[QO]), y, proof[QR]);
        sum = _timesPlus(sum, y, proof[QL]);
    }

    // Its last coefficient is the quotient of the gates.
    function _remainder1(
        uint256[24] memory proof,
        State memory s,
        Lagrange memory basis
    ) private pure returns (uint256 sum) {
        sum = _timesPlus(_timesPlus(proof[QM], proof[B], proof[QL]), proof[A], proof[QC]);
        sum = _timesPlus(proof[QO], proof[C], _timesPlus(proof[QR], proof[B], sum));
        sum = _minus(mulmod(sum, s.over[3], R), mulmod(basis.signals, s.over[4], R));
        sum = _timesPlus(_timesPlus(sum, s.y, proof[C]), s.y, proof[B]);
        sum = _timesPlus(sum, s.y, proof[A]);
    }

    // The line through the values at xi, of which the verifier finds two, and those at xi OMEGA.
    function _remainder2(
        uint256[24] memory proof,
        State memory s,
        Lagrange memory basis
    ) private pure returns (uint256) {
        uint256 here = mulmod(mulmod(_minus(proof[Z], 1), basis.first, R), s.over[4], R);
        here = _timesPlus(mulmod(_copies(proof, s), s.over[3], R), s.y, here);
        here = _timesPlus(here, s.y, proof[Z]);
        uint256 next = _timesPlus(proof[NEXT_T2], s.y, proof[NEXT_T1]);
        next = _timesPlus(next, s.y, proof[NEXT_Z]);
        uint256 share = mulmod(mulmod(s.cubic, s.over[2], R), OVER_STEP, R);
        return _timesPlus(_minus(next, here), share, here);
    }

    function _copies(uint256[24] memory proof, State memory s) private pure returns (uint256) {
        uint256 beta = mulmod(s.beta, s.xi, R);
        uint256 own = mulmod(proof[Z], _named(proof[A], 1, beta, s.gamma), R);
        own = mulmod(own, _named(proof[B], K1, beta, s.gamma), R);
        own = mulmod(own, _named(proof[C], K2, beta, s.gamma), R);
        uint256 permuted = mulmod(proof[NEXT_Z], _named(proof[A], proof[S1], s.beta, s.gamma), R);
        permuted = mulmod(permuted, _named(proof[B], proof[S2], s.beta, s.gamma), R);
        permuted = mulmod(permuted, _named(proof[C], proof[S3], s.beta, s.gamma), R);
        return _minus(own, permuted);
    }

    // __SHARED__
}
