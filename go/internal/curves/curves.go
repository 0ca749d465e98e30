// Package curves hides which of gnark's curves a circuit is on. Scalars and points pass through it
// as the bytes that they take in memory, which is how the C library wants them.
package curves

import (
	"fmt"
	"hash"
	"math/big"
	"reflect"
	"unsafe"

	"github.com/consensys/gnark-crypto/ecc"
	"github.com/consensys/gnark/backend/groth16"
	"github.com/consensys/gnark/constraint"
)

// ScalarBytes is the size of a scalar on each of the three curves.
const ScalarBytes = 32

// Curve is all that differs between them.
type Curve struct {
	ID ecc.ID
	// PointBytes is the size of a point of G1.
	PointBytes int
	// NewHash makes gnark's default hash to the scalars.
	NewHash func(tag []byte) hash.Hash
	// IsVector says whether a witness's values are scalars of this curve.
	IsVector func(values any) bool
	// Scalars converts a hint's inputs.
	Scalars func(values []*big.Int) []byte
	// Marshal gives a point as gnark hashes it.
	Marshal func(point []byte) []byte
	// Solution gives the wires, and then the values of the rows of A, B and C.
	Solution func(solution any) [4][]byte
	// Commit makes a commitment on the CPU.
	Commit func(pk groth16.ProvingKey, index int, values []byte) ([]byte, error)
	// Trim gives a key with nothing but the bases of the commitments.
	Trim func(pk groth16.ProvingKey) (groth16.ProvingKey, error)

	unpack func(ccs constraint.ConstraintSystem) (system *constraint.System, coefficients []byte)
}

var all = []*Curve{&onBN254, &onBLS12381, &onBLS12377}

// Of finds the curve of a compiled circuit, with its instructions and its table of coefficients.
func Of(ccs constraint.ConstraintSystem) (*Curve, *constraint.System, []byte, error) {
	if !IsNil(ccs) {
		for _, curve := range all {
			if system, coefficients := curve.unpack(ccs); system != nil {
				return curve, system, coefficients, nil
			}
		}
	}
	return nil, nil, nil, fmt.Errorf("proofmill: the circuit (%T) is nil, or not on BN254, BLS12-381 or BLS12-377", ccs)
}

// Named finds a curve by gnark's name for it.
func Named(id ecc.ID) (*Curve, error) {
	for _, curve := range all {
		if curve.ID == id {
			return curve, nil
		}
	}
	return nil, fmt.Errorf("proofmill: %s is not BN254, BLS12-381 or BLS12-377", id)
}

// IsNil says whether an interface is empty or holds a nil pointer.
func IsNil(value any) bool {
	held := reflect.ValueOf(value)
	return !held.IsValid() || held.Kind() == reflect.Pointer && held.IsNil()
}

// memory views values that hold no pointers as bytes.
func memory[T any](values []T) []byte {
	var one T
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), len(values)*int(unsafe.Sizeof(one)))
}

// view undoes memory.
func view[T any](bytes []byte) []T {
	var one T
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(bytes))), len(bytes)/int(unsafe.Sizeof(one)))
}

func is[T any](value any) bool {
	_, ok := value.(T)
	return ok
}

func scalars[E any, Pointer interface {
	*E
	SetBigInt(*big.Int) *E
}](values []*big.Int) []byte {
	elements := make([]E, len(values))
	for i, value := range values {
		Pointer(&elements[i]).SetBigInt(value)
	}
	return memory(elements)
}

func marshal[P any, Pointer interface {
	*P
	Marshal() []byte
}](bytes []byte) []byte {
	point := make([]P, 1)
	copy(memory(point), bytes)
	return Pointer(&point[0]).Marshal()
}

func commit[E, P, K any, Pointer interface {
	*K
	Commit([]E) (P, error)
}](keys []K, index int, values []byte) ([]byte, error) {
	if index >= len(keys) {
		return nil, fmt.Errorf("proofmill: the proving key has no commitment %d; use the circuit's own key", index)
	}
	point, err := Pointer(&keys[index]).Commit(view[E](values))
	return memory([]P{point}), err
}

func otherKey(pk groth16.ProvingKey, id ecc.ID) error {
	return fmt.Errorf("proofmill: the proving key (%T) is nil, or not gnark's on %s", pk, id)
}
