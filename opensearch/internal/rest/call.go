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

	"github.com/segmentio/encoding/json"

	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/safehttp"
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
	// Frugal is set where the cluster refuses regexp and wildcard queries.
	Frugal bool
	// NoPositions is set once a text field has turned out to keep none, which its type does not show.
	NoPositions bool
	// WordsAbove is the number of events up to which reading is preferred to counting by words.
	WordsAbove int64

	client *Client

	mu       sync.Mutex
	cost     logs.Cost
	warnings []fault.Warning
	partial  bool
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
	c.warnings, c.partial = append(c.warnings, warning), true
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

// Sequel starts another operation on the same terms.
func (c *Call) Sequel() *Call {
	sequel := c.client.Begin()
	sequel.Frugal = c.Frugal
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
		return fault.New(fault.QueryRejected, "the call used up its budget of %d requests and %d MiB", requestBudget, byteBudget>>20).
			WithHint("Narrow the time range, the index or the filter.")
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
	if json.Unmarshal(response.Body, reply) != nil {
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
