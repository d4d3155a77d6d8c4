package rest

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"slices"

	"github.com/segmentio/encoding/json"

	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/safehttp"
	"github.com/searchops-dev/searchops/opensearch/internal/dsl"
)

// Search is one request to _search.
type Search struct {
	// Index is the name that the user gave, so that an alias keeps its filter.
	Index string
	// Only, if set, lists the concrete indices that the query is held to. The
	// others are skipped, and their failures do not count.
	Only []string
	// Prune has the server skip the shards that cannot match before it builds aggregations on them.
	Prune bool
	Body  dsl.Object
	// ClientCap keeps the source's own cap on the size of the reply.
	ClientCap bool
}

// Reply answers a Search.
type Reply struct {
	TimedOut bool    `json:"timed_out"`
	Shards   *shards `json:"_shards"`
	Clusters struct {
		Total   int `json:"total"`
		Skipped int `json:"skipped"`
		// Only Elasticsearch counts these apart.
		Failed int `json:"failed"`
	} `json:"_clusters"`
	Hits struct {
		Total struct {
			Value    int64  `json:"value"`
			Relation string `json:"relation"`
		} `json:"total"`
		Hits []Hit `json:"hits"`
	} `json:"hits"`
	Aggregations json.RawMessage `json:"aggregations"`
	// Bytes is the size of the reply.
	Bytes int `json:"-"`
}

// Searched counts the shards that ran the query.
func (r *Reply) Searched() int {
	if r.Shards == nil {
		return 0
	}
	return r.Shards.Successful - r.Shards.Skipped
}

// Unanswered explains why a name that the server accepts has no fields.
func (r *Reply) Unanswered(index string) error {
	switch {
	case r.Clusters.Skipped+r.Clusters.Failed > 0:
		return fault.New(fault.ConnectionFailed, "no remote cluster behind %q answered", index).WithHint("See the connections with GET /_remote/info on the cluster.")
	case r.Shards == nil || r.Shards.Total == 0:
		return NoIndex(index)
	}
	return Unavailable(index)
}

// Hit is a document. Sort values stay raw, as nanoseconds do not fit a float.
type Hit struct {
	Index  string            `json:"_index"`
	ID     string            `json:"_id"`
	Source json.RawMessage   `json:"_source"`
	Fields json.RawMessage   `json:"fields"`
	Sort   []json.RawMessage `json:"sort"`
}

type shards struct {
	Total      int            `json:"total"`
	Successful int            `json:"successful"`
	Skipped    int            `json:"skipped"`
	Failed     int            `json:"failed"`
	Failures   []shardFailure `json:"failures"`
}

type shardFailure struct {
	Index  string `json:"index"`
	Reason cause  `json:"reason"`
}

func (s Search) foreign(index string) bool {
	return s.Only != nil && index != "" && !slices.Contains(s.Only, index)
}

// Search runs a search and decodes its aggregations into aggs, unless that is
// nil. Shards that did not answer make the call partial.
func (c *Call) Search(ctx context.Context, search Search, aggs any) (*Reply, error) {
	if err := CheckIndex(search.Index); err != nil {
		return nil, err
	}
	body, err := json.Marshal(search.Body)
	if err != nil {
		return nil, err
	}
	request := safehttp.Request{
		Method: http.MethodPost, Path: []string{search.Index, "_search"}, Query: url.Values{"allow_no_indices": {"false"}}, Body: body,
	}
	if search.Only != nil || search.Prune {
		request.Query.Set("pre_filter_shard_size", "1")
	}
	if !search.ClientCap {
		request.MaxBytes = maxBulkReply
	}
	c.searches.Add(1)
	reply := new(Reply)
	reply.Bytes, err = c.send(ctx, search.Index, request, reply)
	if refused, ok := errors.AsType[*refusal](err); ok && len(refused.indices) > 0 &&
		!slices.ContainsFunc(refused.indices, func(index string) bool { return !search.foreign(index) }) {
		// When no shard can match, the server still asks one, which need not be ours.
		return reply, nil
	}
	if err != nil {
		return nil, err
	}
	if reply.Shards == nil || aggs != nil && reply.Aggregations != nil && json.Unmarshal(reply.Aggregations, aggs) != nil {
		return nil, c.client.notTheAPI()
	}
	return reply, c.audit(search, reply)
}

// audit finds what a reply with status 200 leaves out.
func (c *Call) audit(search Search, reply *Reply) error {
	if reply.TimedOut {
		c.LeftOut(fault.Warn("timed_out", "The cluster stopped a search at its time limit, so counts are lower bounds."))
	}
	if lost := reply.Clusters.Skipped + reply.Clusters.Failed; lost > 0 {
		c.LeftOut(fault.Warn("clusters_skipped", "%d of the %d clusters behind %s did not answer, and their events are left out.", lost, reply.Clusters.Total, search.Index))
	}
	shards := reply.Shards
	if missing := shards.Total - shards.Successful - shards.Failed; missing > 0 {
		c.LeftOut(fault.Warn("shards_missing", "%d of %d shards are unavailable, and their events are left out.", missing, shards.Total))
	}
	var indices []string
	var first *cause
	for i := range shards.Failures {
		failure := &shards.Failures[i]
		if search.foreign(failure.Index) {
			continue
		}
		if text := failure.Reason.text(); workable(text) {
			return shardRefusal(search.Index, &failure.Reason)
		}
		if indices = append(indices, failure.Index); first == nil {
			first = &failure.Reason
		}
	}
	switch {
	case first != nil && shards.Successful == shards.Skipped:
		return shardRefusal(search.Index, first)
	case first != nil:
		slices.Sort(indices)
		c.LeftOut(fault.Warn("shards_failed", "Shards of %s failed, and their events are left out: %s.",
			Names(slices.Compact(indices)), safehttp.Excerpt(first.detail())))
	case shards.Failed > 0 && len(shards.Failures) == 0:
		c.LeftOut(fault.Warn("shards_failed", "%d of %d shards failed, and their events are left out.", shards.Failed, shards.Total))
	}
	return nil
}

// workable reports a shard's failure that the caller can avoid by asking otherwise.
func workable(text string) bool {
	err := &refusal{text: text}
	return Learn(new(dsl.Refusals), err) || Refused(err, NoSource) || Window(err) >= MinWindow
}

func shardRefusal(index string, why *cause) error {
	known := classify(index, why)
	if known == nil {
		known = rejected(why)
	}
	return &refusal{fault: known, text: why.text()}
}
