package circuit

import (
	"bufio"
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
const version = 1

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

func count(n int) []byte {
	return binary.LittleEndian.AppendUint64(nil, uint64(n))
}

func (c *Circuit) header(magic string, fields ...int) []byte {
	prime := c.Curve.ID.ScalarField().FillBytes(make([]byte, curves.ScalarBytes))
	slices.Reverse(prime)
	return words(append(words([]byte(magic), version), prime...), fields...)
}

// WriteMatrices writes a .matrices file.
func (c *Circuit) WriteMatrices(w io.Writer, vk groth16.VerifyingKey, hash int) error {
	if err := c.CheckVerifyingKey(vk); err != nil {
		return err
	}
	var key bytes.Buffer
	if _, err := vk.WriteRawTo(&key); err != nil {
		return err
	}
	// It keeps its first error for Flush.
	out := bufio.NewWriterSize(w, 1<<20)
	internal, secret, public := c.system.GetNbVariables()
	out.Write(c.header("gnmx", hash, internal+secret+public, public-1, c.Constraints(), len(c.commitments)))
	out.Write(count(key.Len()))
	out.Write(key.Bytes())
	for _, commitment := range c.commitments {
		out.Write(words(nil, commitment.CommitmentIndex))
		out.Write(words(count(len(commitment.PrivateCommitted)), commitment.PrivateCommitted...))
	}
	out.Write(count(len(c.coefficients) / curves.ScalarBytes))
	out.Write(c.coefficients)

	var terms [2]int
	c.eachRow(func(_ int, sides [2]constraint.LinearExpression) {
		terms[0] += len(sides[0])
		terms[1] += len(sides[1])
	})
	var line []byte
	for side := range terms {
		out.Write(count(terms[side]))
		c.eachRow(func(row int, sides [2]constraint.LinearExpression) {
			line = line[:0]
			for _, term := range sides[side] {
				if term.IsConstant() {
					term.VID = 0
				}
				line = words(line, row, term.WireID(), term.CoeffID())
			}
			out.Write(line)
		})
	}
	return out.Flush()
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
