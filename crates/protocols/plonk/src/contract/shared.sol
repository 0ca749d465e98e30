// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity >=0.7.0 <0.9.0;

/// @title What the verifiers of PLONK and FFLONK share
/// @notice Its body is spliced into each of them
abstract contract Shared {
    // The order of the groups. A number and that number plus R would act alike.
    uint256 private constant R =
        21888242871839275222246405745257275088548364400416034343698204186575808495617;
    // The prime of the coordinates.
    uint256 private constant Q =
        21888242871839275222246405745257275088696311157297823662689037894645226208583;

    // The domain is the 2^LOG_SIZE powers of OMEGA. K1 and K2 shift it for the second and third columns.
    uint256 private constant LOG_SIZE = __LOG_SIZE__;
    uint256 private constant OMEGA = __OMEGA__;
    uint256 private constant K1 = __K1__;
    uint256 private constant K2 = __K2__;
    uint256 private constant SIGNALS = __COUNT__;

    // The precompiles of EIP-196 and EIP-197.
    uint256 private constant ADD = 6;
    uint256 private constant MULTIPLY = 7;
    uint256 private constant PAIRING = 8;

    // A running sum in G1, then room for a term, and whether a precompile has refused one.
    struct Sum {
        uint256 x;
        uint256 y;
        uint256 termX;
        uint256 termY;
        uint256 weight;
        bool failed;
    }

    // With d(i) = n (xi - OMEGA^i) for each signal's row, and at least for row 0:
    struct Lagrange {
        // The product of the d(i).
        uint256 denominators;
        // The sum of signal[i] OMEGA^i / d(i), and 1 / d(0), both times that product.
        uint256 signals;
        uint256 first;
        // xi^n - 1.
        uint256 vanishing;
    }

    // Whether every number is reduced, and every point on the curve or the identity. A precompile would
    // refuse the others too, but only by using up the gas.
    function _areInRange(
        uint256[24] memory proof,
        uint256 firstScalar,
        uint256[__LENGTH__] calldata signals
    ) private pure returns (bool valid) {
        valid = signals.length == SIGNALS;
        for (uint256 i = 0; i < signals.length; ++i) valid = valid && signals[i] < R;
        // solhint-disable-next-line no-inline-assembly
        assembly {
            let word := proof
            for {} lt(word, add(proof, shl(5, firstScalar))) { word := add(word, 0x40) } {
                let x := mload(word)
                let y := mload(add(word, 0x20))
                let fits := eq(mulmod(y, y, Q), addmod(mulmod(mulmod(x, x, Q), x, Q), 3, Q))
                valid := and(valid, or(iszero(or(x, y)), and(fits, and(lt(x, Q), lt(y, Q)))))
            }
            for {} lt(word, add(proof, 0x300)) { word := add(word, 0x20) } {
                valid := and(valid, lt(mload(word), R))
            }
        }
    }

    // The hash of `start` and of `count` words of the proof.
    function _challenge(
        bytes memory start,
        uint256[24] memory proof,
        uint256 first,
        uint256 count
    ) private pure returns (uint256 result) {
        // solhint-disable-next-line no-inline-assembly
        assembly {
            // Nothing has been allocated since `start`, so the words go right after it.
            let end := add(add(start, 0x20), mload(start))
            let from := add(proof, shl(5, first))
            for { let offset := 0 } lt(offset, shl(5, count)) { offset := add(offset, 0x20) } {
                mstore(add(end, offset), mload(add(from, offset)))
            }
            result := mod(keccak256(add(start, 0x20), add(mload(start), shl(5, count))), R)
        }
    }

    function _lagrange(
        uint256[__LENGTH__] calldata signals,
        uint256 xi
    ) private pure returns (Lagrange memory basis) {
        basis.denominators = mulmod(1 << LOG_SIZE, _minus(xi, 1), R);
        basis.first = 1;
        uint256 root = 1;
        for (uint256 i = 0; i < signals.length; ++i) {
            if (i == 0) {
                basis.signals = signals[i];
                continue;
            }
            root = mulmod(root, OMEGA, R);
            uint256 denominator = mulmod(1 << LOG_SIZE, _minus(xi, root), R);
            uint256 term = mulmod(mulmod(signals[i], root, R), basis.denominators, R);
            basis.signals = _timesPlus(basis.signals, denominator, term);
            basis.denominators = mulmod(basis.denominators, denominator, R);
            basis.first = mulmod(basis.first, denominator, R);
        }
        // solhint-disable-next-line no-inline-assembly
        assembly {
            for { let left := LOG_SIZE } left { left := sub(left, 1) } { xi := mulmod(xi, xi, R) }
        }
        basis.vanishing = _minus(xi, 1);
    }

    function _minus(uint256 a, uint256 b) private pure returns (uint256 result) {
        // solhint-disable-next-line no-inline-assembly
        assembly {
            result := addmod(a, sub(R, b), R)
        }
    }

    function _timesPlus(uint256 a, uint256 b, uint256 c) private pure returns (uint256 result) {
        // solhint-disable-next-line no-inline-assembly
        assembly {
            result := addmod(mulmod(a, b, R), c, R)
        }
    }

    // cell + beta name + gamma.
    function _named(
        uint256 cell,
        uint256 name,
        uint256 beta,
        uint256 gamma
    ) private pure returns (uint256 result) {
        // solhint-disable-next-line no-inline-assembly
        assembly {
            result := addmod(add(cell, gamma), mulmod(beta, name, R), R)
        }
    }

    function _add(Sum memory sum, uint256 x, uint256 y, uint256 weight) private view {
        // solhint-disable-next-line no-inline-assembly
        assembly {
            let term := add(sum, 0x40)
            mstore(term, x)
            mstore(add(term, 0x20), y)
            mstore(add(term, 0x40), weight)
            let done := 1
            if sub(weight, 1) { done := staticcall(gas(), MULTIPLY, term, 0x60, term, 0x40) }
            done := and(done, staticcall(gas(), ADD, sum, 0x80, sum, 0x40))
            if iszero(done) { mstore(add(sum, 0xa0), 1) }
        }
    }

    // Whether e(opened, tau H) e(shifted, -H) = 1.
    function _pairs(Sum memory opened, Sum memory shifted) private view returns (bool valid) {
        if (opened.failed || shifted.failed) return false;
        uint256[12] memory pairs;
        (pairs[0], pairs[1], pairs[6], pairs[7]) = (opened.x, opened.y, shifted.x, shifted.y);
        __IN_G2__();
        // solhint-disable-next-line no-inline-assembly
        assembly {
            valid := staticcall(gas(), PAIRING, pairs, 0x180, pairs, 0x20)
            valid := and(valid, eq(mload(pairs), 1))
        }
    }
}
