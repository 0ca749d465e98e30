package groth16_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/big"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/consensys/gnark-crypto/ecc"
	"github.com/consensys/gnark/backend"
	"github.com/consensys/gnark/backend/solidity"
	"github.com/consensys/gnark/frontend"

	"proofmill/groth16"
	. "proofmill/internal/examples"
)

// gnark's verifyProof returns nothing, and its arguments differ between versions.
const judge = `
contract Judge is Verifier {
    function accepts(uint256[%d] calldata proof, uint256[%d] calldata input) external view returns (bool ok) {
        (ok, ) = address(this).staticcall(%s);
    }
}`

func numbers(file []byte) (words []string) {
	for word := range slices.Chunk(file, 32) {
		words = append(words, new(big.Int).SetBytes(word).String())
	}
	return words
}

func TestGnarksContractAccepts(t *testing.T) {
	tools := os.Getenv("PROOFMILL_TEST_TOOLS")
	if tools == "" {
		t.Fatal("scripts/tools.sh sets PROOFMILL_TEST_TOOLS")
	}
	var trials []any
	// gnark's contract takes at most one commitment.
	for _, pair := range [][2]frontend.Circuit{{&Cube{}, NewCube(3)}, {NewDense(9), NewDense(9)}} {
		s := NewSetup(ecc.BN254, pair[0])
		full := s.Witness(pair[1])
		var source, raw bytes.Buffer
		Check(s.VK.ExportSolidity(&source))
		proof := Must(groth16.Prove(s.CCS, s.PK, full, groth16.WithVerifyingKey(s.VK), solidity.WithProverTargetSolidityVerifier(backend.GROTH16)))
		Must(proof.WriteRawTo(&raw))
		words := numbers(raw.Bytes()[:256])
		if len(s.CCS.GetCommitments().CommitmentIndexes()) > 0 {
			words = append(words, numbers(raw.Bytes()[256+4:])...)
		}
		input := numbers(Must(Must(full.Public()).MarshalBinary())[12:])
		encoded := "abi.encodeWithSelector(this.verifyProof.selector, proof, input)"
		if strings.Contains(source.String(), "bytes calldata proof") {
			encoded = "abi.encodeWithSelector(this.verifyProof.selector, abi.encodePacked(proof), input)"
		}
		fmt.Fprintf(&source, judge, len(words), len(input), encoded)
		trials = append(trials, map[string]any{
			"source": source.String(), "contract": "Judge", "function": "accepts", "compiler": "solc",
			"settings": map[string]any{"optimizer": map[string]any{"enabled": true}},
			"calls":    [][][]string{{words, input}, {words, {"4"}}},
		})
	}

	node := exec.Command("node", "--eval", string(Must(os.ReadFile("../../crates/testing/testkit/src/evm.cjs"))))
	node.Dir, node.Stdin, node.Stderr = filepath.Join(tools, "evm"), bytes.NewReader(Must(json.Marshal(trials))), os.Stderr
	var reports []struct {
		Complaints []string
		Calls      []struct{ Answer int }
	}
	Check(json.Unmarshal(Must(node.Output()), &reports))
	for i := range trials {
		if calls := reports[i].Calls; len(calls) != 2 || calls[0].Answer != 1 || calls[1].Answer != 0 {
			t.Errorf("%+v", reports[i])
		}
	}
}
