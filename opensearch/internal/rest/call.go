// Package rest sends the few read requests that the provider needs, keeps them
// within a budget, and turns failures and half answers into faults and warnings.
// It has no way to send any other request.
package rest

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/searchops-dev/searchops/core/fastjson"
	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/safehttp"
	"github.com/searchops-dev/searchops/opensearch/internal/dsl"
)

// Client shares a few request slots among all its calls.
type Client struct {
	http  *safehttp.Client
	slots chan struct{}
}

// New wraps the connection to a cluster.
func New(client *safehttp.Client) *Client {
	return &Client{http: client, slots: make(chan struct{}, MaxInFlight)}
}

// Close releases idle connections.
func (c *Client) Close() { c.http.Close() }

// Call gathers the cost and the caveats of one operation. It is safe for concurrent use.
type Call struct {
	// Refusals is what the requests must do without. It is set before the first is sent.
	Refusals dsl.Refusals
	// SecretCopies are the fields that an alias or a copy_to fills from one that may hold secrets. It is set for a search for text.
	SecretCopies []string

	client *Client

	searches atomic.Int64

	mu            sync.Mutex
	cost          logs.Cost
	warnings      []fault.Warning
	partial, lost bool
}

// Begin starts an operation with a full budget.
func (c *Client) Begin() *Call {
	return &Call{client: c, cost: logs.Cost{RequestBudget: requestBudget, ByteBudget: byteBudget}}
}

// Warn notes what the answer assumes.
func (c *Call) Warn(warnings ...fault.Warning) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.warnings = append(c.warnings, warnings...)
}

// LeftOut notes what the answer lacks.
func (c *Call) LeftOut(warning fault.Warning) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.warnings, c.partial, c.lost = append(c.warnings, warning), true, true
}

// Unsure notes that an answer which counts every event may not have told them all apart.
func (c *Call) Unsure(warning fault.Warning) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.warnings, c.partial = append(c.warnings, warning), true
}

// Lost reports whether any events were left out.
func (c *Call) Lost() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.lost
}

// Coverage gives the caveats so far, in an order that does not depend on timing.
func (c *Call) Coverage(fields logs.Bindings) logs.Coverage {
	c.mu.Lock()
	defer c.mu.Unlock()
	warnings := slices.SortedFunc(slices.Values(c.warnings), func(a, b fault.Warning) int {
		return cmp.Or(strings.Compare(a.Code, b.Code), strings.Compare(a.Message, b.Message))
	})
	return logs.Coverage{Fields: fields, Partial: c.partial, Warnings: slices.Compact(warnings)}
}

// Cost gives what the call has used of its budget.
func (c *Call) Cost() logs.Cost {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.cost
}

// Searches counts the requests that looked at documents.
func (c *Call) Searches() int64 { return c.searches.Load() }

// Sequel starts another operation on the same terms.
func (c *Call) Sequel() *Call {
	sequel := c.client.Begin()
	sequel.Refusals = c.Refusals
	return sequel
}

// Renew restores the budget and keeps the caveats.
func (c *Call) Renew() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.cost.Requests, c.cost.Bytes = 0, 0
}

func (c *Call) spend(requests, bytes int) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if requests > 0 && (c.cost.Requests >= requestBudget || c.cost.Bytes >= byteBudget) {
		return &refusal{text: string(OverBudget), fault: fault.New(fault.QueryRejected, "the call used up its budget of %d requests and %d MiB", requestBudget, byteBudget>>20).
			WithHint("Narrow the time range, the index or the filter.")}
	}
	c.cost.Requests += requests
	c.cost.Bytes += int64(bytes)
	return nil
}

// send runs one request and decodes a successful answer into reply.
func (c *Call) send(ctx context.Context, index string, request safehttp.Request, reply any) (size int, err error) {
	if err := c.spend(1, 0); err != nil {
		return 0, err
	}
	select {
	case c.client.slots <- struct{}{}:
	case <-ctx.Done():
		return 0, ctx.Err()
	}
	request.Final = hopeless
	response, err := c.client.http.Do(ctx, request)
	<-c.client.slots
	if err != nil {
		return 0, err
	}
	if !response.OK() {
		return 0, c.client.explain(index, response)
	}
	if fastjson.Unmarshal(response.Body, reply) != nil {
		return 0, c.client.notTheAPI()
	}
	// The digits of "took" would make the reported cost differ from run to run.
	size = len(bytes.TrimLeft(bytes.TrimPrefix(response.Body, []byte(`{"took":`)), "0123456789"))
	return size, c.spend(0, size)
}

// describe sends a GET about an index. The endpoints are this package's constants.
func (c *Call) describe(ctx context.Context, index string, path []string, query url.Values, reply any) error {
	if err := CheckIndex(index); err != nil {
		return err
	}
	_, err := c.send(ctx, index, safehttp.Request{Method: http.MethodGet, Path: path, Query: query, MaxBytes: maxBulkReply}, reply)
	return err
}

// Optional reports whether an error only means that this account, or this kind
// of cluster, does not offer an endpoint that an investigation can do without.
func Optional(err error) bool {
	refusal, ok := errors.AsType[*refusal](err)
	return ok && slices.Contains([]int{
		http.StatusBadRequest, http.StatusForbidden, http.StatusNotFound, http.StatusMethodNotAllowed, http.StatusGone, http.StatusNotImplemented,
	}, refusal.status)
}
