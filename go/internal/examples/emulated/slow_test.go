//go:build slow

package emulated

import "testing"

// It has over a million constraints, for which gnark's setup takes minutes on two cores.
func TestARecursiveVerifier(t *testing.T) {
	circuit, assignment := NewRecursive(1)
	prove(t, circuit, assignment)
}
