package session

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

const demoWorldConfig = `
[world.sources.deploys]
description = "The demo shop's deploy API"
base_url = "http://%s"
[world.sources.deploys.endpoints.current]
description = "The release that is running"
path = "/v1/current"
fields = { service = "/service", version = "/version", deployedAt = "/deployedAt", replicas = "/replicas", poolSize = "/poolSize" }
`

// demoWorld is a demo's deploy API on a loopback port, and snapshots of that in
// a temporary folder. It is set up on first use.
type demoWorld struct {
	scenario string

	mu     sync.Mutex
	world  *config.World
	server *http.Server
	dir    string
}

// Recorder stores a snapshot of a world's endpoints as if it were taken at a time.
type Recorder func(ctx context.Context, world *config.World, at time.Time) error

// IsDemo reports whether the source is a built-in incident.
func (src *Source) IsDemo() bool { return src.demo != nil }

// DemoWorld gives the status API of a built-in incident. The first call starts
// it, and has record take a snapshot on either side of the release.
func (src *Source) DemoWorld(ctx context.Context, record Recorder) (*config.World, error) {
	d := src.demo
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.world == nil {
		// Setting up is quick, and later calls depend on it.
		if err := d.setUp(context.WithoutCancel(ctx), record); err != nil {
			d.tearDown()
			return nil, fault.New(fault.StorageFailed, "cannot set up the demo's status API: %v", err).WithHint("It needs a loopback port and a temporary folder.")
		}
	}
	return d.world, nil
}

// setUp plays the release through, with a snapshot on either side of it.
func (d *demoWorld) setUp(ctx context.Context, record Recorder) error {
	scenario, err := demo.Find(d.scenario)
	if err != nil {
		return err
	}
	if d.dir, err = os.MkdirTemp("", "searchops-demo-"); err != nil {
		return err
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	var current atomic.Pointer[demo.Status]
	before, after := scenario.Statuses()
	current.Store(&before)
	server := &http.Server{ReadHeaderTimeout: 2 * time.Second, Handler: http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = w.Write(current.Load().Document) // the reader reports a failure
	})}
	d.server = server
	go func() { _ = server.Serve(listener) }() // ends at tearDown
	configured, err := config.Parse(fmt.Appendf(nil, demoWorldConfig, listener.Addr()), "", d.dir)
	if err != nil {
		return err
	}
	for _, status := range []demo.Status{before, after} {
		current.Store(&status)
		if err := record(ctx, &configured.World, status.At); err != nil {
			return err
		}
	}
	d.world = &configured.World
	return nil
}

func (d *demoWorld) close() {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.tearDown()
}

// tearDown ignores failures, as nothing of the user's is at stake.
func (d *demoWorld) tearDown() {
	if d.server != nil {
		_ = d.server.Close()
	}
	_ = os.RemoveAll(d.dir)
	d.world, d.server, d.dir = nil, nil, ""
}
