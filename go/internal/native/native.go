// Package native calls the C library. If gnark.h is missing, run `go generate ./...` in the module.
package native

/*
#cgo LDFLAGS: -L${SRCDIR} -lproofmill -lm -ldl -lpthread
#include <stdlib.h>
#include "gnark.h"
*/
import "C"

import (
	"bytes"
	"errors"
	"runtime"
	"strings"
	"sync"
	"unsafe"
)

// ErrClosed is the error of a key that is no longer on its devices.
var ErrClosed = errors.New("proofmill: the prover is closed")

// Key is a proving key on devices. It is freed by Close, or else when it is collected.
type Key struct {
	// Calls share it, and Close waits for them.
	use     sync.RWMutex
	handle  *C.proofmill_gnark
	cleanup runtime.Cleanup
}

func start(bytes []byte) unsafe.Pointer {
	return unsafe.Pointer(unsafe.SliceData(bytes))
}

func size(bytes []byte) C.proofmill_size {
	return C.proofmill_size(len(bytes))
}

// call runs a function that reports as prover.h says.
func call(function func(message *C.char, room C.proofmill_size) C.int) error {
	message := make([]byte, 4096)
	if function((*C.char)(start(message)), size(message)) == C.PROVER_OK {
		return nil
	}
	text, _, _ := bytes.Cut(message, []byte{0})
	return errors.New("proofmill: " + string(text))
}

func destroy(handle *C.proofmill_gnark) {
	C.proofmill_gnark_destroy(handle)
}

func create(function func(handle **C.proofmill_gnark, message *C.char, room C.proofmill_size) C.int) (*Key, error) {
	var handle *C.proofmill_gnark
	if err := call(func(message *C.char, room C.proofmill_size) C.int { return function(&handle, message, room) }); err != nil {
		return nil, err
	}
	key := &Key{handle: handle}
	key.cleanup = runtime.AddCleanup(key, destroy, handle)
	return key, nil
}

// Load takes the bytes of gnark's proving key and of a .matrices file.
func Load(key, matrices []byte) (*Key, error) {
	return create(func(handle **C.proofmill_gnark, message *C.char, room C.proofmill_size) C.int {
		return C.proofmill_gnark_create(handle, start(key), size(key), start(matrices), size(matrices), message, room)
	})
}

// Open is Load for a key in a file.
func Open(path string, matrices []byte) (*Key, error) {
	if strings.ContainsRune(path, 0) {
		return nil, errors.New("proofmill: the key's path has a NUL in it")
	}
	name := C.CString(path)
	defer C.free(unsafe.Pointer(name))
	return create(func(handle **C.proofmill_gnark, message *C.char, room C.proofmill_size) C.int {
		return C.proofmill_gnark_create_file(handle, name, start(matrices), size(matrices), message, room)
	})
}

// fill runs a function that writes at most capacity bytes.
func (k *Key) fill(capacity int, function func(out unsafe.Pointer, length *C.proofmill_size, message *C.char, room C.proofmill_size) C.int) ([]byte, error) {
	k.use.RLock()
	defer k.use.RUnlock()
	if k.handle == nil {
		return nil, ErrClosed
	}
	out := make([]byte, capacity)
	length := size(out)
	if err := call(func(message *C.char, room C.proofmill_size) C.int {
		return function(start(out), &length, message, room)
	}); err != nil {
		return nil, err
	}
	return out[:length], nil
}

// More than a proof takes beside its commitments, than a point does, and than any list of devices.
const ample = 1 << 14

// Commit gives the point of one commitment.
func (k *Key) Commit(index int, values []byte) ([]byte, error) {
	return k.fill(ample, func(out unsafe.Pointer, length *C.proofmill_size, message *C.char, room C.proofmill_size) C.int {
		return C.proofmill_gnark_commit(k.handle, C.proofmill_size(index), start(values), size(values), out, length, message, room)
	})
}

// Prove gives a proof in gnark's raw form.
func (k *Key) Prove(wires, commitments []byte) ([]byte, error) {
	return k.fill(ample+len(commitments), func(out unsafe.Pointer, length *C.proofmill_size, message *C.char, room C.proofmill_size) C.int {
		return C.proofmill_gnark_prove(k.handle, start(wires), size(wires), start(commitments), size(commitments), out, length, message, room)
	})
}

// Devices describes those that proofs now run on.
func (k *Key) Devices() (string, error) {
	text, err := k.fill(ample, func(out unsafe.Pointer, length *C.proofmill_size, message *C.char, room C.proofmill_size) C.int {
		return C.proofmill_gnark_devices(k.handle, out, length, message, room)
	})
	return string(text), err
}

// Close waits for the calls that are under way, and frees the key.
func (k *Key) Close() {
	k.use.Lock()
	defer k.use.Unlock()
	k.cleanup.Stop()
	destroy(k.handle)
	k.handle = nil
}
