// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity >=0.7.0 <0.9.0;

/// @title Groth16 verifier
/// @notice Checks the proofs of one circuit, on BN254
/// @dev Written by proofmill. With X = IC[0] + sum of signal[j] * IC[j + 1], a proof is valid when
///
///     e(X, -gamma) * e(alpha, -beta) * e(C, -delta) * e(A, B) = 1.
///
/// The key's points in G2 are stored negated, so the proof reaches the pairing as it was given. That
/// precompile (EIP-197) refuses unreduced coordinates, and points outside their groups.
contract Groth16Verifier {
    // The order of the groups. A signal and that signal plus R would give the same X.
    uint256 private constant R =
        21888242871839275222246405745257275088548364400416034343698204186575808495617;

    // The precompiles of EIP-196 and EIP-197.
    uint256 private constant ADD = 6;
    uint256 private constant MULTIPLY = 7;
    uint256 private constant PAIRING = 8;

    /// @notice Whether the proof is valid for these public signals
    /// @dev Too little gas also gives false, and a point outside its group uses up nearly all the gas.
    /// @param _pA The proof's point A
    /// @param _pB The proof's point B
    /// @param _pC The proof's point C
    /// @param _pubSignals The circuit's outputs, then its public inputs
    /// @return True only for a valid proof
    function verifyProof(
        uint256[2] calldata _pA,
        uint256[2][2] calldata _pB,
        uint256[2] calldata _pC,
        uint256[__COUNT__] calldata _pubSignals
    ) public view returns (bool) {
        bool valid = _pubSignals.length == __COUNT__;
        // solhint-disable-next-line no-inline-assembly
        assembly {
            // Free memory takes a product at 0, the four pairs from 0x40, and IC[1] onwards from
            // 0x280, where A and B replace it at the end. A point is x then y, and in G2 each of
            // those is two words, the imaginary part first.
            let key := mload(0x40)
            __KEY__()

            // Sum X, from the last signal to the first. A multiplication wants its scalar right
            // after its point, where it overwrites a point that has been used.
            let point := add(key, __END__)
            for { let word := add(_pubSignals, __BYTES__) } gt(word, _pubSignals) {} {
                word := sub(word, 0x20)
                let signal := calldataload(word)
                mstore(point, signal)
                point := sub(point, 0x40)
                if signal {
                    valid := and(valid, lt(signal, R))
                    valid := and(valid, staticcall(gas(), MULTIPLY, point, 0x60, key, 0x40))
                    valid := and(valid, staticcall(gas(), ADD, key, 0x80, add(key, 0x40), 0x40))
                }
            }

            // Put the proof in its places, and take the product of the four pairings.
            if valid {
                calldatacopy(add(key, 0x1c0), _pC, 0x40)
                calldatacopy(add(key, 0x280), _pA, 0x40)
                calldatacopy(add(key, 0x2c0), _pB, 0x80)
                valid := staticcall(gas(), PAIRING, add(key, 0x40), 0x300, key, 0x20)
                valid := and(valid, eq(mload(key), 1))
            }
        }
        return valid;
    }
}
