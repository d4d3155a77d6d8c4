package websearch

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/privatefile"
)

// AuditPath is the log of every change to the pool, one JSON object a line.
func (p *Pool) AuditPath() string { return filepath.Join(p.dataDir, "web-audit.log") }

// audited makes a change, alone among processes, and logs it or its refusal.
// Nothing is changed when the log cannot be opened.
func (p *Pool) audited(ctx context.Context, action string, change func() (key, error)) error {
	unlock, err := privatefile.Lock(ctx, p.AuditPath())
	if err != nil {
		return p.auditFailure(err)
	}
	defer unlock()
	log, err := openLog(p.AuditPath())
	if err != nil {
		return p.auditFailure(err)
	}
	defer log.Close()
	k, refusal := change()
	entry := struct {
		Time    time.Time  `json:"time"`
		Action  string     `json:"action"`
		Ref     string     `json:"ref,omitempty"`
		Key     string     `json:"key,omitempty"`
		Refused fault.Code `json:"refused,omitempty"`
	}{Time: p.Now().UTC(), Action: action, Ref: k.ref, Key: k.label()}
	if refusal != nil {
		entry.Refused = fault.From(refusal).Code
	}
	if err := errors.Join(json.NewEncoder(log).Encode(entry), log.Sync()); err != nil && refusal == nil {
		return fault.New(fault.StorageFailed, "the change was made, but the audit log could not be written: %v", err).WithHint("Check the space on that disk.")
	}
	return refusal
}

// openLog opens a file for appending and never through a symbolic link, even
// one that is put in its place meanwhile.
func openLog(path string) (*os.File, error) {
	named, err := os.Lstat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE|os.O_EXCL, 0o600)
	} else if err != nil {
		return nil, err
	}
	notPlain := errors.New("it is a link, or not a plain file")
	if !named.Mode().IsRegular() {
		return nil, notPlain
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return nil, err
	}
	if opened, err := file.Stat(); err != nil || !os.SameFile(named, opened) {
		return nil, errors.Join(notPlain, file.Close())
	}
	if err := file.Chmod(0o600); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}

func (p *Pool) auditFailure(err error) error {
	if errors.Is(err, context.Canceled) {
		return err
	}
	return fault.New(fault.StorageFailed, "cannot open the audit log %s: %v", p.AuditPath(), err).
		WithHint("Keys are not changed without it. Make it a plain file of your own, or move it away.")
}
