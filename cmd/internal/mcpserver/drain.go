package mcpserver

import (
	"context"
	"errors"
	"io"
	"strings"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// drainLimit bounds the wait for answers that nobody may be left to read.
const drainLimit = 30 * time.Second

// Draining answers the calls that came before the end of the input. The SDK
// drops them, which leaves a script that pipes in its requests with nothing.
func Draining(transport mcp.Transport) mcp.Transport { return drainingTransport{transport} }

type drainingTransport struct{ mcp.Transport }

func (t drainingTransport) Connect(ctx context.Context) (mcp.Connection, error) {
	connection, err := t.Transport.Connect(ctx)
	if err != nil {
		return nil, err
	}
	return &draining{Connection: connection, closed: make(chan struct{})}, nil
}

type draining struct {
	mcp.Connection
	// open holds, by id, a channel that is closed when the call is answered.
	open    sync.Map
	closed  chan struct{}
	closing sync.Once
}

func (d *draining) Read(ctx context.Context) (jsonrpc.Message, error) {
	message, err := d.Connection.Read(ctx)
	if call, ok := message.(*jsonrpc.Request); ok && call.IsCall() && !strings.HasPrefix(call.Method, "subscriptions/") {
		d.open.LoadOrStore(call.ID, make(chan struct{}))
	}
	if errors.Is(err, io.EOF) {
		ctx, cancel := context.WithTimeout(ctx, drainLimit)
		defer cancel()
		for _, answered := range d.open.Range {
			select {
			case <-answered.(chan struct{}):
			case <-d.closed:
			case <-ctx.Done():
			}
		}
	}
	return message, err
}

func (d *draining) Write(ctx context.Context, message jsonrpc.Message) error {
	err := d.Connection.Write(ctx, message)
	if response, ok := message.(*jsonrpc.Response); ok {
		if answered, ok := d.open.LoadAndDelete(response.ID); ok {
			close(answered.(chan struct{}))
		}
	}
	return err
}

func (d *draining) Close() error {
	d.closing.Do(func() { close(d.closed) })
	return d.Connection.Close()
}
