package websearch

import (
	"context"
	"fmt"

	"github.com/searchops-dev/searchops/core/doc"
	"github.com/searchops-dev/searchops/core/op"
	"github.com/searchops-dev/searchops/core/session"
)

// KeysListOp lists the pool. No operation on keys is a tool.
var KeysListOp = op.New(op.About{
	Path: "web keys list", Setup: true,
	Summary:  "List the keys by their last four characters, with their states",
	Examples: []string{"searchops web keys list"},
}, func(_ context.Context, s *session.Session, _ struct{}) (*KeysResult, error) { return listKeys(s, "") })

// KeysAddOp stores a key.
var KeysAddOp = op.New(op.About{
	Path: "web keys add", Setup: true, Stores: true,
	Summary:  "Add a key to the pool",
	Details:  "The key is read from a prompt or from standard input, never from an argument, and goes into the owner-only credential store.",
	Examples: []string{"searchops web keys add", "pass show tavily | searchops web keys add"},
}, func(ctx context.Context, s *session.Session, in KeyAddInput) (*KeysResult, error) {
	key, err := poolOf(s).Add(ctx, in.Secret)
	if err != nil {
		return nil, err
	}
	return listKeys(s, "Added "+key.Label+" as "+key.Ref)
})

// KeysReplaceOp gives a key a new value.
var KeysReplaceOp = op.New(op.About{
	Path: "web keys replace", Setup: true, Stores: true,
	Summary:  "Replace a stored key, after confirmation",
	Details:  "The new key is read from a prompt or from standard input, never from an argument.",
	Examples: []string{"searchops web keys replace a1b2", "pass show tavily | searchops web keys replace SEARCHOPS_WEB_KEY_1 --yes"},
}, func(ctx context.Context, s *session.Session, in KeyChangeInput) (*KeysResult, error) {
	key, err := poolOf(s).Replace(ctx, in.Name, in.Secret, in.Confirmed)
	if err != nil {
		return nil, err
	}
	return listKeys(s, "Replaced "+key.Ref+" with "+key.Label)
})

// KeysRemoveOp deletes a key.
var KeysRemoveOp = op.New(op.About{
	Path: "web keys remove", Setup: true, Stores: true,
	Summary:  "Remove a stored key, after confirmation",
	Details:  "A key from the environment is removed by unsetting its variable.",
	Examples: []string{"searchops web keys remove a1b2", "searchops web keys remove SEARCHOPS_WEB_KEY_1 --yes"},
}, func(ctx context.Context, s *session.Session, in KeyChangeInput) (*KeysResult, error) {
	key, err := poolOf(s).Remove(ctx, in.Name, in.Confirmed)
	if err != nil {
		return nil, err
	}
	return listKeys(s, "Removed "+key.Label+" ("+key.Ref+")")
})

// KeysTestOp asks the service whether keys work.
var KeysTestOp = op.New(op.About{
	Path: "web keys test", Setup: true, Stores: true, OpenWorld: true,
	Summary:  "Ask the service whether the keys work, and bring back those that do",
	Details:  "Asks for each key's usage. A key that is out of credit, or whose usage does not settle it, is tried with a search that costs one credit. A failure sets the exit status.",
	Examples: []string{"searchops web keys test", "searchops web keys test a1b2"},
}, func(ctx context.Context, s *session.Session, in KeyTestInput) (*KeysTestResult, error) {
	verdicts, err := poolOf(s).Test(ctx, in.Name)
	return &KeysTestResult{Keys: verdicts}, err
})

// KeyAddInput holds a new key, which is no parameter and so never an argument.
type KeyAddInput struct {
	Secret string `json:"-"`
}

// KeyChangeInput names a key to replace or remove.
type KeyChangeInput struct {
	Name      string `json:"name" arg:"NAME" help:"The key's reference, or its last four characters"`
	Confirmed bool   `json:"yes,omitempty" help:"Do not ask for confirmation"`
	// Secret is the new key for KeysReplaceOp.
	Secret string `json:"-"`
}

// KeyTestInput may name one key.
type KeyTestInput struct {
	Name string `json:"name,omitempty" arg:"NAME" help:"One key's reference or last four characters, instead of all keys"`
}

// KeysResult is the pool as it stands after the call.
type KeysResult struct {
	// Done says what the call changed.
	Done     string `json:"done,omitempty"`
	Enabled  bool   `json:"enabled"`
	Keys     []Key  `json:"keys"`
	AuditLog string `json:"auditLog"`
}

// KeysTestResult has a verdict for each key that was tested.
type KeysTestResult struct {
	Keys []Verdict `json:"keys"`
}

// ChangeableKey describes the key that a name means, for a question before it is replaced or removed.
func ChangeableKey(s *session.Session, name string) (Key, error) {
	return poolOf(s).Changeable(name)
}

func listKeys(s *session.Session, done string) (*KeysResult, error) {
	pool := poolOf(s)
	keys, err := pool.List()
	return &KeysResult{Done: done, Enabled: s.Config().Web.Enabled, Keys: keys, AuditLog: pool.AuditPath()}, err
}

func keyTable(d *doc.Doc, keys []Key) {
	rows := make([][]string, len(keys))
	for i, key := range keys {
		rows[i] = []string{key.Ref, key.Label, string(key.Origin), string(key.State), doc.Time(key.Until)}
	}
	tones := map[string]doc.Tone{
		string(Active): doc.Good, string(RateLimited): doc.Alert, string(Exhausted): doc.Alert,
		string(Revoked): doc.Bad, string(Missing): doc.Faint,
	}
	d.Table([]doc.Column{{Name: "Reference"}, {Name: "Key"}, {Name: "Found in"}, {Name: "State", Tones: tones}, {Name: "Until"}}, rows)
}

// Document lists the keys.
func (r *KeysResult) Document() *doc.Doc {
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
func (r *KeysTestResult) ExitStatus() int {
	for _, verdict := range r.Keys {
		if verdict.Error != nil {
			return verdict.Error.Code.ExitStatus()
		}
	}
	return 0
}

// Document lists the keys, and then what the service said of each.
func (r *KeysTestResult) Document() *doc.Doc {
	keys, working := make([]Key, len(r.Keys)), 0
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
