package opensearch_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/redact"
)

const vendorKey, apiKey = "Zq8rT2vLx9Km4Np7Wd3Hs6Yb", "Hs6YbWd3Np7Km4Lx9T2vZq8r"

func withSecrets(t *testing.T) string {
	t.Helper()
	return load(t, properties(`"password":{"type":"keyword","copy_to":"everything"},"everything":{"type":"text"},"STRIPE_KEY":{"type":"keyword"},"api_key":{"type":"keyword"},
		"max_token":{"type":"long"},"tags":{"properties":{"name":{"type":"keyword"},"value":{"type":"keyword"}}}`),
		`"message":"hello","password":"hunter2","max_token":9,"STRIPE_KEY":"`+vendorKey+`","api_key":"`+apiKey+`","tags":[{"name":"team","value":"shop"},{"name":"DB_PASSWORD","value":"swordfish"}]`,
		`"message":"bye","STRIPE_KEY":"none","tags":[{"name":"team","value":"shop"}]`)
}

func TestAFieldThatMayHoldASecretIsNotSpeltOut(t *testing.T) {
	t.Parallel()
	index, cluster := withSecrets(t), direct(t)
	for want, filters := range [][]logs.Filter{{
		logs.Text{Phrase: "hun"}, logs.Text{Phrase: "hunter2"}, logs.Text{Phrase: vendorKey[:4]}, logs.Text{Phrase: apiKey[:20]},
		logs.Wildcard{Field: "STRIPE_KEY", Parts: []string{"Zq", ""}}, logs.Compare{Field: "STRIPE_KEY", Op: logs.AtMost, Value: "a"},
	}, {
		logs.Text{Phrase: vendorKey}, logs.Text{Phrase: apiKey}, logs.Equals{Field: "STRIPE_KEY", Value: vendorKey},
		logs.Wildcard{Field: "STRIPE_KEY", Parts: []string{"no", ""}}, logs.Equals{Field: "tags.value", Value: redact.Mask},
	}, {
		logs.Not{Filter: logs.Text{Phrase: "hun"}},
	}} {
		for _, filter := range filters {
			same(t, fmt.Sprintf("%+v", filter), int64(want), search(t, cluster, in(index, filter)).Total)
		}
	}
	same(t, "groups", "shop=2 [redacted]=1", groups(aggregate(t, cluster, logs.Aggregation{Query: in(index), GroupBy: "tags.value", Limit: 5})))
}

func TestARawQueryKeepsAValueWithItsName(t *testing.T) {
	t.Parallel()
	index, cluster := withSecrets(t), direct(t)
	for _, search := range []logs.RawSearch{
		{Clause: []byte(`{"prefix":{"STRIPE_KEY":"Zq"}}`)}, {Clause: []byte(`{"query_string":{"query":"STRIPE_KEY:Zq*"}}`)},
		{Clause: []byte(`{"multi_match":{"query":"Zq","type":"bool_prefix","fields":["STRIPE_KEY"]}}`)},
		{Aggregations: []byte(`{"a":{"terms":{"field":"STRIPE_KEY","include":"Zq.*"}}}`)}, {Aggregations: []byte(`{"a":{"terms":{"field":"tags.value"}}}`)},
	} {
		search.Query = in(index)
		_, err := cluster.RawSearch(t.Context(), search)
		fails(t, err, fault.InvalidParameter, "secret")
	}
	for _, fields := range []string{"tags.value", "*.v*"} {
		found, err := cluster.RawSearch(t.Context(), logs.RawSearch{
			Query: in(index), Size: 5, Fields: []string{fields}, Clause: []byte(`{"range":{"max_token":{"gte":1}}}`),
			Aggregations: []byte(`{"a":{"filter":{"match_all":{}},"aggs":{"b":{"terms":{"field":"STRIPE_KEY"}}}}}`),
		})
		if err != nil {
			t.Fatal(err)
		}
		redact.Value(found)
		if shown := string(found.Hits[0].Source) + string(found.Aggregations); strings.Contains(shown, "swordfish") || strings.Contains(shown, vendorKey) || !strings.Contains(shown, "shop") {
			t.Errorf("got %s", shown)
		}
	}
}
