package tui

import (
	"context"
	"sync"

	"github.com/searchops-dev/searchops/core/config"
	"github.com/searchops-dev/searchops/core/logfile"
	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/opensearch"
)

// gate lets a story hold up or fail the calls to a source.
type gate struct {
	mutex   sync.Mutex
	held    map[string]chan struct{}
	failure error
}

// hold stops the calls of a method until release is called.
func (g *gate) hold(method string) (release func()) {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	open := make(chan struct{})
	g.held = map[string]chan struct{}{method: open}
	return func() { close(open) }
}

func (g *gate) fail(err error) {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	g.failure = err
}

func (g *gate) pass(ctx context.Context, method string) error {
	g.mutex.Lock()
	held, failure := g.held[method], g.failure
	g.mutex.Unlock()
	if held != nil {
		select {
		case <-held:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return failure
}

type gated struct {
	*logfile.Provider
	gate *gate
}

func (p gated) Search(ctx context.Context, search logs.Search) (*logs.Page, error) {
	if err := p.gate.pass(ctx, "Search"); err != nil {
		return nil, err
	}
	return p.Provider.Search(ctx, search)
}

func (p gated) Census(ctx context.Context, request logs.CensusRequest) (*logs.Census, error) {
	if err := p.gate.pass(ctx, "Census"); err != nil {
		return nil, err
	}
	return p.Provider.Census(ctx, request)
}

func connectCluster(source *config.Source, g *gate) (logs.Provider, error) {
	client, err := source.Client()
	if err != nil {
		return nil, err
	}
	return gatedCluster{opensearch.New(client, opensearch.Options{Zone: source.Location, DefaultIndex: source.Index}), g}, nil
}

type gatedCluster struct {
	*opensearch.Provider
	gate *gate
}

func (p gatedCluster) Census(ctx context.Context, request logs.CensusRequest) (*logs.Census, error) {
	if err := p.gate.pass(ctx, "Census"); err != nil {
		return nil, err
	}
	return p.Provider.Census(ctx, request)
}
