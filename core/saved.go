package core

import (
	"cmp"
	"encoding/json"
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/searchops-dev/searchops/core/doc"
	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/investigate"
	"github.com/searchops-dev/searchops/core/query"
	"github.com/searchops-dev/searchops/core/redact"
	"github.com/searchops-dev/searchops/core/session"
)

// ReadPackage reads an evidence package that was saved as JSON under a name.
// Whoever wrote it, it is redacted like any result.
func ReadPackage(name string, saved io.Reader) (*investigate.Package, error) {
	const hint = "Save one with: searchops investigate --json > package.json. To read logs, leave out the word open."
	text, err := io.ReadAll(io.LimitReader(DecodeText(saved), maxSavedPackage+1))
	if err != nil {
		return nil, fault.FromFile(name, err)
	}
	if len(text) > maxSavedPackage {
		return nil, fault.Invalid("%s has over %s, more than any evidence package", name, doc.Bytes(maxSavedPackage)).WithHint(hint)
	}
	var evidence investigate.Package
	err = json.Unmarshal(text, &evidence)
	switch {
	case evidence.SchemaVersion > investigate.SchemaVersion:
		return nil, fault.New(fault.Unsupported, "%s has schema version %d, and this searchops reads up to %d", name, evidence.SchemaVersion, investigate.SchemaVersion).
			WithHint("Upgrade searchops.")
	case err != nil:
		return nil, fault.Invalid("%s is not an evidence package: %v", name, err).WithHint(hint)
	case evidence.SchemaVersion < 1:
		return nil, fault.Invalid("%s is not an evidence package: it has no schemaVersion", name).WithHint(hint)
	}
	redact.Value(&evidence)
	return &evidence, nil
}

// InputOf is the investigation that gave a saved package. Its source is empty
// unless the session knows one of that name: a package never opens files or URLs.
func InputOf(s *session.Session, saved *investigate.Package) InvestigateInput {
	summary := &saved.Summary
	in := InvestigateInput{Scope: query.Scope{
		Index: summary.Index, Level: cmp.Or(string(summary.Level), query.AllLevels),
		Service: summary.Service, Query: summary.Query, Where: summary.Where, DQL: summary.DQL, Pattern: summary.Pattern,
	}}
	in.SetRange(summary.Window())
	if baseline := summary.Baseline; baseline != nil && baseline.Origin == investigate.Given {
		in.BaselineFrom, in.BaselineTo = query.FormatTime(baseline.From), query.FormatTime(baseline.To)
	}
	if _, err := s.Source(summary.Source); err == nil {
		in.Source = summary.Source
	}
	return in
}

// DecodeText reads a file that an editor or a shell saved, which on Windows may
// begin with a byte-order mark or be UTF-16.
func DecodeText(file io.Reader) io.Reader {
	return transform.NewReader(file, unicode.BOMOverride(transform.Nop))
}
