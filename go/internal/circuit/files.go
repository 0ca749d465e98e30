package circuit

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"io"
	"slices"

	"github.com/consensys/gnark/backend/groth16"
	"github.com/consensys/gnark/constraint"
	"golang.org/x/crypto/sha3"

	"proofmill/internal/curves"
)

// The layouts are beside their readers, in crates/protocols/groth16/src/gnark.
const (
	version    = 1
	countBytes = 8
	termBytes  = 12
)

// What the matrices call the hash of the commitments.
const (
	// OwnHash leaves the check of the challenges to whoever solves.
	OwnHash = iota
	rfc9380Hash
	keccak256Hash
	sha256Hash
)

// NameHash recognises the hash of the options by what it gives.
func (c *Circuit) NameHash(options Options) int {
	probe := make([]byte, c.Curve.PointBytes)
	switch digest := c.digest(options, probe); {
	case bytes.Equal(digest, c.digest(Options{}, probe)):
		return rfc9380Hash
	case bytes.Equal(digest, sum(sha3.NewLegacyKeccak256(), probe)):
		return keccak256Hash
	case bytes.Equal(digest, sum(sha256.New(), probe)):
		return sha256Hash
	}
	return OwnHash
}

func words(out []byte, values ...int) []byte {
	for _, value := range values {
		out = binary.LittleEndian.AppendUint32(out, uint32(value))
	}
	return out
}

func count(out []byte, n int) []byte {
	return binary.LittleEndian.AppendUint64(out, uint64(n))
}

func (c *Circuit) header(magic string, fields ...int) []byte {
	prime := c.Curve.ID.ScalarField().FillBytes(make([]byte, curves.ScalarBytes))
	slices.Reverse(prime)
	return words(append(words([]byte(magic), version), prime...), fields...)
}

// Matrices gives the contents of a .matrices file.
func (c *Circuit) Matrices(vk groth16.VerifyingKey, hash int) ([]byte, error) {
	if err := c.CheckVerifyingKey(vk); err != nil {
		return nil, err
	}
	var key bytes.Buffer
	if _, err := vk.WriteRawTo(&key); err != nil {
		return nil, err
	}
	internal, secret, public := c.system.GetNbVariables()
	start := c.header("gnmx", hash, internal+secret+public, public-1, c.Constraints(), len(c.commitments))
	start = append(count(start, key.Len()), key.Bytes()...)
	for _, commitment := range c.commitments {
		start = count(words(start, commitment.CommitmentIndex), len(commitment.PrivateCommitted))
		start = words(start, commitment.PrivateCommitted...)
	}
	start = append(count(start, len(c.coefficients)/curves.ScalarBytes), c.coefficients...)

	var terms [2]int
	c.eachRow(func(_ int, sides [2]constraint.LinearExpression) {
		terms[0] += len(sides[0])
		terms[1] += len(sides[1])
	})
	// Each list grows into its own part of the file, so one pass over the rows fills both.
	middle := len(start) + countBytes + termBytes*terms[0]
	file := make([]byte, middle+countBytes+termBytes*terms[1])
	lists := [2][]byte{count(append(file[:0], start...), terms[0]), count(file[:middle], terms[1])}
	c.eachRow(func(row int, sides [2]constraint.LinearExpression) {
		for side := range sides {
			for _, term := range sides[side] {
				if term.IsConstant() {
					term.VID = 0
				}
				lists[side] = words(lists[side], row, term.WireID(), term.CoeffID())
			}
		}
	})
	return file, nil
}

// eachRow visits the rows of A and B.
func (c *Circuit) eachRow(visit func(row int, sides [2]constraint.LinearExpression)) {
	rows := c.system.GetR1CIterator()
	for row, next := 0, rows.Next(); next != nil; row, next = row+1, rows.Next() {
		visit(row, [2]constraint.LinearExpression{next.L, next.R})
	}
}

// SolvedFile gives the contents of a .solved file and their length. It does not copy the wires.
func (c *Circuit) SolvedFile(s *Solution) (io.Reader, int) {
	start := append(c.header("gnwt", len(c.commitments), len(s.Wires)/curves.ScalarBytes), s.Commitments...)
	return io.MultiReader(bytes.NewReader(start), bytes.NewReader(s.Wires)), len(start) + len(s.Wires)
}
