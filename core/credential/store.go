// Package credential turns references into secrets at the moment of use.
// Every secret that it hands out is registered with package redact.
package credential

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"unicode"

	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/privatefile"
	"github.com/searchops-dev/searchops/core/redact"
)

// Origin says where a secret comes from. It is empty for one that is missing.
type Origin string

// The origins.
const (
	FromEnvironment Origin = "environment"
	FromStore       Origin = "store"
	FromCommand     Origin = "command"
)

// Store is the owner-only file of secrets. The nil Store holds none, so
// references resolve in the environment alone.
type Store struct{ path string }

// NewStore returns the store in a data folder, without touching the disk.
func NewStore(dataDir string) *Store { return &Store{filepath.Join(dataDir, "credentials.json")} }

// Path is the store's file.
func (s *Store) Path() string { return s.path }

// CheckRef refuses what cannot be a reference. It never repeats the text,
// which may be a secret typed in the wrong place.
func CheckRef(ref string) error {
	if ref == "" || len(ref) > maxRefBytes || strings.ContainsFunc(ref, notInRef) || redact.Text(ref) != ref {
		return fault.New(fault.InvalidParameter, "a credential reference is a name of letters, digits and underscores, not the secret itself").
			WithHint("Use a name such as SEARCHOPS_PASSWORD_prod, and give its value to `searchops credentials set NAME`.")
	}
	return nil
}

// DefaultRef is the reference that a source uses when it names none.
func DefaultRef(prefix, source string) string {
	return prefix + "_" + strings.Map(func(r rune) rune {
		if notInRef(r) {
			return '_'
		}
		return r
	}, source)
}

func notInRef(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }

// Clean drops the line ending that files and pipes leave on a secret, and
// refuses a value that cannot be one.
func Clean(value string) (string, error) {
	value = strings.TrimRight(strings.TrimPrefix(value, "\uFEFF"), "\r\n")
	switch {
	case strings.TrimSpace(value) == "":
		return "", errors.New("is empty")
	case len(value) > MaxSecretBytes:
		return "", errors.New("is too long for a secret")
	case strings.ContainsFunc(value, unicode.IsControl):
		return "", errors.New("holds a line break or another control character")
	}
	return value, nil
}

// Set stores a secret under a reference, in place of any earlier one.
func (s *Store) Set(ctx context.Context, ref, value string) error {
	if err := CheckRef(ref); err != nil {
		return err
	}
	value, err := Clean(value)
	if err != nil {
		return fault.New(fault.InvalidParameter, "the value for %s %v", ref, err).WithHint("Give the secret alone, on one line.")
	}
	redact.Register(value)
	return s.update(ctx, func(secrets map[string]string) error {
		secrets[ref] = value
		return nil
	})
}

// Remove deletes a stored secret.
func (s *Store) Remove(ctx context.Context, ref string) error {
	if err := CheckRef(ref); err != nil {
		return err
	}
	return s.update(ctx, func(secrets map[string]string) error {
		if _, ok := secrets[ref]; !ok {
			return fault.New(fault.InvalidParameter, "nothing is stored under %s", ref).WithHint("`searchops credentials list` shows what is.")
		}
		delete(secrets, ref)
		return nil
	})
}

// List returns the stored references in order.
func (s *Store) List() ([]string, error) {
	secrets, err := s.read()
	return slices.Sorted(maps.Keys(secrets)), err
}

// Lookup finds a reference in the environment, then in the store. The origin
// is empty when neither has it.
func (s *Store) Lookup(ref string) (string, Origin, error) {
	value, origin := os.Getenv(ref), FromEnvironment
	if value == "" {
		secrets, err := s.read()
		if value, origin = secrets[ref], FromStore; value == "" {
			return "", "", err
		}
	}
	value, err := Clean(value)
	if err != nil {
		return "", "", fault.New(fault.CredentialUnavailable, "%s in the %s %v", ref, origin, err).WithHint("Set it to the secret alone, on one line.")
	}
	return value, origin, nil
}

func (s *Store) read() (map[string]string, error) {
	if s == nil {
		return nil, nil
	}
	info, err := os.Stat(s.path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err == nil && runtime.GOOS != "windows" && info.Mode().Perm()&0o077 != 0 {
		return nil, fault.New(fault.CredentialUnavailable, "the credential store %s is open to other users", s.path).
			WithHint("Close it with `chmod 600`, and consider changing the secrets in it.")
	}
	content, err := os.ReadFile(s.path)
	if err != nil {
		return nil, s.failed(err)
	}
	return s.decode(content)
}

func (s *Store) decode(content []byte) (map[string]string, error) {
	secrets := map[string]string{}
	if len(content) > 0 && (json.Unmarshal(content, &secrets) != nil || secrets == nil) {
		// The decoder's own message would quote a part of the file.
		return nil, fault.New(fault.StorageFailed, "the credential store %s is damaged", s.path).
			WithHint("Mend it (one JSON object of names and values), or move it away and set the secrets again.")
	}
	return secrets, nil
}

func (s *Store) update(ctx context.Context, change func(map[string]string) error) error {
	err := privatefile.Update(ctx, s.path, func(old []byte) ([]byte, error) {
		secrets, err := s.decode(old)
		if err != nil {
			return nil, err
		}
		if err := change(secrets); err != nil {
			return nil, err
		}
		return json.MarshalIndent(secrets, "", "  ")
	})
	if fault.Is(err, fault.Internal) {
		return s.failed(err)
	}
	return err
}

func (s *Store) failed(err error) error {
	return fault.New(fault.StorageFailed, "cannot use the credential store: %v", err).
		WithHint("Check that %s is yours and writable, or set XDG_DATA_HOME.", filepath.Dir(s.path))
}
