package remote_test

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/consensys/gnark-crypto/ecc"
	"github.com/consensys/gnark/backend"
	"github.com/consensys/gnark/backend/groth16"
	"github.com/consensys/gnark/backend/solidity"

	. "proofmill/internal/examples"
	"proofmill/remote"
)

type folder struct {
	*testing.T
	path string
}

func newFolder(t *testing.T) folder {
	return folder{t, t.TempDir()}
}

func (f folder) write(name string, contents []byte) {
	Check(os.WriteFile(filepath.Join(f.path, name), contents, 0o600))
}

func (f folder) read(name string) []byte {
	return Must(os.ReadFile(filepath.Join(f.path, name)))
}

func contents(write func(io.Writer) (int64, error)) []byte {
	var file bytes.Buffer
	Must(write(&file))
	return file.Bytes()
}

func (f folder) export(name string, s Setup, opts ...backend.ProverOption) {
	var matrices bytes.Buffer
	Check(remote.WriteMatrices(&matrices, s.CCS, s.VK, opts...))
	f.write(name+".matrices", matrices.Bytes())
	f.write(name+".pk", contents(s.PK.WriteTo))
	f.write(name+".vk", contents(s.VK.WriteTo))
}

func (f folder) solve(s Setup, opts ...backend.ProverOption) {
	var solved bytes.Buffer
	Check(remote.WriteSolved(&solved, s.CCS, s.PK, s.Witness(NewCommitted(5)), opts...))
	f.write("w.solved", solved.Bytes())
}

func (f folder) command(line string) *exec.Cmd {
	program := os.Getenv("PROOFMILL_TEST_PROGRAM")
	if program == "" {
		f.Fatal("scripts/test_go.sh sets PROOFMILL_TEST_PROGRAM")
	}
	command := exec.Command(program, strings.Fields(line)...)
	command.Dir = f.path
	return command
}

func (f folder) expect(line string, status int, words string) {
	f.Helper()
	command := f.command(line)
	output, _ := command.CombinedOutput()
	if command.ProcessState.ExitCode() != status || !bytes.Contains(output, []byte(words)) {
		f.Errorf("%s: %v: %s\nwant status %d and %q", line, command.ProcessState, output, status, words)
	}
}

const (
	prove  = "gnark prove c.pk c.matrices w.solved proof.bin public.json"
	verify = "gnark verify c.vk public.json proof.bin"
)

func (f folder) gnarkAccepts(s Setup, opts ...backend.VerifierOption) {
	proof := groth16.NewProof(s.Curve)
	Must(proof.ReadFrom(bytes.NewReader(f.read("proof.bin"))))
	Check(groth16.Verify(proof, s.VK, Must(s.Witness(NewCommitted(5)).Public()), opts...))
	if !bytes.Equal(f.read("proof.bin"), contents(proof.WriteRawTo)) {
		f.Error("gnark writes the proof otherwise")
	}
}

func TestCommands(t *testing.T) {
	for _, curve := range Curves {
		f, s := newFolder(t), NewSetup(curve, &Committed{})
		f.export("c", s)
		f.solve(s)
		for range 2 {
			f.expect(prove, 0, "OK!")
		}
		f.gnarkAccepts(s)
		f.expect(verify, 0, "valid")

		theirs := Must(groth16.Prove(s.CCS, s.PK, s.Witness(NewCommitted(5))))
		f.write("c.vk", contents(s.VK.WriteRawTo))
		compressed := contents(theirs.WriteTo)
		f.write("proof.bin", compressed)
		f.expect(verify, 0, "valid")
		// The other sign of the proof of knowledge, and then of the last commitment.
		size, sign := 48, byte(0x20)
		if curve == ecc.BN254 {
			size, sign = 32, 0x40
		}
		for _, back := range []int{size, 2 * size} {
			changed := slices.Clone(compressed)
			changed[len(changed)-back] ^= sign
			f.write("proof.bin", changed)
			f.expect(verify, 1, "not valid")
		}
		f.write("proof.bin", compressed)
		f.write("public.json", bytes.Replace(f.read("public.json"), []byte("5025"), []byte("5026"), 1))
		f.expect(verify, 1, "not valid")
	}
}

func TestCommandsWithoutCommitments(t *testing.T) {
	for _, curve := range Curves {
		f, s := newFolder(t), NewSetup(curve, &Cube{})
		f.export("c", s)
		var solved bytes.Buffer
		Check(remote.WriteSolved(&solved, s.CCS, nil, s.Witness(NewCube(3))))
		f.write("w.solved", solved.Bytes())
		f.expect(prove, 0, "OK!")
		f.expect(verify, 0, "valid")
		theirs := contents(Must(groth16.Prove(s.CCS, s.PK, s.Witness(NewCube(3)))).WriteRawTo)
		if ours := f.read("proof.bin"); len(ours) != len(theirs) || !bytes.HasSuffix(ours, theirs[(len(theirs)-4)*4/5:]) {
			t.Error("gnark writes the empty proof of knowledge otherwise")
		}
	}
}

func TestTheMatricesNameTheHash(t *testing.T) {
	f, s := newFolder(t), NewSetup(ecc.BN254, &Committed{})
	for name, option := range map[string]backend.ProverOption{
		"keccak256": solidity.WithProverTargetSolidityVerifier(backend.GROTH16),
		"sha256":    backend.WithProverHashToFieldFunction(sha256.New()),
	} {
		f.export("c", s, option)
		f.solve(s)
		f.expect(prove, 1, "another hash")
		f.solve(s, option)
		f.expect(prove, 0, "OK!")
		f.expect(verify+" --hash "+name, 0, "valid")
		f.expect(verify, 1, "not valid")
	}
	own := backend.WithProverHashToFieldFunction(sha512.New())
	f.export("c", s, own)
	f.solve(s, own)
	f.expect(prove, 0, "OK!")
	f.gnarkAccepts(s, backend.WithVerifierHashToFieldFunction(sha512.New()))
}

func TestBadFiles(t *testing.T) {
	f, s := newFolder(t), NewSetup(ecc.BN254, &Committed{})
	f.export("c", s)
	f.export("cube", NewSetup(ecc.BN254, &Cube{}))
	f.export("bls", NewSetup(ecc.BLS12_381, &Cube{}))
	f.solve(s)
	outputs := " proof.bin public.json"
	f.expect("gnark prove c.matrices c.pk w.solved"+outputs, 2, "c.pk: is gnark's proving key, but should be")
	f.expect("gnark prove c.vk c.matrices w.solved"+outputs, 2, "c.vk: ")
	f.expect("gnark prove cube.pk c.matrices w.solved"+outputs, 2, "one setup")
	f.expect("gnark prove cube.pk cube.matrices w.solved"+outputs, 2, "w.solved: has ")
	f.expect("gnark prove bls.pk bls.matrices w.solved"+outputs, 2, "w.solved: is over another prime")
	f.expect("gnark prove c.pk c.matrices w.solved c.vk public.json", 2, "c.vk")
	f.expect("groth16 prove c.pk w.solved", 2, "proofmill gnark prove")
	f.expect("gnark verify c.pk c.vk c.vk", 2, "should be gnark's verifying key")

	for _, name := range []string{"c.matrices", "w.solved"} {
		good := f.read(name)
		change := func(at int, bits byte) []byte {
			changed := slices.Clone(good)
			changed[at] ^= bits
			return changed
		}
		f.write(name, good[:len(good)-1])
		f.expect(prove, 2, name+": is cut short")
		f.write(name, append(slices.Clone(good), 0))
		f.expect(prove, 2, "more bytes")
		f.write(name, change(4, 2))
		f.expect(prove, 2, "version 3")
		f.write(name, change(len(good)-1, 0xc0))
		f.expect(prove, 2, "damaged")
		f.write(name, good)
	}
	solved := f.read("w.solved")
	solved[len(solved)-32] ^= 1
	f.write("w.solved", solved)
	f.expect(prove, 1, "w.solved: no valid proof")
	if _, err := os.Stat(filepath.Join(f.path, "proof.bin")); !errors.Is(err, os.ErrNotExist) {
		t.Error("a failure left a proof")
	}

	f.write("c.vk", append(f.read("c.vk"), 0))
	f.expect("gnark verify c.vk c.vk c.vk", 2, "gnark 0.14, 0.15 and 0.16")
}

func (f folder) serve() string {
	command := f.command("serve -q --keys . --listen 127.0.0.1:0")
	command.Env = append(os.Environ(), "PROOFMILL_TOKEN="+token)
	command.Stderr = os.Stderr
	output := Must(command.StdoutPipe())
	Check(command.Start())
	f.Cleanup(func() {
		Check(command.Process.Signal(os.Interrupt))
		Check(command.Wait())
	})
	line := Must(bufio.NewReader(output).ReadString('\n'))
	return strings.TrimSpace(strings.TrimPrefix(line, "Listening on "))
}

const token = "a-token-that-is-for-tests-only"

func call(method, address, mediaType string, body []byte) []byte {
	request := Must(http.NewRequest(method, address, bytes.NewReader(body)))
	request.Header.Set("Authorization", "Bearer "+token)
	request.Header.Set("Content-Type", mediaType)
	response := Must(http.DefaultClient.Do(request))
	defer response.Body.Close()
	return Must(io.ReadAll(response.Body))
}

func TestTheService(t *testing.T) {
	f, s := newFolder(t), NewSetup(ecc.BLS12_377, &Committed{})
	f.export("c", s)
	f.solve(s)
	// A key alone is no circuit.
	f.write("stray.pk", []byte("anything"))
	address := f.serve()

	small, stored := groth16.NewProvingKey(s.Curve), contents(Must(remote.CommitmentKeys(s.PK)).WriteTo)
	Must(small.ReadFrom(bytes.NewReader(stored)))
	client := remote.Client{URL: address, Token: token, Name: "c", Circuit: s.CCS, ProvingKey: small, VerifyingKey: s.VK}
	full := s.Witness(NewCommitted(9))
	Check(groth16.Verify(Must(client.Prove(t.Context(), full)), s.VK, Must(full.Public())))

	refused := func(client remote.Client, code int, opts ...backend.ProverOption) {
		t.Helper()
		var refusal *remote.Refusal
		if _, err := client.Prove(t.Context(), full, opts...); !errors.As(err, &refusal) || refusal.Code != code {
			t.Errorf("got %v, want status %d", err, code)
		}
	}
	refused(client, 422, backend.WithProverHashToFieldFunction(sha256.New()))
	stranger, lost, keyless := client, client, client
	stranger.Token, lost.Name, keyless.ProvingKey = "", "../c?", nil
	refused(stranger, 401)
	refused(lost, 404)
	if _, err := keyless.Prove(t.Context(), full); err == nil || !strings.Contains(err.Error(), "proving key") {
		t.Error(err)
	}

	circuit := address + "/v1/circuits/c"
	answer := call("POST", circuit+"/prove", "application/octet-stream", f.read("w.solved"))
	for statement, verdict := range map[string]string{
		string(answer): `{"valid":true}`,
		strings.Replace(string(answer), `"5025"`, `"5026"`, 1): `"valid":false`,
	} {
		if got := call("POST", circuit+"/verify", "application/json", []byte(statement)); !bytes.Contains(got, []byte(verdict)) {
			t.Errorf("%s gave %s", statement, got)
		}
	}
	var listing []struct{ Name, Protocol, Curve string }
	Check(json.Unmarshal(call("GET", address+"/v1/circuits", "", nil), &listing))
	if len(listing) != 1 || listing[0].Protocol != "gnark" || listing[0].Curve != "bls12377" {
		t.Error(listing)
	}

	// The limit on the whole test ends this if the new files are never read.
	next := NewSetup(s.Curve, &Committed{})
	f.export("c", next)
	for !bytes.Equal(call("GET", circuit+"/verification-key", "", nil), contents(next.VK.WriteRawTo)) {
		time.Sleep(50 * time.Millisecond)
	}
	client.ProvingKey, client.VerifyingKey = next.PK, next.VK
	Must(client.Prove(t.Context(), full))
}
