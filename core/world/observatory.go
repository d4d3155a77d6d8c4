package world

import (
	"context"
	"strings"
	"time"

	"github.com/searchops-dev/searchops/core/config"
	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/redact"
	"github.com/searchops-dev/searchops/core/session"
)

// observatory is a set of status APIs with the store of their snapshots.
type observatory struct {
	*config.World
	store Store
	now   func() time.Time
}

func newObservatory(apis *config.World, now func() time.Time) *observatory {
	return &observatory{apis, Store{Path: apis.DBPath, Retention: time.Duration(apis.RetentionDays) * 24 * time.Hour}, now}
}

// configured reports whether the session has a status API to observe.
func configured(s *session.Session) bool {
	src, err := s.Source("")
	return len(s.Config().World.Sources) > 0 || err == nil && src.IsDemo()
}

// openObservatory gives the user's, or the demo's own while a demo is the default source.
func openObservatory(ctx context.Context, s *session.Session) (*observatory, error) {
	src, _ := s.Source("") // without a log source, it is the user's
	return observatoryOf(ctx, s, src)
}

func observatoryOf(ctx context.Context, s *session.Session, src *session.Source) (*observatory, error) {
	if src == nil || !src.IsDemo() {
		return newObservatory(&s.Config().World, s.Now), nil
	}
	apis, err := src.DemoWorld(ctx, recordDemo)
	if err != nil {
		return nil, err
	}
	return newObservatory(apis, s.Now), nil
}

func recordDemo(ctx context.Context, apis *config.World, at time.Time) error {
	endpoint := apis.List()[0].List()[0]
	_, err := newObservatory(apis, func() time.Time { return at }).snapshot(ctx, ReadInput{Source: endpoint.Source.ID, Endpoint: endpoint.ID})
	return err
}

func (w *observatory) read(ctx context.Context, in ReadInput) (*Observation, error) {
	endpoint, err := w.Endpoint(in.Source, in.Endpoint)
	if err != nil {
		return nil, err
	}
	return Read(ctx, Request{Endpoint: endpoint, Params: in.Params, Fields: in.Fields}, w.now)
}

func (w *observatory) snapshot(ctx context.Context, in ReadInput) (*Observation, error) {
	observation, err := w.read(ctx, in)
	if err != nil {
		return nil, err
	}
	return observation, w.store.Save(ctx, observation)
}

// reread repeats the request of a snapshot, as far as its fields are still configured.
func (w *observatory) reread(ctx context.Context, earlier *Observation) (*Observation, error) {
	endpoint, err := w.Endpoint(earlier.Source, earlier.Endpoint)
	if err != nil {
		return nil, err
	}
	request := Request{Endpoint: endpoint, Params: earlier.Provenance.Params}
	for name, value := range request.Params {
		if strings.Contains(value, redact.Mask) {
			return nil, fault.Invalid("the parameter %s of that snapshot was a secret, and was not stored", name).WithHint("Take a new snapshot, and compare the two.")
		}
	}
	for _, alias := range earlier.Provenance.Fields {
		if _, known := endpoint.Fields[alias]; known {
			request.Fields = append(request.Fields, alias)
		}
	}
	return Read(ctx, request, w.now)
}
