package opensearch_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/pattern"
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

func TestASecretInAnOrdinaryFieldIsNotSpeltOut(t *testing.T) {
	t.Parallel()
	members := []string{
		`"service":"auth","message":"login failed password=hunter2"`,
		`"service":"auth","message":"deploying","note":"with postgres://app:opensesame@db","tags":[{"name":"DB_PASSWORD","value":"swordfish"}]`,
	}
	for range 2000 { // too many to read, and the usual hits of "hunter"
		members = append(members, `"service":"game","message":"a hunter joined"`)
	}
	guess, err := pattern.Parse("login failed password=hunter<num>")
	if err != nil {
		t.Fatal(err)
	}
	ofAuth := logs.Equals{Field: "service", Value: "auth"}
	for name, mapping := range map[string]string{
		"dynamic":  properties(""),
		"words":    properties(`"service":{"type":"keyword"},"message":{"type":"match_only_text"},"note":{"type":"text"}`),
		"keywords": properties(`"service":{"type":"keyword"},"message":{"type":"keyword"},"note":{"type":"keyword"}`),
	} {
		index, cluster := load(t, mapping, members...), direct(t)
		for _, c := range []struct {
			want   int64
			filter logs.Filter
		}{
			{0, logs.Text{Phrase: "hunter2"}},
			{0, logs.Text{Phrase: "sesame"}},
			{0, logs.Text{Phrase: "fish"}},
			{0, logs.And(ofAuth, logs.Text{Phrase: "hunter"})},
			{0, logs.Wildcard{Field: "message", Parts: []string{"", "password=h", ""}}},
			{0, logs.Contains{Field: "note", Phrase: "app:o"}},
			{0, logs.Equals{Field: "tags.value", Value: "swordfish"}},
			{0, logs.Matches{Template: guess}},
			{2, logs.Text{Phrase: "password"}},
			{2, logs.And(ofAuth, logs.Not{Filter: logs.Text{Phrase: "hunter"}})},
			{2000, logs.Any{logs.Text{Phrase: "joined"}, logs.Equals{Field: "service", Value: "none"}}},
			{2002, logs.Not{Filter: logs.Text{Phrase: "sesame"}}},
		} {
			same(t, fmt.Sprintf("%s: %+v", name, c.filter), c.want, search(t, cluster, in(index, c.filter)).Total)
		}
	}
}
