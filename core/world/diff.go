package world

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/redact"
)

// The kinds of Change.
const (
	Added   = "added"
	Removed = "removed"
	Changed = "changed"
)

// Diff says how two observations of one endpoint differ.
type Diff struct {
	Source   string `json:"source"`
	Endpoint string `json:"endpoint"`
	Before   Side   `json:"before"`
	After    Side   `json:"after"`
	// Same is set when no field that both observations read differs, even in a part that was cut.
	Same bool `json:"same"`
	// Total counts all changes; Changes holds the first, by path.
	Total             int             `json:"total"`
	Changes           []Change        `json:"changes"`
	Truncated         bool            `json:"truncated"`
	TruncationReasons []string        `json:"truncationReasons"`
	Warnings          []fault.Warning `json:"warnings"`
}

// Side identifies one of the two observations. A fresh read has no ID.
type Side struct {
	ID          string    `json:"id,omitempty"`
	ObservedAt  time.Time `json:"observedAt"`
	ContentHash string    `json:"contentHash"`
}

// Change is one difference. A value that is too long becomes a string that ends in ….
type Change struct {
	Path   string          `json:"path"`
	Kind   string          `json:"kind"`
	Before json.RawMessage `json:"before,omitempty"`
	After  json.RawMessage `json:"after,omitempty"`
}

// Texts gives the two values for reading, with "" for one that is absent.
func (c Change) Texts() (before, after string) { return plain(c.Before), plain(c.After) }

// absent stands for a value that one side lacks, as nil is JSON's null.
type absent struct{}

// Compare walks objects by sorted key and arrays by index, so the same
// observations always give the same diff.
func Compare(before, after *Observation) (*Diff, error) {
	if before.Source != after.Source || before.Endpoint != after.Endpoint {
		return nil, fault.New(fault.InvalidParameter, "one snapshot is of %s/%s and the other of %s/%s", before.Source, before.Endpoint, after.Source, after.Endpoint).
			WithHint("Compare two snapshots of one endpoint; the history lists them.")
	}
	d := &Diff{
		Source: before.Source, Endpoint: before.Endpoint, Changes: []Change{}, TruncationReasons: []string{}, Warnings: []fault.Warning{},
		Before: Side{before.ID, before.ObservedAt, before.ContentHash}, After: Side{after.ID, after.ObservedAt, after.ContentHash},
	}
	if before.Provenance.URL != after.Provenance.URL {
		d.warn("different_request", "The two were read with different parameters or from different addresses: %s and %s.", before.Provenance.URL, after.Provenance.URL)
	}
	if before.ObservedAt.After(after.ObservedAt) {
		d.warn("reversed", "The first snapshot is the newer one.")
	}
	old, current := before.values(), after.values()
	var oneSided, partial []string
	aliases := union(before.Provenance.Fields, after.Provenance.Fields)
	for _, alias := range aliases {
		if !slices.Contains(before.Provenance.Fields, alias) || !slices.Contains(after.Provenance.Fields, alias) {
			oneSided = append(oneSided, alias)
		} else if !d.field(alias, held{at(old, alias), before.cut(alias)}, held{at(current, alias), after.cut(alias)}) {
			partial = append(partial, alias)
		}
	}
	if len(oneSided) == len(aliases) {
		return nil, fault.New(fault.InvalidParameter, "the two snapshots have no field in common").WithHint("Compare snapshots that read the same fields.")
	}
	if len(oneSided) > 0 {
		d.warn("fields_not_compared", "Not compared, as only one of the two read them: %s.", strings.Join(oneSided, ", "))
	}
	if len(partial) > 0 {
		d.warn("changed_beyond_limit", "Changed, but too large to have been kept whole, so not every difference is listed: %s.", strings.Join(partial, ", "))
	}
	d.Same = d.Total == 0
	return d, nil
}

// held is what an observation has of a field.
type held struct {
	value any
	cut   *Cut
}

func (h held) dropped() bool { return h.cut != nil && h.cut.Reason != valueLimit }

// whole identifies the value as it was before any cut.
func (h held) whole() any {
	switch {
	case h.cut != nil:
		return h.cut.Hash
	case h.value == absent{}:
		return h.value
	}
	return hash(h.value)
}

// field compares one alias, and reports whether it could list every difference.
func (d *Diff) field(alias string, before, after held) (complete bool) {
	if before.cut == nil && after.cut == nil {
		d.walk(alias, before.value, after.value)
		return true
	}
	if before.whole() == after.whole() {
		return true
	}
	listed := d.Total
	if !before.dropped() && !after.dropped() {
		d.walk(alias, before.value, after.value)
	}
	if d.Total == listed {
		d.add(alias, before.whole(), after.whole())
	}
	return false
}

func (d *Diff) walk(path string, before, after any) {
	switch old := before.(type) {
	case map[string]any:
		if current, ok := after.(map[string]any); ok {
			for _, key := range union(slices.Collect(maps.Keys(old)), slices.Collect(maps.Keys(current))) {
				d.walk(member(path, key), at(old, key), at(current, key))
			}
			return
		}
	case []any:
		if current, ok := after.([]any); ok {
			for i := range max(len(old), len(current)) {
				d.walk(element(path, i), item(old, i), item(current, i))
			}
			return
		}
	default:
		if before == after {
			return
		}
	}
	d.add(path, before, after)
}

func (d *Diff) add(path string, before, after any) {
	if d.Total++; d.Total > maxChanges {
		d.truncate(entryLimit)
		return
	}
	change := Change{Kind: Changed, Before: d.show(before), After: d.show(after)}
	change.Path, _ = redact.Shorten(path, maxChangeRunes)
	if change.Before == nil {
		change.Kind = Added
	} else if change.After == nil {
		change.Kind = Removed
	}
	d.Changes = append(d.Changes, change)
}

func (d *Diff) show(value any) json.RawMessage {
	if value == (absent{}) {
		return nil
	}
	encoded := encode(value)
	if short, cut := redact.Shorten(plain(encoded), maxChangeRunes); cut {
		d.truncate(changeValueLimit)
		return encode(short)
	}
	return encoded
}

// Fit drops the last changes until the diff has at most limit bytes of JSON.
func (d *Diff) Fit(limit int) {
	for len(d.Changes) > 0 && len(encode(d)) > limit {
		d.Changes = d.Changes[:len(d.Changes)*9/10]
		d.truncate(entryLimit)
	}
}

func (d *Diff) truncate(reason string) {
	if d.Truncated = true; !slices.Contains(d.TruncationReasons, reason) {
		d.TruncationReasons = append(d.TruncationReasons, reason)
	}
}

func (d *Diff) warn(code, format string, args ...any) {
	d.Warnings = append(d.Warnings, fault.Warn(code, format, args...))
}

func union(a, b []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b))))
}

func at(members map[string]any, key string) any {
	if value, ok := members[key]; ok {
		return value
	}
	return absent{}
}

func item(items []any, i int) any {
	if i < len(items) {
		return items[i]
	}
	return absent{}
}
