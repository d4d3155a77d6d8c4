package logstest

import (
	"slices"
	"strings"
	"testing"

	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/pattern"
)

func (s *suite) filters(t *testing.T) {
	template := func(text string) logs.Filter {
		parsed, err := pattern.Parse(text)
		if err != nil {
			t.Fatal(err)
		}
		return logs.Matches{Template: parsed}
	}
	contains := func(text string) func(record) bool {
		return func(r record) bool { return strings.Contains(r.message, text) }
	}
	service := func(name string) logs.Filter { return logs.Equals{Field: "service", Value: name} }
	some, other := s.where(window, every)[3], s.where(window, every)[40]
	for name, c := range map[string]struct {
		filter logs.Filter
		holds  func(record) bool
	}{
		"none":             {nil, every},
		"warn":             {logs.MinLevel{Level: logs.Warn}, func(r record) bool { return r.level != logs.Info }},
		"error":            {logs.MinLevel{Level: logs.Error}, func(r record) bool { return r.level == logs.Error || r.level == logs.Fatal }},
		"one level":        {logs.Equals{Field: "level", Value: "ERR"}, func(r record) bool { return r.level == logs.Error }},
		"whole service":    {service("payment-api"), func(r record) bool { return r.service == "payment-api" }},
		"dotted key":       {logs.Equals{Field: "service.name", Value: "checkout"}, ofKind("502", "503")},
		"letter case":      {service("Gateway"), ofKind()},
		"not, and missing": {logs.Not{Filter: service("gateway")}, func(r record) bool { return r.service != "gateway" }},
		"number":           {logs.Equals{Field: "http.status", Value: "503"}, func(r record) bool { return r.status == 503 }},
		"word in a number": {logs.Equals{Field: "http.status", Value: "teapot"}, ofKind()},
		"at least":         {logs.Compare{Field: "http.status", Op: logs.AtLeast, Value: "404"}, func(r record) bool { return r.status >= 404 }},
		"at most":          {logs.Compare{Field: "http.millis", Op: logs.AtMost, Value: "99.5"}, func(r record) bool { return r.status > 0 && r.millis <= 99.5 }},
		"number as text":   {logs.Compare{Field: "version", Op: logs.AtMost, Value: "10"}, every},
		"text order":       {logs.Compare{Field: "service", Op: logs.AtLeast, Value: "s"}, func(r record) bool { return r.service >= "s" }},
		"traces": {
			logs.Any{logs.Equals{Field: "traceId", Value: some.trace}, logs.Equals{Field: "traceId", Value: other.trace}},
			func(r record) bool { return r.trace == some.trace || r.trace == other.trace },
		},
		"tree": {
			logs.All{logs.Any{service("user-api"), logs.Text{Phrase: "upstream"}}, logs.Not{Filter: logs.Text{Phrase: "HTTP 502"}}},
			func(r record) bool { return r.service == "user-api" || r.kind == "503" },
		},
		"phrase":              {logs.Text{Phrase: "connection REFUSED"}, ofKind("refused", "breaker")},
		"words in disorder":   {logs.Text{Phrase: "refused connection"}, ofKind()},
		"within a word":       {logs.Text{Phrase: "NullPointerException"}, ofKind("null")},
		"after a colon":       {logs.Text{Phrase: "bob"}, ofKind("syntax")},
		"query syntax":        {logs.Text{Phrase: `[code=500] "db (a|b)*`}, ofKind("syntax")},
		"only a mark":         {logs.Text{Phrase: "*"}, ofKind("syntax")},
		"part of an ip":       {logs.Text{Phrase: "10.0.1"}, contains("10.0.1")},
		"Chinese":             {logs.Text{Phrase: "没有响应"}, ofKind("chinese")},
		"in the cause":        {logs.Text{Phrase: "Ledger timed"}, ofKind("slow")},
		"in another field":    {logs.Text{Phrase: "edge-2"}, func(r record) bool { return r.host == "edge-2" }},
		"contains":            {logs.Contains{Field: "message", Phrase: "circuit BREAKER"}, ofKind("breaker")},
		"contains, elsewhere": {logs.Contains{Field: "message", Phrase: "ledger timed"}, ofKind()},
		"contains, in a role": {logs.Contains{Field: "error", Phrase: "timed"}, ofKind("slow")},
		"prefix":              {logs.Wildcard{Field: "service", Parts: []string{"PAYMENT", ""}}, func(r record) bool { return strings.HasPrefix(r.service, "payment") }},
		"suffix":              {logs.Wildcard{Field: "service.name", Parts: []string{"", "-api"}}, func(r record) bool { return strings.HasSuffix(r.service, "-api") }},
		"parts in order": {logs.Wildcard{Field: "message", Parts: []string{"Upstream", "503", ""}}, func(r record) bool {
			return strings.HasPrefix(r.message, "Upstream") && strings.Contains(r.message, "503")
		}},
		"parts that overlap": {logs.Wildcard{Field: "service", Parts: []string{"gatew", "eway"}}, ofKind()},
		"marks in a part":    {logs.Wildcard{Field: "service", Parts: []string{"gate?", ""}}, ofKind()},
		"exists":             {logs.Exists{Field: "http.status"}, ofKind("routed")},
		"lacks a role":       {logs.Not{Filter: logs.Exists{Field: "error"}}, func(r record) bool { return r.cause == "" }},
		"instance":           {logs.Equals{Field: "instance", Value: "edge-1"}, func(r record) bool { return r.host == "edge-1" }},
		"status":             {logs.Equals{Field: "status", Value: "404"}, func(r record) bool { return r.status == 404 }},
		"duration":           {logs.Compare{Field: "durationMs", Op: logs.AtLeast, Value: "300.5"}, func(r record) bool { return r.millis >= 300.5 }},
		"template":           {template("Connection refused to <ip>:<port>"), ofKind("refused")},
		"status code":        {template("Upstream returned HTTP 502 for order <num>"), ofKind("502")},
		"not a template":     {logs.Not{Filter: template("Connection refused to <ip>:<port>")}, func(r record) bool { return r.kind != "refused" }},
	} {
		t.Run(name, func(t *testing.T) {
			page := s.search(t, logs.Search{Query: s.query(window, c.filter), Limit: 500})
			want := s.where(window, c.holds)
			sameEvents(t, want, page.Events)
			same(t, "total", int64(len(want)), page.Total)
			if slices.ContainsFunc(page.Warnings, fieldNotFound) {
				t.Errorf("the warnings are %v", page.Warnings)
			}
		})
	}
	t.Run("unknown field", func(t *testing.T) {
		page := s.search(t, logs.Search{Query: s.query(window, logs.Equals{Field: "nowhere", Value: "x"}), Limit: 5})
		if page.Total != 0 || !slices.ContainsFunc(page.Warnings, fieldNotFound) {
			t.Errorf("got %d events and the warnings %v", page.Total, page.Warnings)
		}
	})
}

func fieldNotFound(w fault.Warning) bool { return w.Code == string(fault.FieldNotFound) }
