package prefs

import (
	"context"
	"path/filepath"
	"slices"
	"time"
)

// Mute keeps one pattern out of the lists of one source.
type Mute struct {
	// Source is a configured source's name, a cluster's URL, or the absolute path or glob of files.
	Source string `json:"source"`
	// ID is that of the pattern.
	ID string `json:"id"`
	// Pattern is the redacted template, for people to read; empty if only the id was given.
	Pattern string    `json:"pattern,omitempty"`
	Since   time.Time `json:"since"`
}

func (m Mute) complete() bool { return m.Source != "" && m.ID != "" }

// appliesTo reports whether the mute was set on one of these sources, or on a glob that one of them matches.
func (m Mute) appliesTo(sources []string) bool {
	return sources == nil || slices.ContainsFunc(sources, func(source string) bool {
		matches, _ := filepath.Match(m.Source, source) // what is no glob can still be equal
		return source == m.Source || matches && filepath.IsAbs(source)
	})
}

// Mutes is the store of muted patterns.
type Mutes struct{ file file[Mute] }

// MutesIn returns the store in a data folder. It touches no file.
func MutesIn(dataDir string) Mutes { return Mutes{file[Mute]{filepath.Join(dataDir, "mutes.json")}} }

// Of lists the mutes that apply to some sources, or all for nil.
func (s Mutes) Of(sources []string) ([]Mute, error) {
	all, err := s.file.read()
	return slices.DeleteFunc(all, func(m Mute) bool { return !m.appliesTo(sources) }), err
}

// Add mutes a pattern on each of the sources where it is not muted yet.
func (s Mutes) Add(ctx context.Context, sources []string, mute Mute) error {
	return s.file.update(ctx, func(all []Mute) ([]Mute, error) {
		for _, mute.Source = range sources {
			if !slices.ContainsFunc(all, func(m Mute) bool { return m.ID == mute.ID && m.Source == mute.Source }) {
				all = append(all, mute)
			}
		}
		return all, nil
	})
}

// Remove lifts the mutes of a pattern that apply to some sources, or to any for nil. It reports whether there was one.
func (s Mutes) Remove(ctx context.Context, sources []string, id string) (removed bool, err error) {
	err = s.file.update(ctx, func(all []Mute) ([]Mute, error) {
		kept := slices.DeleteFunc(all, func(m Mute) bool { return m.ID == id && m.appliesTo(sources) })
		removed = len(kept) < len(all)
		return kept, nil
	})
	return removed, err
}
