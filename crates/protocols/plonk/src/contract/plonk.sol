// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity >=0.7.0 <0.9.0;

/// @title PLONK verifier
/// @notice Checks the proofs of one circuit, on BN254
/// @dev Written by proofmill, after section 8.3 of ePrint 2019/953.
contract PlonkVerifier {
    // Where each part of a proof starts. A point is x then y.
    uint256 private constant COLUMNS = 0;
    uint256 private constant Z = 6;
    uint256 private constant QUOTIENT = 8;
    uint256 private constant AT_XI = 14;
    uint256 private constant AT_NEXT = 16;
    uint256 private constant A = 18;
    uint256 private constant B = 19;
    uint256 private constant C = 20;
    uint256 private constant S1 = 21;
    uint256 private constant S2 = 22;
    uint256 private constant NEXT_Z = 23;

    // The precompile of EIP-198.
    uint256 private constant POWER = 5;

    // The challenges, and what follows from them.
    struct State {
        uint256 beta;
        uint256 gamma;
        uint256 alpha;
        uint256 xi;
        uint256 v;
        uint256 u;
        uint256 vanishing;
        // alpha^2 L0(xi).
        uint256 start;
        // What the weighted sum of the commitments must open to.
        uint256 value;
    }

    /// @notice Whether the proof is valid for these public signals
    /// @dev Too little gas also gives false, or reverts.
    /// @param _proof Its nine points, then its six evaluations
    /// @param _pubSignals The circuit's outputs, then its public inputs
    /// @return True only for a valid proof
    function verifyProof(
        uint256[24] calldata _proof,
        uint256[__LENGTH__] calldata _pubSignals
    ) public view returns (bool) {
        uint256[24] memory proof = _proof;
        if (!_areInRange(proof, A, _pubSignals)) return false;
        uint256[16] memory key = _commitments();
        State memory s = _challenges(key, proof, _pubSignals);
        if (!_addSignals(s, _lagrange(_pubSignals, s.xi))) return false;

        Sum memory shifted;
        _addGates(shifted, key, proof, s);
        _addCopies(shifted, key, proof, s);
        _addEvaluated(shifted, key, proof, s);
        _add(shifted, 1, 2, _minus(0, _timesPlus(s.u, proof[NEXT_Z], s.value)));
        _add(shifted, proof[AT_XI], proof[AT_XI + 1], s.xi);
        _add(shifted, proof[AT_NEXT], proof[AT_NEXT + 1], mulmod(mulmod(s.u, s.xi, R), OMEGA, R));

        Sum memory opened;
        _add(opened, proof[AT_XI], proof[AT_XI + 1], 1);
        _add(opened, proof[AT_NEXT], proof[AT_NEXT + 1], s.u);
        return _pairs(opened, shifted);
    }

    // qM, qL, qR, qO, qC and the three sigmas.
    function _commitments() private pure returns (uint256[16] memory key) {
        __COMMITMENTS__();
    }

    function _challenges(
        uint256[16] memory key,
        uint256[24] memory proof,
        uint256[__LENGTH__] calldata signals
    ) private pure returns (State memory s) {
        s.beta = _challenge(abi.encodePacked(key, signals), proof, COLUMNS, 6);
        s.gamma = _challenge(abi.encode(s.beta), proof, 0, 0);
        s.alpha = _challenge(abi.encode(s.beta, s.gamma), proof, Z, 2);
        s.xi = _challenge(abi.encode(s.alpha), proof, QUOTIENT, 6);
        s.v = _challenge(abi.encode(s.xi), proof, A, 6);
        s.u = _challenge(abi.encode(s.v), proof, AT_XI, 4);
    }

    function _addSignals(State memory s, Lagrange memory basis) private view returns (bool done) {
        uint256[6] memory power = [32, 32, 32, basis.denominators, R - 2, R];
        // solhint-disable-next-line no-inline-assembly
        assembly {
            done := staticcall(gas(), POWER, power, 0xc0, power, 0x20)
        }
        uint256 scale = mulmod(power[0], basis.vanishing, R);
        s.vanishing = basis.vanishing;
        s.start = mulmod(mulmod(s.alpha, s.alpha, R), mulmod(basis.first, scale, R), R);
        s.value = _timesPlus(basis.signals, scale, s.start);
        return done && scale != 0;
    }

    // The gates, less the quotient times the vanishing polynomial.
    function _addGates(
        Sum memory sum,
        uint256[16] memory key,
        uint256[24] memory proof,
        State memory s
    ) private view {
        _add(sum, key[0], key[1], mulmod(proof[A], proof[B], R));
        _add(sum, key[2], key[3], proof[A]);
        _add(sum, key[4], key[5], proof[B]);
        _add(sum, key[6], key[7], proof[C]);
        _add(sum, key[8], key[9], 1);
        uint256 weight = _minus(0, s.vanishing);
        for (uint256 place = QUOTIENT; place < AT_XI; place += 2) {
            _add(sum, proof[place], proof[place + 1], weight);
            weight = _timesPlus(weight, s.vanishing, weight);
        }
    }

    function _addCopies(
        Sum memory sum,
        uint256[16] memory key,
        uint256[24] memory proof,
        State memory s
    ) private view {
        uint256 beta = mulmod(s.beta, s.xi, R);
        uint256 weight = mulmod(s.alpha, _named(proof[A], 1, beta, s.gamma), R);
        weight = mulmod(weight, _named(proof[B], K1, beta, s.gamma), R);
        weight = _timesPlus(weight, _named(proof[C], K2, beta, s.gamma), s.start);
        _add(sum, proof[Z], proof[Z + 1], addmod(weight, s.u, R));

        weight = mulmod(s.alpha, proof[NEXT_Z], R);
        weight = mulmod(weight, _named(proof[A], proof[S1], s.beta, s.gamma), R);
        weight = mulmod(weight, _named(proof[B], proof[S2], s.beta, s.gamma), R);
        _add(sum, key[14], key[15], _minus(0, mulmod(weight, s.beta, R)));
        s.value = _timesPlus(weight, addmod(proof[C], s.gamma, R), s.value);
    }

    // The three columns and two sigmas, under powers of v.
    function _addEvaluated(
        Sum memory sum,
        uint256[16] memory key,
        uint256[24] memory proof,
        State memory s
    ) private view {
        uint256 weight = 1;
        for (uint256 i = 0; i < 5; ++i) {
            weight = mulmod(weight, s.v, R);
            if (i < 3) _add(sum, proof[2 * i], proof[2 * i + 1], weight);
            else _add(sum, key[2 * i + 4], key[2 * i + 5], weight);
            s.value = _timesPlus(weight, proof[A + i], s.value);
        }
    }

    // __SHARED__
}
