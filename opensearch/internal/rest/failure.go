package rest

import (
	"bytes"
	"cmp"
	"errors"
	"net/http"
	"regexp"
	"strconv"
	"strings"

	"github.com/segmentio/encoding/json"

	"github.com/searchops-dev/searchops/core/fastjson"
	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/safehttp"
	"github.com/searchops-dev/searchops/opensearch/internal/dsl"
)

// Reason is a refusal that a caller can work around. Its value is what the server's error says.
type Reason string

// The reasons.
const (
	Expensive      Reason = "allow_expensive_queries"
	TooManyBuckets Reason = "too_many_buckets_exception"
	TooComplex     Reason = "Determinizing automaton"
	RegexpTooLong  Reason = "index.max_regex_length"
	NoSource       Reason = "_source is disabled"
	NoPositions    Reason = "without position data"
	NoSeqNo        Reason = "_seq_no"
	TooManyClauses Reason = "too_many_clauses"
	SmallWindow    Reason = "index.max_result_window"
	// OverBudget is our own refusal to send more.
	OverBudget Reason = "over budget"
)

// refusal is a fault that the server's own error explains.
type refusal struct {
	fault  *fault.Error
	status int
	// text holds every type and reason of the error. It is not redacted.
	text string
	// indices are those whose shards failed.
	indices []string
}

func (r *refusal) Error() string { return r.fault.Message }
func (r *refusal) Unwrap() error { return r.fault }

// Refused reports whether the server refused a request for this reason.
func Refused(err error, reason Reason) bool {
	refusal, ok := errors.AsType[*refusal](err)
	return ok && strings.Contains(refusal.text, string(reason))
}

var windowInError = regexp.MustCompile(`from \+ size must be less than or equal to: \[(\d+)\]`)

// Window gives the most hits that a reply may have, if the server refused a request for asking more; else 0.
func Window(err error) (hits int) {
	if refusal, ok := errors.AsType[*refusal](err); ok {
		if match := windowInError.FindStringSubmatch(refusal.text); match != nil {
			hits, _ = strconv.Atoi(match[1]) // the server's setting fits an int
		}
	}
	return hits
}

// Learn adds to the refusals what an error shows, and reports whether that is
// news, so that asking again in another way can succeed.
func Learn(refusals *dsl.Refusals, err error) bool {
	before := *refusals
	switch {
	case Refused(err, Expensive), Refused(err, TooComplex), Refused(err, RegexpTooLong):
		refusals.Expensive = true
	case Refused(err, NoPositions):
		refusals.Phrases = true
	case Refused(err, NoSeqNo):
		refusals.SeqNo = true
	case Refused(err, TooManyClauses) && refusals.Room() > 0:
		refusals.Clauses++
	}
	return *refusals != before
}

// sameReason gives one wording to the refusals that servers and versions word differently.
var sameReason = strings.NewReplacer(
	"_source field is", "_source is", "too_many_nested_clauses", string(TooManyClauses), "maxClauseCount", string(TooManyClauses),
	"too_complex_to_determinize", string(TooComplex), "positions not enabled", string(NoPositions), "does not support positional queries", string(NoPositions),
)

// cause is the server's account of a failure.
type cause struct {
	Type      string         `json:"type"`
	Reason    string         `json:"reason"`
	RootCause []cause        `json:"root_cause"`
	CausedBy  *cause         `json:"caused_by"`
	Shards    []shardFailure `json:"failed_shards"`
}

// deepest skips wrappers such as "all shards failed".
func (c *cause) deepest() *cause {
	switch {
	case len(c.RootCause) > 0 && c.RootCause[0].Reason != "":
		return c.RootCause[0].deepest()
	case c.CausedBy != nil && c.CausedBy.deepest().Reason != "":
		return c.CausedBy.deepest()
	}
	return c
}

func (c *cause) text() string {
	text := sameReason.Replace(c.Type + " " + c.Reason)
	for i := range c.RootCause {
		text += " " + c.RootCause[i].text()
	}
	if c.CausedBy != nil {
		text += " " + c.CausedBy.text()
	}
	return text
}

// detail is the cause for a message. A value that the server quotes may come
// from a document, so it is left out.
func (c *cause) detail() string {
	root := c.deepest()
	reason, _, quoted := strings.Cut(cmp.Or(root.Reason, root.Type), `For input string: "`)
	if quoted {
		reason += "a value is not a number"
	}
	return reason
}

func (c *Client) explain(index string, response *safehttp.Response) error {
	var body struct {
		Error json.RawMessage `json:"error"`
	}
	var why cause
	if fastjson.Unmarshal(response.Body, &body) == nil && json.Unmarshal(body.Error, &why) != nil {
		_ = json.Unmarshal(body.Error, &why.Reason) // some errors are plain strings
	}
	known := classify(index, &why)
	switch {
	case known != nil:
	case response.Status == http.StatusBadRequest && why.Type != "":
		known = rejected(&why)
	default:
		known = c.http.StatusError(response, why.detail())
	}
	refused := &refusal{fault: known, status: response.Status, text: why.text()}
	for _, shard := range why.Shards {
		refused.indices = append(refused.indices, shard.Index)
	}
	return refused
}

func rejected(why *cause) *fault.Error {
	return fault.New(fault.QueryRejected, "the cluster refused the query: %s", safehttp.Excerpt(why.detail())).
		WithHint("Check the fields and their types with `searchops mapping`.")
}

// classify goes by the cause, since one cause comes with several statuses. It gives nil for an unknown one.
func classify(index string, why *cause) *fault.Error {
	text, detail := why.text(), safehttp.Excerpt(why.detail())
	says := func(words ...string) bool {
		for _, word := range words {
			if strings.Contains(text, word) {
				return true
			}
		}
		return false
	}
	switch {
	case says("index_not_found_exception"):
		return NoIndex(index)
	case says("no_such_remote_cluster_exception"):
		return fault.New(fault.IndexNotFound, "%q names a remote cluster that this one does not know", index).WithHint("Use a name from the cluster's setting cluster.remote.")
	case says("index_closed_exception"):
		return fault.New(fault.IndexNotFound, "%q names a closed index", index).WithHint("Open it, or name another; `searchops indices` shows which are closed.")
	case says(string(Expensive)):
		return fault.New(fault.QueryRejected, "the cluster has expensive queries turned off: %s", detail).
			WithHint("Use whole words and exact values in place of wildcards, regexps and ranges over text.")
	case says(string(SmallWindow)):
		return fault.New(fault.QueryRejected, "the index allows too few hits in one reply: %s", detail).
			WithHint("Ask a raw query for fewer. Everything else needs an index.max_result_window of at least %d.", MinWindow)
	case says(string(TooManyBuckets)):
		return fault.New(fault.QueryRejected, "the answer has more buckets than the cluster allows").WithHint("Widen the interval, or ask for fewer groups.")
	case says(string(TooManyClauses)):
		return fault.New(fault.QueryRejected, "the query has more clauses than the cluster allows").WithHint("Search for fewer words.")
	case says("circuit_breaking_exception"):
		return fault.New(fault.RateLimited, "the cluster is short of memory: %s", detail).WithHint("Wait a little, or narrow the time range.")
	case says("rejected_execution_exception"):
		return fault.New(fault.RateLimited, "the cluster's search queue is full").WithHint("Wait a little, or name fewer indices.")
	case says("no_shard_available_action_exception"), why.Reason == "all shards failed" && len(why.RootCause) == 0 && why.CausedBy == nil:
		return Unavailable(index)
	}
	return nil
}

// hopeless spots the 503 that a retry would only repeat.
func hopeless(response *safehttp.Response) bool {
	return bytes.Contains(response.Body, []byte(TooManyBuckets))
}

// NoIndex is the fault for a name or wildcard that matches nothing.
func NoIndex(index string) *fault.Error {
	return fault.New(fault.IndexNotFound, "no open index, alias or data stream matches %q", index).WithHint("List them with `searchops indices`.")
}

// Unavailable is the fault for indices that exist and have no shard to answer.
func Unavailable(index string) *fault.Error {
	return fault.New(fault.HTTPError, "no shard of %q is available", index).WithHint("See the cluster's health with `searchops status`.")
}

func (c *Client) notTheAPI() error {
	return fault.New(fault.InvalidJSON, "%s did not answer as OpenSearch does", c.http.BaseURL()).
		WithHint("Check that the URL is the cluster's REST endpoint (often port 9200), not Dashboards or a login page.")
}
