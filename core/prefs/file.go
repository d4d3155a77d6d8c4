// Package prefs stores what a user keeps between runs: muted patterns and saved views.
package prefs

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"

	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/privatefile"
)

// formatVersion rises when an older searchops would misread a file.
const formatVersion = 1

// entry is one item of a file.
type entry interface {
	// complete reports whether the entry has the keys that it cannot do without.
	complete() bool
}

// file is a list of entries, stored as JSON. It is replaced atomically, and
// never when what it holds cannot be read.
type file[E entry] struct{ path string }

type content[E entry] struct {
	Version int `json:"version"`
	Entries []E `json:"entries"`
}

func (f file[E]) read() ([]E, error) {
	text, err := os.ReadFile(f.path)
	if errors.Is(err, fs.ErrNotExist) {
		return []E{}, nil
	}
	if err != nil {
		return nil, f.inaccessible(err)
	}
	return f.decode(text)
}

// update replaces the entries with what change makes of them.
func (f file[E]) update(ctx context.Context, change func([]E) ([]E, error)) error {
	err := privatefile.Update(ctx, f.path, func(old []byte) (_ []byte, err error) {
		entries := []E{}
		if old != nil {
			if entries, err = f.decode(old); err != nil {
				return nil, err
			}
		}
		if entries, err = change(entries); err != nil {
			return nil, err
		}
		var text bytes.Buffer
		encoder := json.NewEncoder(&text)
		encoder.SetEscapeHTML(false)
		encoder.SetIndent("", "  ")
		err = encoder.Encode(content[E]{formatVersion, entries})
		return text.Bytes(), err
	})
	if fault.Is(err, fault.Internal) {
		return f.inaccessible(err)
	}
	return err
}

func (f file[E]) decode(text []byte) ([]E, error) {
	text = bytes.TrimPrefix(text, []byte("\uFEFF"))
	var head struct{ Version int }
	if err := json.Unmarshal(text, &head); err != nil {
		return nil, f.damaged(err.Error())
	}
	if head.Version > formatVersion {
		return nil, fault.New(fault.StorageFailed, "%s has format version %d, and this searchops reads up to %d", f.path, head.Version, formatVersion).
			WithHint("Upgrade searchops. The file was left as it is.")
	}
	var stored content[E]
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields() // the next write would lose them
	if err := decoder.Decode(&stored); err != nil {
		return nil, f.damaged(err.Error())
	}
	if stored.Version < 1 || stored.Entries == nil {
		return nil, f.damaged("it lacks its version or its entries")
	}
	for _, e := range stored.Entries {
		if !e.complete() {
			return nil, f.damaged("an entry is incomplete")
		}
	}
	return stored.Entries, nil
}

func (f file[E]) damaged(reason string) error {
	return fault.New(fault.StorageFailed, "%s is damaged: %s", f.path, reason).WithHint("The file was left as it is. Mend it, or move it away to start again.")
}

func (f file[E]) inaccessible(err error) error {
	return fault.New(fault.StorageFailed, "cannot use %s: %v", f.path, err).WithHint("Check that it and its folder are yours.")
}
