package remote

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"sync"

	"github.com/consensys/gnark/backend"
	"github.com/consensys/gnark/backend/groth16"
	"github.com/consensys/gnark/backend/witness"
	"github.com/consensys/gnark/constraint"
)

// Client solves one circuit here, and has `proofmill serve` prove it. The service sees the whole
// witness. Any number of goroutines may use a Client at once.
type Client struct {
	// URL is that of the service, such as http://127.0.0.1:8080.
	URL string
	// Token is the service's bearer token, if it has one.
	Token string
	// HTTP is http.DefaultClient if nil.
	HTTP *http.Client
	// Name is that of the files NAME.pk and NAME.matrices in the service's folder.
	Name    string
	Circuit constraint.ConstraintSystem
	// ProvingKey need hold only its CommitmentKeys. It may be nil if the circuit has no commitments.
	ProvingKey   groth16.ProvingKey
	VerifyingKey groth16.VerifyingKey
}

// Refusal is an answer of the service other than a proof.
type Refusal struct {
	// Code is the HTTP status. After 429 or 503, try again later.
	Code    int
	Message string
}

func (r *Refusal) Error() string {
	return fmt.Sprintf("proofmill: the service answered %d: %s", r.Code, r.Message)
}

// Prove gives a proof that gnark has verified here. ctx ends the request, but not the solver.
func (c *Client) Prove(ctx context.Context, fullWitness witness.Witness, opts ...backend.ProverOption) (groth16.Proof, error) {
	compiled, options, err := parse(c.Circuit, opts)
	if err != nil {
		return nil, err
	}
	if err := compiled.CheckVerifyingKey(c.VerifyingKey); err != nil {
		return nil, err
	}
	solution, err := solve(compiled, c.ProvingKey, fullWitness, options)
	if err != nil {
		return nil, err
	}
	file, length := compiled.SolvedFile(solution)
	raw, err := c.post(ctx, &clearedOnClose{Reader: file, clear: solution.Clear}, length)
	if err != nil {
		return nil, err
	}
	public, err := fullWitness.Public()
	if err != nil {
		return nil, err
	}
	return compiled.Verify(raw, c.VerifyingKey, public, options)
}

// clearedOnClose is the body of a request, which net/http may still be sending after the answer.
type clearedOnClose struct {
	lock sync.Mutex
	io.Reader
	clear func()
}

func (b *clearedOnClose) Read(bytes []byte) (int, error) {
	b.lock.Lock()
	defer b.lock.Unlock()
	if b.Reader == nil {
		return 0, http.ErrBodyReadAfterClose
	}
	return b.Reader.Read(bytes)
}

func (b *clearedOnClose) Close() error {
	b.lock.Lock()
	defer b.lock.Unlock()
	b.Reader = nil
	b.clear()
	return nil
}

func (c *Client) post(ctx context.Context, body io.ReadCloser, length int) ([]byte, error) {
	address := strings.TrimSuffix(c.URL, "/") + "/v1/circuits/" + url.PathEscape(c.Name) + "/prove"
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address, body)
	if err != nil {
		body.Close()
		return nil, err
	}
	request.ContentLength = int64(length)
	request.Header.Set("Content-Type", "application/octet-stream")
	if c.Token != "" {
		request.Header.Set("Authorization", "Bearer "+c.Token)
	}
	response, err := cmp.Or(c.HTTP, http.DefaultClient).Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	var answer struct {
		Proof struct{ Base64 []byte }
		Error string
	}
	err = json.NewDecoder(response.Body).Decode(&answer)
	if response.StatusCode != http.StatusOK {
		return nil, &Refusal{response.StatusCode, cmp.Or(answer.Error, http.StatusText(response.StatusCode))}
	}
	if err != nil {
		return nil, fmt.Errorf("proofmill: %s gave no proof: %w", c.URL, err)
	}
	return answer.Proof.Base64, nil
}
