package core

import (
	"context"
	"fmt"

	"github.com/searchops-dev/searchops/core/doc"
	"github.com/searchops-dev/searchops/core/websearch"
)

// WebKeysList lists the pool. No operation on keys is a tool.
var WebKeysList = &Op[struct{}, *WebKeysResult]{
	About: About{
		Path: "web keys list", Setup: true,
		Summary:  "List the keys by their last four characters, with their states",
		Examples: []string{"searchops web keys list"},
	},
	run: func(_ context.Context, s *Session, _ struct{}) (*WebKeysResult, error) { return listKeys(s, "") },
}

// WebKeysAdd stores a key.
var WebKeysAdd = &Op[WebKeyAddInput, *WebKeysResult]{
	About: About{
		Path: "web keys add", Setup: true, Stores: true,
		Summary:  "Add a key to the pool",
		Details:  "The key is read from a prompt or from standard input, never from an argument, and goes into the owner-only credential store.",
		Examples: []string{"searchops web keys add", "pass show tavily | searchops web keys add"},
	},
	run: func(ctx context.Context, s *Session, in WebKeyAddInput) (*WebKeysResult, error) {
		key, err := s.keyPool().Add(ctx, in.Secret)
		if err != nil {
			return nil, err
		}
		return listKeys(s, "Added "+key.Label+" as "+key.Ref)
	},
}

// WebKeysReplace gives a key a new value.
var WebKeysReplace = &Op[WebKeyChangeInput, *WebKeysResult]{
	About: About{
		Path: "web keys replace", Setup: true, Stores: true,
		Summary:  "Replace a stored key, after confirmation",
		Details:  "The new key is read from a prompt or from standard input, never from an argument.",
		Examples: []string{"searchops web keys replace a1b2", "pass show tavily | searchops web keys replace SEARCHOPS_WEB_KEY_1 --yes"},
	},
	run: func(ctx context.Context, s *Session, in WebKeyChangeInput) (*WebKeysResult, error) {
		key, err := s.keyPool().Replace(ctx, in.Name, in.Secret, in.Confirmed)
		if err != nil {
			return nil, err
		}
		return listKeys(s, "Replaced "+key.Ref+" with "+key.Label)
	},
}

// WebKeysRemove deletes a key.
var WebKeysRemove = &Op[WebKeyChangeInput, *WebKeysResult]{
	About: About{
		Path: "web keys remove", Setup: true, Stores: true,
		Summary:  "Remove a stored key, after confirmation",
		Details:  "A key from the environment is removed by unsetting its variable.",
		Examples: []string{"searchops web keys remove a1b2", "searchops web keys remove SEARCHOPS_WEB_KEY_1 --yes"},
	},
	run: func(ctx context.Context, s *Session, in WebKeyChangeInput) (*WebKeysResult, error) {
		key, err := s.keyPool().Remove(ctx, in.Name, in.Confirmed)
		if err != nil {
			return nil, err
		}
		return listKeys(s, "Removed "+key.Label+" ("+key.Ref+")")
	},
}

// WebKeysTest asks the service whether keys work.
var WebKeysTest = &Op[WebKeyTestInput, *WebKeysTestResult]{
	About: About{
		Path: "web keys test", Setup: true, Stores: true, OpenWorld: true,
		Summary:  "Ask the service whether the keys work, and bring back those that do",
		Details:  "Asks for each key's usage. A key that is out of credit, or whose usage does not settle it, is tried with a search that costs one credit. A failure sets the exit status.",
		Examples: []string{"searchops web keys test", "searchops web keys test a1b2"},
	},
	run: func(ctx context.Context, s *Session, in WebKeyTestInput) (*WebKeysTestResult, error) {
		verdicts, err := s.keyPool().Test(ctx, in.Name)
		return &WebKeysTestResult{Keys: verdicts}, err
	},
}

// WebKeyAddInput holds a new key, which is no parameter and so never an argument.
type WebKeyAddInput struct {
	Secret string `json:"-"`
}

// WebKeyChangeInput names a key to replace or remove.
type WebKeyChangeInput struct {
	Name      string `json:"name" arg:"NAME" help:"The key's reference, or its last four characters"`
	Confirmed bool   `json:"yes,omitempty" help:"Do not ask for confirmation"`
	// Secret is the new key for WebKeysReplace.
	Secret string `json:"-"`
}

// WebKeyTestInput may name one key.
type WebKeyTestInput struct {
	Name string `json:"name,omitempty" arg:"NAME" help:"One key's reference or last four characters, instead of all keys"`
}

// WebKeysResult is the pool as it stands after the call.
type WebKeysResult struct {
	// Done says what the call changed.
	Done     string          `json:"done,omitempty"`
	Enabled  bool            `json:"enabled"`
	Keys     []websearch.Key `json:"keys"`
	AuditLog string          `json:"auditLog"`
}

// WebKeysTestResult has a verdict for each key that was tested.
type WebKeysTestResult struct {
	Keys []websearch.Verdict `json:"keys"`
}

// ChangeableKey describes the key that a name means, for a question before it is replaced or removed.
func (s *Session) ChangeableKey(name string) (websearch.Key, error) {
	return s.keyPool().Changeable(name)
}

func listKeys(s *Session, done string) (*WebKeysResult, error) {
	pool := s.keyPool()
	keys, err := pool.List()
	return &WebKeysResult{Done: done, Enabled: s.Config().Web.Enabled, Keys: keys, AuditLog: pool.AuditPath()}, err
}

func keyTable(d *doc.Doc, keys []websearch.Key) {
	rows := make([][]string, len(keys))
	for i, key := range keys {
		rows[i] = []string{key.Ref, key.Label, string(key.Origin), string(key.State), doc.Time(key.Until)}
	}
	tones := map[string]doc.Tone{
		string(websearch.Active): doc.Good, string(websearch.RateLimited): doc.Alert, string(websearch.Exhausted): doc.Alert,
		string(websearch.Revoked): doc.Bad, string(websearch.Missing): doc.Faint,
	}
	d.Table([]doc.Column{{Name: "Reference"}, {Name: "Key"}, {Name: "Found in"}, {Name: "State", Tones: tones}, {Name: "Until"}}, rows)
}

// Document lists the keys.
func (r *WebKeysResult) Document() *doc.Doc {
	d := &doc.Doc{}
	d.Title(doc.Counted(int64(len(r.Keys)), "web search key"))
	d.Line(doc.Good, r.Done)
	keyTable(d, r.Keys)
	if !r.Enabled {
		d.Line(doc.Alert, "Web search is off until the configuration has enabled = true under [web].")
	} else if len(r.Keys) == 0 {
		d.Line(doc.Alert, "Searches run in keyless mode, which has tight limits. Add a key with searchops web keys add.")
	}
	return d
}

// ExitStatus is that of the first key that does not work.
func (r *WebKeysTestResult) ExitStatus() int {
	for _, verdict := range r.Keys {
		if verdict.Error != nil {
			return verdict.Error.Code.ExitStatus()
		}
	}
	return 0
}

// Document lists the keys, and then what the service said of each.
func (r *WebKeysTestResult) Document() *doc.Doc {
	keys, working := make([]websearch.Key, len(r.Keys)), 0
	for i, verdict := range r.Keys {
		if keys[i] = verdict.Key; verdict.Works {
			working++
		}
	}
	d := &doc.Doc{}
	d.Title(fmt.Sprintf("%d of %s worked", working, doc.Counted(int64(len(keys)), "key")))
	keyTable(d, keys)
	for _, verdict := range r.Keys {
		if verdict.Works {
			d.Line(doc.Good, verdict.Label+": "+verdict.Detail)
		} else {
			d.Line(doc.Bad, verdict.Label+": "+verdict.Detail+". "+verdict.Error.Hint)
		}
	}
	return d
}
