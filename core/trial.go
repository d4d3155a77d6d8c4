package core

import (
	"context"
	"os"
	"path/filepath"

	"github.com/searchops-dev/searchops/core/config"
)

// TrySource is Status for a source that is not saved yet. It runs in a
// throwaway configuration, so it checks exactly what AddSource would store.
func (s *Session) TrySource(ctx context.Context, draft config.Source, secret string) (_ *StatusResult, err error) {
	defer contain(&err)
	folder, err := os.MkdirTemp("", "searchops-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(folder)
	scratch := config.Empty(folder)
	scratch.Path = filepath.Join(folder, "config.toml")
	trial := NewSession(scratch, s.connect)
	defer trial.Close()
	if err := trial.AddSource(ctx, draft, secret); err != nil {
		return nil, err
	}
	return Status.Run(ctx, trial, Place{Index: draft.Index})
}
