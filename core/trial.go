package core

import (
	"context"
	"os"
	"path/filepath"
	"strings"

	"github.com/searchops-dev/searchops/core/config"
	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/op"
	"github.com/searchops-dev/searchops/core/session"
)

// Trial is what a source that is not saved yet answered.
type Trial struct {
	*StatusResult
	// Indices are those of a cluster whose draft names none, if the account may list them.
	Indices []logs.Index
}

// TrySource is Status for a source that is not saved yet. It runs in a
// throwaway configuration, so it checks exactly what AddSource would store.
func TrySource(ctx context.Context, s *session.Session, draft config.Source, secret string) (_ *Trial, err error) {
	defer op.Contain(&err)
	folder, err := os.MkdirTemp("", "searchops-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(folder)
	scratch := config.Empty(folder)
	scratch.Path = filepath.Join(folder, "config.toml")
	trial := s.With(scratch)
	defer trial.Close()
	if err := trial.AddSource(ctx, draft, secret); err != nil {
		failure := *fault.From(err)
		failure.Message = strings.TrimPrefix(failure.Message, scratch.Path+": ")
		return nil, &failure
	}
	status, err := Status.Run(ctx, trial, Place{Index: draft.Index})
	if err != nil {
		return nil, err
	}
	answer := &Trial{StatusResult: status}
	if draft.Index == "" && trial.Traits("").NeedsIndex {
		if listed, err := Indices.Run(ctx, trial, IndicesInput{Limit: maxIndicesPage}); err == nil {
			answer.Indices = listed.Indices
		}
	}
	return answer, nil
}
