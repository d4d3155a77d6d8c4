package core

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/searchops-dev/searchops/core/config"
	"github.com/searchops-dev/searchops/core/demo"
	"github.com/searchops-dev/searchops/core/fault"
)

const stageConfig = `
[world.sources.deploys]
description = "The demo shop's deploy API"
base_url = "http://%s"
[world.sources.deploys.endpoints.current]
description = "The release that is running"
path = "/v1/current"
fields = { service = "/service", version = "/version", deployedAt = "/deployedAt", replicas = "/replicas", poolSize = "/poolSize" }
`

// stage is a demo's world: its deploy API on a loopback port, and snapshots of
// that in a temporary folder. It is set up on first use.
type stage struct {
	scenario string

	mu     sync.Mutex
	world  *config.World
	server *http.Server
	dir    string
}

func (st *stage) open(ctx context.Context, now func() time.Time) (*observatory, error) {
	st.mu.Lock()
	defer st.mu.Unlock()
	if st.world == nil {
		// Setting up is quick, and later calls depend on it.
		if err := st.setUp(context.WithoutCancel(ctx)); err != nil {
			st.tearDown()
			return nil, fault.New(fault.StorageFailed, "cannot set up the demo's status API: %v", err).WithHint("It needs a loopback port and a temporary folder.")
		}
	}
	return newObservatory(st.world, now), nil
}

// setUp plays the release through, with a snapshot on either side of it.
func (st *stage) setUp(ctx context.Context) error {
	scenario, err := demo.Find(st.scenario)
	if err != nil {
		return err
	}
	if st.dir, err = os.MkdirTemp("", "searchops-demo-"); err != nil {
		return err
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	var current atomic.Pointer[demo.Status]
	before, after := scenario.Statuses()
	current.Store(&before)
	server := &http.Server{ReadHeaderTimeout: relatedTimeout, Handler: http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = w.Write(current.Load().Document) // the reader reports a failure
	})}
	st.server = server
	go func() { _ = server.Serve(listener) }() // ends at tearDown
	configured, err := config.Parse(fmt.Appendf(nil, stageConfig, listener.Addr()), "", st.dir)
	if err != nil {
		return err
	}
	for _, status := range []demo.Status{before, after} {
		current.Store(&status)
		w := newObservatory(&configured.World, func() time.Time { return status.At })
		if _, err := w.snapshot(ctx, WorldReadInput{Source: "deploys", Endpoint: "current"}); err != nil {
			return err
		}
	}
	st.world = &configured.World
	return nil
}

func (st *stage) close() {
	st.mu.Lock()
	defer st.mu.Unlock()
	st.tearDown()
}

// tearDown ignores failures, as nothing of the user's is at stake.
func (st *stage) tearDown() {
	if st.server != nil {
		_ = st.server.Close()
	}
	_ = os.RemoveAll(st.dir)
	st.world, st.server, st.dir = nil, nil, ""
}
